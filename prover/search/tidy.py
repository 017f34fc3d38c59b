"""Rewrites a finished proof into one that a reviewer would merge.

It works on a copy of the proof, and takes a rewrite only once Lean has accepted it. So it can be
stopped at any time, and the tree still has the proof as the search ran it.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import Sequence
from dataclasses import replace

from prover.errors import Interrupted
from prover.search import calls
from prover.search.checker import Checker, Json
from prover.search.node import Case, Node, State, Step
from prover.search.script import words
from prover.search.skeleton import Choices, proof_nodes
from prover.search.tree import Tree

# The heartbeats of a script that was accepted before in much the same form, and of a mere guess.
LIKELY = 10_000
GUESS = 2000


async def tidied(tree: Tree, choices: Choices, seconds: float) -> Node:
    """A copy of the root whose proof is tidier. `choices` are the steps of goals not proved."""
    checker = Checker(tree.session, axioms=sorted(tree.checker.axioms))
    checker.allow(seconds)
    tidier, deadline = _Tidier(tree, choices, checker), time.monotonic() + seconds
    # Each rewrite with the most of the time that it may take.
    for rewrite, share in (
        (tidier.drop_ending, 1.0),
        (tidier.pin_simp, 1.0),
        (tidier.drop_arguments, 1.0),
        (tidier.drop_steps, 0.25),
        (tidier.join_steps, 0.25),
        (tidier.share_closer, 0.5),
    ):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(min(share * seconds, deadline - time.monotonic())):
                for node in reversed(proof_nodes(tidier.root)):
                    await rewrite(node)
    with contextlib.suppress(Interrupted):
        await checker.close()
    return tidier.root


class _Tidier:
    """Each public method rewrites the step of one node of the copy."""

    def __init__(self, tree: Tree, choices: Choices, checker: Checker) -> None:
        self._checker = checker
        self._names = {node: names for (_, names), node in tree.nodes.items()}
        """A hash of the names of each goal's hypotheses."""
        self._failed = {(a.node, a.script) for a in tree.attempts if a.error}
        self.root = self._copy(tree.root, choices, {})
        nodes = proof_nodes(self.root)
        self._lemmas = [node for node in nodes if node.is_lemma]
        self._rests_on = {name for node in nodes for name in _step(node).rests_on}

    async def drop_ending(self, node: Node) -> None:
        """Drop a tactic after `<;>` that gets no goal. Some projects' linters refuse it."""
        step = _step(node)
        head, _, ending = step.short.rpartition(" <;> ")
        if head and not step.subgoals and "\n" not in ending:
            await self._take(node, head, heartbeats=GUESS)

    async def pin_simp(self, node: Node) -> None:
        """Where `simp_all` or `simp` leaves goals, do without it or name all that it uses.

        Otherwise any new `simp` lemma can change those goals, and break the steps after it.
        """
        step = _step(node)
        if _is_closed_at_once(step):
            both = calls.absorbed(step.short, _step(step.subgoals[0]).short)
            if both and await self._take(node, both, heartbeats=GUESS):
                return
        while await self._replace_simp_all(node):
            step = _step(node)
        if step.subgoals and (script := calls.squeezed(step.short)) != step.short:
            await self._take(node, script, step.subgoals)

    async def drop_arguments(self, node: Node) -> None:
        """Drop the arguments that left no trace in the proof, or as many as can go.

        A proof of one step is left to the gate, which runs it anyway.
        """
        step = _step(node)
        if step.short == step.script or (node is self.root and not step.children):
            return
        if await self._take(node, step.short, step.subgoals, heartbeats=5 * LIKELY):
            return
        # Some argument only supplied a term at which another was used.
        long, short, step.short = calls.parse(step.script), calls.parse(step.short), step.script
        if not (long and short):
            return
        for argument in (each for each in long.arguments[::-1] if each not in short.arguments):
            now = calls.parse(_step(node).short) or long
            fewer = replace(now, arguments=tuple(a for a in now.arguments if a != argument))
            await self._take(node, str(fewer), step.subgoals)

    async def drop_steps(self, node: Node) -> None:
        """Leave out each line that the rest of the proof can do without."""
        if not _step(node).subgoals:
            return
        lines = re.split(r"\n(?=[^\s|·])", _step(node).short)
        for index in reversed(range(len(lines))):
            step, rest = _step(node), lines[:index] + lines[index + 1 :]
            # To run a large proof again is too dear, unless all that goes is one more hypothesis.
            again = _is_straight(step) or lines[index].startswith("have ")
            if rest:
                script, below = "\n".join(rest), step.subgoals
            elif len(step.subgoals) == 1 and again:
                following = _step(step.subgoals[0])
                script, below = following.short, following.subgoals
            else:
                return
            if await self._take(node, script, below, heartbeats=GUESS, again=again):
                lines = rest

    async def join_steps(self, node: Node) -> None:
        """Make one `simp only` of two in a row."""
        step = _step(node)
        if len(step.subgoals) == 1:
            following = _step(step.subgoals[0])
            if script := calls.joined(step.short, following.short):
                await self._take(node, script, following.subgoals, again=_is_straight(step))

    async def share_closer(self, node: Node) -> None:
        """Close the cases with one script, which will also be tried on a case added later.

        If no script closes them all, the cases that have the same tactic share one.
        """
        step = _step(node)
        closed = [goal for goal in step.subgoals if not _step(goal).subgoals]
        hidden = {name for case in step.cases for name in case.hidden}
        nameless = [goal for goal in closed if hidden.isdisjoint(words(_step(goal).short))]
        if await self._share(closed, nameless):
            return
        for tactic in ("grind", "simp_all"):
            alike = [goal for goal in nameless if _step(goal).short.startswith(tactic)]
            if 2 < len(alike) < len(closed):
                await self._share(alike, alike)

    async def _replace_simp_all(self, node: Node) -> bool:
        """Replace the first `simp_all` of the node's step that leaves goals."""
        step = _step(node)
        for script in calls.without_simp_all(step.short, leaves_goals=bool(step.subgoals)):
            if await self._take(node, script, step.subgoals):
                return _step(node).short != step.short
        return False

    async def _share(self, goals: Sequence[Node], donors: Sequence[Node]) -> bool:
        """Give all `goals` a closer made from those of `donors`, or change none of them."""
        script = calls.common_closer([_step(goal).short for goal in donors])
        if len(goals) < 2 or not script:
            return False
        steps = {}
        for goal in (goal for goal in goals if _step(goal).short != script):
            if not (step := await self._run(goal, script, (), LIKELY // 2, again=False)):
                return False
            lemmas = self._named_lemmas(script)
            steps[goal] = replace(step, script=script, short=script, lemmas=lemmas)
        for goal, step in steps.items():
            goal.solution = step
        return True

    async def _take(
        self,
        node: Node,
        script: str,
        below: Sequence[Node] = (),
        *,
        heartbeats: int = LIKELY,
        again: bool = True,
    ) -> bool:
        """Make `script` the node's step, if the proofs of `below` fit the goals that it leaves."""
        step = await self._run(node, script, below, heartbeats, again=again)
        if step and step.short != script:
            # What Lean suggested, and the call without its idle arguments, do not always work.
            short = calls.unwrapped(step.short)
            shorter = await self._run(node, short, step.subgoals, heartbeats, again=again)
            step = shorter or (step if step.script == script else None)
        if step:
            node.solution = replace(step, short=step.script)
        return step is not None

    async def _run(
        self, node: Node, script: str, below: Sequence[Node], heartbeats: int, *, again: bool
    ) -> Step | None:
        """The step that `script` makes. If `again`, a goal that has changed gets its old proof."""
        if not below and (node.id, script) in self._failed:
            return None
        lemmas = {lemma.name: lemma.goal for lemma in self._named_lemmas(script)}
        outcome = await self._checker.run(
            node.goal, script, lemmas=lemmas, closes=not below, heartbeats=heartbeats
        )
        if outcome.error or outcome.rests_on - self._rests_on or len(outcome.goals) != len(below):
            return None
        subgoals = []
        for held, old in zip(outcome.goals, below, strict=True):
            if (held["statement"], held["names"]) == (old.statement, self._names[old]):
                subgoals.append(old)
            elif again and (moved := await self._moved(old, held, heartbeats)):
                subgoals.append(moved)
            else:
                return None
        return replace(
            _step(node),
            script=outcome.script,
            short=outcome.short,
            lemmas=self._named_lemmas(outcome.script),
            subgoals=subgoals,
            cases=[Case.of(held) for held in outcome.goals],
            rests_on=outcome.rests_on,
        )

    async def _moved(self, old: Node, held: Json, heartbeats: int) -> Node | None:
        """A node for the goal `held`, if the proof of `old` proves it."""
        new, step = replace(old, id=-1, goal=held["goal"], statement=held["statement"]), _step(old)
        self._names[new] = held["names"]
        is_proved = await self._take(new, step.short, step.subgoals, heartbeats=heartbeats)
        return new if is_proved else None

    def _named_lemmas(self, script: str) -> list[Node]:
        used = words(script)
        return [lemma for lemma in self._lemmas if lemma.name.partition(".")[0] in used]

    def _copy(self, node: Node, choices: Choices, copies: dict[Node, Node]) -> Node:
        if node not in copies:
            step = node.solution or choices[node]
            copy = copies[node] = replace(node, state=State.PROVED, steps=[], parents=[])
            lemmas = [self._copy(lemma, choices, copies) for lemma in step.lemmas]
            subgoals = [self._copy(subgoal, choices, copies) for subgoal in step.subgoals]
            copy.solution = replace(step, node=copy, lemmas=lemmas, subgoals=subgoals)
            self._names[copy] = self._names[node]
        return copies[node]


def _step(node: Node) -> Step:
    assert node.solution
    return node.solution


def _is_closed_at_once(step: Step) -> bool:
    """Whether it leaves one goal, which one more step closes."""
    return len(step.subgoals) == 1 and not _step(step.subgoals[0]).subgoals


def _is_straight(step: Step) -> bool:
    """Whether the proof from here on never branches."""
    return len(step.subgoals) <= 1 and all(_is_straight(_step(goal)) for goal in step.subgoals)
