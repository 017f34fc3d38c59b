"""Makes the goal that the moves see from a node of the tree."""

from prover.builtin import description
from prover.builtin.goal import Goal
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
    goal.theorems = await hinted_first(goal, relevance.ranked(found, goal))
    return goal
