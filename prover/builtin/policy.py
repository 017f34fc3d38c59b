"""The built-in policy: all its moves, taken in rising cost."""

import heapq

from prover.builtin import closers, hints, induction, normal, structure, witnesses
from prover.builtin.goal import Goal, Move, Rounds
from prover.builtin.invariants import moves as invariants
from prover.builtin.invariants import proposals
from prover.builtin.lemmas import moves as lemmas
from prover.builtin.lemmas.generalise import generalise
from prover.builtin.lemmas.mutual import induct_mutually
from prover.builtin.library.shelf import Shelf
from prover.search.node import Node
from prover.search.tree import Tree

DIRECT: tuple[Move, ...] = (
    closers.close,
    closers.use_library,
    closers.use_theorems,
    closers.enumerate_finite,
    hints.arithmetic,
    hints.counting,
    hints.sorting,
    hints.instantiate,
    normal.unfold,
    normal.simplify,
    normal.change_view,
    structure.take_apart,
    structure.split_cases,
    structure.compare,
    witnesses.supply,
    induction.induct,
    induction.take_step,
    induction.split_short,
)
DISCOVERY: tuple[Move, ...] = (
    invariants.by_invariant,
    invariants.enter,
    invariants.expose,
    proposals.use_hypothesis,
    proposals.read_range,
    proposals.finish,
    lemmas.use_laws,
    generalise,
    induct_mutually,
)


# After a step of these kinds the proof most likely lies below it, so the goal's other moves wait.
_WAIT = {"rewrite": 1.0, "laws": 2.0, "generalise": 1.0, "unfold": 2.5, "premises": 3.0, "enter": 1.5, "range": 3.0, "invariant": 1.0, "induction": 0.7, "intro": 1.0, "sorting": 2.0}


class Builtin:
    """Without `decompose` it conjectures no lemma and no invariant."""

    name = "builtin"
    version: str | None = None
    concurrency = 1

    def __init__(self, *, decompose: bool = True) -> None:
        self._moves = DIRECT + DISCOVERY if decompose else DIRECT

    async def rounds(self, node: Node, tree: Tree) -> Rounds:
        yield 0
        described = await tree.checker.ask("describe", goal=node.goal, heartbeats=50_000)
        if "error" in described:
            return
        goal = Goal(node, tree, self, described, await Shelf.of(tree.checker, node.goal))
        moves = [move(goal) for move in self._moves]
        try:
            queue = []
            for index, move in enumerate(moves):
                if (cost := await anext(move, None)) is not None:
                    queue.append((cost, index))
            heapq.heapify(queue)
            while queue:
                cost, index = heapq.heappop(queue)
                wait = max((_WAIT.get(step.kind, 0.1) for step in node.steps if step.alive), default=0)
                wait *= 1 + 2 * node.is_lemma
                # What `simp_all` leaves is mostly its parent over again.
                wait += 1.5 * (cost > 0 and goal.history[:1] == ["simp"])
                if cost > 0 or wait:
                    yield max(cost, 0) + wait
                if (following := await anext(moves[index], None)) is not None:
                    heapq.heappush(queue, (following, index))
        finally:
            for move in moves:
                await move.aclose()
