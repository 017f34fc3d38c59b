"""Premise selection: the lemmas, examples and tactics that suit a goal. See docs/premises.md.

Every function takes a held goal, and gives its findings best first. It gives none if that part of
the bridge is off. numpy is imported by the first call, so that a run without one does not pay.
"""

import contextlib
import logging
import os
from collections import defaultdict
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from prover.premises import folders

if TYPE_CHECKING:
    from prover.lean.project import Runner
    from prover.premises.ranking import Ranking
    from prover.search.checker import Checker

log = logging.getLogger(__name__)

PROOFS_READ = 16
"""How many similar proofs, and how many just above a goal, are searched for tactics."""


class Kind(StrEnum):
    EQUATION = "equation"
    IFF = "iff"
    FACT = "fact"
    """Any other theorem, or a constructor of an inductive predicate."""
    DEFINITION = "definition"
    PREDICATE = "predicate"
    """An inductive predicate. `grind` takes cases on it and uses its constructors."""
    PRINCIPLE = "principle"
    """A theorem whose conclusion is a motive, as `induction ... using` needs."""


@dataclass(frozen=True, kw_only=True)
class Premise:
    name: str
    spelling: str
    """How to write it at the goal."""
    own: bool
    """Whether it is from the goal's file or Lake package."""
    in_toolchain: bool
    """Whether it comes with Lean."""
    proved: bool
    """Whether it rests on no `sorry`."""
    kind: Kind
    is_simp: bool
    is_grind: bool
    grind: str | None
    """The argument with which `grind [..]` takes it. Lean may call it redundant if `is_grind`."""


@dataclass(frozen=True)
class Example:
    """A theorem whose statement is like the goal. It may be private, or end in `sorry`."""

    name: str
    module: str | None
    """Its module, or `None` for the goal's own file."""
    first_line: int
    last_line: int


@dataclass(frozen=True)
class Call:
    """A call of a tactic, or with a `simp` or `grind` set, that does not come with Lean."""

    text: str
    """The call as its author wrote it, so it may name hypotheses that the goal lacks."""
    name: str
    """The set, or the tactic's syntax kind."""
    is_set: bool


async def select(checker: Checker, goal: str, *, count: int) -> list[Premise]:
    """The lemmas, and the definitions to unfold, that a proof is most likely to need."""
    if not (ranked := await _rank(checker, goal)):
        return []
    ranking, site = ranked
    return await describe(checker, goal, site, ranking.premises(_with_spares(count)), count=count)


async def functions(checker: Checker, goal: str, *, count: int) -> list[Premise]:
    """The library functions that the goal, its definitions and the lemmas near it mention."""
    if not (ranked := await _rank(checker, goal)):
        return []
    ranking, site = ranked
    names = ranking.functions(_with_spares(count))
    return await describe(checker, goal, site, names, count=count, usable=False)


async def similar(checker: Checker, goal: str, *, count: int) -> list[Example]:
    """The theorems, above the goal or imported, whose statements are most like it."""
    ranked = await _rank(checker, goal)
    return [Example(*found) for found in ranked[0].similar(count)] if ranked else []


async def own_tactics(checker: Checker, goal: str, *, count: int) -> list[Call]:
    """The calls made most by the proofs just above the goal, and by those of similar theorems."""
    proofs = [asdict(example) for example in await similar(checker, goal, count=PROOFS_READ)]
    reply = await checker.ask("own_tactics", goal=goal, proofs=proofs, above=PROOFS_READ)
    votes: dict[Call, float] = defaultdict(float)
    for source in ("proofs", "above"):
        for place, calls in enumerate(reply.get(source, [])):
            for call in dict.fromkeys(Call(**call) for call in calls):
                votes[call] += 1 / (place + 3)
    return sorted(votes, key=lambda call: (-votes[call], len(call.text)))[:count]


async def describe(
    checker: Checker, goal: str, site: str, names: list[str], *, count: int, usable: bool = True
) -> list[Premise]:
    """Describe the first `count` of `names` that can be written at the goal.

    With `usable`, a definition must also be one that can be unfolded there.
    """
    reply = await checker.ask(
        "premises",
        heartbeats=200_000,
        goal=goal,
        site=site,
        names=names,
        count=count,
        usable=usable,
    )
    return [Premise(**found | {"kind": Kind(found["kind"])}) for found in reply.get("premises", [])]


async def prepare(runner: Runner) -> None:
    """Index the library that every file imports, unless that was done for this toolchain."""
    marker = folders.library(runner.toolchain) / "prepared"
    if marker.exists() or not runner.bridge.has("Premises"):
        return
    with contextlib.suppress(OSError):
        marker.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(marker.parent, os.W_OK):
        return
    from prover.premises import imports

    log.warning("Indexing the library of Lean %s (once)", runner.toolchain.version)
    await imports.read_library(runner, imports.library_modules(runner, "Init"), background=False)
    with contextlib.suppress(OSError):
        marker.touch()


async def _rank(checker: Checker, goal: str) -> tuple[Ranking, str] | None:
    from prover.premises import selector

    return await selector.rank(checker, goal)


def _with_spares(count: int) -> int:
    """How many names to rank to get `count`, as some of the best turn out private or hidden."""
    return 3 * count + 32
