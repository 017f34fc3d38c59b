"""Run many terms on the same inputs, to find equations and implications among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from prover.errors import Interrupted
from prover.lean.session import Session
from prover.refuter.trials import OVERRUN_SECONDS


@dataclass(frozen=True, kw_only=True)
class Column:
    """One term's results, an entry for each input."""

    error: str | None = None
    numbers: bool = False
    """Whether the term is a `Nat` or an `Int`."""
    values: tuple[int | None, ...] = ()
    """A number itself, 1 or 0 for a proposition or Boolean, or else a hash. None is unknown."""

    @cached_property
    def holds(self) -> int:
        """A bit for each input on which it is true."""
        return self._where(1)

    @cached_property
    def fails(self) -> int:
        """A bit for each input on which it is false. `p` implies `q` if `not p.holds & q.fails`."""
        return self._where(0)

    def _where(self, wanted: int) -> int:
        return sum(1 << index for index, value in enumerate(self.values) if value == wanted)


async def evaluate(
    session: Session,
    goal: str,
    terms: Sequence[object],
    *,
    inputs: int = 64,
    milliseconds: int = 2000,
    seed: int = 0,
) -> list[Column]:
    """Elaborate `terms` in a held goal's context, and run them on inputs that meet its hypotheses.

    A term is Lean text, or a tree that the bridge decodes. Elaborating and running may each take
    `milliseconds`. The first call for a goal, a seed and a number of inputs draws the inputs, with
    the literals that its terms reach. Later calls reuse them while the process lives, unless the
    first had under 500 ms and drew too few.
    """
    try:
        reply = await session.ask(
            "evaluate",
            seconds=2 * milliseconds / 1000 + OVERRUN_SECONDS,
            goal=goal,
            terms=list(terms),
            inputs=inputs,
            milliseconds=milliseconds,
            seed=seed,
        )
    except Interrupted as error:
        return [Column(error=str(error)) for _ in terms]
    if reply.get("off"):
        return [Column(error=reply["error"]) for _ in terms]
    return [
        Column(error=entry["error"], numbers=entry["numbers"], values=tuple(entry["values"]))
        for entry in reply["columns"]
    ]
