"""A model's goals at once against one at a time, and a warm check against `lean`."""

import asyncio
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Bench, Row
from model.checking import Draft, Exchange
from model.context import Background, Problem
from model.joining import joined
from prover.builtin.policy import Builtin
from prover.document.elaborate import elaborate
from prover.lean.project import Source
from prover.options import Options
from prover.run import prove
from prover.search.node import State
from prover.search.proof import Lemma
from prover.search.tree import Tree
from settings.model import ModelSettings
from tests.fake_vllm import Call, FakeVllm, edit

BLOCK = """\
def scale{n} : List Nat → List Nat
  | [] => []
  | x :: xs => {n} * x :: scale{n} xs

theorem scale{n}_length (xs : List Nat) : (scale{n} xs).length = xs.length := by
  induction xs with
  | nil => rfl
  | cons x xs ih => simp [scale{n}, ih]

-- End of part {n}.
"""


def with_a_model(bench: Bench) -> Iterator[Row]:
    yield asyncio.run(_checking(bench.folder))
    for builtin in (False, True):
        yield asyncio.run(_throughput(bench.folder, bench.size(32), builtin=builtin))


async def _throughput(folder: Path, goals: int, *, builtin: bool) -> Row:
    """Each goal needs a witness that only the server knows."""
    claims = (f"∃ k, k * k = 1369 * n ^ 2 + {74 * c} * n + {c * c}" for c in range(1, goals + 1))
    text = "".join(f"theorem t{i} (n : Nat) : {c} := by\n  sorry\n" for i, c in enumerate(claims))
    (path := folder / "Goals.lean").write_text(text, encoding="utf-8")

    def reply(call: Call) -> str:
        root = round(int(call.theorem[1].split()[-1]) ** 0.5)
        return str(call.split(f"exact ⟨37 * n + {root}, by grind⟩"))

    seconds = []
    for concurrency in (1, goals):
        with FakeVllm(reply) as server:
            server.delay = 2
            plain = Options(builtin=builtin, concurrency=concurrency)
            async with joined(plain, ModelSettings(url=server.url)) as options:
                started = time.monotonic()
                report = await prove([path], options)
                seconds.append(time.monotonic() - started)
        assert [result.status for result in report.results] == ["proved"] * goals
    alone, together = seconds
    return Row(
        f"{goals} goals, a server that takes 2 s, the built-in policy {'on' if builtin else 'off'}",
        f"{together:.1f} s together, {alone:.1f} s one at a time: {alone / together:.1f}×",
        "≥ 8×",
        alone / together >= 8,
    )


async def _checking(folder: Path) -> Row:
    """The warm check starts from a reply's text: it is parsed, screened, run and recorded."""
    above = "".join(BLOCK.format(n=n) for n in range(30))
    text = f"{above}theorem last (a b : Nat) : a ≤ a + b := by\n  sorry\n"
    (path := folder / "Long.lean").write_text(text.replace("sorry", "omega"), encoding="utf-8")
    source, cold, warm = await Source.lone(path), [], []
    async with source.session() as session:
        goal = (await elaborate(session, source, text)).declarations[-1].holes[0].goal
        for _ in range(7):
            started = time.monotonic()
            assert (await source.runner.run("lean", path)).code == 0
            cold.append(time.monotonic() - started)
            tree = await Tree.plant(session, goal, source=text)
            root = tree.root
            problem = Problem(await Background.of(tree), Lemma(root.name, root.signature))
            exchange = Exchange(tree=tree, node=root, policy=Builtin(), problem=problem)
            started = time.monotonic()
            await exchange.completion(Draft.blank(problem, root.text), edit("  sorry", "  omega"))
            warm.append(time.monotonic() - started)
            assert root.state == State.PROVED
    slow, fast = statistics.median(cold), statistics.median(warm)
    return Row(
        f"Checking a reply in a file of {len(text.splitlines())} lines",
        f"{fast * 1000:.1f} ms, against {slow * 1000:.0f} ms for `lean`: {slow / fast:.0f}×",
        "≥ 20×",
        slow / fast >= 20,
    )
