"""Which declaration is worked on next, in which process, and when the gate runs."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence, Set

from prover.document.draft import FileContext
from prover.document.elaborate import elaborate
from prover.document.gate import Candidate, Gate, Ruling
from prover.document.lane import Lane
from prover.document.task import Task
from prover.document.text import Span
from prover.errors import Interrupted
from prover.lean.session import Session
from prover.results import Event, Started

QUICK_SECONDS = 2.0
# Beside a model, the quick turns come one after another before its first request.
GLANCE_SECONDS = 0.15
# The gate elaborates the whole file, so it waits until this many times its cost has gone by.
GATE_PATIENCE = 5
# A second process waits this long, divided by the declarations: a few easy ones never pay for it.
SECOND_PROCESS_SECONDS = 0.6
# What all the searches together may take beyond their budgets, for the work between their turns.
SLACK_SECONDS = 1.0


class Schedule:
    """Recalled proofs go first, then each declaration gets a quick turn, then the rest."""

    def __init__(
        self, context: FileContext, tasks: Sequence[Task], on_event: Callable[[Event], None]
    ) -> None:
        options = context.options
        self.gate = Gate(context.document, options.allowed_axioms, options.veto)
        self._context, self._on_event = context, on_event
        self._tasks = list(tasks)
        self._busy: set[Task] = set()
        self._hurried: set[Lane] = set()
        self._changed = asyncio.Event()
        self._gating = asyncio.Lock()
        self._gate_due = time.monotonic() + max(1, GATE_PATIENCE * context.document.seconds)
        self._keeper: Lane | None = None
        """The process that ran the gate last, and can reuse what it elaborated then."""
        self._deadline = math.inf
        self._spent_at = math.inf
        """When all budgets are used up, whether by searches or by elaborating the file again."""
        self._slots = min(options.concurrency, len(tasks)) if options.policies else 1
        self._quick = GLANCE_SECONDS if options.policies else QUICK_SECONDS

    async def run(self, lane: Lane, deadline: float) -> None:
        """Give every task its result. `deadline` is on the monotonic clock."""
        self._deadline = deadline
        budgets = sum(task.seconds_left for task in self._tasks)
        self._spent_at = time.monotonic() + budgets + SLACK_SECONDS
        self._assume(unless={task.declaration.command for task in self._tasks})
        searching = sum(not task.can_replay and task.seconds_left > 0 for task in self._tasks)
        extra = min(self._context.options.jobs, searching) - 1
        sessions = [lane.source.session() for _ in range(extra)]
        workers = [asyncio.create_task(self._work(lane)) for _ in range(self._slots)]
        workers += [asyncio.create_task(self._join(lane, session)) for session in sessions]
        try:
            done, _ = await asyncio.wait(workers, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
            for task in list(self._tasks):
                await self._finish(task)
        finally:
            for worker in workers:
                worker.cancel()
            # With tasks left the run was cut short, and nothing should wait for Lean to answer.
            for session in [*sessions, lane.session] if self._tasks else sessions:
                await session.close()
            await asyncio.gather(*workers, return_exceptions=True)
            await asyncio.gather(*(task.close() for task in self._tasks), return_exceptions=True)

    async def _join(self, first: Lane, session: Session) -> None:
        await asyncio.sleep(SECOND_PROCESS_SECONDS / len(self._tasks))
        try:
            text, rest = first.document.text, first.document.rest
            last = None if rest is None else first.document.lines.line(rest) - 1
            document = await elaborate(session, first.source, text, lines=(0, last))
        except Interrupted:
            await asyncio.Future()  # The first process can do all the work.
        lane = Lane(session, first.source, document)
        async with asyncio.TaskGroup() as workers:
            for _ in range(self._slots):
                workers.create_task(self._work(lane))

    async def _work(self, lane: Lane) -> None:
        """Returns when no worker has anything left to do."""
        while True:
            task = self._next(lane)
            lull = task is None or (task.turns > 0 and self._slots == 1)
            timely = (lull and not self._hurried) or time.monotonic() > self._gate_due
            idle = timely and not self._gating.locked()
            due = idle and (self._wants_screening() or self._wants_admission())
            if due and self._may_gate(lane):
                await self._run_gate(lane)
                continue
            if task:
                await self._take_turn(task, lane)
            elif (
                due or self._busy or self._gating.locked() or any(map(self._is_ready, self._tasks))
            ):
                self._changed.clear()
                await self._changed.wait()
            elif not self._assume(unless=set()):
                return

    def _assume(self, *, unless: Set[Span]) -> bool:
        """Let tasks go ahead that wait for proofs, but not for those of these commands."""
        command_of = self._context.document.command_of
        waiting = [
            task
            for task in self._tasks
            if not task.assumes and not all(map(self.gate.has_finished, task.needs))
            if task.can_assume and unless.isdisjoint(map(command_of, task.declaration.origins))
        ]
        for task in waiting:
            task.assumes = True
        self._changed.set()
        return bool(waiting)

    def _wants_screening(self) -> bool:
        offers = self._offers().values() if self._context.piecewise else ()
        return any(each.ruling is Ruling.PENDING and not each.screened for each in offers)

    def _wants_admission(self) -> bool:
        """A slow file is checked whole at the end, or when the proofs have saved the time."""
        due = [task for task, each in self._offers().items() if self.gate.is_due(each)]
        if not (due and self._context.piecewise):
            return bool(due)
        saved = sum(task.seconds_left for task in due)
        searching = self._busy or any(map(self._is_ready, self._tasks))
        return not searching or saved > GATE_PATIENCE * self._context.document.cost

    def _may_gate(self, lane: Lane) -> bool:
        long_searches = (task.lane for task in self._busy if task.turns)
        return self._keeper in (None, lane) or self._keeper in long_searches

    def _next(self, lane: Lane) -> Task | None:
        """A long search stays in its process. Each process runs one quick turn at a time."""
        ready = (t for t in self._tasks if (t.turns < 2 or t.lane is lane) and self._is_ready(t))
        first = None
        for task in ready:
            if task.can_replay:
                return task
            if first is None or task.turns < first.turns:
                first = task
            if not first.turns and not self._context.options.recall:
                break
        return None if lane in self._hurried else first

    def _is_ready(self, task: Task) -> bool:
        if task in self._busy or not (task.assumes or all(map(self.gate.has_finished, task.needs))):
            return False
        over = self._context.stop.is_set() or time.monotonic() > self._end_for(task) - 0.05
        return task.can_replay or (not over and task.wants_time)

    def _end_for(self, task: Task) -> float:
        """Every declaration gets its first turn, however long the others took."""
        return min(self._deadline, self._spent_at) if task.turns else self._deadline

    def _offers(self) -> dict[Task, Candidate]:
        return {t: t.candidate for t in self._tasks if t.candidate and t not in self._busy}

    async def _take_turn(self, task: Task, lane: Lane) -> None:
        left, each = self._deadline - time.monotonic(), math.inf
        replay = task.can_replay
        if not task.turns and self._context.options.builtin:
            each = self._quick
            self._hurried.add(lane)
        elif left < math.inf:
            rivals = sum(map(self._is_ready, self._tasks))
            workers = self._slots * self._context.options.jobs
            left = min(left, max(left * workers / rivals, QUICK_SECONDS))
        left = min(left, self._end_for(task) - time.monotonic())
        self._busy.add(task)
        where = task.result
        self._on_event(Started(file=where.file, line=where.line, declaration=where.declaration))
        if self._context.piecewise and not task.turns:
            # What another declaration's search has cost the process is not charged to this one.
            await lane.catch_up(task.declaration)
            left = min(left, self._deadline - time.monotonic())
        await task.work(lane, self.gate, 0 if replay else left, seconds_each=each)
        if not replay:
            task.turns += 1
        task.can_replay = False
        if task.is_final:
            await self._finish(task)
        self._busy.discard(task)
        if each < math.inf:
            self._hurried.discard(lane)
        self._changed.set()

    async def _run_gate(self, lane: Lane) -> None:
        async with self._gating:
            started, offers, self._keeper = time.monotonic(), self._offers(), lane
            rule = self.gate.screen if self._wants_screening() else self.gate.admit
            self._busy.update(offers)
            await rule(lane, list(offers.values()))
            for task in offers:
                await task.heed()
                if task.is_final:
                    await self._finish(task)
            self._busy.difference_update(offers)
            now = time.monotonic()
            self._gate_due = now + max(1, GATE_PATIENCE * (now - started))
        self._changed.set()

    async def _finish(self, task: Task) -> None:
        self._tasks.remove(task)
        self._on_event(await task.finish(self.gate))
