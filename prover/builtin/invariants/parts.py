"""Small terms that guesses are built from, and ways of cutting a claim into them."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from prover.builtin.invariants.loops import ZERO, element_type, length
from prover.builtin.terms import Kind, Term, call, literal, make

NUMBERS = ("Nat", "Int")
SEQUENCES = ("List", "Array")
COMPARISONS = ("LT.lt", "LE.le", "GT.gt", "GE.ge", "Eq", "Ne")
LOOKUPS = ("GetElem?.getElem!", "GetElem?.getElem?", "Array.getD", "List.getD")
WRITES = ("Array.set!", "Array.setIfInBounds", "Array.set", "List.set")
ONE = literal("1", "Nat")

T = TypeVar("T")


def unique(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def total(term: Term, *, in_bounds: bool = False) -> Term:
    """`xs[i]` as `xs[i]!`, which still makes sense once the proof of its bound is gone.

    With `in_bounds`, a match on `xs[i]?` is taken to find the element.
    """

    def change(found: Term) -> Term | None:
        if found.calls("GetElem.getElem") and len(found.args) == 3:
            return call("GetElem?.getElem!", *map(total, found.args[:2]), type=found.type)
        lookups = found.discriminants if in_bounds and found.kind == Kind.MATCH else ()
        if lookups and all(lookup.calls("GetElem?.getElem?") for lookup in lookups):
            values = [at(*lookup.args) for lookup in lookups]
            for function, binders in zip(found.alternatives, found.layout[2:], strict=True):
                if binders == len(values) and function.args[0].name == values[0].type:
                    return total(function.applied(*values), in_bounds=True)
        return None

    return term.rewrite(change)


def clauses(claim: Term) -> Iterator[Term]:
    """The parts of a claim, down through its connectives. A conjunction is only its parts."""
    if not claim.calls("And"):
        yield claim
    parts: tuple[Term, ...] = ()
    if claim.calls("And", "Or", "Iff", "Not", "ite"):
        parts = claim.args
    elif claim.kind == Kind.FORALL and claim.args[0].type == "Prop":
        parts = claim.args
        if claim.args[1].calls("And"):
            yield from (claim.having(claim.args[0], part) for part in claim.args[1].conjuncts())
    elif claim.kind == Kind.MATCH:
        pairs = zip(claim.alternatives, claim.layout[2:], strict=True)
        parts = tuple(f.args[1] for f, binders in pairs if binders == 1 and f.kind == Kind.FUN)
    for part in parts:
        yield from clauses(part)


def only_bounds(fact: Term) -> bool:
    """It compares indices and sizes, and says nothing of what stands there."""
    sizes = ("Array.size", "List.length", "String.toList", "String.length")
    arithmetic = ("HAdd.hAdd", "HSub.hSub", "HDiv.hDiv", "Min.min", "Nat.min")
    plain = (*COMPARISONS, "Not", "And", "Or", *sizes, *arithmetic)
    return all(not term.args or term.calls(*plain) for term in fact.walk())


def swap_one(term: Term, old: Term, new: Term, place: int) -> Term:
    hits = iter(range(term.size))
    return term.rewrite(lambda t: (new if next(hits) == place else t) if t == old else None)


def compare(left: Term, sign: str, right: Term) -> Term:
    cast = "({} : Int)" if left.type != right.type else "{}"
    return make(f"{cast.format('{0}')} {sign} {cast.format('{1}')}", left, right)


def plus(left: Term, right: Term) -> Term:
    if ZERO in (left, right):
        return right if left == ZERO else left
    return call("HAdd.hAdd", left, right, type=left.type)


def first_length(sequence: Term) -> Term:
    if sequence.calls("Array.replicate", "List.replicate"):
        return sequence.args[0]
    empty = sequence.calls("Array.mkEmpty", "Array.emptyWithCapacity", "Array.empty", "List.nil")
    if sequence.calls("List.toArray"):
        return first_length(sequence.args[0])
    if sequence.calls("List.cons") and sequence.args[1].calls("List.nil"):
        return ONE
    return ZERO if empty else length(sequence)


def natural(number: Term) -> Term:
    return number if number.type == "Nat" else call("Int.toNat", number, type="Nat")


def at(sequence: Term, index: Term) -> Term:
    return call("GetElem?.getElem!", sequence, index, type=element_type(sequence))


def as_list(sequence: Term) -> Term:
    if sequence.head_type != "Array":
        return sequence
    return call("Array.toList", sequence, type=f"List {element_type(sequence)}")


def take(sequence: Term, count: Term) -> Term:
    return call("List.take", count, sequence, type=sequence.type)


def predicate(variable: Term, claim: Term) -> Term:
    return Term(
        Kind.FUN, variable.name, (literal(variable.type, "Type"), make("decide {0}", claim))
    )
