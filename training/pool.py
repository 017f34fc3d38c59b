"""The goals and the verified completions that RL draws from. Both grow as it runs."""

import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from prover.errors import InputError
from training.dataset import GOAL, Folder, TrainingGoal, read_goals

Encoded = dict[str, list[int]]

LEARNED_WEIGHT = 4


class Pool:
    """One device's copy of the goals and completions. All copies get the same additions."""

    def __init__(self, data: Folder, completions: Sequence[Encoded], *, seed: int) -> None:
        self.goals = list(read_goals(data.pool))
        if not self.goals:
            raise InputError(f"{data.path} has no goal to train on.")
        self._exported = len(self.goals)
        self._known = set(data.reserved.read_text(encoding="utf-8").split("\n"))
        self._reserved = frozenset(self._known)
        self._known.update(goal.stated.digest for goal in self.goals)
        self._completions = completions
        self.learned: list[Encoded] = []
        self._seed = seed
        self._drawn: dict[int, TrainingGoal] = {}

    def goal(self, group: int) -> TrainingGoal:
        """Draw the goal of a group of rollouts. It stays the same even if the pool grows."""
        if group not in self._drawn:
            self._drawn[group] = random.Random(f"{self._seed} {group}").choice(self.goals)
        return self._drawn[group]

    def add(self, lemmas: Iterable[TrainingGoal]) -> list[TrainingGoal]:
        """Add, and return, those that are new and belong to no held-out goal."""
        before = len(self.goals)
        for lemma in lemmas:
            if lemma.stated.digest not in self._known:
                self._known.add(lemma.stated.digest)
                self.goals.append(lemma)
        return self.goals[before:]

    def allows(self, digests: Iterable[str]) -> bool:
        """Whether none of the statements belongs to a held-out goal."""
        return self._reserved.isdisjoint(digests)

    def replay(self) -> Encoded | None:
        """Draw a completion. SFT has not seen those learned in this run, so they weigh more."""
        sources = (self._completions, self.learned)
        shares = (len(self._completions), LEARNED_WEIGHT * len(self.learned))
        return random.choice(random.choices(sources, shares)[0]) if any(shares) else None

    def save(self, file: Path) -> None:
        added = [GOAL.dump_python(goal, mode="json") for goal in self.goals[self._exported :]]
        file.write_text(json.dumps({"goals": added, "learned": self.learned}))

    def restore(self, file: Path) -> None:
        saved: dict[str, Any] = json.loads(file.read_text())
        self.add(map(GOAL.validate_python, saved["goals"]))
        self.learned = saved["learned"]
