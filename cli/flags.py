"""Options that several commands share."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from prover.options import Options
    from training.cycle import Retrainer

_BYTES_PER_JOB = 2 * 2**30


def check_seconds(seconds: float | None) -> float | None:
    """The callback of an option that is a span of time."""
    if seconds is not None and not 0 <= seconds <= 7 * 24 * 3600:
        raise typer.BadParameter("must be between 0 seconds and a week")
    return seconds


def _switch_bridge_off(wanted: bool) -> bool:
    if wanted:  # The processes that we start must know too.
        os.environ["LEMMABOT_BRIDGE"] = "off"
    return wanted


Budget = Annotated[
    float,
    typer.Option(callback=check_seconds, metavar="SECONDS", help="Time for each declaration."),
]
Deadline = Annotated[
    float | None,
    typer.Option(callback=check_seconds, metavar="SECONDS", help="Time for the whole search."),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Lean processes at once.  [default: one a core]"),
]
ModelUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        envvar="LEMMABOT_MODEL_URL",
        help="An OpenAI-compatible server, whose model works beside the built-in policy.",
    ),
]
NoBridge = Annotated[
    bool,
    typer.Option(
        "--no-bridge",
        callback=_switch_bridge_off,
        help="Work through Lean's language server alone, as LEMMABOT_BRIDGE=off does.",
    ),
]
Installation = Annotated[
    int | None,
    typer.Option(min=0, metavar="ID", help="For this installation's private repositories."),
]


@asynccontextmanager
async def with_model(options: Options, url: str | None) -> AsyncIterator[Options]:
    """`options` with the model at `url`. Without one, nothing slow is imported."""
    if not url:
        yield options
        return
    from model.joining import joined
    from settings.model import ModelSettings

    async with joined(options, ModelSettings.load(read_file=False, url=url)) as both:
        yield both


def retrainer() -> Retrainer:
    from settings.server import Settings
    from training.cycle import Retrainer

    return Retrainer.open(Settings.load())


def cores() -> list[int]:
    """The numbers of the cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def default_jobs() -> int:
    """One Lean process a core, or fewer if the machine's memory would not hold them."""
    import psutil

    return max(1, min(len(cores()), psutil.virtual_memory().total // _BYTES_PER_JOB))
