"""The Flask app under gunicorn."""

import logging
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from bot.context import Context
from bot.web import create_app
from worker.broker import Broker

_THREADS = 8


class _Log(Logger):
    def setup(self, cfg: Any) -> None:
        """Pass errors on to our log. Requests are not logged: a signed link is a secret."""
        self.loglevel = logging.INFO
        self.error_log.propagate = True


class Server(BaseApplication):
    def __init__(self, ctx: Context) -> None:
        self._settings = ctx.settings
        self._wake = Broker(ctx.settings).background_waker()
        self._app = create_app(ctx.settings, ctx.store, self._wake)
        super().__init__()  # type: ignore[no-untyped-call]

    def load_config(self) -> None:
        host, port = self._settings.host, self._settings.port
        options = {
            "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "worker_class": "gthread",
            "threads": _THREADS,
            "graceful_timeout": 10,
            "logger_class": _Log,
            "control_socket_disable": True,
        }
        assert self.cfg
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        self._wake()  # The first call loads Celery's transport, which would slow deliveries down.
        return self._app
