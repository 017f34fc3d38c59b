"""The gate: nothing counts as proved until the file's final text has been elaborated afresh."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto

from prover.document import faults
from prover.document.elaborate import check
from prover.document.mend import mend
from prover.document.model import Declaration, Document, Message
from prover.document.spelling import Spelling
from prover.document.text import Patch
from prover.errors import Interrupted
from prover.lean.project import Source
from prover.lean.session import Session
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


@dataclass(frozen=True, eq=False)
class Lane:
    """A Lean process that holds the file as it was read."""

    session: Session
    source: Source
    document: Document


class Gate:
    """Admits candidates to a text which, at every moment, has passed as a whole."""

    def __init__(self, document: Document, axioms: Set[str]) -> None:
        self.text = document.text
        self._document = document
        self.accepted: list[Candidate] = []
        self._axioms = axioms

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
        """Rule on a candidate among accepted ones, without taking it in."""
        trial = Gate(self._document, self._axioms)
        trial.accepted = list(beside)
        await trial.admit(lane, [candidate])

    async def narrowed(self, lane: Lane, kept: Sequence[Candidate]) -> "Gate":
        """A gate that has accepted those of `kept` which still pass without the others."""
        gate = Gate(self._document, self._axioms)
        for candidate in kept:
            candidate.spelling = None
        await gate._admit(lane, list(kept))
        return gate

    def _completed(
        self, candidates: Sequence[Candidate], beside: Sequence[Candidate]
    ) -> list[Candidate]:
        """The most conditional candidates that rest on nothing but each other and finished work."""
        waiting = [each for each in candidates if each.ruling is Ruling.CONDITIONAL]
        while True:
            done = {other.declaration.command for other in (*self.accepted, *beside, *waiting)}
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
            after = await check(lane.session, lane.source, patch, base=lane.document)
        except Interrupted as error:
            return Ruling.REFUSED, str(error)
        found, remarks, stray = _sort_messages(lane.document, patch, after, batch)
        # Later declarations fail when a signature changes, through no fault of their own.
        changed = {owner.keyword for name in after.changed if (owner := self._document.owner(name))}
        altered = [each for each in batch if each.declaration.keyword in changed]
        altered = batch if after.changed and len(batch) == 1 else altered
        for candidate in altered or found:
            _revise(candidate, patch, found.get(candidate, []))
        if altered or found:
            return None
        if after.changed:
            return Ruling.REFUSED, f"it changes the meaning of `{after.changed[0]}`"
        if stray:
            line = lane.document.lines.line(patch.back(stray[0].span.start))
            return Ruling.BARRED, f"a proof of it breaks line {line}: {stray[0].headline}"
        rulings = {each: self._judge(each, patch, after) for each in everyone}
        if any(rulings[each] for each in self.accepted):
            return Ruling.REFUSED, "it spoils a proof that had passed"
        if not any(rulings.values()):
            self.text = patch.text
            self.accepted += batch
            for candidate in batch:
                candidate.rule(Ruling.ACCEPTED)
                candidate.remarks = remarks[candidate]
        for candidate, ruling in rulings.items():
            if ruling:
                candidate.rule(*ruling)
                candidate.beside = len(self.accepted)
        return None

    def _judge(
        self, candidate: Candidate, patch: Patch, after: Document
    ) -> tuple[Ruling, str] | None:
        """What is wrong with the declaration's axioms."""
        now = after.declaration_at(patch.forward(candidate.declaration.keyword))
        if not now or not now.exists or now.name != candidate.declaration.name:
            return Ruling.REFUSED, "the declaration is gone"
        if candidate.unfinished:
            return None
        candidate.axioms, candidate.unproved = now.axioms, now.unproved
        if now.unfinished and (partners := self._partners(candidate.declaration)):
            candidate.unproved |= partners
        elif now.unfinished or ("sorryAx" in now.axioms and not now.unproved):
            return Ruling.BARRED, "it has a `sorry` that is not written as a hole"
        if foreign := now.axioms - self._axioms - {"sorryAx"}:
            return Ruling.BARRED, f"it depends on the axiom `{min(foreign)}`"
        return (Ruling.CONDITIONAL, "") if now.unfinished or "sorryAx" in now.axioms else None

    def _partners(self, declaration: Declaration) -> set[str]:
        """The others with holes in its `mutual` block, whose proofs Lean merges with its own."""
        return {
            other.name
            for other in self._document.declarations
            if other.command == declaration.command and other.holes
        } - {declaration.name}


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


def _revise(candidate: Candidate, patch: Patch, messages: Sequence[Message]) -> None:
    if candidate.mends < MAX_MENDS and (better := mend(patch, messages)):
        candidate.mends += 1
        candidate.edits = [better.get(edit, edit) for edit in candidate.edits]
    elif candidate.spelling and candidate.spelling.try_another(messages):
        candidate.error = candidate.error or (messages[0].text if messages else "")
        candidate.edits, candidate.mends = candidate.spelling.edits, 0
    else:
        error = messages[0].text if messages else "it changes what a declaration means"
        candidate.rule(Ruling.REFUSED, candidate.error or error)
