"""How a model does alone on held-out goals, and whether one model beats another."""

import asyncio
import itertools
import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from model.client import Sampler, Unavailable
from model.policy import ModelPolicy
from prover.options import Options
from prover.results import Result, Status
from settings.model import ModelSettings
from settings.training import TrainSettings
from training.dataset import Folder, TrainingGoal, read_goals
from training.rebuild import Rebuilder, RebuildError

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    goals: int
    candidate: int
    """How many the candidate proved."""
    serving: int
    wins: int
    """Goals that only the candidate proved."""
    losses: int

    @classmethod
    def of(cls, candidate: Sequence[bool], serving: Sequence[bool]) -> Comparison:
        both = list(zip(candidate, serving, strict=True))
        return cls(
            goals=len(both),
            candidate=sum(candidate),
            serving=sum(serving),
            wins=both.count((True, False)),
            losses=both.count((False, True)),
        )

    @property
    def p_value(self) -> float:
        """The chance of this many wins between equal models: the exact one-sided sign test."""
        n = self.wins + self.losses
        return float(sum(math.comb(n, k) for k in range(self.wins, n + 1)) / 2**n)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"p_value": self.p_value}


def held_out(data: Folder, settings: TrainSettings) -> list[TrainingGoal]:
    return list(itertools.islice(read_goals(data.held_out), settings.eval_goals))


async def attempt(
    rebuilder: Rebuilder,
    goals: Sequence[TrainingGoal],
    sampler: Sampler,
    model: ModelSettings,
    *,
    seconds: float,
) -> list[Result | None]:
    """Each goal's result with the built-in policy off, or None if it cannot be rebuilt.

    Raises `Unavailable` if the server failed at all, which would count against its model.
    """
    by_file = defaultdict(set)
    for goal in goals:
        by_file[goal.project, goal.file].add(goal.line)
    # A job's budget would favour the goals that come first.
    policy = ModelPolicy(sampler, model.model_copy(update={"job_tokens": 2**62}))
    options = Options(budget=seconds, builtin=False, policies=[policy])
    results = {}

    async def prove(project: str, file: str) -> None:
        try:
            for result in (
                await rebuilder.prove(project, file, by_file[project, file], options)
            ).results:
                results[project, file, result.line] = result
        except RebuildError as error:
            log.warning("%s", error)

    await asyncio.gather(*itertools.starmap(prove, by_file))
    if policy.notes:
        raise Unavailable(f"The evaluation is void. {policy.notes[0]}")
    return [results.get((goal.project, goal.file, goal.line)) for goal in goals]


async def compare(
    rebuilder: Rebuilder,
    goals: Sequence[TrainingGoal],
    candidate: Sampler,
    serving: Sampler,
    model: ModelSettings,
    settings: TrainSettings,
) -> Comparison:
    """Run both models on `goals`, with the same rounds and time, and count what each proves."""
    rounds = dict.fromkeys(("decompose_rounds", "complete_rounds"), settings.eval_rounds)
    model, seconds = model.model_copy(update=rounds), settings.eval_seconds
    ours = await attempt(rebuilder, goals, candidate, model, seconds=seconds)
    theirs = await attempt(rebuilder, goals, serving, model, seconds=seconds)
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    return Comparison.of(
        [a.status is Status.PROVED for a, _ in both], [b.status is Status.PROVED for _, b in both]
    )
