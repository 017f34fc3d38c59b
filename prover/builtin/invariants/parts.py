"""Ways of cutting a claim into the parts that guesses are built from."""

from collections.abc import Iterator, Set

from prover.builtin.terms import build
from prover.builtin.terms.term import Kind, Term, unused, var
from prover.builtin.terms.types import NAT

COMPARISONS = tuple(build.COMPARISONS.values())
LOOKUPS = ("GetElem?.getElem!", "GetElem?.getElem?", "Array.getD", "List.getD")
WRITES = ("Array.set!", "Array.setIfInBounds", "Array.set", "List.set", "Vector.set", "Vector.set!")


def total(term: Term, *, in_bounds: bool = False) -> Term:
    """`xs[i]` as `xs[i]!`, which still makes sense once the proof of its bound is gone.

    With `in_bounds`, a match on `xs[i]?` is taken to find the element.
    """

    def change(found: Term) -> Term | None:
        if found.calls("GetElem.getElem") and len(found.args) == 3:
            return build.call("GetElem?.getElem!", *map(total, found.args[:2]), type=found.type)
        lookups = found.discriminants if in_bounds and found.kind == Kind.MATCH else ()
        if lookups and all(lookup.calls("GetElem?.getElem?") for lookup in lookups):
            values = [build.at(*lookup.args) for lookup in lookups]
            for function, binders in zip(found.alternatives, found.layout[2:], strict=True):
                if binders == len(values) and function.args[0] == values[0].type:
                    return total(function.applied(*values), in_bounds=True)
        return None

    return term.rewrite(change)


def clauses(claim: Term) -> Iterator[Term]:
    """The parts of a claim, down through its connectives. A conjunction is only its parts."""
    if not claim.calls("And"):
        yield claim
    parts: tuple[Term, ...] = ()
    if claim.calls("And", "Or", "Iff", "Not", "ite") or (
        claim.calls("Eq") and claim.args[0].is_claim
    ):
        parts = claim.args
    elif claim.kind == Kind.FORALL and claim.args[0].is_claim:
        parts = claim.args
        if claim.body.calls("And"):
            yield from (claim.having(claim.args[0], part) for part in claim.body.conjuncts())
    elif claim.kind == Kind.MATCH:
        pairs = zip(claim.alternatives, claim.layout[2:], strict=True)
        parts = tuple(f.body for f, binders in pairs if binders == 1 and f.kind == Kind.FUN)
    for part in parts:
        yield from clauses(part)


def quantified(claim: Term, taken: Set[str]) -> tuple[list[Term], Term]:
    """The one or two places that a claim's leading `∀` or `∃` binds, and what it says of them."""
    places: list[Term] = []
    is_existential = claim.calls("Exists")
    while len(places) < 2 and claim.calls("Exists") == is_existential:
        binder = claim.args[0] if is_existential else claim
        if not binder.is_binder or binder.args[0] != NAT:
            break
        places.append(var(unused("m" if places else "j", {*taken, *claim.free}), NAT))
        claim = binder.body.swap({binder.bound: places[-1]})
    return places, claim


def by_places(claim: Term) -> Term:
    """`Pairwise` as a claim about any two places. Any other claim stays as it is."""
    if not claim.calls("List.Pairwise"):
        return claim
    order, items = claim.args
    items = items.args[0] if items.calls("Array.toList") else items
    first, second = (var(unused(name, claim.free), NAT) for name in "jm")
    said = order.applied(build.at(items, first), build.at(items, second))
    said = build.implies(build.compare(second, "<", build.length(items)), said)
    said = build.implies(build.compare(first, "<", second), said)
    return build.forall(first, build.forall(second, said))


def only_bounds(fact: Term) -> bool:
    """Whether it only compares indices and sizes, and says nothing of the elements."""
    sizes = ("Array.size", "List.length", "String.toList", "String.length")
    arithmetic = ("HAdd.hAdd", "HSub.hSub", "HDiv.hDiv", "Min.min", "Nat.min")
    plain = (*COMPARISONS, "Not", "And", "Or", *sizes, *arithmetic)
    return all(not term.args or term.calls(*plain) for term in fact.walk())


def swap_one(term: Term, old: Term, new: Term, place: int) -> Term:
    hits = iter(range(term.size))
    return term.rewrite(lambda t: (new if next(hits) == place else t) if t == old else None)


def first_length(sequence: Term) -> Term:
    if sequence.calls("Array.replicate", "List.replicate"):
        return sequence.args[0]
    empty = sequence.calls("Array.mkEmpty", "Array.emptyWithCapacity", "Array.empty", "List.nil")
    if sequence.calls("List.toArray"):
        return first_length(sequence.args[0])
    if sequence.calls("List.cons") and sequence.args[1].calls("List.nil"):
        return build.ONE
    return build.ZERO if empty else build.length(sequence)
