"""Guesses about the places that a loop has passed: what its tests said there, what it stored."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product

from prover.builtin.invariants.loops import ZERO, element_type, length
from prover.builtin.invariants.parts import (
    LOOKUPS,
    NUMBERS,
    SEQUENCES,
    WRITES,
    as_list,
    at,
    clauses,
    compare,
    natural,
    only_bounds,
    predicate,
    unique,
)
from prover.builtin.invariants.scene import Scene
from prover.builtin.terms import Kind, Term, call, exists, forall, implies, make, var

Span = list[Term]
"""Conditions on the position `j`."""


def guesses(scene: Scene) -> Iterator[Term]:
    yield from _everywhere(scene, _spans(scene))
    for done in scene.prefixes:
        y = var(scene.y, element_type(done))
        for said in _about_element(scene, scene.tests, y):
            if scene.lists or not scene.by_index:
                yield forall(y, implies(make("{0} ∈ {1}", y, done), said))
            if not said.free & scene.moving:
                yield from _filtered(scene, done, y, said)
    for v, sequence, counter in product(scene.values, scene.sequences, scene.counters):
        if v.type == element_type(sequence):
            found = make("{0} < {1} ∧ {2} = {3}", scene.j, counter, v, at(sequence, scene.j))
            yield exists(scene.j, found)
    for fact, v in product(unique(_pointwise(scene)), scene.values):
        if v.type in NUMBERS and v not in scene.counters:
            yield fact.swap({scene.j: natural(v)})
        elif v.type == "Option Nat":
            yield from _first_find(scene, v, fact)
        elif v.type == "Bool":
            for span in _spans(scene):
                yield make("{0} = true ↔ {1}", v, _for_all(scene.j, span, fact))
                yield make("{0} = false ↔ {1}", v, _for_all(scene.j, span, fact))


def wide_guesses(scene: Scene) -> Iterator[Term]:
    """Between any two marks, and over pairs of positions."""
    marks = [v for v in scene.values if v.type in NUMBERS] + list(scene.counters)
    marks += [t.args[1] for t in scene.body.walk() if t.calls(*WRITES)]
    marks = unique(mark for mark in marks if scene.closed(mark))
    j, m, ends = scene.j, scene.m, _ends(scene)
    spans = [
        [compare(low, lower, j), compare(j, upper, high)]
        for low, high in permutations([*marks, *ends], 2)
        for lower, upper in (("<", "<"), ("≤", "≤"), ("≤", "<"))
        if low not in ends
    ]
    spans += [[compare(j, "<", mark)] for mark in marks]
    for test, (outer, inner), end in product(scene.tests, permutations(scene.counters, 2), ends):
        if {outer.name, inner.name} <= test.free and not only_bounds(test):
            said = test.swap({outer: j, inner: m})
            for span in ([compare(j, "<", m)], []):
                later = _for_all(m, [*span, compare(m, "<", end)], said)
                yield _for_all(j, [compare(j, "<", outer)], later)
    for v, counter in product(scene.values, scene.counters):
        if v.head_type in SEQUENCES and v.type == scene.start[v].type and scene.start[v].free:
            yield call("List.Perm", as_list(v), as_list(scene.start[v]))
            ordered = make("{0} ≤ {1}", at(v, j), at(v, m))
            for end in (counter, length(v)):
                later = _for_all(m, [compare(j, "<", m), compare(m, "<", end)], ordered)
                yield _for_all(j, [compare(j, "<", counter)], later)
    yield from _everywhere(scene, spans)


def _everywhere(scene: Scene, spans: Iterable[Span]) -> Iterator[Term]:
    for span, fact in product(spans, unique(_pointwise(scene))):
        yield _for_all(scene.j, span, fact)


def _for_all(position: Term, span: Span, fact: Term) -> Term:
    for condition in reversed(span):
        fact = implies(condition, fact)
    return forall(position, fact)


def _ends(scene: Scene) -> list[Term]:
    return unique(length(sequence) for sequence in scene.sequences)[:2]


def _spans(scene: Scene) -> Iterator[Span]:
    j = scene.j
    for counter, first in scene.counters.items():
        yield [compare(j, "<", counter)]
        if first != ZERO and not first.calls("Array.size", "List.length"):
            yield [compare(first, "≤", j), compare(j, "<", counter)]
        yield from ([compare(counter, "≤", j), compare(j, "<", end)] for end in _ends(scene))


def _first_find(scene: Scene, v: Term, fact: Term) -> Iterator[Term]:
    """An optional index is the first place, so far, where `fact` holds."""
    j, m = scene.j, scene.m
    if v.name in fact.free:
        return
    for counter in scene.counters:
        never = _for_all(j, [compare(j, "<", counter)], call("Not", fact))
        yield implies(make("{0} = none", v), never)
        found = make("{0} < {1} ∧ {2}", m, counter, fact.swap({j: m}))
        first = call("And", found, _for_all(j, [compare(j, "<", m)], call("Not", fact)))
        yield from (forall(m, implies(make("{0} = some {1}", v, m), c)) for c in (found, first))


def _about_element(scene: Scene, terms: Iterable[Term], y: Term) -> list[Term]:
    """Those of `terms` that speak of the current element, as terms about `y`."""
    elements = [element for cursor in scene.lists for element in cursor.elements]
    if not scene.lists:
        lookups = (t for t in scene.body.walk() if t.calls(*LOOKUPS))
        elements = [t for t in lookups if t.args[0] in scene.sequences]
    places = dict.fromkeys((e for e in elements if e.type == y.type), y)
    return [moved for term in terms if (moved := term.swap(places)) != term]


def _filtered(scene: Scene, done: Term, y: Term, test: Term) -> Iterator[Term]:
    """An accumulator is the elements that passed a test, or counts or adds them."""
    passes = predicate(y, test)
    for v in scene.values:
        if v.head_type in SEQUENCES:
            yield make("{0} = {1}.filter {2}", as_list(v), done, passes)
            yield make("{0} = ({1}.filter {2}).reverse", as_list(v), done, passes)
        elif v.type == "Nat" and v not in scene.counters:
            yield make("{0} = {1}.countP {2}", v, done, passes)
        if v.type == y.type and v.type in NUMBERS:
            yield make("{0} = ({1}.filter {2}).sum", v, done, passes)


def _pointwise(scene: Scene) -> Iterator[Term]:
    """Facts about position `j`."""
    j = scene.j
    for test in scene.tests:
        yield from (fact for fact in scene.at_j(test) if not only_bounds(fact))
    for found in scene.body.walk():
        pushed = found.calls("Array.push", "HAppend.hAppend")
        if (pushed or found.calls(*WRITES)) and found.args[0] in scene.values:
            target, stored = found.args[0], found.args[1 if pushed else 2]
            stored = stored.args[0] if stored.calls("List.cons") else stored
            for value, first in product(scene.at_j(stored), scene.counters.values()):
                places = [make("{0} - {1}", j, first) if first != ZERO else j]
                if pushed and (before := scene.start[target]).free:
                    places.append(make("{0} + {1}", length(before), places[0]))
                if not pushed:
                    places = [j, *scene.at_j(found.args[1])]
                yield from (make("{0} = {1}", at(target, place), value) for place in places)
    for v in scene.values:
        if v.head_type in SEQUENCES:
            for source in [scene.start[v], *scene.sequences]:
                if source.free and element_type(source) == element_type(v):
                    yield make("{0} = {1}", at(v, j), at(source, j))
    for clause in clauses(scene.claim):
        if clause.kind == Kind.FORALL and clause.args[0].name == "Nat":
            inner = clause.args[1].swap({var(clause.name): j})
            while inner.kind == Kind.FORALL and only_bounds(inner.args[0]):
                inner = inner.args[1]
            for v in scene.values:
                if v.type == scene.result.type and v.head_type in SEQUENCES:
                    yield inner.swap({scene.result: v})
