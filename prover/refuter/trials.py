"""Run goals on inputs that meet their hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from prover.errors import Interrupted
from prover.lean.session import Session

BATCH = 32
"""Goals in one request: few enough that others who share the session get their turn."""
OVERRUN_SECONDS = 5
"""What one request may take beyond its goals' own limits."""


@dataclass(frozen=True, kw_only=True)
class Trial:
    """What testing showed about one goal. Values are Lean source, by variable name."""

    counterexample: dict[str, str] | None = None
    """An input on which the goal fails. Empty, not None, for a false goal without variables."""
    exact: bool = False
    """False if the counterexample rests on a sampled hypothesis or on `partial` code."""
    suspect: dict[str, str] | None = None
    """An input on which the goal failed only because no witness was found. It counts as unknown."""
    passed: int = 0
    """Distinct inputs that met every hypothesis and on which the conclusion held."""
    nontrivial: int = 0
    """The passed inputs with a list or tree of two or more parts, or else with a number above 1."""
    unknown: int = 0
    rejected: int = 0
    observed: dict[str, str] = field(default_factory=dict)
    failing_clause: str | None = None
    error: str | None = None
    """Why the goal could not be tested at all."""


async def test(
    session: Session,
    goals: Sequence[str],
    *,
    trials: int = 1000,
    milliseconds: int = 250,
    shrink: bool = True,
    seed: int = 0,
) -> list[Trial]:
    """Test each held goal until `trials` inputs pass, one fails, or `milliseconds` are up.

    Without `shrink` a counterexample comes as it was found, and is not explained.
    """
    config = {"trials": trials, "milliseconds": milliseconds, "shrink": shrink, "seed": seed}

    async def run(batch: Sequence[str]) -> list[Trial]:
        # Long inputs and other types for its type variables may each take a goal as long again.
        seconds = 3 * len(batch) * milliseconds / 1000 + OVERRUN_SECONDS
        try:
            reply = await session.ask("test", seconds=seconds, goals=list(batch), config=config)
        except Interrupted as error:
            if len(batch) == 1:
                return [Trial(error=str(error))]
            # Only the goal that brought the process down should pay for it.
            return await run(batch[: len(batch) // 2]) + await run(batch[len(batch) // 2 :])
        if reply.get("off"):
            return [Trial(error=reply["error"]) for _ in batch]
        return [_trial(entry) for entry in reply["trials"]]

    starts = range(0, len(goals), BATCH)
    return [trial for start in starts for trial in await run(goals[start : start + BATCH])]


def _trial(entry: dict[str, Any]) -> Trial:
    if "error" in entry:
        return Trial(error=entry["error"])
    found, suspect = entry["counterexample"], entry["suspect"]
    return Trial(
        counterexample=None if found is None else dict(found),
        exact=entry["exact"],
        suspect=None if suspect is None else dict(suspect),
        observed=dict(entry["explanation"]["observed"]),
        failing_clause=entry["explanation"]["clause"],
        **entry["counts"],
    )
