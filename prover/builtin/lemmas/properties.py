"""What a function does to length, membership, order and permutation, and to other predicates."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations

from prover.builtin.lemmas import types, vocabulary
from prover.builtin.lemmas.subjects import Subject
from prover.builtin.terms import Term, call, make
from prover.refuter import Column

MAX_CONTENTS = 3
MAX_HYPOTHESES = 3
# Fewer inputs than this say nothing about a claim.
MIN_SUPPORT = 4

Family = tuple[str, list[Term]]
"""The last word of a lemma's name, and claims of one kind, of which the first true one is kept."""


def contents(subject: Subject, view: Term, y: Term) -> Iterator[Family]:
    """Claims that relate `view`, a list or an array, to the parameters. `y` is any element."""
    element = types.element(view.type)
    parts = [v for v in subject.variables if v.type in (element, view.type)]
    if view != subject.call:
        alike = (v for v in subject.variables if v.type == subject.call.type)
        parts += [view.swap({subject.call: v}) for v in alike]
    parts = sorted(parts, key=lambda part: part.type != element)[-MAX_CONTENTS:]
    groups = [g for size in range(len(parts), 0, -1) for g in combinations(parts, size)]
    tests = [
        test.applied(y)
        for source in vocabulary.sources(subject)
        if types.element(source.items.type) == element
        for test in vocabulary.tests_and_values(subject, source)[0]
    ]
    conditions = [t.args[0] if t.calls("decide") else make("{0} = true", t) for t in tests]

    def member(part: Term) -> Term:
        return make("{0} = {1}" if part.type == element else "{0} ∈ {1}", y, part)

    inside = member(view)
    within = [_fold("{0} ∨ {1}", list(map(member, group))) for group in groups]
    exact = within + [make("{0} ∧ {1}", part, c) for part in within[-2:] for c in conditions]
    iffs = [call("Iff", inside, claim) for claim in exact]
    yield "mem", iffs + [make("{0} → {1}", inside, claim) for claim in reversed(within)]
    size = _size(view)
    counted = [v for v in subject.variables if types.head(v.type) in ("List", "Array")]
    sums = [
        [_size(p) if p.type != element else make("1", type="Nat") for p in g[::-1]] for g in groups
    ]
    sizes = [_fold("{0} + {1}", terms) for terms in sums] + [_size(v) for v in counted]
    sizes += [v for v in subject.variables if v.type == "Nat" and v not in parts]
    sizes += [make("min {0} {1}", _size(a), _size(b)) for a, b in combinations(counted, 2)]
    equal = [call("Eq", size, other) for other in sizes]
    yield "length", equal + [make("{0} ≤ {1}", size, other) for other in reversed(sizes)]
    if types.head(view.type) == "List":
        wholes = [_concatenation(group, element) for group in groups]
        related = [call("List.Perm", view, whole) for whole in wholes]
        yield "perm", related
        yield "sublist", [call("List.Sublist", view, v) for v in parts if v.type == view.type]
        yield "ne_nil", [make("{0} ≠ []", view)]


def bounds(subject: Subject, view: Term, y: Term) -> Iterator[Family]:
    """Claims on how large a number is, and on where it comes from. `y` is any such number."""
    alike = [v for v in subject.variables if v.type == view.type]
    lists = [v for v in subject.varying if types.head(v.type) == "List"]
    if view.type == "Int":
        yield "nonneg", [make("0 ≤ {0}", view)]
    yield "pos", [make("0 < {0}", view)]
    above = alike + [_size(xs) for xs in lists if view.type == "Nat"]
    yield "le", [make("{0} ≤ {1}", view, bound) for bound in above]
    yield "ge", [make("{0} ≤ {1}", bound, view) for bound in alike]
    for xs in (xs for xs in lists if types.element(xs.type) == view.type):
        among = [make("{0} = {1} ∨ {0} ∈ {2}", view, v, xs) for v in alike]
        yield "mem", [*among, make("{1} ≠ [] → {0} ∈ {1}", view, xs)]
        sides = [(y, view), (view, y)]
        yield "bound", [make("{0} ∈ {1} → {2} ≤ {3}", y, xs, *pair) for pair in sides]


def premises(subject: Subject, predicate: Term, alike: Sequence[Term]) -> list[Term]:
    """The predicate on each argument of the result's type, and its own test on the others."""
    found = [predicate.swap({subject.call: v}) for v in alike]
    for test in (argument for argument in predicate.args if argument.is_var):
        domain = types.split(test.type, " → ")
        found += [test.applied(v) for v in subject.variables if domain[:-1] == [v.type]]
    return found


def orders(view: Term) -> list[tuple[str, Term]]:
    """Predicates on a list that are worth asking about even if the goal does not."""
    found = [("nodup", call("List.Nodup", view))]
    if types.element(view.type) in types.NUMBERS:
        found.append(("sorted", vocabulary.pairwise("≤", view)))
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


def _size(sequence: Term) -> Term:
    name = "Array.size" if types.head(sequence.type) == "Array" else "List.length"
    return call(name, sequence, type="Nat")


def _fold(template: str, terms: Sequence[Term]) -> Term:
    return reduce(lambda right, left: make(template, left, right), reversed(terms))


def _concatenation(group: Sequence[Term], element: str) -> Term:
    lists = [part for part in group if part.type != element]
    whole = _fold("{0} ++ {1}", lists) if lists else make("[]")
    return _fold("{0} :: {1}", [*(part for part in group if part.type == element), whole])
