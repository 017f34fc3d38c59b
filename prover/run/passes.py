"""Taking files through the prover in import order, several at once."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial

from prover import premises
from prover.document.model import Declaration
from prover.document.prove import prove_file
from prover.errors import LemmabotError, Stopped
from prover.lean.modules import Edits, Modules
from prover.lean.project import Source
from prover.options import Options, Veto
from prover.results import Event, FileReport, Result, Status
from prover.run.brief import Brief
from prover.run.report import Activity, Listener
from prover.run.stored import Stored
from prover.run.work import Work, place
from prover.search.proof import Proof

QUICK_SECONDS = 3


class Passes:
    """Runs the passes over a run's files.

    Each pass starts from a file's original text, and recalls the proofs found so far.
    So no Lean process waits between passes, and a pass sees the new proofs of the file's imports.
    """

    def __init__(
        self, works: list[Work], modules: Modules, options: Options, listen: Listener, brief: Brief
    ) -> None:
        self.works, self.modules, self.listen, self.brief = works, modules, listen, brief
        self.enlisted = {r.declaration for work in works for r in work.results} - {"example"}
        """Declarations to work on although `Options.select` turns them down."""
        self.notes: dict[str, None] = {}
        self._stored: dict[Work, Stored | None] = {}
        self._asked = self.options = options
        if select := options.select:
            self.options = replace(options, select=lambda d: d.name in self.enlisted or select(d))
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
        budget, works = self.options.budget, [work for work in self.works if not work.report]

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

    def store(self) -> None:
        """Keep the results for a later run, if that is wanted."""
        is_complete = not (self.stopped or self.options.notes())
        for work, stored in self._stored.items():
            if stored and work.report:
                stored.save(work.report, self.edits, is_complete=is_complete)

    def add(self, work: Work) -> None:
        self.works.append(work)
        self.modules.texts[work.path] = work.text

    async def go_on(self, works: Sequence[Work]) -> None:
        """One more pass, in which only what has not been tried yet gets any time."""

        async def step(work: Work, jobs: int) -> None:
            tried = {
                r.key for r in work.results if r.status is not Status.SKIPPED and not r.waits_for
            }
            await self._search(work, self.options.budget, jobs, final=True, spent=tried)

        await self.in_order(works, step)

    async def recheck(
        self,
        work: Work,
        proofs: Mapping[str, list[Proof]],
        *,
        searching: Set[str] = frozenset(),
        veto: Veto | None = None,
    ) -> FileReport:
        """Put just these proofs through the gate again, even if the run was stopped.

        The declarations with the keys `searching` are given their budget once more.
        """
        options = replace(
            self.options,
            select=lambda declaration: declaration.key in proofs or declaration.key in searching,
            share=lambda declaration: float(declaration.key in searching),
            deadline=None,
            stop=None,
            partial=False,
            recall=proofs.get,
            veto=veto,
        )
        if searching:
            options = replace(options, stop=self._stop, deadline=self._left())
        report = await prove_file(await self._source(work), options, text=work.text)
        assert work.report
        return replace(report, explained=work.report.explained)

    async def in_order(
        self, works: Sequence[Work], step: Callable[[Work, int], Awaitable[None]]
    ) -> None:
        """Run `step` on each file after its imports, with a share of the jobs."""
        upstream = {work.path: self.modules.upstream(work.path) for work in works}
        waiting, free = list(works), self.options.jobs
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

    async def unless_stopped[T](
        self, start: Callable[[], Awaitable[T]], *, begun: asyncio.Event | None = None
    ) -> T | None:
        """Run `start`, and give None if the deadline or the user ends the run first.

        Once `begun` is set, the work may have results, so it is awaited and not cancelled.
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
        """Whether something is open or untried, or an import of the file may yet be repaired."""
        if not (work.failure and self.options.repair):
            searched = (result for result in work.results if not result.replayed)
            return any(r.status is Status.OPEN or r.unexamined for r in searched)
        upstream = self.modules.upstream(work.path)
        return any(other.having(Status.OPEN) for other in self.works if other.path in upstream)

    async def _search(
        self, work: Work, budget: float, jobs: int, *, final: bool, spent: Set[str] = frozenset()
    ) -> None:
        """Make one pass over a file. The declarations with the keys `spent` get no time."""
        found = work.proofs
        if work not in self._stored:
            self._stored[work] = Stored.of(work, self.modules, self._asked)
        stored, begun = self._stored[work], asyncio.Event()
        if stored:
            stored.begin(self.edits)

        def recall(key: str) -> list[Proof] | None:
            earlier = self.options.recall or (stored and stored.recall)
            return found.get(key) or (earlier(key) if earlier else None)

        def share(declaration: Declaration) -> float:
            if (stored and stored.reuses(declaration)) or declaration.key in spent:
                return 0
            return self.options.share(declaration) if self.options.share else 1

        async def prepared() -> Source:
            source = await self._source(work)
            if self.brief.prepare:
                await self.brief.prepare(work.path, source)
            return source

        def announce(event: Event) -> None:
            begun.set()
            if isinstance(event, Result):
                event = stored.restore(event) if stored else event
                settled = final or not (event.status is Status.OPEN or event.unexamined)
                if place(event) in work.announced or not settled:
                    return
                work.announced.add(place(event))
            self.listen(event)

        try:
            if source := await self.unless_stopped(prepared):
                work.failure = None
                self.listen(Activity(f"Reading {work.shown}"))
                options = replace(
                    self.options,
                    budget=budget,
                    jobs=jobs,
                    deadline=self._left(),
                    recall=recall,
                    share=share,
                )
                start = partial(prove_file, source, options, text=work.text, on_event=announce)
                if report := await self.unless_stopped(start, begun=begun):
                    if stored:
                        report.results = list(map(stored.restore, report.results))
                    work.update(report)
        except Stopped:
            pass
        except LemmabotError as error:
            work.failure = str(error) if str(work.shown) in str(error) else f"{work.shown}: {error}"

    async def _source(self, work: Work) -> Source:
        self.listen(Activity(f"Building the imports of {work.shown}"))
        source = await self.modules.source(work.path, shown=work.shown, edits=self.edits)
        self.notes |= dict.fromkeys(source.runner.bridge.notes)
        await premises.prepare(source.runner)
        return source

    def _left(self) -> float | None:
        return None if self._end is None else max(0, self._end - time.monotonic())
