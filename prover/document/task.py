"""The work on one declaration, from its first search to its result."""

import itertools
import time
from collections.abc import Sequence
from functools import partial

from prover import refuter
from prover.document import verdict
from prover.document.draft import FileContext, ProofDraft, view_of
from prover.document.gate import Candidate, Gate, Ruling
from prover.document.lane import Lane
from prover.document.model import Declaration
from prover.document.names import Names
from prover.document.spelling import Spelling
from prover.errors import LemmabotError
from prover.lean.session import Meter, meter
from prover.results import Edit, Result, Status
from prover.search.checker import ANY_SORRY
from prover.search.proof import Proof

MAX_REFUSALS = 8
MIN_SECONDS = 0.05
DISPROOF_SECONDS = 10
# The most of a declaration's time that may go to putting the proofs above it in place.
REFRESH_SHARE = 1 / 3


class Task:
    """Each of `openings` is a set of edits that leaves the declaration with holes and no errors."""

    def __init__(
        self, context: FileContext, declaration: Declaration, openings: Sequence[list[Edit]] = ([],)
    ) -> None:
        options = context.options
        self._context, self.declaration = context, declaration
        self._budget = options.budget * (options.share(declaration) if options.share else 1)
        recalled = options.recall(declaration.key) if options.recall else None
        skeleton = any(not helper.script for proof in recalled or () for helper in proof.helpers)
        self.can_replay = recalled is not None and not skeleton
        given = recalled if recalled and self.can_replay else []
        self._drafts = [ProofDraft(context, declaration, edits, given) for edits in openings]
        self._draft = self._drafts[0]
        self._names = Names(context.taken)
        self._offered: set[tuple[ProofDraft, int, tuple[Proof, ...]]] = set()
        self._refusals: list[str] = []
        self._tested = not declaration.statement
        self._above = 0
        self._meter, self._idle = Meter(), 0.0
        self.needs = self._outside({name for hole in declaration.holes for name in hole.needs})
        """Unfinished declarations that its goals mention, and that are proved first."""
        self.assumes = False
        """It goes ahead without the `needs` that are still unfinished, and will rest on them."""
        self.result = verdict.blank(declaration)
        self.result.repaired = bool(openings[0])
        self.lane: Lane | None = None
        self.turns = 0
        self.candidate: Candidate | None = None
        self.is_final = False

    @property
    def seconds_left(self) -> float:
        return self._budget - self.result.seconds

    @property
    def can_assume(self) -> bool:
        """Whether it may have a proof although its `needs` stay unfinished.

        It may if they lack only proofs, or only data that lies below what it mentions.
        """
        declaration, owner = self.declaration, self._context.document.owner
        broken = any((found := owner(name)) and found.broken for name in self.needs)
        names_data = declaration.on_data and not self.needs.isdisjoint(declaration.origins)
        return bool(declaration.origins) and not names_data and not broken

    @property
    def _is_pending(self) -> bool:
        return self.candidate is not None and self.candidate.ruling is Ruling.PENDING

    @property
    def _was_searched(self) -> bool:
        return any(draft.searched for draft in self._drafts)

    @property
    def wants_time(self) -> bool:
        if self.is_final or self._is_pending:
            return False
        doubtful = self.candidate is not None and not self._tested
        searching = any(map(self._is_unfinished, self._drafts))
        return self.seconds_left > MIN_SECONDS and (doubtful or searching)

    async def work(self, lane: Lane, gate: Gate, seconds: float, *, seconds_each: float) -> None:
        """Search for so long, `seconds_each` at most for a goal. Sets `candidate` on success."""
        started, busy = time.monotonic(), lane.session.busy
        deadline = started + min(seconds, self.seconds_left)
        metering = meter.set(self._meter)
        try:
            await self._refresh(lane, gate)
            if not (self.candidate and await self._refute(lane, deadline)):
                await self._work_on_drafts(lane, gate, deadline, seconds_each)
        except LemmabotError as error:
            self.result.reason, self.result.unexamined = str(error), not self._was_searched
            self.result.status = Status.OPEN if self._was_searched else Status.SKIPPED
            self.is_final = True
        meter.reset(metering)
        elapsed = time.monotonic() - started
        if self._context.options.policies:
            # The process is shared, and what it does for others is not taken from this budget.
            self._idle += max(0, elapsed - (lane.session.busy - busy))
            self.result.seconds = self._idle + self._meter.busy
        else:
            self.result.seconds += elapsed

    async def heed(self) -> None:
        """Act on the gate's ruling. After a refusal there may be a new candidate at once."""
        assert self.candidate
        if self._is_pending:
            return
        if self.candidate.ruling is Ruling.REFUSED:
            await self._reject(self._draft, self.candidate.error)
            self.candidate = None
            if not self.is_final:
                any(self._offer(draft) for draft in self._drafts if draft.is_last_stage)
        elif self.candidate.ruling is Ruling.CONDITIONAL:
            self._draft.doubt(self.candidate.unproved)
        else:
            # The search knows of an axiom that is not allowed, and goes on without it.
            is_known = any(proof.rests_on for proof in self._draft.proofs or ())
            self.is_final = self.candidate.ruling is Ruling.ACCEPTED or not is_known

    async def finish(self, gate: Gate) -> Result:
        self.is_final = True
        if self.result.status is not Status.REFUTED and not self.result.reason:
            if self.candidate:
                verdict.from_ruling(self.result, self.candidate, self._draft, self._names)
                self.result.replayed = bool(self.result.proofs) and not self._draft.searched
            elif not self._was_searched:
                needs = (name for name in self.needs if not gate.has_finished(name))
                verdict.untried(self.result, self.declaration, needs)
            else:
                best = min(self._drafts, key=lambda draft: any(g.is_false for g in draft.goals))
                verdict.unsettled(
                    self.result,
                    self.declaration,
                    best,
                    self._names,
                    self._refusals,
                    self.seconds_left,
                )
        if self.assumes and self.result.status is Status.OPEN:
            self._note_needs(gate)
        await self.close()
        self.result.attempts = [attempt for draft in self._drafts for attempt in draft.attempts]
        self.result.trees, self.result.material = self._draft.trees, self._draft.material
        return self.result

    async def close(self) -> None:
        for draft in self._drafts:
            await draft.close()

    def _note_needs(self, gate: Gate) -> None:
        """No disproof passes while the statement rests on a `sorry`, so it stays unexamined.

        Data that is missing is no fault of the search, and leaves nothing unexamined.
        """
        result = self.result
        if self.declaration.on_data:
            verdict.above_data(result, self.declaration, self.needs, found=bool(self.candidate))
        elif needs := sorted(name for name in self.needs if not gate.has_finished(name)):
            result.unexamined, result.waits_for = True, dict(self.declaration.origins)
            if not self.candidate:
                verdict.would_rest_on(result, needs)

    def _is_unfinished(self, draft: ProofDraft) -> bool:
        """Lean's last answer of a turn can complete a proof after that turn has ended."""
        if draft.wants_time:
            return True
        proofs = draft.proofs
        return proofs is not None and (draft, len(draft.filled), tuple(proofs)) not in self._offered

    async def _refresh(self, lane: Lane, gate: Gate) -> None:
        """Start again if the goals are in another process, or could use newly proved theorems."""
        affordable = self.turns == 1 and self.seconds_left > 2 * self.result.seconds
        news = affordable and len(self._proved_above(gate)) > self._above
        for draft in self._drafts:
            if draft.view and (news or lane is not self.lane):
                await self._bind(draft, lane, gate)
        self.lane = lane

    def _proved_above(self, gate: Gate) -> list[Candidate]:
        start = self.declaration.command.start
        return [each for each in gate.passed if each.declaration.command.start < start]

    async def _bind(self, draft: ProofDraft, lane: Lane, gate: Gate) -> None:
        above = self._proved_above(gate) if self.turns or self.needs else []
        self._above = len(above)
        granted = set(self.needs) if self.assumes else set()
        if self.assumes and self.declaration.on_data:
            granted.add(ANY_SORRY)  # Every theorem about the same definitions has one too.
        if not self.needs and self._cost_of(above) > REFRESH_SHARE * self.seconds_left:
            granted, above = {each.declaration.name for each in above}, []
        if not await draft.bind(lane, above, self._resting_on(granted)):
            raise LemmabotError("It no longer elaborates once the proofs above it are in place.")

    def _cost_of(self, above: Sequence[Candidate]) -> float:
        """About how long Lean takes from the first of these down to the declaration."""
        document, end = self._context.document, self.declaration.command.start
        start = min((each.declaration.command.start for each in above), default=end)
        return document.command_seconds * (end - start) / (document.rest or len(document.text))

    def _resting_on(self, names: set[str]) -> set[str]:
        """These unfinished declarations, and the finished ones that rest on no others."""
        declarations = self._context.document.declarations if names else ()
        finished = (each for each in declarations if each.unproved and not each.unfinished)
        return names | {each.name for each in finished if each.unproved <= names}

    async def _work_on_drafts(
        self, lane: Lane, gate: Gate, deadline: float, seconds_each: float
    ) -> None:
        drafts = list(filter(self._is_unfinished, self._drafts))
        for index, draft in enumerate(drafts):
            now = time.monotonic()
            until = now + (deadline - now) / (len(drafts) - index)
            found = await self._work_on(draft, lane, gate, until, seconds_each)
            if found and draft.searched:
                return
            if draft.searched and await self._refute(lane, deadline):
                return

    async def _work_on(
        self, draft: ProofDraft, lane: Lane, gate: Gate, deadline: float, seconds_each: float
    ) -> bool:
        while True:
            if not draft.view:
                await self._bind(draft, lane, gate)
            if self._is_pending:
                return True
            await draft.search(lane, deadline - time.monotonic(), seconds_each=seconds_each)
            if draft.is_last_stage:
                return self._offer(draft)
            if not (stage := self._candidate(draft)):
                return False
            part = await lane.down_to(self.declaration) if self._context.piecewise else lane
            await gate.rehearse(part, stage, beside=self._proved_above(gate))
            if stage.ruling is not Ruling.ACCEPTED:
                await self._reject(draft, stage.error)
                return False
            await draft.advance(stage.edits)

    async def _reject(self, draft: ProofDraft, error: str) -> None:
        if draft.searched:
            self._refusals.append(error)
        self.is_final = len(self._refusals) >= MAX_REFUSALS
        await draft.reject(error)

    def _offer(self, draft: ProofDraft) -> bool:
        if candidate := self._candidate(draft):
            self.candidate, self._draft = candidate, draft
        return bool(candidate)

    def _candidate(self, draft: ProofDraft) -> Candidate | None:
        """The draft's proofs as edits, unless some are missing or the gate has seen them."""
        if (proofs := draft.proofs) is None or not draft.view:
            return None
        if (offer := (draft, len(draft.filled), tuple(proofs))) in self._offered:
            return None
        self._offered.add(offer)
        pairs = itertools.groupby(zip(draft.goals, proofs, strict=True), lambda p: p[0].hole)
        by_hole = [(hole, [proof for _, proof in group]) for hole, group in pairs]
        spelling = Spelling(self.declaration, draft.view, by_hole, self._names)
        unfinished = not draft.is_last_stage
        return Candidate(self.declaration, spelling.edits, spelling, unfinished, draft.above)

    async def _refute(self, lane: Lane, deadline: float) -> bool:
        """Test the whole statement, once. A false hole alone may be just a wrong step."""
        if self._tested or self._context.stop.is_set():
            return False
        self._tested, view = True, self._drafts[0].view
        source = lane.document.declaration_at(self.declaration.keyword)
        is_whole = lane.document.rest is None
        if view and (self.needs or not (view.own.edits or view.shift)):
            source, is_whole = view.declaration, view.is_whole
        # An example's proof may use the section's hypotheses, though its type does not show them.
        if not source or not source.statement or any(hole.spare for hole in source.holes):
            return False
        seconds = min(DISPROOF_SECONDS, max(deadline - time.monotonic(), 1))
        disprove = partial(refuter.disprove, seconds=seconds, seed=self._context.options.seed)
        found = await disprove(lane.session, source.statement)
        if found and found.disproof and not is_whole:
            # A disproof has to compile at the end of the file.
            above = self._drafts[0].above if self.needs else ()
            seen = await view_of(self._context, lane, self.declaration, [], above=above, whole=True)
            statement = seen[0].declaration.statement if seen else None
            found = await disprove(lane.session, statement) if statement else None
        if found:
            verdict.from_refutation(self.result, found)
        self.is_final = self.result.status is Status.REFUTED
        return self.is_final

    def _outside(self, names: set[str]) -> set[str]:
        command_of = self._context.document.command_of
        return {name for name in names if command_of(name) != self.declaration.command}
