"""How a move of the built-in policy is declared."""

from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prover.builtin.goal import Goal

Rounds = AsyncGenerator[float]
"""Before each round, yields what that costs beyond the move's own cost. A move that does not
apply to the goal ends without yielding."""


class Phase(Enum):
    """What kind of work a move does. Of moves that cost the same, the earlier phase goes first."""

    CLOSE = auto()
    """Finishes the goal in one script."""
    APPLY = auto()
    """Uses one lemma, constructor or hypothesis."""
    NORMALISE = auto()
    """Unfolds or rewrites the goal into a form that is as good as always better."""
    INTRODUCE = auto()
    DIVIDE = auto()
    """Parts the target at a connective."""
    CASES = auto()
    SIMPLIFY = auto()
    """Rewrites the goal into another form, which may or may not help."""
    INDUCT = auto()
    LAW = auto()
    """Conjectures lemmas. `--no-decompose` leaves out this phase and the next."""
    INVARIANT = auto()


@dataclass(frozen=True, kw_only=True)
class Move:
    name: str
    rounds: Callable[[Goal], Rounds]
    phase: Phase
    cost: float
    """Of its first round. The search runs the cheapest round of any open goal."""
    step_cost: float = 0.1
    """What the rounds on the goals that its step leaves cost more."""
    wait: float = 0.1
    """What the goal's other rounds cost more once it has made a step."""
    eager: bool = False
    """Its step loses nothing, so below the start it goes before the closers."""
    limit: int | None = None
    """How often it may be used on the way from a theorem or a lemma to a goal."""
    after: tuple[Phase, ...] = ()
    """If any are given, it applies only to a goal that a step of one of them left."""
    at_leaves: bool = False
    """It is put off where the goal has been taken apart, since the parts suit it better."""


MOVES: dict[str, Move] = {}


def move(phase: Phase, **settings: Any) -> Callable[[Callable[[Goal], Rounds]], Move]:
    """Declare a move, under its function's name. `settings` are the other fields of `Move`."""

    def declare(rounds: Callable[[Goal], Rounds]) -> Move:
        name = rounds.__name__
        if name in MOVES:
            raise ValueError(f"There are two moves called {name}.")
        MOVES[name] = Move(name=name, rounds=rounds, phase=phase, **settings)
        return MOVES[name]

    return declare
