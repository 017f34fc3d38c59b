"""The reward: the search's own score for a decomposition reply."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from model.checking import Exchange
from model.material import Stated
from prover.errors import LemmabotError
from prover.search.policy import Attempt
from training.dataset import Goal
from training.lab import Lab

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Judged:
    attempt: Attempt
    lemmas: list[Goal]
    """Those of a reply that earned a reward."""


@dataclass
class _Rollout:
    """Stands for the model in the tree's records."""

    name: str = "rollout"
    version: str | None = None


async def judge(lab: Lab, goal: Goal, reply: str) -> Judged:
    """Each reply gets a tree of its own, so that none can lean on another's lemmas."""
    async with lab.tree(goal) as tree:
        exchange = Exchange(tree=tree, node=tree.root, policy=_Rollout(), problem=goal.problem)
        attempt = await exchange.decomposition(reply)
        lemmas = []
        if attempt.score > 0:
            for node, lemma in zip(tree.root.steps[0].lemmas, attempt.lemmas, strict=True):
                await tree.show(node)
                stated = Stated(lemma, node.text, node.statement)
                lemmas.append(replace(goal, stated=stated, is_lemma=True))
    return Judged(attempt, lemmas)


async def judge_all(lab: Lab, rollouts: Sequence[tuple[Goal, str]]) -> list[Judged | None]:
    """None where Lean could not state the goal, which is no fault of the reply."""

    async def guarded(goal: Goal, reply: str) -> Judged | None:
        try:
            return await judge(lab, goal, reply)
        except LemmabotError as error:
            log.warning("%s", error)
            return None

    distinct = list(dict.fromkeys(rollouts))
    found = await asyncio.gather(*(guarded(goal, reply) for goal, reply in distinct))
    judged = dict(zip(distinct, found, strict=True))
    return [judged[rollout] for rollout in rollouts]
