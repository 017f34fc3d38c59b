"""Taking files through the prover in import order, several at once."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from prover.document.prove import prove_file
from prover.errors import LemmabotError, Stopped
from prover.lean.modules import Edits, Modules
from prover.lean.project import Source
from prover.options import Options
from prover.results import Event, FileReport, Result, Status
from prover.run.report import Activity, Listener
from prover.run.work import Work, place
from prover.search.proof import Proof

QUICK_SECONDS = 3
T = TypeVar("T")


class Passes:
    """Each pass over a file starts from its original text, and recalls the proofs found so far.

    So no Lean process waits between passes, and a pass sees the new proofs of the file's imports.
    """

    def __init__(
        self, works: Sequence[Work], modules: Modules, options: Options, listen: Listener
    ) -> None:
        self.works, self.modules, self._options, self._listen = works, modules, options, listen
        self._stop = options.stop or asyncio.Event()
        self._end = None if options.deadline is None else time.monotonic() + options.deadline

    @property
    def edits(self) -> Edits:
        return {work.path: work.after for work in self.works if work.after != work.text}

    @property
    def stopped(self) -> bool:
        return self._stop.is_set() or self._left() == 0

    async def search(self, done: Callable[[Work], None]) -> None:
        """Give every hole its budget, the easy ones of all files first. `done` gets each file."""
        budget, works = self._options.budget, list(self.works)

        async def quick(work: Work, jobs: int) -> None:
            await self._search(work, QUICK_SECONDS, jobs, final=False)
            if not self._deserves_more(work):
                done(work)

        async def thorough(work: Work, jobs: int) -> None:
            await self._search(work, budget, jobs, final=True)
            done(work)

        if len(works) > 1 and budget > 2 * QUICK_SECONDS:
            await self.in_order(works, quick)
            budget, works = budget - QUICK_SECONDS, list(filter(self._deserves_more, works))
        await self.in_order(works, thorough)

    async def recheck(self, work: Work, proofs: dict[str, list[Proof]]) -> FileReport:
        """Put just these proofs through the gate again, even if the run was stopped."""
        options = replace(
            self._options, budget=0, deadline=None, stop=None, partial=False, recall=proofs.get
        )
        return await prove_file(await self._source(work), options, text=work.text)

    async def in_order(
        self, works: Sequence[Work], step: Callable[[Work, int], Awaitable[None]]
    ) -> None:
        """Run `step` on each file after its imports, with a share of the jobs."""
        upstream = {work.path: self.modules.upstream(work.path) for work in works}
        waiting, free = list(works), self._options.jobs
        running: dict[asyncio.Future[None], tuple[Work, int]] = {}
        try:
            while waiting or running:
                unfinished = {work.path for work in (*waiting, *(w for w, _ in running.values()))}
                ready = [work for work in waiting if upstream[work.path].isdisjoint(unfinished)]
                if not ready and not running:
                    ready = waiting[:1]  # An import cycle, which Lake will name.
                while ready and free:
                    jobs, work = max(1, free // len(ready)), ready.pop(0)
                    running[asyncio.ensure_future(step(work, jobs))] = (work, jobs)
                    waiting.remove(work)
                    free -= jobs
                for task in (await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))[0]:
                    free += running.pop(task)[1]
                    task.result()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def unless_stopped(
        self, start: Callable[[], Awaitable[T]], *, begun: asyncio.Event | None = None
    ) -> T | None:
        """Give up on a long build or elaboration at the deadline, or when the user asks.

        Once `begun` is set, the work has something to lose, and is left to wind itself up.
        """
        if self.stopped:
            return None
        task, stopped = asyncio.ensure_future(start()), asyncio.ensure_future(self._stop.wait())
        try:
            first = asyncio.FIRST_COMPLETED
            await asyncio.wait([task, stopped], timeout=self._left(), return_when=first)
            return await task if task.done() or (begun and begun.is_set()) else None
        finally:
            task.cancel()
            stopped.cancel()
            await asyncio.wait([task, stopped])

    def _deserves_more(self, work: Work) -> bool:
        """Something is open, or the file waits for an import that may yet be repaired."""
        if not (work.failure and self._options.repair):
            return bool(work.having(Status.OPEN))
        upstream = self.modules.upstream(work.path)
        return any(other.having(Status.OPEN) for other in self.works if other.path in upstream)

    async def _search(self, work: Work, budget: float, jobs: int, *, final: bool) -> None:
        found = {result.key: result.proofs for result in work.having(Status.PROVED)}
        stored, begun = self._options.recall, asyncio.Event()

        def recall(key: str) -> list[Proof] | None:
            return found.get(key) or (stored(key) if stored else None)

        def announce(event: Event) -> None:
            begun.set()
            if isinstance(event, Result):
                if place(event) in work.announced or not (final or event.status != Status.OPEN):
                    return
                work.announced.add(place(event))
            self._listen(event)

        try:
            if source := await self.unless_stopped(lambda: self._source(work)):
                work.failure = None
                self._listen(Activity(f"Reading {work.shown}"))
                options = replace(
                    self._options, budget=budget, jobs=jobs, deadline=self._left(), recall=recall
                )
                start = partial(prove_file, source, options, text=work.text, on_event=announce)
                if report := await self.unless_stopped(start, begun=begun):
                    work.update(report)
        except Stopped:
            pass
        except LemmabotError as error:
            work.failure = str(error) if str(work.shown) in str(error) else f"{work.shown}: {error}"

    async def _source(self, work: Work) -> Source:
        self._listen(Activity(f"Building the imports of {work.shown}"))
        return await self.modules.source(work.path, shown=work.shown, edits=self.edits)

    def _left(self) -> float | None:
        return None if self._end is None else max(0, self._end - time.monotonic())
