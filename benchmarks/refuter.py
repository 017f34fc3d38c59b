"""The refuter alone, in a warm session, beside Lean's compiler."""

import asyncio
import itertools
import statistics
import time
from collections.abc import AsyncIterator

from benchmarks.timing import Bench, Row
from prover import refuter
from prover.document.elaborate import elaborate
from prover.lean.project import Source
from prover.lean.session import Session

SORT = """
def insert' (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if x ≤ y then x :: y :: ys else y :: insert' x ys
def sort (xs : List Nat) : List Nat := xs.foldr insert' []
"""
BINDERS = "(x : Nat) (xs ys : List Nat)"
LEMMAS = [
    "(xs ++ ys).reverse = ys.reverse ++ xs.reverse",
    "(sort xs).Pairwise (· ≤ ·) ∧ (sort xs).Perm xs",
    "xs.Pairwise (· ≤ ·) → (insert' x xs).Pairwise (· ≤ ·)",
]
LISTS = ["xs", "ys", "sort xs", "insert' x xs", "xs.reverse", "xs.take x", "xs.eraseDups"]
TERMS = [*LISTS, *(f"sort ({a} ++ {b})" for a, b in itertools.combinations(LISTS, 2))]
CONJECTURES = [f"{a} = {b}" for a, b in itertools.combinations(TERMS, 2)]


async def hold(session: Session, source: Source, claims: list[str]) -> list[str]:
    text = SORT + "".join(f"example {BINDERS} : {claim} := sorry\n" for claim in claims)
    document = await elaborate(session, source, text)
    return [d.holes[0].goal for d in document.declarations if d.holes]


def trials(bench: Bench) -> list[Row]:
    async def rows() -> list[Row]:
        bench.write({"Spec.lean": ""})
        source = await Source.lone(bench.folder / "Spec.lean")
        async with source.session() as session:
            return [row async for row in _timed(session, source)]

    return asyncio.run(rows())


async def _timed(session: Session, source: Source) -> AsyncIterator[Row]:
    medians = []
    for goal in await hold(session, source, LEMMAS):
        times = []
        for seed in range(6):
            started = time.perf_counter()
            [trial] = await refuter.test(session, [goal], milliseconds=10_000, seed=seed)
            times.append(time.perf_counter() - started)
            assert trial.passed >= 1000
        medians.append(statistics.median(times[1:]) * 1000)
    measured = f"{min(medians):.0f} to {max(medians):.0f} ms"
    yield Row("1,000 trials of a list lemma", measured, "under 200 ms", max(medians) < 200)

    goals = await hold(session, source, CONJECTURES)
    first = await refuter.test(session, goals, trials=100, shrink=False)
    false = [g for g, trial in zip(goals, first, strict=True) if trial.counterexample is not None]
    started = time.perf_counter()
    await refuter.test(session, false, shrink=False)
    killing = (time.perf_counter() - started) / len(false)

    # The difference between the two files is what Lean's compiler takes.
    sample, seconds = CONJECTURES[::8], {}
    for modifier in ("", "noncomputable "):
        lines = (f"{modifier}def c{k} {BINDERS} : Bool := {c}\n" for k, c in enumerate(sample))
        started = time.perf_counter()
        await elaborate(session, source, SORT + "".join(lines))
        seconds[modifier] = time.perf_counter() - started
    compiling = (seconds[""] - seconds["noncomputable "]) / len(sample)
    yield Row(
        f"Refuting one of {len(false)} false equations",
        f"{killing * 1000:.1f} ms; only to compile one takes {compiling * 1000:.1f} ms",
    )
