"""Makes the goal that the moves see from a node of the tree."""

from itertools import zip_longest

from prover.builtin import description
from prover.builtin.description import Theorem
from prover.builtin.goal import MAX_THEOREMS, Goal
from prover.builtin.library import relevance
from prover.builtin.library.available import Library
from prover.builtin.moves.guidance import hinted_first
from prover.search.attempt import Author
from prover.search.node import Node
from prover.search.tree import Tree


async def read_goal(node: Node, tree: Tree, author: Author) -> Goal | None:
    """None if Lean cannot give the node's terms."""
    if not (described := await description.describe(node, tree)):
        return None
    goal = Goal(node, tree, author, described, await Library.of(tree.checker, node.goal))
    found = await description.own_theorems(node, tree, relevance.weights(goal))
    ranked = relevance.ranked(found, goal)
    # Selection ranks better but is slow to start, so an easy theorem does not wait for it.
    if node.parents and len(ranked) > MAX_THEOREMS:
        ranked = _in_turn(await description.selected_theorems(tree), ranked)
    goal.theorems = await hinted_first(goal, ranked)
    return goal


def _in_turn(*rankings: list[Theorem]) -> list[Theorem]:
    """The first of each ranking, then the second of each, and so on, without repeats."""
    merged = (theorem for row in zip_longest(*rankings) for theorem in row if theorem)
    return list({theorem.name: theorem for theorem in merged}.values())
