"""Timings of `lemmabot prove`, each beside what Lean or Lake takes for the same input."""

import asyncio
import json
import shutil
from collections.abc import Iterator

from benchmarks.timing import LEMMABOT, Bench, Row
from prover.builtin.policy import Builtin
from prover.document.elaborate import elaborate
from prover.lean.project import Source
from prover.search.attempt import Proposal
from prover.search.tree import Tree

PROVE = (*LEMMABOT, "prove", "--json")
LAKEFILE = 'name = "shop"\ndefaultTargets = ["Shop"]\n[[lean_lib]]\nname = "Shop"\n'


def easy(n: int, proof: str = "sorry") -> str:
    return f"""\
def fee{n} (amount : Nat) : Nat := if amount < {n + 10} then 0 else amount / {n + 2}

theorem fee{n}_le (amount : Nat) : fee{n} amount ≤ amount + {n} := by
  {proof}

"""


def finished(n: int) -> str:
    return easy(n, f"have := Nat.div_le_self amount {n + 2}\n  unfold fee{n}\n  split <;> omega")


def inductive(n: int) -> str:
    return f"""\
def weigh{n} : List Nat → Nat → Nat
  | [], sum => sum
  | x :: xs, sum => weigh{n} xs (sum + {n + 2} * x)

theorem weigh{n}_eq (xs : List Nat) : weigh{n} xs 0 = {n + 2} * xs.sum := by
  sorry

"""


def proved(output: str) -> set[str]:
    return {r["declaration"] for r in json.loads(output)["results"] if r["status"] == "proved"}


def start_up(bench: Bench) -> Iterator[Row]:
    [seconds] = bench.medians((*LEMMABOT, "--help"))
    yield Row("`--help`", f"{seconds:.2f} s", "under 0.3 s", seconds < 0.3)
    for count in (bench.size(10), bench.size(100)):
        rest = "".join(map(finished, range(1, count)))
        bench.write({"None.lean": rest + finished(0), "One.lean": rest + easy(0)})
        ours, lean = bench.medians((*PROVE, "None.lean"), ("lean", "None.lean"))
        what, measured = f"`prove`, {count} theorems", f"{ours:.2f} s; `lean` {lean:.2f} s"
        yield Row(f"{what}, no hole", measured, "`lean` + 1 s", ours <= lean + 1)

        shutil.copy(bench.folder / "One.lean", bench.folder / "Done.lean")
        assert proved(bench.run(*PROVE, "--write", "Done.lean")[1])
        ours, lean = bench.medians((*PROVE, "One.lean"), ("lean", "Done.lean"))
        measured = f"{ours:.2f} s; `lean` on the result {lean:.2f} s"
        yield Row(f"{what}, one easy hole", measured, "2 × `lean` + 1 s", ours <= 2 * lean + 1)


def many_holes(bench: Bench) -> Iterator[Row]:
    counts, times = (bench.size(20), bench.size(200)), []
    for count in counts:
        bench.write({"Holes.lean": "".join(map(easy, range(count)))})
        seconds, output = bench.run(*PROVE, "Holes.lean")
        assert len(proved(output)) == count
        times.append(seconds)
    what, ratio = f"`prove`, {counts[1]} easy holes against {counts[0]}", times[1] / times[0]
    measured = f"{times[1]:.1f} s against {times[0]:.1f} s: {ratio:.1f} ×"
    yield Row(what, measured, "at most 12 ×", ratio <= 12)


def many_modules(bench: Bench) -> Iterator[Row]:
    """Three modules have a hole, and the library's root imports them all."""
    beyond = []
    for count in (bench.size(20) + 3, bench.size(200)):
        modules = {f"Shop/M{n}.lean": easy(n) if n < 3 else finished(n) for n in range(count)}
        root = "".join(f"import Shop.M{n}\n" for n in range(count))
        bench.write({**modules, "Shop.lean": root, "lakefile.toml": LAKEFILE})
        bench.run("lake", "build")
        [ours] = bench.medians((*PROVE, "."), repeats=3)
        assert len(proved(bench.run(*PROVE, "--write", ".")[1])) == 3
        lake = bench.run("lake", "build")[0]
        beyond.append(ours - lake)
        measured = f"{ours:.1f} s; `lake build` of the result {lake:.1f} s"
        yield Row(f"`prove`, {count} modules with holes in three", measured)
    measured = f"{beyond[0]:.1f} s, then {beyond[1]:.1f} s"
    yield Row(
        "The time beyond `lake build`", measured, "the same, to 1 s", beyond[1] <= beyond[0] + 1
    )


def jobs(bench: Bench) -> Iterator[Row]:
    shapes = {}
    for count in (bench.size(40), bench.size(200)):
        bench.write({f"One{count}/All.lean": "".join(map(inductive, range(count)))})
        shapes[f"One{count}"] = f"one file with {count} holes"
    bench.write({f"Many/F{n}.lean": inductive(n) for n in range(bench.size(40))})
    shapes["Many"] = f"{bench.size(40)} files"
    for folder, shape in shapes.items():
        one, alone = bench.run(*PROVE, folder, "--jobs", "1", cores=1)
        two, together = bench.run(*PROVE, folder, "--jobs", "2", cores=2)
        measured = f"{two:.1f} s against {one:.1f} s: {one / two:.2f} ×"
        measured += f"; {len(proved(together))} and {len(proved(alone))} proved"
        met = one / two >= 1.7 and proved(alone) == proved(together)
        yield Row(f"`--jobs 2` against one core, {shape}", measured, "1.7 ×, same proofs", met)


def memory(bench: Bench) -> Iterator[Row]:
    count, text = bench.size(10_000), inductive(0)
    bench.write({"Goal.lean": text})
    scripts = ("simp [weigh0]", "omega", "induction xs <;> simp_all [weigh0]", "grind [weigh0]")

    async def sizes() -> list[float]:
        source, policy, found = await Source.lone(bench.folder / "Goal.lean"), Builtin(), []
        async with source.session() as session:
            document = await elaborate(session, source, text)
            tree = await Tree.plant(session, document.declarations[-1].holes[0].goal)
            for n in range(1, count + 1):
                script = f"have : {n} < {n + 1} := by omega\n{scripts[n % len(scripts)]}"
                await tree.propose(tree.root, Proposal(script=script), policy=policy)
                if n in (count // 10, count):
                    found.append(session.memory() / 2**20)
            assert session.starts == 1
        return found

    early, late = asyncio.run(sizes())
    what = f"A Lean process's private memory after {count // 10} and {count} attempts"
    yield Row(what, f"{early:.0f} and {late:.0f} MiB", "flat, to 10%", late <= 1.1 * early)
