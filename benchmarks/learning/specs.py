"""Short generated specs, each with a reference decomposition."""

import itertools
import random
from collections.abc import AsyncGenerator, Iterator
from dataclasses import dataclass

from prover.search.attempt import Proposal
from prover.search.node import Node
from prover.search.proof import Lemma
from prover.search.script import words
from prover.search.tree import Tree

VERBS = "add walk scan fold mix pack roll tally step grow fill bump load pile heap"
NOUNS = "Up All Out Row Bin Box Run Net Pay Tax Fee Lot Gap Set Log"


@dataclass(frozen=True)
class Spec:
    name: str
    definition: str
    signature: str
    script: str
    lemmas: dict[str, tuple[str, str]]
    """By name, a signature and a proof."""

    @property
    def text(self) -> str:
        return f"{self.definition}\n\ntheorem {self.name}_spec {self.signature} := by\n  sorry\n"


def generate(count: int, *, unseen: bool = False) -> Iterator[Spec]:
    """No two share a function's name. The `unseen` families are never trained on."""
    chance = random.Random(int(unseen))
    trained = [_mapping, _counting, _summing, _summing]
    families = [_measuring, _repeating, _stepping] if unseen else trained
    names = chance.sample([verb + noun for verb in VERBS.split() for noun in NOUNS.split()], count)
    for name, family in zip(names, itertools.cycle(families)):
        yield family(name, chance)


def _both(f: str, definition: str, binder: str, claims: list[str]) -> Spec:
    variable = binder[1]
    proof = f"induction {variable} <;> grind [{f}]"
    lemmas = {
        name: (f"{binder} : {claim}", proof) for name, claim in zip("pq", claims, strict=True)
    }
    script = f"exact ⟨p {variable}, q {variable}⟩"
    return Spec(f, definition, f"{binder} : {' ∧ '.join(claims)}", script, lemmas)


def _mapping(f: str, chance: random.Random) -> Spec:
    k = chance.randint(2, 9)
    item, total = chance.choice(
        [(f"(x + {k})", f"l.sum + {k} * l.length"), (f"{k} * x", f"{k} * l.sum")]
    )
    definition = f"def {f} : List Nat → List Nat\n  | [] => []\n  | x :: r => {item} :: {f} r"
    claims = [f"({f} l).length = l.length", f"({f} l).sum = {total}", f"l.sum ≤ ({f} l).sum"]
    return _both(f, definition, "(l : List Nat)", chance.sample(claims, 2))


def _counting(f: str, chance: random.Random) -> Spec:
    k, c = chance.randint(2, 9), chance.randint(1, 9)
    definition = f"def {f} : Nat → Nat\n  | 0 => {c}\n  | n + 1 => {f} n + {k}"
    claims = [f"{f} n = {k} * n + {c}", f"n < {f} n", f"{c} ≤ {f} n", f"{f} n % {k} = {c % k}"]
    return _both(f, definition, "(n : Nat)", chance.sample(claims, 2))


def _summing(f: str, chance: random.Random) -> Spec:
    """Half are conjunctions, which can be generalised at once or, for a higher S, split first."""
    k, c = chance.randint(2, 9), chance.randint(1, 9)
    step, gain = chance.choice([(f"{k} * x", f"{k} * l.sum"), (f"{k}", f"{k} * l.length")])
    definition = (
        f"def {f} (a : Nat) : List Nat → Nat\n  | [] => a\n  | x :: r => {f} (a + {step}) r"
    )
    general = f"(a : Nat) (l : List Nat) : {f} a l = a + {gain}"
    lemmas = {"g": (general, f"induction l generalizing a <;> grind [{f}]")}
    claims = [f"{f} {c} l = {c} + {gain}", f"{c} ≤ {f} {c} l"][: chance.randint(1, 2)]
    script = "simp [g]"
    if len(claims) == 2 and chance.random() < 0.5:
        halves = zip("pq", claims, strict=True)
        lemmas |= {name: (f"(l : List Nat) : {claim}", script) for name, claim in halves}
        script = "exact ⟨p l, q l⟩"
    return Spec(f, definition, f"(l : List Nat) : {' ∧ '.join(claims)}", script, lemmas)


def _measuring(f: str, chance: random.Random) -> Spec:
    k = chance.randint(2, 9)
    definition = f"def {f} : List Nat → Nat\n  | [] => 0\n  | x :: r => {f} r + x + {k}"
    claims = [f"{f} l = l.sum + {k} * l.length", f"l.length ≤ {f} l", f"l.sum ≤ {f} l"]
    return _both(f, definition, "(l : List Nat)", chance.sample(claims, 2))


def _repeating(f: str, chance: random.Random) -> Spec:
    k = chance.randint(2, 9)
    definition = f"def {f} : Nat → List Nat\n  | 0 => []\n  | n + 1 => {k} :: {f} n"
    claims = [f"({f} n).length = n", f"({f} n).sum = {k} * n", f"n ≤ ({f} n).sum"]
    return _both(f, definition, "(n : Nat)", chance.sample(claims, 2))


def _stepping(f: str, chance: random.Random) -> Spec:
    k, c = chance.randint(2, 9), chance.randint(1, 9)
    definition = f"def {f} (a : Nat) : Nat → Nat\n  | 0 => a\n  | n + 1 => {f} (a + {k}) n"
    general = f"(a : Nat) (n : Nat) : {f} a n = a + {k} * n"
    lemmas = {"g": (general, f"induction n generalizing a <;> grind [{f}]")}
    return Spec(f, definition, f"(n : Nat) : {f} {c} n = {c} + {k} * n", "simp [g]", lemmas)


class Induction:
    """Proves a lemma by one induction. Its work is fixed, so a busy machine proves the same."""

    name = "induction"
    version = None
    concurrency = 1

    def __init__(self, specs: list[Spec]) -> None:
        self._names = {spec.name for spec in specs}

    async def rounds(self, node: Node, tree: Tree) -> AsyncGenerator[float]:
        yield 0
        called = sorted(words(node.signature) & self._names)
        script = f"fun_induction {called[0]} <;> grind" if called else "grind"
        await tree.propose(node, Proposal(script=script, heartbeats=5000), policy=self)


class Reference:
    """The teacher: a policy that knows the specs' proofs. Lean checks them like any other."""

    name = "reference"
    version = None
    concurrency = 1

    def __init__(self, specs: list[Spec]) -> None:
        self._specs = {spec.name: spec for spec in specs}

    async def rounds(self, node: Node, tree: Tree) -> AsyncGenerator[float]:
        yield 0
        [spec] = [self._specs[word] for word in words(node.signature) & self._specs.keys()]
        script = dict(spec.lemmas.values())[node.signature] if node.is_lemma else spec.script
        used = [Lemma(name, spec.lemmas[name][0]) for name in spec.lemmas if name in words(script)]
        await tree.propose(node, Proposal(script=script, lemmas=tuple(used)), policy=self)
