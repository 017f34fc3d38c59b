"""The AND/OR tree: a goal is proved by any one of its steps, a step by all of its children."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from prover.refuter import Trial


class State(StrEnum):
    OPEN = "open"
    """Becomes `PROVED` when one of its steps is finished."""
    PROVED = "proved"
    """Opens again only if the gate refuses the proof."""
    FALSE = "false"
    """Testing or the closers refuted it. Final, and its parents' steps die with it."""


@dataclass(eq=False, kw_only=True)
class Node:
    """A goal. Equal goals share one node, so it may have several parents."""

    id: int
    goal: str
    """The bridge's name for it."""
    statement: str
    """A hash of its closed statement."""
    footprint: int
    name: str
    """What it is called as a helper theorem."""
    is_lemma: bool = False
    text: str = ""
    signature: str = ""
    """Filled in with `text` and `arguments` by `Tree.show`. Empty if it cannot be written."""
    arguments: tuple[str, ...] = ()
    shown: bool = False
    state: State = State.OPEN
    trial: Trial | None = None
    plausible: bool = False
    """It passed trials that met its hypotheses, or follows from a goal that did."""
    conditional: bool = False
    """It has a proof that rests on unproved theorems. It stays open."""
    steps: list[Step] = field(default_factory=list)
    parents: list[Step] = field(default_factory=list)
    solution: Step | None = None
    rounds: Counter[str] = field(default_factory=Counter)
    """Rounds finished, by policy."""
    seconds: float = 0.0
    """Spent by Lean on it and below it."""
    fruitless: float = 0.0
    """The part of `seconds` that went to goals which are not proved."""

    @property
    def origin(self) -> Step | None:
        return self.parents[0] if self.parents else None

    @property
    def parent(self) -> Node | None:
        return self.parents[0].node if self.parents else None

    def lineage(self) -> Iterator[Node]:
        """This node and all that wait for it, each once, nearest first."""
        queue, seen = [self], {self}
        for node in queue:
            yield node
            above = {step.node for step in node.parents} - seen
            seen |= above
            queue += sorted(above, key=lambda parent: parent.id)

    def as_json(self, seen: set[int]) -> dict[str, Any]:
        """A shared node lists its steps only where it first stands."""
        steps = [] if self.id in seen else self.steps
        seen.add(self.id)
        return {
            "id": self.id,
            "name": self.name,
            "goal": self.signature or self.text,
            "state": self.state.value,
            "footprint": self.footprint,
            "steps": [step.as_json(seen) for step in steps],
        }


@dataclass(frozen=True, kw_only=True)
class Case:
    """How a script can speak of one of the goals that a step leaves."""

    tag: str = ""
    hidden: tuple[str, ...] = ()
    """The names that the search gave to its inaccessible hypotheses, in order."""
    implicit: tuple[str, ...] = ()
    """Those of them that a constructor binds implicitly."""

    @classmethod
    def of(cls, held: dict[str, Any]) -> Case:
        """Read it from the bridge's description of a goal."""
        hidden, implicit = tuple(held["renamed"]), tuple(held.get("implicit", ()))
        return cls(tag=held.get("tag", ""), hidden=hidden, implicit=implicit)


@dataclass(eq=False, kw_only=True)
class Step:
    """A script that Lean accepted for a goal, and what it leaves to prove."""

    node: Node
    script: str
    short: str
    """The script without the arguments that seemed unused. Not yet run in this form."""
    policy: str
    move: str
    cost: float
    score: float
    lemmas: list[Node]
    subgoals: list[Node]
    cases: list[Case]
    """One for each subgoal."""
    rests_on: frozenset[str] = frozenset()
    refused: bool = False

    @property
    def children(self) -> list[Node]:
        return self.lemmas + self.subgoals

    @property
    def alive(self) -> bool:
        return not self.refused and all(child.state != State.FALSE for child in self.children)

    @property
    def finished(self) -> bool:
        sound = not self.refused and not self.rests_on
        return sound and all(child.state == State.PROVED for child in self.children)

    @property
    def conditional(self) -> bool:
        """Whether it is finished once the unproved theorems that it rests on are proved."""
        done = (child.conditional or child.state == State.PROVED for child in self.children)
        return not self.refused and all(done)

    def as_json(self, seen: set[int]) -> dict[str, Any]:
        return {
            "script": self.script,
            "policy": self.policy,
            "move": self.move,
            "score": self.score,
            "finished": self.finished,
            "children": [child.as_json(seen) for child in self.children],
        }
