"""Whether a statement says less than its author thinks."""

import difflib
import re
from collections.abc import Sequence

from prover.builtin.description import Catalogue, describe
from prover.builtin.terms import types, wire
from prover.builtin.terms.term import Kind, Term, unique
from prover.document.model import Declaration, Document
from prover.document.names import words
from prover.search.checker import Checker, Json
from prover.search.script import argument, call
from prover.search.tree import Tree

CONTRADICTORY = "Its hypotheses contradict each other, so it says nothing."
MAX_INSTANCES = 6
TEST_MILLISECONDS = 20
# `α`, `n` and `xs₁` are left to `autoImplicit` on purpose.
MIN_LETTERS = 3

# Takes in every premise, through definitions and conjunctions, but not that of a negation.
_ASSUME_ALL = """\
repeat' first | (intro _; fail_if_success show False) | apply And.intro
all_goals exfalso"""
_CLOSERS = "first | omega | grind +locals | contradiction"
_IMPLICIT_BINDER = re.compile(r"[{⦃]([\w'!?\s]+)(?::(?!=)|[}⦄])")


async def premises(checker: Checker, statement: str) -> list[Json]:
    """For each part of the held statement, the goal of deriving `False` from its premises."""
    return (await checker.run(statement, _ASSUME_ALL, closes=False, heartbeats=2000)).goals


async def are_contradictory(checker: Checker, parts: Sequence[Json]) -> bool:
    """Whether Lean derives `False` in each goal of `premises`. They are tested first."""
    for part in parts:
        if not await _is_contradictory(checker, part):
            return False
    return bool(parts)


async def _is_contradictory(checker: Checker, part: Json) -> bool:
    [trial] = await checker.test([part["goal"]], trials=30, milliseconds=TEST_MILLISECONDS)
    # An input that is not exact has only met a sample of some universal hypothesis.
    is_sampled = trial.counterexample is not None
    if is_sampled and trial.exact:
        return False
    tree = Tree(checker, part, source="", taken=frozenset())
    outcome = await checker.run(part["goal"], await _opening(tree), closes=False, heartbeats=1500)
    if not outcome.goals:
        return not outcome.error and not outcome.rests_on
    facts = await _instances(Tree(checker, outcome.goals[0], source="", taken=frozenset()))
    if is_sampled and not facts:
        return False
    script = "\n".join([*facts, _CLOSERS])
    outcome = await checker.run(outcome.goals[0]["goal"], script, heartbeats=1500)
    return not outcome.error and not outcome.rests_on


async def _opening(tree: Tree) -> str:
    """A script that unfolds the user's definitions, and takes structures and `∧` apart."""
    if not (described := await describe(tree.root, tree)):
        return "skip"
    names = (d.spelling for d in described.definitions.values() if d.guarded and not d.is_method)
    own = (d for d in Catalogue.of(tree).inductives.values() if d.is_own and not d.is_class)
    structures = {"Fin", "Subtype", *(data.name for data in own if data.is_structure)}
    parts = [f"try cases {v.name}" for v in reversed(described.locals) if v.type.head in structures]
    return "\n".join([*parts, f"try {call('simp only', names)} at *", "repeat cases ‹_ ∧ _›"])


async def _instances(tree: Tree) -> list[str]:
    """Steps that state each universal hypothesis at its own numbers, as `∀ i, i < b` needs."""
    locals = found.locals if (found := await describe(tree.root, tree)) else []
    general = {h.name: h.type for h in locals if h.is_proof and _is_about_all_numbers(h.type)}
    if not general:
        return []
    names = {local.name for local in locals}
    terms = unique(term for claim in general.values() for term in claim.walk())
    numbers = [term for term in terms if term.type in types.NUMBERS and term.free <= names]
    tables = [wire.write(term) for term in numbers[:MAX_INSTANCES]]
    reply = await tree.checker.ask("print", goal=tree.root.goal, terms=tables)
    bounds = [argument(text) for text in reply.get("texts", ()) if text]
    values = ["0", *bounds, *(f"({bound} + 1)" for bound in bounds)]
    return [f"try have := @{name} {value}" for name in general for value in values]


def _is_about_all_numbers(claim: Term) -> bool:
    return claim.kind == Kind.FORALL and claim.args[0] in types.NUMBERS


def unbound_names(document: Document, declaration: Declaration, parts: Sequence[Json]) -> list[str]:
    """A remark for each implicit variable of `premises` that no binder of the author's declares."""
    text = document.text
    end = declaration.proof.start if declaration.proof else declaration.span.end
    header = text[declaration.keyword : end]
    implicit = dict.fromkeys(name for part in parts for name in part.get("implicit", ()))
    used = words(header)
    names = [n for n in implicit if n in used and sum(map(str.isalpha, n)) >= MIN_LETTERS]
    if not names:
        return []
    # A `variable` command stands between the declarations.
    above = [d.span for d in document.declarations if d.span.end <= declaration.span.start]
    starts, ends = [0, *(span.end for span in above)], [*(span.start for span in above), end]
    outside = " ".join(text[a:b] for a, b in zip(starts, ends, strict=True))
    declared = words(" ".join(_IMPLICIT_BINDER.findall(outside)))
    known = used | {d.name.rpartition(".")[2] for d in document.declarations}
    return [_unbound(name, known - {name}) for name in names if name not in declared]


def _unbound(name: str, known: set[str]) -> str:
    remark = (
        f"`{name}` is not defined, so `autoImplicit` made it a variable, and the statement is "
        "about every value of it."
    )
    close = difflib.get_close_matches(name, sorted(known), n=1, cutoff=0.75)
    return f"{remark} Did you mean `{close[0]}`?" if close else remark
