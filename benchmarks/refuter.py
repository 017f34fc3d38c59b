"""The refuter alone: its speed beside Lean's compiler, and what it refutes among benchmark tasks.

python -m benchmarks.refuter speed
python -m benchmarks.refuter tasks verina.jsonl clever.jsonl
"""

import argparse
import asyncio
import itertools
import json
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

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


async def speed(session: Session, source: Source) -> None:
    for claim, goal in zip(LEMMAS, await hold(session, source, LEMMAS), strict=True):
        times = []
        for seed in range(6):
            started = time.perf_counter()
            [trial] = await refuter.test(session, [goal], milliseconds=10_000, seed=seed)
            times.append(time.perf_counter() - started)
        print(f"{statistics.median(times[1:]) * 1000:6.1f} ms, {trial.passed} trials: {claim}")

    goals = await hold(session, source, CONJECTURES)
    first = await refuter.test(session, goals, trials=100, shrink=False)
    false = [g for g, trial in zip(goals, first, strict=True) if trial.counterexample is not None]
    started = time.perf_counter()
    await refuter.test(session, false, shrink=False)
    killing = (time.perf_counter() - started) / len(false)
    print(f"{killing * 1000:6.2f} ms for each of {len(false)} false conjectures")

    # The difference between the two files is what Lean's compiler takes.
    sample, seconds = CONJECTURES[::8], {}
    for modifier in ("", "noncomputable "):
        lines = (f"{modifier}def c{k} {BINDERS} : Bool := {c}\n" for k, c in enumerate(sample))
        started = time.perf_counter()
        await elaborate(session, source, SORT + "".join(lines))
        seconds[modifier] = time.perf_counter() - started
    compiling = (seconds[""] - seconds["noncomputable "]) / len(sample)
    print(
        f"{compiling * 1000:6.2f} ms only to compile one: {compiling / killing:.1f} times as long"
    )

    started = time.perf_counter()
    await refuter.evaluate(session, goals[0], TERMS)
    print(f"{(time.perf_counter() - started) / len(TERMS) * 1000:6.2f} ms for a term's fingerprint")


async def tasks(session: Session, source: Source, path: Path) -> None:
    verdicts: dict[str, list[str]] = defaultdict(list)
    seconds = []
    for task in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        document = await elaborate(session, source, task["source"])
        [goal] = [d.statement for d in document.declarations if d.holes and d.statement]
        started = time.perf_counter()
        if found := await refuter.disprove(session, goal):
            seconds.append(time.perf_counter() - started)
            verdict = "refuted" if found.disproof else "only likely"
        else:
            [trial] = await refuter.test(session, [goal], trials=100)
            verdict = "passed" if trial.passed else "not evaluated"
        verdicts[verdict].append(task["id"])
        await session.forget([document.id])
    for verdict, names in sorted(verdicts.items()):
        print(f"{path.name}: {len(names)} {verdict}", *([] if verdict == "passed" else names))
    if seconds:
        print(f"{path.name}: median {statistics.median(seconds):.2f} s to refute")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", choices=["speed", "tasks"])
    parser.add_argument("paths", nargs="*", type=Path, help="tasks that all have the same imports")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "Spec.lean")
        path.touch()
        source = await Source.lone(path)
        async with source.session() as session:
            if options.kind == "speed":
                await speed(session, source)
            for tasks_file in options.paths:
                await tasks(session, source, tasks_file)


if __name__ == "__main__":
    asyncio.run(main())
