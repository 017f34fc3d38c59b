"""What a function does to length, membership, order and permutation, and to other predicates."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations

from prover.builtin.lemmas import atoms
from prover.builtin.lemmas.subjects import Subject
from prover.builtin.terms import build, types
from prover.builtin.terms.build import call, compare, implies, length, member
from prover.builtin.terms.term import Term
from prover.refuter import Column

MAX_CONTENTS = 3
MAX_HYPOTHESES = 3
# Fewer inputs than this say nothing about a claim.
MIN_SUPPORT = 4

Family = tuple[str, list[Term]]
"""The last word of a lemma's name, and claims of one kind, of which the first true one is kept."""


def members(subject: Subject, view: Term, y: Term) -> Family:
    """Claims on when `y` is in `view`, a collection that the subject's result gives."""
    tests = [
        build.as_claim(test.applied(y))
        for source in atoms.sources(subject)
        if types.element(source.items.type) == y.type
        for test in atoms.tests_and_values(subject, source)[0]
    ]
    tests += [compare(y, "≠", v) for v in subject.variables if v.type == y.type and v != y]

    def within(part: Term) -> Term:
        return compare(y, "=", part) if part.type == y.type else member(y, part)

    inside = within(view)
    unions = [build.disjunction(list(map(within, group))) for group in _groups(subject, view, y)]
    exact = unions + [call("And", part, test) for part in unions[-2:] for test in tests]
    iffs = [call("Iff", inside, claim) for claim in exact]
    return "mem", iffs + [implies(inside, claim) for claim in reversed(unions)]


def contents(subject: Subject, view: Term, y: Term) -> Iterator[Family]:
    """Claims that relate `view`, a list or an array, to the parameters. `y` is any element."""
    groups = _groups(subject, view, y)
    counted = [v for v in subject.variables if v.type.head in types.SEQUENCES]
    sums = [[build.ONE if p.type == y.type else length(p) for p in g[::-1]] for g in groups]
    sizes = [_fold("+", terms) for terms in sums] + [length(v) for v in counted]
    sizes += [v for v in subject.variables if v.type == types.NAT and [v] not in groups]
    sizes += [build.operate(length(a), "min", length(b)) for a, b in combinations(counted, 2)]
    equal = [compare(length(view), "=", other) for other in sizes]
    yield "length", equal + [compare(length(view), "≤", other) for other in reversed(sizes)]
    if view.type.head == "List":
        wholes = [_concatenation(group, view.type) for group in groups]
        yield "perm", [call("List.Perm", view, whole) for whole in wholes]
        lists = (g[0] for g in groups if len(g) == 1 and g[0].type == view.type)
        yield "sublist", [call("List.Sublist", view, whole) for whole in lists]
        yield "ne_nil", [compare(view, "≠", build.empty(view.type))]


def _groups(subject: Subject, view: Term, y: Term) -> list[list[Term]]:
    """The sets of elements and collections that `view` might be made of, the largest first."""
    parts = [v for v in subject.variables if v.type in (y.type, view.type)]
    if view != subject.call:
        alike = (v for v in subject.variables if v.type == subject.call.type)
        parts += [view.swap({subject.call: v}) for v in alike]
    parts = sorted(parts, key=lambda part: part.type != y.type)[-MAX_CONTENTS:]
    return [list(g) for size in range(len(parts), 0, -1) for g in combinations(parts, size)]


def bounds(subject: Subject, view: Term, y: Term) -> Iterator[Family]:
    """Claims on how large a number is, and on where it comes from. `y` is any such number."""
    alike = [v for v in subject.variables if v.type == view.type]
    lists = [v for v in subject.varying if v.type.head == "List"]
    zero = build.number(0, view.type)
    if view.type == types.INT:
        yield "nonneg", [compare(zero, "≤", view)]
    yield "pos", [compare(zero, "<", view)]
    above = alike + [length(xs) for xs in lists if view.type == types.NAT]
    yield "le", [compare(view, "≤", bound) for bound in above]
    yield "ge", [compare(bound, "≤", view) for bound in alike]
    for xs in (xs for xs in lists if types.element(xs.type) == view.type):
        among = [call("Or", compare(view, "=", v), member(view, xs)) for v in alike]
        yield "mem", [*among, implies(compare(xs, "≠", build.empty(xs.type)), member(view, xs))]
        sides = [(y, view), (view, y)]
        yield "bound", [implies(member(y, xs), compare(low, "≤", high)) for low, high in sides]


def premises(subject: Subject, predicate: Term, alike: Sequence[Term]) -> list[Term]:
    """The predicate on each argument of the result's type, and its own test on the others."""
    found = [predicate.swap({subject.call: v}) for v in alike]
    for test in (argument for argument in predicate.args if argument.is_var):
        domain = types.parameters(test.type)
        found += [test.applied(v) for v in subject.variables if domain == [v.type]]
    return found


def orders(view: Term) -> list[tuple[str, Term]]:
    """Predicates on a list that are worth asking about even if the goal does not."""
    found = [("nodup", call("List.Nodup", view))]
    if (element := types.element(view.type)) in types.NUMBERS:
        found.append(("sorted", call("List.Pairwise", build.order("≤", element), view)))
    return found


def sufficient(claim: Column, pool: Sequence[tuple[Term, Column]]) -> Iterator[list[Term]]:
    """Sets of hypotheses under which no input refutes the claim, the smallest first."""
    usable = [(term, column.holds) for term, column in pool if column.fails and column.holds]
    for size in range(MAX_HYPOTHESES + 1):
        found = []
        for chosen in combinations(usable, size):
            met = reduce(int.__and__, (holds for _, holds in chosen), -1)
            support = (met & claim.holds).bit_count()
            if not met & claim.fails and support >= MIN_SUPPORT:
                found.append((support, [term for term, _ in chosen]))
        yield from (terms for _, terms in sorted(found, key=lambda pair: -pair[0]))
        if found and not size:
            return


def _fold(sign: str, terms: Sequence[Term]) -> Term:
    return reduce(lambda right, left: build.operate(left, sign, right), reversed(terms))


def _concatenation(group: Sequence[Term], type: Term) -> Term:
    lists = [part for part in group if part.type == type]
    whole = _fold("++", lists) if lists else build.empty(type)
    for part in reversed([part for part in group if part.type != type]):
        whole = build.cons(part, whole)
    return whole
