"""One way to finish a declaration: its holes, and the searches for them."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from prover.document import hints
from prover.document.elaborate import elaborate
from prover.document.gate import Candidate
from prover.document.lane import Lane
from prover.document.model import Declaration, Document, Hole
from prover.document.spelling import View
from prover.document.text import Lines, Patch
from prover.errors import Interrupted, Stopped
from prover.options import Options
from prover.results import Edit
from prover.search.attempt import Attempt
from prover.search.engine import Search
from prover.search.policy import Policy
from prover.search.proof import Proof


@dataclass
class FileContext:
    """What all the work on one file shares."""

    options: Options
    document: Document
    policies: Sequence[Policy]
    taken: set[str]
    stop: asyncio.Event
    piecewise: bool = False
    """The file is slow to elaborate, so work on a declaration leaves out all that is below it."""


@dataclass(eq=False)
class HoleGoal:
    hole: Hole
    held: str
    search: Search | None = None
    given: Proof | None = None
    """Recalled, or found before the declaration was elaborated again."""

    @property
    def proof(self) -> Proof | None:
        if not self.search:
            return self.given
        return self.search.proof or self.given or self.search.conditional

    @property
    def is_settled(self) -> bool:
        """More time would not help."""
        if self.given and not self.given.rests_on:
            return True
        return bool(self.search and (self.search.exhausted or self.search.proof))

    @property
    def is_false(self) -> bool:
        return bool(self.search and self.search.false and not self.search.proof)


async def view_of(
    context: FileContext,
    lane: Lane,
    declaration: Declaration,
    edits: Sequence[Edit],
    *,
    above: Sequence[Candidate] = (),
    whole: bool = False,
) -> tuple[View, Document] | None:
    """Elaborate the declaration after `edits`, below proved candidates. None if it is lost."""
    own, others = Patch(lane.document.text, edits), [e for each in above for e in each.edits]
    patch, document = Patch(own.before, [*others, *edits]), lane.document
    keyword = patch.forward(declaration.keyword)
    if patch.edits:
        line = Lines(patch.text).line(keyword)
        lines = (line, None if whole else line)
        document = await elaborate(
            lane.session, lane.source, patch.text, base=document, lines=lines
        )
    elif whole:
        document = (await lane.whole()).document
    elif context.piecewise:
        document = (await lane.down_to(declaration)).document
    found = document.declaration_at(keyword)
    shift = sum(len(edit.replacement) - edit.end + edit.start for edit in others)
    if not found:
        return None
    return View(own, shift, document.text, found, is_whole=document.rest is None), document


class ProofDraft:
    """The declaration with `edits` made: a repair's cuts, and the holes filled so far."""

    def __init__(
        self,
        context: FileContext,
        declaration: Declaration,
        edits: list[Edit],
        recalled: list[Proof],
    ) -> None:
        self._recalled = list(recalled)
        self._context, self._declaration = context, declaration
        self.edits = edits
        self.searched = False
        self.filled: list[Proof] = []
        """The proofs that `edits` has in it."""
        self.view: View | None = None
        self.above: Sequence[Candidate] = ()
        """The proofs of other declarations that `view` has in it."""
        self._granted: Set[str] = frozenset()
        self.goals: list[HoleGoal] = []
        """Of all holes but those that wait for another of them to be filled."""
        self.attempts: list[Attempt] = []
        self.trees: list[dict[str, Any]] = []
        self.material: list[dict[str, Any] | None] = []

    @property
    def is_last_stage(self) -> bool:
        holes = self.view.declaration.holes if self.view else ()
        return len({goal.hole for goal in self.goals}) == len(holes)

    @property
    def proofs(self) -> list[Proof] | None:
        """One for each goal, once all have one."""
        proofs = [proof for goal in self.goals if (proof := goal.proof)]
        return proofs if self.view and len(proofs) == len(self.goals) else None

    @property
    def wants_time(self) -> bool:
        if self.view is None:
            return True
        lost = any(goal.is_settled and not goal.proof for goal in self.goals)
        if lost and not self._context.options.partial:
            return False
        return not all(goal.is_settled for goal in self.goals)

    async def bind(self, lane: Lane, above: Sequence[Candidate], granted: Set[str]) -> bool:
        """Take up the goals that `lane` finds, keeping the proofs of those that were there.

        The search may use the `granted` declarations although they rest on a `sorry`.
        """
        proofs = [goal.proof for goal in self.goals]
        await self.close()
        seen = await view_of(self._context, lane, self._declaration, self.edits, above=above)
        if not seen:
            return False
        self.view, self.above, self._granted = seen[0], above, granted
        holes = self.view.declaration.holes
        ready = [hole for hole in holes if not hole.waits] or holes
        self.goals = [HoleGoal(hole, held) for hole in ready for held in hole.goals]
        if not proofs:
            proofs += self._recalled[: len(self.goals)]
            del self._recalled[: len(self.goals)]
        if len(proofs) == len(self.goals):
            for goal, proof in zip(self.goals, proofs, strict=True):
                goal.given = proof
        return True

    async def search(self, lane: Lane, seconds: float, *, seconds_each: float) -> None:
        """Share the time among the goals that still want it."""
        deadline = time.monotonic() + seconds
        waiting = [goal for goal in self.goals if not goal.is_settled]
        for index, goal in enumerate(waiting):
            share = (deadline - time.monotonic()) / (len(waiting) - index)
            if share <= 0 or self._context.stop.is_set() or not self.wants_time:
                return
            self.searched = True
            goal.search = goal.search or self._new_search(lane, goal)
            try:
                await unless_stopped(goal.search.run(min(share, seconds_each)), self._context.stop)
            except Stopped:
                await goal.search.run(0)

    async def reject(self, error: str) -> None:
        """The gate refused the proofs, and does not know which of them is to blame."""
        for goal in self.goals:
            if goal.given:
                goal.given = None
            elif goal.search and (proof := goal.proof):
                await goal.search.reject(proof, error)

    def doubt(self, unproved: frozenset[str]) -> None:
        """The declaration rests on these, and perhaps through the proofs that it was given."""
        for goal in self.goals:
            if goal.given and not goal.search:
                goal.given = replace(goal.given, rests_on=goal.given.rests_on or unproved)

    async def advance(self, edits: list[Edit]) -> None:
        """Make the present goals' proofs part of the text, to go on with the holes that waited."""
        self.filled += self.proofs or []
        await self.close()
        self.edits, self.view, self.goals = edits, None, []

    async def close(self) -> None:
        searches = [goal.search for goal in self.goals if goal.search]
        if searches and not self.filled and (gather := self._context.options.material):
            trees = [goal.search.tree if goal.search else None for goal in self.goals]
            self.material = [await gather(tree) if tree else None for tree in trees]
        for search in searches:
            with contextlib.suppress(Interrupted):
                await search.close()
            self.attempts += search.attempts
        self.trees = [search.tree.as_json() for search in searches if search.tree] or self.trees
        for goal in self.goals:
            goal.search = None

    def _new_search(self, lane: Lane, goal: HoleGoal) -> Search:
        assert self.view
        options = self._context.options
        stem = self.view.declaration.name.rpartition(".")[2]
        return Search(
            lane.session,
            goal.held,
            policies=self._context.policies,
            name=stem if stem.isidentifier() else "goal",
            source=self.view.text[: self.view.declaration.command.end],
            taken=self._context.taken,
            seed=options.seed,
            axioms=[*options.allowed_axioms, *self._granted],
            hints=hints.of(self._declaration, options.using),
        )


async def unless_stopped[T](
    work: Coroutine[Any, Any, T], stop: asyncio.Event, seconds: float | None = None
) -> T:
    """Raises `Stopped`, and cancels the work, once `stop` is set or the time is up."""
    running, stopping = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        first = asyncio.FIRST_COMPLETED
        await asyncio.wait([running, stopping], timeout=seconds, return_when=first)
    finally:
        stopping.cancel()
        unfinished = running.cancel()
    if unfinished:
        raise Stopped("The run was stopped.")
    return running.result()
