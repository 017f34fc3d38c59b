"""Proofs as text: what the search hands to the gate."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lemma:
    """A closed statement, written `theorem {name} {signature} := ...`."""

    name: str
    signature: str
    """Binders, a colon and the claim, such as `(xs : List Nat) : xs ++ [] = xs`."""


@dataclass(frozen=True)
class Helper:
    lemma: Lemma
    script: str | None
    """Its tactic proof, or None while the lemma is open."""


@dataclass(frozen=True)
class Proof:
    script: str
    """Tactics that close exactly one goal: unindented, without `by`, maybe several lines."""
    helpers: tuple[Helper, ...] = ()
    """Each uses only those before it."""
    rests_on: frozenset[str] = frozenset()
    """The user's unproved theorems that it needs."""


@dataclass(frozen=True, kw_only=True)
class Skeleton:
    """A proof with open lemmas, or with cases that are `sorry`."""

    proof: Proof
    cases: int
    """How many cases are proved."""
    lemmas: int
    """How many lemmas are proved."""
    left: tuple[str, ...]
    """For each open goal, the name of its case. Empty if it has none."""
    induction: str = ""
    """The tactic of the induction that all its open goals come from, if there is one."""
