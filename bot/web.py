"""The Flask app: the webhook, the pages, health and metrics, and who may see which."""

import hmac
import logging
from collections.abc import Callable

from flask import Flask, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import select
from sqlalchemy.exc import OperationalError, TimeoutError

from bot import links, pages
from bot.context import Context
from bot.pages import job, overview
from bot.pages.filters import FILTERS
from bot.pages.metrics import Metrics
from bot.webhooks import delivery
from settings.server import Settings
from store.database import Store
from store.tables import Job

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "connect-src 'self'; frame-ancestors 'none'",
    # A job page's address is its key.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
TEXT = {"Content-Type": "text/plain; charset=utf-8"}


def create_app(settings: Settings, store: Store, enqueue: Callable[[], object]) -> Flask:
    """`enqueue` wakes a worker once an event is stored. It must neither block nor raise."""
    settings.require("webhook_secret", advice="Run `lemmabot setup` first.")
    ctx, inbox = Context(settings, store), delivery.Inbox(store)
    app = Flask(pages.__name__)  # The templates and static files lie in that package.
    app.config["MAX_CONTENT_LENGTH"] = settings.max_payload_bytes
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(FILTERS)

    @app.post("/webhook")
    def receive() -> ResponseReturnValue:
        return *delivery.receive(settings, inbox, enqueue), TEXT

    @app.get("/healthz")
    def health() -> ResponseReturnValue:
        with store.read() as db:
            db.execute(select(Job.id).limit(1))
        return "ok\n", TEXT

    @app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        _require_operator(settings)
        return generate_latest(Metrics(store)), {"Content-Type": CONTENT_TYPE_LATEST}

    @app.get("/", endpoint="overview")
    def overview_page() -> ResponseReturnValue:
        _require_operator(settings)
        return overview.render(ctx)

    @app.get(f"/jobs/<int(max={2**63 - 1}):job_id>", endpoint="job")
    def job_page(job_id: int) -> ResponseReturnValue:
        signed = _same(request.args.get("key", ""), links.job_key(settings, job_id))
        if not signed and not _is_operator(settings):
            abort(404)
        return job.render(ctx, job_id)

    @app.errorhandler(404)
    def not_found(_: Exception) -> ResponseReturnValue:
        # The same page whether or not the job exists.
        if request.path.startswith("/jobs/"):
            return render_template(
                "closed.html", heading="This page needs its key", wants="key"
            ), 404
        return render_template("closed.html", heading="No such page"), 404

    @app.errorhandler(401)
    def unauthorized(_: Exception) -> ResponseReturnValue:
        page = render_template("closed.html", heading="This page is the operator's", wants="token")
        return page, 401, {"WWW-Authenticate": 'Basic realm="lemmabot"'}

    @app.errorhandler(413)
    def too_large(_: Exception) -> ResponseReturnValue:
        limit = settings.max_payload_bytes.human_readable()
        return f"The payload is over {limit} (LEMMABOT_MAX_PAYLOAD_BYTES).\n", 413, TEXT

    @app.errorhandler(OperationalError)
    @app.errorhandler(TimeoutError)
    def database_down(error: Exception) -> ResponseReturnValue:
        log.error("The database cannot be used: %s", error)
        return "The database cannot be used.\n", 503, TEXT

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def _is_operator(settings: Settings) -> bool:
    """The token comes as a bearer token or, from a browser, as the password of any user."""
    login, token = request.authorization, settings.operator_token
    given = login and (login.token or login.password)
    return bool(given and token and _same(given, token.get_secret_value()))


def _require_operator(settings: Settings) -> None:
    if not _is_operator(settings):
        abort(401)
