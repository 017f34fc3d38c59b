"""The gate: nothing counts as proved until the file's final text has been elaborated afresh."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto

from prover.axioms import complaint, forbidden
from prover.document import faults
from prover.document.elaborate import check
from prover.document.lane import Lane
from prover.document.mend import mend
from prover.document.model import Declaration, Document, Message
from prover.document.spelling import Spelling
from prover.document.text import Patch, Span
from prover.errors import Interrupted
from prover.options import Veto
from prover.results import Edit

MAX_MENDS = 6


class Ruling(Enum):
    PENDING = auto()
    ACCEPTED = auto()
    CONDITIONAL = auto()
    """It compiles but rests on unproved declarations. Pending again once those may be proved."""
    REFUSED = auto()
    """Another proof might pass."""
    BARRED = auto()
    """No proof would pass."""


@dataclass(eq=False)
class Candidate:
    """Edits that claim to finish one declaration."""

    declaration: Declaration
    edits: list[Edit]
    spelling: Spelling | None = None
    """Other ways to write the same proofs."""
    unfinished: bool = False
    """It is known to leave holes, and only has to compile and change nothing else."""
    above: Sequence[Candidate] = ()
    """The proofs that were in the text when this one was found."""
    screened: bool = False
    """It has passed with the file cut off below it."""
    ruling: Ruling = Ruling.PENDING
    error: str = ""
    unproved: frozenset[str] = frozenset()
    axioms: frozenset[str] = frozenset()
    remarks: list[str] = field(default_factory=list)
    mends: int = 0
    beside: int = 0
    """How many had been accepted when it was last ruled on."""

    def rule(self, ruling: Ruling, error: str = "") -> None:
        self.ruling, self.error = ruling, error


class Gate:
    """Admits candidates to a text which, at every moment, has passed as a whole."""

    def __init__(self, document: Document, axioms: Set[str], veto: Veto | None = None) -> None:
        self.text = document.text
        self._document = document
        self.accepted: list[Candidate] = []
        self._axioms, self._veto = axioms, veto
        self._finished: set[Span] = set()
        """The commands that rest on no `sorry` in `text`."""
        self._screened: list[Candidate] = []
        self._to_end = True
        self.rest_is_clean = False
        """In `text`, what lies below the document's end has no error, warning or `sorry`."""

    @property
    def passed(self) -> list[Candidate]:
        """The accepted candidates, and those that are screened and wait for the whole file."""
        return [*self.accepted, *(c for c in self._screened if c.ruling is Ruling.PENDING)]

    def has_finished(self, constant: str) -> bool:
        """Whether the file declares it, and the accepted proofs leave it with no `sorry`.

        It need not have had a hole: Lean copies a coercion's `sorry` to where that is used.
        """
        command = self._document.command_of(constant)
        screened = [c.declaration.command for c in self._screened if c.ruling is Ruling.PENDING]
        return command in self._finished or command in screened

    async def screen(self, lane: Lane, candidates: Sequence[Candidate]) -> None:
        """Mend, respell or rule out each new candidate at the cost of its own command.

        Those that pass stay pending, and `admit` then mostly needs one elaboration for them all.
        """
        passing = []
        for candidate in candidates:
            if candidate.ruling is Ruling.PENDING and not candidate.screened:
                beside = [each for each in self.passed if each in candidate.above]
                await self.rehearse(await lane.down_to(candidate.declaration), candidate, beside)
                candidate.beside = 0
                if candidate.ruling in (Ruling.ACCEPTED, Ruling.PENDING):
                    passing.append(candidate)
        completed = self._completed(candidates, beside=[*self.passed, *passing])
        for candidate in (*passing, *(each for each in completed if not each.screened)):
            candidate.rule(Ruling.PENDING)
            candidate.screened = True
            self._screened.append(candidate)

    async def admit(self, lane: Lane, candidates: Sequence[Candidate]) -> None:
        """Rule on those that are pending, and on the conditional ones that they may complete."""
        pending = [each for each in candidates if each.ruling is Ruling.PENDING]
        await self._admit(lane, [*pending, *self._completed(candidates, beside=pending)])
        # Theorems of a `mutual` block need each other, and bisection may have parted them.
        await self._admit(lane, self._completed(candidates, beside=[]))

    def is_due(self, candidate: Candidate) -> bool:
        """Whether `admit` has anything new to say about it."""
        if candidate.ruling is Ruling.CONDITIONAL and candidate.beside < len(self.accepted):
            return bool(self._completed([candidate], beside=[]))
        return candidate.ruling is Ruling.PENDING

    async def rehearse(self, lane: Lane, candidate: Candidate, beside: Sequence[Candidate]) -> None:
        """Rule on a candidate among others, as far as `lane` has the file, and leave it out."""
        trial = Gate(self._document, self._axioms)
        trial.accepted, trial._to_end = list(beside), False
        trial._finished = {each.declaration.command for each in beside}
        await trial.admit(lane, [candidate])

    async def narrowed(self, lane: Lane, kept: Sequence[Candidate]) -> Gate:
        """A gate that has accepted those of `kept` which still pass without the others."""
        gate = Gate(self._document, self._axioms)
        for candidate in kept:
            candidate.spelling = None
        await gate._admit(lane, list(kept))
        return gate

    async def respelled(self, lane: Lane, others: list[Candidate]) -> Gate | None:
        """A gate that has accepted all of `others` in place of this one's, at the first try."""
        gate = Gate(self._document, self._axioms, self._veto)
        await gate._trial(lane, others)
        return gate if gate.accepted else None

    def _completed(
        self, candidates: Sequence[Candidate], beside: Sequence[Candidate]
    ) -> list[Candidate]:
        """The most conditional candidates that rest on nothing but each other and finished work."""
        waiting = [each for each in candidates if each.ruling is Ruling.CONDITIONAL]
        while True:
            done = self._finished | {other.declaration.command for other in (*beside, *waiting)}
            kept = [c for c in waiting if set(map(self._document.command_of, c.unproved)) <= done]
            if len(kept) == len(waiting):
                return kept
            waiting = kept

    async def _admit(self, lane: Lane, batch: list[Candidate]) -> None:
        for candidate in batch:
            candidate.rule(Ruling.PENDING)
        while batch := [candidate for candidate in batch if candidate.ruling is Ruling.PENDING]:
            batch.sort(key=lambda candidate: candidate.declaration.keyword)
            if not (trouble := await self._trial(lane, batch)):
                continue
            if len(batch) == 1:
                batch[0].rule(*trouble)
            else:
                await self._admit(lane, batch[: len(batch) // 2])
                await self._admit(lane, batch[len(batch) // 2 :])

    async def _trial(self, lane: Lane, batch: list[Candidate]) -> tuple[Ruling, str] | None:
        """Accept all, or rewrite or rule out some. Returns a fault that has no owner."""
        everyone = [*self.accepted, *batch]
        patch = Patch(lane.document.text, [edit for each in everyone for edit in each.edits])
        try:
            before, after = await self._compare(lane, patch)
        except Interrupted as error:
            return Ruling.REFUSED, str(error)
        found, remarks, stray = _sort_messages(before, patch, after, batch)
        suspects = self._suspects(batch, found, after.changed)
        for candidate in suspects:
            _revise(candidate, patch, found.get(candidate, []), after.changed)
        if suspects:
            return None
        if after.changed:
            return Ruling.REFUSED, f"it changes the meaning of `{after.changed[0]}`"
        if stray:
            line = lane.document.lines.line(patch.back(stray[0].span.start))
            return Ruling.BARRED, f"writing it breaks line {line} ({stray[0].headline})"
        helpers: dict[Edit, list[Declaration]] = defaultdict(list)
        for declaration in after.declarations:
            if written := patch.writer(declaration.keyword):
                helpers[written[0]].append(declaration)
        rulings = {
            each: self._judge(
                each,
                after.declaration_at(patch.forward(each.declaration.keyword)),
                [helper for edit in each.edits for helper in helpers[edit]],
            )
            for each in everyone
        }
        if any(rulings[each] for each in self.accepted):
            return Ruling.REFUSED, "it spoils a proof that had passed"
        if not any(rulings.values()):
            if self._veto and (objection := await self._veto(patch.text)):
                return Ruling.REFUSED, objection
            self.text = patch.text
            self.accepted += batch
            self.rest_is_clean = before is lane.document
            self._finished = _finished(lane.document, patch, after)
            self._finished.update(each.declaration.command for each in self.accepted)
            for candidate in batch:
                candidate.rule(Ruling.ACCEPTED)
                candidate.remarks = remarks[candidate]
        for candidate, ruling in rulings.items():
            if ruling:
                candidate.rule(*ruling)
                candidate.beside = len(self.accepted)
        return None

    async def _compare(self, lane: Lane, patch: Patch) -> tuple[Document, Document]:
        """The file before and after the edits.

        What lies below the last hole is read as it was only if Lean has something to say about it.
        """
        before = lane.document
        after = await check(lane.session, lane.source, patch, base=before, to_end=self._to_end)
        if before.rest is None or not self._to_end or after.changed:
            return before, after
        rest = patch.forward(before.rest)
        faulty = [m for m in after.messages if m.severity != "information" and m.span.start >= rest]
        if faulty or any(each.unfinished for each in after.declarations if each.keyword >= rest):
            before = (await lane.whole()).document
            after = await check(lane.session, lane.source, patch, base=before)
        return before, after

    def _suspects(
        self, batch: list[Candidate], faulty: Collection[Candidate], changed: Sequence[str]
    ) -> list[Candidate]:
        """Once a declaration is changed or gone, those below it may fail for that alone."""
        if not changed:
            return list(faulty)
        owners = {owner.keyword for name in changed if (owner := self._document.owner(name))}
        above = list(itertools.takewhile(lambda candidate: candidate not in faulty, batch))
        altered = [each for each in above if each.declaration.keyword in owners]
        return batch if len(batch) == 1 else altered or batch[len(above) : len(above) + 1]

    def _judge(
        self, candidate: Candidate, now: Declaration | None, helpers: Sequence[Declaration]
    ) -> tuple[Ruling, str] | None:
        """What is wrong with the axioms of the declaration and its helpers."""
        if not now or not now.exists or now.name != candidate.declaration.name:
            return Ruling.REFUSED, "the declaration is gone"
        if candidate.unfinished:
            return None
        if any(helper.unfinished for helper in helpers):
            return Ruling.REFUSED, "a helper theorem is not proved"
        candidate.axioms = now.axioms.union(*(helper.axioms for helper in helpers))
        candidate.unproved = now.unproved.union(*(helper.unproved for helper in helpers))
        if foreign := forbidden(candidate.axioms - {"sorryAx"}, self._axioms):
            return Ruling.BARRED, f"it depends on {complaint(min(foreign))}"
        if not now.unfinished and "sorryAx" not in candidate.axioms:
            return None
        blamed = candidate.unproved
        if now.unfinished:
            # A proof that unfolds a definition takes in a copy of its `sorry`.
            needs = {name for hole in candidate.declaration.holes for name in hole.needs}
            blamed = self._partners(candidate.declaration) | (blamed & needs)
        if not blamed:
            return Ruling.BARRED, "a `sorry` is left that is not written as a hole"
        candidate.unproved |= blamed
        return Ruling.CONDITIONAL, ""

    def _partners(self, declaration: Declaration) -> frozenset[str]:
        """The others with holes in its `mutual` block, whose proofs Lean merges with its own."""
        return frozenset(
            other.name
            for other in self._document.declarations
            if other.command == declaration.command and other.holes
        ) - {declaration.name}


def _finished(before: Document, patch: Patch, after: Document) -> set[Span]:
    commands, unfinished = set(), set()
    for declaration in before.declarations:
        now = after.declaration_at(patch.forward(declaration.keyword))
        commands.add(declaration.command)
        if not now or now.unfinished or "sorryAx" in now.axioms:
            unfinished.add(declaration.command)
    return commands - unfinished


def _sort_messages(
    before: Document, patch: Patch, after: Document, batch: Sequence[Candidate]
) -> tuple[dict[Candidate, list[Message]], dict[Candidate, list[str]], list[Message]]:
    """Each candidate's faults, each one's remarks, and the faults that lie elsewhere."""
    authors = {edit: candidate for candidate in batch for edit in candidate.edits}

    def owner(message: Message) -> Candidate | None:
        if written := patch.writer(message.span.start):
            return authors.get(written[0])
        offset = patch.back(message.span.start)
        return next((each for each in batch if offset in each.declaration.span), None)

    found: dict[Candidate, list[Message]] = defaultdict(list)
    remarks: dict[Candidate, list[str]] = defaultdict(list)
    stray = []
    old_errors = [message for message in after.messages if message.is_error and owner(message)]
    for message in dict.fromkeys([*faults.new_messages(before, patch, after), *old_errors]):
        candidate = owner(message)
        if faults.is_remark(message, patch):
            if candidate:
                remarks[candidate].append(faults.remark(message))
        elif candidate:
            found[candidate].append(message)
        else:
            stray.append(message)
    return found, remarks, stray


def _revise(
    candidate: Candidate, patch: Patch, messages: Sequence[Message], changed: Sequence[str]
) -> None:
    if candidate.mends < MAX_MENDS and (better := mend(patch, messages)):
        candidate.mends += 1
        candidate.edits = [better.get(edit, edit) for edit in candidate.edits]
    elif candidate.spelling and candidate.spelling.try_another(messages):
        candidate.error = candidate.error or (messages[0].text if messages else "")
        candidate.edits, candidate.mends = candidate.spelling.edits, 0
    else:
        error = messages[0].text if messages else f"it changes the meaning of `{changed[0]}`"
        candidate.rule(Ruling.REFUSED, candidate.error or error)
