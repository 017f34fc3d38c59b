"""`lemmabot worker`."""

from typing import Annotated

import typer

from settings.server import Settings
from store.tables import Queue


def worker(
    queue: Annotated[
        list[Queue] | None,
        typer.Option(help="A queue to work on; may be repeated. [default: quick, search]"),
    ] = None,
) -> None:
    """Work on queued events, searches or training."""
    from server import processes

    ctx = processes.open_context(Settings.load())
    processes.supervise(processes.worker_parts(ctx, queue or [Queue.QUICK, Queue.SEARCH]))
