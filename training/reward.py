"""The reward of a decomposition: the search's score S, and credit if its lemmas get proved."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from model.checking import Exchange
from model.material import Stated
from prover.builtin.policy import Builtin
from prover.errors import LemmabotError
from prover.search.attempt import Attempt
from prover.search.engine import Search
from prover.search.node import Node
from prover.search.policy import Policy
from prover.search.tree import Tree
from training.dataset import TrainingGoal
from training.rebuild import Rebuilder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Judged:
    attempt: Attempt
    proved: bool
    """The reply is valid, and each of its lemmas was proved."""
    reward: float
    lemmas: list[TrainingGoal]
    """The reply's lemmas, if it earned a reward."""


@dataclass
class _Rollout:
    """Stands for the model in the tree's records."""

    name: str = "rollout"
    version: str | None = None


class Judge:
    """Rewards a reply with (1 - `credit`) * S, plus `credit` if all its lemmas get proved."""

    def __init__(
        self, rebuilder: Rebuilder, *, credit: float, seconds: float, prover: Policy | None = None
    ) -> None:
        """`prover` has `seconds` for each lemma.

        By default it is the built-in policy without lemmas and invariants of its own, which
        would make up for a poor decomposition.
        """
        self.rebuilder = rebuilder
        self._credit, self._seconds, self._prover = credit, seconds, prover
        self._proved: dict[tuple[str, str, int, str], bool] = {}

    async def one(self, goal: TrainingGoal, reply: str) -> Judged:
        """Judge a reply in a tree of its own, so that it cannot lean on another's lemmas."""
        async with self.rebuilder.tree(goal) as tree:
            exchange = Exchange(tree=tree, node=tree.root, policy=_Rollout(), problem=goal.problem)
            attempt = await exchange.decomposition(reply)
            if not attempt.valid:
                return Judged(attempt, False, 0.0, [])
            nodes = tree.root.steps[0].lemmas
            proved = self._credit > 0 and await self._proves(goal, tree, nodes)
            reward = (1 - self._credit) * attempt.score
            if proved:
                reward += self._credit
            lemmas = []
            if reward > 0:
                for node, lemma in zip(nodes, attempt.lemmas, strict=True):
                    await tree.show(node)
                    stated = Stated(lemma, node.text, node.statement)
                    lemmas.append(replace(goal, stated=stated, is_lemma=True))
        return Judged(attempt, proved, reward, lemmas)

    async def all(self, rollouts: Sequence[tuple[TrainingGoal, str]]) -> list[Judged | None]:
        """Judge each goal's reply. None where Lean could not state the goal."""

        async def guarded(goal: TrainingGoal, reply: str) -> Judged | None:
            try:
                return await self.one(goal, reply)
            except LemmabotError as error:
                log.warning("%s", error)
                return None

        distinct = list(dict.fromkeys(rollouts))
        found = await asyncio.gather(*(guarded(goal, reply) for goal, reply in distinct))
        judged = dict(zip(distinct, found, strict=True))
        return [judged[rollout] for rollout in rollouts]

    async def _proves(self, goal: TrainingGoal, tree: Tree, lemmas: Sequence[Node]) -> bool:
        """Whether all `lemmas` get proved. Each statement is tried once, so equal ones agree."""
        for lemma in lemmas:
            key = (goal.project, goal.file, goal.line, lemma.statement)
            if key not in self._proved:
                policies = [self._prover or Builtin(decompose=False)]
                search = Search(tree.session, lemma.goal, policies=policies, source=tree.source)
                try:
                    await search.run(self._seconds)
                    self._proved[key] = search.proof is not None
                finally:
                    await search.close()
            if not self._proved[key]:
                return False
        return True
