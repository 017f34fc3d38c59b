"""What the search asks of a policy."""

from collections.abc import AsyncGenerator
from typing import Protocol

from prover.search.attempt import Author
from prover.search.node import Node
from prover.search.tree import Tree


class Policy(Author, Protocol):
    concurrency: int
    """How many of its rounds may run at once in one search."""

    def rounds(self, node: Node, tree: Tree) -> AsyncGenerator[float]:
        """Work on `node` in rounds, through `await tree.propose(node, proposal, policy=self)`.

        Before each round, yield its cost: the search resumes whichever open node is cheapest,
        counting the path to it. Return when there is nothing left to try. A round is cancelled
        when its node is settled or the budget ends.
        """
        ...
