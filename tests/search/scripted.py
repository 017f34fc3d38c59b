"""A policy that proposes what a test tells it to."""

from prover.search.attempt import Proposal
from prover.search.proof import Lemma


def using(script, **lemmas):
    return Proposal(script=script, lemmas=tuple(Lemma(*pair) for pair in lemmas.items()))


class Scripted:
    name, version, concurrency = "scripted", None, 1

    def __init__(self, **plans):
        """Proposals, one a round, by the name of their node: `goal_0` is the root."""
        self.plans = plans
        self.visited = []

    async def rounds(self, node, tree):
        for proposal in self.plans.get(node.name, ()):
            yield 5 if node is tree.root else 0
            self.visited.append(node.name)
            await tree.propose(node, proposal, policy=self)
