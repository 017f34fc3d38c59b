"""One JSON object a line on standard error, with secrets blanked."""

import logging
import re
from typing import Any

import structlog
from celery import signals
from structlog.typing import EventDict

from settings.model import ModelSettings
from settings.server import Settings
from settings.training import TrainSettings

_PATTERNS = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:END [A-Z ]*PRIVATE KEY-----|\Z)",
    r"\bgh[a-z]_[\w.-]+",
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]+",
    r"\b(?:Basic|Bearer) [\w.+/=-]{16,}",
    r"(?<=://)[^/\s:@]*:[^/\s@]+(?=@)",
)
_TALKATIVE = (
    "alembic",
    "celery",
    "git",
    "github",
    "httpx",
    "httpx2",
    "kombu",
    "multiprocessing",
    "openai",
    "urllib3",
)


def configure(settings: Settings) -> None:
    """Send all logging of this process, the libraries' too, through the JSON formatter."""
    keys = (ModelSettings.load().api_key, TrainSettings.load().teacher_api_key)
    hidden = [*settings.secrets(), *(key.get_secret_value() for key in keys if key)]
    values = sorted(hidden, key=len, reverse=True)
    secret = re.compile("|".join([*_PATTERNS, *map(re.escape, values)]))

    def redact(_logger: Any, _level: str, event: EventDict) -> EventDict:
        return {
            key: value if isinstance(value, int | float) else secret.sub("[secret]", str(value))
            for key, value in event.items()
            if value is not None
        }

    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.contextvars.merge_contextvars,
                structlog.processors.TimeStamper(fmt="iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(allow=["seconds"]),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                redact,
                structlog.processors.JSONRenderer(ensure_ascii=False),
            ]
        )
    )
    logging.basicConfig(handlers=[handler], level=settings.log_level.upper(), force=True)
    logging.captureWarnings(True)
    # Celery's pool says there that a process died, and cuts that logger off from the root.
    pool = logging.getLogger("multiprocessing")
    pool.handlers, pool.propagate = [handler], False
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(logging.WARNING)
    # Celery leaves logging alone if this signal has a receiver.
    signals.setup_logging.connect(lambda **_: None, weak=False)
