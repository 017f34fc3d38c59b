"""`lemmabot setup`"""

import logging
import os
import queue
import threading
import time
import webbrowser
from typing import Annotated

import typer

from prover.errors import InputError

WAIT_SECONDS = 3600
"""As long as GitHub allows for the flow."""


def setup(
    public_url: Annotated[
        str, typer.Option(prompt="Where will GitHub reach this server", help="This server's URL.")
    ],
    github_url: Annotated[
        str | None, typer.Option(help="A GitHub Enterprise host, in place of https://github.com.")
    ] = None,
    org: Annotated[str | None, typer.Option(help="The organization to own the App.")] = None,
    name: Annotated[str | None, typer.Option(help="The App's name, unique on GitHub.")] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Let other accounts install it.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The loopback port for the browser. 0 picks one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the browser.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Replace a registered App.")] = False,
) -> None:
    """Register the GitHub App, and save its secrets where the server reads them."""
    from werkzeug.serving import make_server

    from bot.registration.manifest import Registration
    from bot.registration.web import create_app
    from settings.base import settings_file
    from settings.server import Settings

    settings = Settings.load(github_url=github_url or None)
    path = settings_file().resolve()
    if settings.app_id and not force:
        raise InputError(f"App {settings.app_id} is set up already. --force replaces it in {path}.")
    registration = Registration(
        github_url=settings.github_url.rstrip("/"),
        public_url=public_url.strip().rstrip("/").removesuffix("/webhook"),
        path=path,
        name=name,
        organization=org,
        public=public,
    )
    # GitHub hands the secrets over only once, so find out now whether they can be saved.
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent} cannot be made: {error.strerror}.") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} is not writable. LEMMABOT_ENV_FILE names another file.")

    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # Its request log would hold the code.
    done: queue.Queue[str] = queue.Queue()
    server = make_server("127.0.0.1", port, create_app(registration, done.put), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    start = f"http://127.0.0.1:{server.port}/?state={registration.state}"
    typer.echo(f"Open {start}")
    typer.echo(f"From another machine, first: ssh -L {server.port}:127.0.0.1:{server.port} HOST")
    if browser:
        webbrowser.open(start)
    try:
        install_url = done.get(timeout=WAIT_SECONDS)
    except queue.Empty:
        raise InputError("No App was registered within an hour. Run the command again.") from None
    typer.echo(f"Saved the App's secrets and an operator's token in {path}")
    typer.echo(f"Start `lemmabot serve`, then install the App: {install_url}")
    time.sleep(1)  # The browser has yet to fetch the last page's style sheet.
    server.shutdown()
