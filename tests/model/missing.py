"""Specs that lack one idea, and a model that gives that idea and no proof."""

from dataclasses import dataclass

from model.joining import joined
from prover.options import Options
from prover.run import prove
from settings.model import ModelSettings
from tests.fake_vllm import FakeVllm


def invariant(fact):
    return f"```invariants\n{fact}\n```"


def lemma(signature):
    return f"```lean\nlemma idea {signature} := by sorry\n```"


@dataclass(frozen=True)
class Spec:
    text: str
    reply: str


SPECS = {
    "cube by differences": Spec(
        """\
def cube : Nat → Nat → Nat → Nat → Nat → Nat
  | 0, _, x, _, _ => x
  | fuel + 1, i, x, y, z => cube fuel (i + 1) (x + y) (y + z) (z + 6)

theorem spec (n : Nat) : cube n 0 0 1 6 = n * n * n := by
  sorry
""",
        invariant("x = i * i * i ∧ y = 3 * i * i + 3 * i + 1 ∧ z = 6 * i + 6"),
    ),
    "Pell's equation": Spec(
        """\
def pell : Nat → Int → Int → Bool
  | 0, x, y => x * x == 5 * y * y - 1
  | n + 1, x, y => pell n (3 * x + 4 * y) (2 * x + 3 * y)

theorem spec (n : Nat) : pell n 1 0 = false := by
  sorry
""",
        invariant("x * x = 2 * y * y + 1"),
    ),
    "a state that is never reached": Spec(
        """\
def hop : List Bool → Nat → Nat → Bool
  | [], a, b => a == b
  | true :: rest, a, b => hop rest (a + 3) (b + 10)
  | false :: rest, a, b => hop rest (a + 15) (b + 1)

theorem spec (moves : List Bool) : hop moves 2 0 = false := by
  sorry
""",
        invariant("a % 7 = (b + 2) % 7"),
    ),
    "a determinant": Spec(
        """\
def shear : List Bool → Int → Int → Int → Int → Bool
  | [], a, b, c, d => a == 2 * b && c == 2 * d
  | true :: rest, a, b, c, d => shear rest (a + b) b (c + d) d
  | false :: rest, a, b, c, d => shear rest a (b - a) c (d - c)

theorem spec (moves : List Bool) : shear moves 1 0 0 1 = false := by
  sorry
""",
        invariant("a * d - b * c = 1"),
    ),
    "a generator that avoids a value": Spec(
        """\
def draw : Nat → Nat → Nat
  | 0, seed => seed
  | n + 1, seed => draw n ((seed * 40 + 26) % 1001)

theorem spec (n : Nat) : draw n 5 ≠ 500 := by
  sorry
""",
        invariant("seed % 13 = 5"),
    ),
    "a point on a circle": Spec(
        """\
def turn : Nat → Int → Int → Int → Bool
  | 0, x, y, r => x * x + 3 * y * y == r * r + 1
  | n + 1, x, y, r => turn n (3 * x - 4 * y) (4 * x + 3 * y) (5 * r)

theorem spec (n : Nat) : turn n 1 0 1 = false := by
  sorry
""",
        invariant("x * x + y * y = r * r"),
    ),
    "a closed form": Spec(
        """\
def pyramid : Nat → Nat
  | 0 => 0
  | n + 1 => pyramid n + 3 * n * n + 7 * n + 3

theorem spec (n : Nat) : pyramid n % (n + 2) = 0 := by
  sorry
""",
        lemma("(n : Nat) : pyramid n = (n + 2) * (n * n)"),
    ),
    "a short orbit": Spec(
        """\
def digit : Nat → Nat
  | 0 => 7
  | n + 1 => digit n * 10 % 1001

theorem spec (n : Nat) : digit n ≠ 14 := by
  sorry
""",
        lemma("(n : Nat) : digit n ∈ [7, 70, 700, 994, 931, 301]"),
    ),
    "the cost of a tree": Spec(
        """\
inductive Tree where
  | leaf
  | two (l r : Tree)
  | three (l m r : Tree)

def Tree.cost : Tree → Nat
  | .leaf => 4
  | .two l r => l.cost + r.cost + 9
  | .three l m r => l.cost + m.cost + r.cost + 5

theorem spec (s t : Tree) : s.cost + 7 ≠ 2 * t.cost := by
  sorry
""",
        lemma("(t : Tree) : t.cost % 13 = 4"),
    ),
    "a sum that is a square": Spec(
        """\
def layers : Nat → Nat
  | 0 => 49
  | n + 1 => layers n + 50 * n + 95

theorem spec (n : Nat) : ∃ k, layers n = k * k := by
  sorry
""",
        lemma("(n : Nat) : layers n = (5 * n + 7) * (5 * n + 7)"),
    ),
}


async def with_one_request(spec, path, budget):
    """The result, and the requests that the model got. It may be asked only to decompose, once."""
    path.write_text(spec.text, encoding="utf-8")
    with FakeVllm(lambda _: spec.reply) as server:
        settings = ModelSettings(url=server.url, samples=1, decompose_rounds=1, complete_rounds=0)
        async with joined(Options(budget=budget), settings) as options:
            [result] = (await prove([path], options)).results
    return result, len(server.calls)
