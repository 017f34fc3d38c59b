"""Showing on the check how far a step is, without making the search wait for GitHub."""

import logging
import threading
from dataclasses import replace
from typing import Self

from bot.context import Context
from bot.publishing.publisher import Publisher
from prover.document.model import Declaration
from prover.options import Options
from prover.results import Result
from store.steps import LeaseLost
from store.tables import Job
from worker.lease import Lease

log = logging.getLogger(__name__)

_SECONDS = 5


class Progress:
    """Inside `with`, a thread updates the check. A step that ends within seconds shows nothing."""

    def __init__(self, ctx: Context, job: Job, lease: Lease) -> None:
        # The thread gets a GitHub client of its own.
        self._publisher = Publisher(Context(ctx.settings, ctx.store), job, guard=lease.confirm)
        self._seen: set[tuple[object, int]] = set()
        self._done = 0
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Waits for an update under way, which must not arrive after the check's conclusion."""
        self._over.set()
        self._thread.join()

    def counting(self, options: Options) -> Options:
        """The same options, with each declaration that they select counted."""

        def select(declaration: Declaration) -> bool:
            if selected := options.select is None or options.select(declaration):
                self._seen.add((declaration.file, declaration.line))
            return selected

        return replace(options, select=select)

    def on_event(self, event: object) -> None:
        if isinstance(event, Result):
            self._done += 1

    def _show(self) -> None:
        while not self._over.wait(_SECONDS):
            try:
                self._publisher.progress(self._done, len(self._seen))
            except LeaseLost:
                return
            except Exception:
                log.warning("Progress was not shown.", exc_info=True)
