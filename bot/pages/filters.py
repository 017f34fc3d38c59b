"""The Jinja filters that the templates use."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from markupsafe import Markup, escape

from bot.markdown import count
from prover.results import Status


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def prove_rate(counts: Counter[Status]) -> float | None:
    """The share proved, of the declarations that were tried and not refuted."""
    tried = counts[Status.PROVED] + counts[Status.OPEN]
    return counts[Status.PROVED] / tried if tried else None


def sentence(text: str) -> Markup:
    """Escaped, with what stands in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


FILTERS: dict[str, Callable[..., Any]] = {
    "count": count,
    "sentence": sentence,
    "duration": duration,
    "prove_rate": prove_rate,
    "percent": lambda share: "–" if share is None else f"{share:.0%}",
    "moment": lambda time: f"{time:%Y-%m-%d %H:%M} UTC",
}
