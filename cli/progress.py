"""Showing a run's progress on standard error, and handling Ctrl-C."""

import asyncio
import contextlib
import math
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cli import flags
from prover.errors import InputError
from prover.options import Options
from prover.results import Event, Result, Started
from prover.run import Activity, Found, Report, prove
from prover.run.report import Listener

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_ROWS = 8
_LINE_SECONDS = 5


async def prove_with_progress(
    paths: Sequence[Path],
    options: Options,
    model_url: str | None = None,
    on_found: Callable[[Found], None] = lambda _: None,
) -> Report:
    with interruptible() as stop, progress(on_found) as listen:
        try:
            async with flags.with_model(replace(options, stop=stop), model_url) as options:
                report = await prove(paths, options, on_event=listen)
        except InputError as error:
            return Report(failures={paths[0]: str(error)})
    if stop.is_set():
        report.notes.append("The search was interrupted.")
    return report


@contextlib.contextmanager
def interruptible() -> Iterator[asyncio.Event]:
    """The first Ctrl-C sets the event. The second cancels the task, whose clean-up still runs."""
    stop, loop, task = asyncio.Event(), asyncio.get_running_loop(), asyncio.current_task()
    assert task

    def interrupt() -> None:
        if stop.is_set():
            task.cancel()
        else:
            stop.set()
            print("Checking the proofs found so far. Ctrl-C again drops them.", file=sys.stderr)

    for number in _SIGNALS:
        loop.add_signal_handler(number, interrupt)
    try:
        yield stop
    except asyncio.CancelledError:
        raise SystemExit(130) from None
    finally:
        for number in _SIGNALS:
            loop.remove_signal_handler(number)


@contextlib.contextmanager
def progress(on_found: Callable[[Found], None], *, root: Path | None = None) -> Iterator[Listener]:
    """A listener that shows progress on standard error. `on_found` may print.

    If `root` is given, every file lies under it and is named from there.
    """

    def place(event: Event) -> str:
        return f"{event.file.relative_to(root) if root else event.file}:{event.line}"

    display = _drawn if sys.stderr.isatty() else _logged
    with display(on_found, place) as listen:
        yield listen


@contextlib.contextmanager
def _logged(on_found: Callable[[Found], None], place: Callable[[Event], str]) -> Iterator[Listener]:
    """Print a line for each result and, while importers are built, one every few seconds."""
    due = math.inf

    def listen(event: Event | Activity | Found) -> None:
        nonlocal due
        if isinstance(event, Result):
            print(f"{event.status:8} {event.declaration}  ({place(event)})", file=sys.stderr)
        elif isinstance(event, Found):
            on_found(event)
            due = 0
        elif isinstance(event, Activity) and time.monotonic() >= due:
            print(event.text, file=sys.stderr)
            due = time.monotonic() + _LINE_SECONDS

    yield listen


@contextlib.contextmanager
def _drawn(on_found: Callable[[Found], None], place: Callable[[Event], str]) -> Iterator[Listener]:
    """Draw the declarations in hand on the terminal, and erase them at the end."""
    from collections import Counter

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    display = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5)
    header, counts = display.add_task("Starting"), Counter[str]()
    rows: dict[tuple[Path, int], TaskID] = {}

    def listen(event: Event | Activity | Found) -> None:
        if isinstance(event, Found):
            display.stop()
            on_found(event)
            display.start()
            return
        activity = "Searching"
        if isinstance(event, Activity):
            activity = event.text
        elif (row := rows.pop((event.file, event.line), None)) is not None:
            display.remove_task(row)
        if isinstance(event, Started):
            label = f"  {event.declaration}  {place(event)}"
            rows[event.file, event.line] = display.add_task(label)
            if len(rows) > _ROWS:
                display.remove_task(rows.pop(next(iter(rows))))
        elif not isinstance(event, Activity):
            counts[event.status] += 1
        tally = "".join(f" · {count} {status}" for status, count in counts.items())
        display.update(header, description=activity + tally)

    with display:
        yield listen
