"""The small web app that the operator's browser passes through on its way to GitHub and back."""

import secrets
from collections.abc import Callable

from flask import Flask, abort, make_response, render_template, request
from flask.typing import ResponseReturnValue

from bot import pages
from bot.github import GitHubError
from bot.registration.manifest import Registration


def create_app(registration: Registration, on_done: Callable[[str], object]) -> Flask:
    """`on_done` gets the address at which to install the App, once the last page is sent."""
    app = Flask(pages.__name__)  # For its templates and style sheet.

    @app.before_request
    def check_state() -> None:
        given = request.args.get("state", "").encode(errors="replace")
        if request.endpoint != "static" and not secrets.compare_digest(
            given, registration.state.encode()
        ):
            abort(403, "Open the address that `lemmabot setup` printed.")

    @app.get("/")
    def form() -> ResponseReturnValue:
        manifest = registration.manifest(f"{request.host_url}registered")
        return render_template("setup.html", manifest=manifest, action=registration.form_url)

    @app.get("/registered")
    def registered() -> ResponseReturnValue:
        try:
            url = registration.finish(request.args["code"])
        except GitHubError as error:
            problem = f"GitHub did not hand over the App's secrets: {error}"
            return render_template("setup.html", problem=problem, state=registration.state), 502
        page = make_response(render_template("setup.html", install_url=url, path=registration.path))
        page.call_on_close(lambda: on_done(url))
        return page

    return app
