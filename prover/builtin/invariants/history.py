"""Guesses about the places that a loop has passed: what its tests said there, what it stored."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product

from prover.builtin.invariants.material import Material
from prover.builtin.invariants.parts import LOOKUPS, WRITES, by_places, clauses, only_bounds
from prover.builtin.terms import build, types
from prover.builtin.terms.build import ZERO, as_list, at, call, compare, forall, implies, length
from prover.builtin.terms.term import Kind, Term, unique, var
from prover.builtin.terms.types import BOOL, NAT, NUMBERS, SEQUENCES, element

Span = list[Term]
"""Conditions on the position `j`."""


def guesses(material: Material) -> Iterator[Term]:
    yield from _everywhere(material, _spans(material))
    for done in material.prefixes:
        y = var(material.y, element(done.type))
        for said in _about_element(material, material.tests, y):
            if material.lists or not material.by_index:
                yield forall(y, implies(build.member(y, done), said))
            if not said.free & material.moving:
                yield from _filtered(material, done, y, said)
    for v, sequence, counter in product(material.values, material.sequences, material.counters):
        if v.type == element(sequence.type):
            found = compare(material.j, "<", counter), compare(v, "=", at(sequence, material.j))
            yield build.exists(material.j, build.conjunction(found))
    for fact, v in product(unique(_pointwise(material)), material.values):
        if v.type in NUMBERS and v not in material.counters:
            yield fact.swap({material.j: build.as_type(v, NAT)})
        elif v.type == types.of("Option", NAT):
            yield from _first_find(material, v, fact)
        elif v.type == BOOL:
            for span in _spans(material):
                for truth in (build.TRUE, build.FALSE):
                    yield call("Iff", compare(v, "=", truth), _for_all(material.j, span, fact))


def wide_guesses(material: Material) -> Iterator[Term]:
    """Guesses about the places between any two marks, and about pairs of places."""
    marks = [v for v in material.values if v.type in NUMBERS] + list(material.counters)
    marks += [t.args[1] for t in material.body.walk() if t.calls(*WRITES)]
    marks = unique(mark for mark in marks if material.closed(mark))
    j, m, ends = material.j, material.m, material.ends
    spans = [
        [compare(low, lower, j), compare(j, upper, high)]
        for low, high in permutations([*marks, *ends], 2)
        for lower, upper in (("<", "<"), ("≤", "≤"), ("≤", "<"))
        if low not in ends
    ]
    spans += [[compare(j, "<", mark)] for mark in marks]
    for test, (outer, inner), end in product(
        material.tests, permutations(material.counters, 2), ends
    ):
        if {outer.name, inner.name} <= test.free and not only_bounds(test):
            said = test.swap({outer: j, inner: m})
            for span in ([compare(j, "<", m)], []):
                later = _for_all(m, [*span, compare(m, "<", end)], said)
                yield _for_all(j, [compare(j, "<", outer)], later)
    for v in material.values:
        if v.type.head in SEQUENCES and v.type == material.start[v].type and material.start[v].free:
            yield call("List.Perm", as_list(v), as_list(material.start[v]))
            ordered = call("List.Pairwise", build.order("≤", element(v.type)), as_list(v))
            yield from material.restricted(by_places(ordered))
    for v, built in permutations(material.values, 2):
        if built.type.head in SEQUENCES and v.type == element(built.type):
            yield compare(v, "=", at(built, build.predecessor(length(built))))
    yield from _everywhere(material, spans)


def _everywhere(material: Material, spans: Iterable[Span]) -> Iterator[Term]:
    for span, fact in product(spans, unique(_pointwise(material))):
        yield _for_all(material.j, *_by_place(material.j, span, fact))


def _by_place(j: Term, span: Span, fact: Term) -> tuple[Span, Term]:
    """A fact about the places `first + j` as one about the places `j` from `first` on.

    `grind` can match `a[j]` with any lookup, and `a[first + j]` only with a sum.
    """
    sums = (t for t in fact.walk() if t.calls("HAdd.hAdd") and t.args[1] == j)
    place = next((t for t in sums if t.args[0].free and j.name not in t.args[0].free), None)
    if place is None or j.name in fact.swap({place: ZERO}).free:
        return span, fact
    first = place.args[0]
    moved = [c.having(*(a if a == j else build.plus(first, a) for a in c.args)) for c in span]
    return [compare(first, "≤", j), *moved], fact.swap({place: j})


def _for_all(position: Term, span: Span, fact: Term) -> Term:
    for condition in reversed(span):
        fact = implies(condition, fact)
    return forall(position, fact)


def _spans(material: Material) -> Iterator[Span]:
    j = material.j
    for counter, first in material.counters.items():
        yield [compare(j, "<", counter)]
        if first != ZERO and not first.calls("Array.size", "List.length"):
            yield [compare(first, "≤", j), compare(j, "<", counter)]
        yield from ([compare(counter, "≤", j), compare(j, "<", end)] for end in material.ends)


def _first_find(material: Material, v: Term, fact: Term) -> Iterator[Term]:
    """Guesses that an optional index is the first place, so far, where `fact` holds."""
    j, m = material.j, material.m
    if v.name in fact.free:
        return
    for counter in material.counters:
        never = _for_all(j, [compare(j, "<", counter)], call("Not", fact))
        yield implies(compare(v, "=", build.none(v.type)), never)
        found = call("And", compare(m, "<", counter), fact.swap({j: m}))
        first = call("And", found, _for_all(j, [compare(j, "<", m)], call("Not", fact)))
        yield from (forall(m, implies(compare(v, "=", build.some(m)), c)) for c in (found, first))


def _about_element(material: Material, terms: Iterable[Term], y: Term) -> list[Term]:
    """Those of `terms` that speak of the current element, as terms about `y`."""
    elements = [item for cursor in material.lists for item in cursor.elements]
    if not material.lists:
        lookups = (t for t in material.body.walk() if t.calls(*LOOKUPS))
        elements = [t for t in lookups if t.args[0] in material.sequences]
    places = dict.fromkeys((e for e in elements if e.type == y.type), y)
    return [moved for term in terms if (moved := term.swap(places)) != term]


def _filtered(material: Material, done: Term, y: Term, test: Term) -> Iterator[Term]:
    """Guesses that an accumulator is the elements that passed a test, or their count or sum."""
    passes = build.function([y], call("Decidable.decide", test, type=BOOL))
    passed = call("List.filter", passes, done, type=done.type)
    for v in material.values:
        if v.type.head in SEQUENCES:
            yield from (compare(as_list(v), "=", kept) for kept in (passed, build.reverse(passed)))
        elif v.type == NAT and v not in material.counters:
            yield compare(v, "=", call("List.countP", passes, done, type=NAT))
        if v.type == y.type and v.type in NUMBERS:
            yield compare(v, "=", call("List.sum", passed, type=v.type))


def _pointwise(material: Material) -> Iterator[Term]:
    """Facts about position `j`."""
    j = material.j
    for test in material.tests:
        yield from (fact for fact in material.at_j(test) if not only_bounds(fact))
    for found in material.body.walk():
        pushed = found.calls("Array.push", "HAppend.hAppend")
        if (pushed or found.calls(*WRITES)) and found.args[0] in material.values:
            if found.args[0].type.head not in (*SEQUENCES, "Vector"):
                continue
            target, stored = found.args[0], found.args[1 if pushed else 2]
            stored = stored.args[0] if stored.calls("List.cons") else stored
            for value, first in product(material.at_j(stored), material.counters.values()):
                places = [build.operate(j, "-", first) if first != ZERO else j]
                if pushed and (before := material.start[target]).free:
                    places.append(build.plus(length(before), places[0]))
                if not pushed:
                    places = [j, *material.at_j(found.args[1])]
                yield from (compare(at(target, place), "=", value) for place in places)
    for v in material.values:
        if v.type.head in SEQUENCES:
            for source in [material.start[v], *material.sequences]:
                if source.free and element(source.type) == element(v.type):
                    yield compare(at(v, j), "=", at(source, j))
    for clause in clauses(material.claim):
        if clause.kind == Kind.FORALL and clause.args[0] == NAT:
            inner = clause.args[1].swap({var(clause.name): j})
            while inner.kind == Kind.FORALL and only_bounds(inner.args[0]):
                inner = inner.args[1]
            for v in material.values:
                if v.type == material.result.type and v.type.head in SEQUENCES:
                    yield inner.swap({material.result: v})
