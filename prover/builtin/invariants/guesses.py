"""Guesses at a loop's invariant. Most are false; testing sorts that out."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product

from prover.builtin.goal import Goal
from prover.builtin.invariants import history
from prover.builtin.invariants.iteration import iterates
from prover.builtin.invariants.layout import project
from prover.builtin.invariants.loops import Loop
from prover.builtin.invariants.material import Material
from prover.builtin.invariants.parts import COMPARISONS, LOOKUPS, by_places, clauses, first_length
from prover.builtin.terms import build
from prover.builtin.terms.build import ZERO, as_list, call, compare, length, member, plus
from prover.builtin.terms.term import Term, free_variables, unique, var
from prover.builtin.terms.types import INT, NAT, NUMBERS, SEQUENCES, element

MAX_SIZE = 160
MAX_GUESSES = 300


def stages(goal: Goal, loop: Loop) -> Iterator[dict[Term, float]]:
    """Guesses with their costs: the likely ones, then more. Under 1 is a bound on an index."""
    inputs = [local.term for local in goal.locals]
    material = Material(
        loop, goal.target, inputs, [hypothesis.type for hypothesis in goal.hypotheses]
    )
    first = _priced(material, _from_claim(material), 1) | _priced(
        material, history.guesses(material), 1
    )
    first |= _priced(material, _running_values(material), 1, per_symbol=0)
    idle = {v.name for v in material.values if v.type in NUMBERS and v not in material.counters}
    idle -= {t.args[1].name for t in material.body.walk() if t.calls(*LOOKUPS) and t.args[1].is_var}
    for bound, cost in _priced(material, _bounds(material), 0.3, per_symbol=0.04).items():
        first[bound] = max(cost, 1.0) if bound.free & idle else cost
    yield first
    more = _priced(material, history.wide_guesses(material), 1.5)
    yield {guess: cost for guess, cost in more.items() if guess not in first}


def measures(goal: Goal, loop: Loop) -> list[Term]:
    """Natural numbers that might fall with each step, the simplest first."""
    variables = [*loop.state, *(local.term for local in goal.variables)]
    sizes = [length(v) if v.type.head in SEQUENCES else v for v in variables]
    numbers = [size for size in sizes if size.type in NUMBERS]
    moving = [n for n in numbers if n.free.intersection(v.name for v in loop.state)]
    gaps = [
        build.operate(build.successor(high) if inclusive else high, "-", low)
        for inclusive in (False, True)
        for high, low in product(numbers, moving)
        if high != low and high.type == low.type
    ]
    return [build.as_type(number, NAT) for number in moving + gaps]


def _priced(
    material: Material, guesses: Iterable[Term], price: float, per_symbol: float = 0.05
) -> dict[Term, float]:
    """The usable guesses, each with a cost that says how hard it is to work with."""
    usable = [
        guess
        for guess in unique(guesses)
        if guess.free & material.moving and material.closed(guess) and material.plain(guess)
    ]
    return {
        guess: price + per_symbol * guess.size + _burden(material, guess)
        for guess in usable[:MAX_GUESSES]
        if guess.size < MAX_SIZE
    }


def _burden(material: Material, guess: Term) -> float:
    """What it adds to the proof: a prefix to extend, or a way of speaking unlike the claim's."""
    parts = list(guess.walk())
    if any(term.calls("List.Perm") for term in parts):
        return 4
    by_index = any(term.calls(*LOOKUPS) and not material.closed(term) for term in parts)
    cut = any(t.calls("List.take", "Array.take") for t in parts)
    is_claimed = any(term.calls("List.take", "Array.take") for term in material.claim.walk())
    foreign = cut and not is_claimed if material.by_index else by_index
    # An inner loop in an invariant would need an invariant of its own at every use.
    nested = any(iterates(term) and not term.free <= material.fixed for term in parts)
    return (0.9 if foreign else 0) + (0.5 if guess.calls("Not") else 0) + (4 if nested else 0)


def _bounds(material: Material) -> Iterator[Term]:
    """Linear facts among the state's numbers and sizes, and the inputs'."""
    moving = {v: first for v, first in material.start.items() if v.type in NUMBERS}
    sized = [v for v in material.values if v.type.head in SEQUENCES]
    moving |= {length(v): first_length(material.start[v]) for v in sized}
    moving |= {cursor.count: ZERO for cursor in material.loop.cursors}
    allowed = material.fixed | {v.name for v in sized}
    compared = (a for t in material.body.walk() if t.calls(*COMPARISONS) for a in t.args)
    limits = [
        t for t in compared if t.type in NUMBERS and t.free <= allowed and not t.calls(*LOOKUPS)
    ]
    inclusive = (t.args for t in material.body.walk() if t.calls("LE.le", "GT.gt"))
    limits += [build.successor(u) for t, u in inclusive if t in material.counters and u in limits]
    walked = [cursor.whole for cursor in material.lists]
    limits += [
        length(s) for s in material.sequences if not any(s in w.walk() and s != w for w in walked)
    ]
    for t, first in moving.items():
        obvious = [length(cursor.whole) for cursor in material.loop.cursors if cursor.count == t]
        for u in (u for u in unique([first, *limits]) if u not in obvious):
            signs = ("≤", "=") if u.number == 0 and t.type == NAT else ("≤", "<", "≥", "=")
            yield from (compare(t, sign, u) for sign in signs)
        if t.type == INT:
            yield compare(ZERO, "≤", t)
    for (t, t0), (u, u0) in permutations(moving.items(), 2):
        yield from (compare(t, sign, u) for sign in ("≤", "<"))
        yield compare(t, "≤", build.successor(u))
        if t.key < u.key:
            yield compare(t, "=", u)
            if t.type == u.type:
                yield compare(plus(t, u0), "=", plus(u, t0))
                yield compare(plus(t, u), "=", plus(t0, u0))
    for v in material.values:
        yield compare(v, "=", material.start[v])


def _from_claim(material: Material) -> Iterator[Term]:
    """The claim's clauses, about the state in place of the result and the part done so far."""
    result = material.result
    stand_ins = [v for v in material.values if v.type == result.type]
    stand_ins += [e for e in material.loop.exits if e.free & material.moving and material.closed(e)]
    for clause in unique(clauses(material.claim)):
        mentions = result in clause.walk()
        for stand_in in unique(stand_ins) if mentions else [result]:
            said = project(clause.swap({result: stand_in}))
            said = material.loop.layout.reduce(said) if material.loop.layout else said
            for form in [said, *material.so_far(said), *material.restricted(by_places(said))]:
                yield form
                if not mentions:
                    yield call("Not", form)
    for hypothesis in material.known:
        for clause in hypothesis.conjuncts():
            yield from material.restricted(clause) if clause.calls("Exists") else ()
            for v, first in material.start.items():
                if first.free and first in clause.walk():
                    yield clause.swap({first: v})


def _running_values(material: Material) -> Iterator[Term]:
    """Guesses that a state variable is what a term of the claim gives for the part done."""
    tallies = []
    for term in unique(material.claim.walk()):
        loose = [v for v in free_variables(term) if v.name not in material.fixed]
        if (
            not material.plain(term)
            or term.is_var
            or len(loose) > 1
            or not term.free & material.fixed
        ):
            continue
        forms = [] if loose else list(material.so_far(term))
        for name in (v for v in loose if v.type == NAT):
            forms += [term.swap({name: counter}) for counter in material.counters]
            for cursor in material.lists:
                forms.append(term.swap({build.take(cursor.whole, name): cursor.done}))
        if not loose and term.calls("List.count", "List.countP", "List.length", "List.sum"):
            tallies += forms
        for v, form in product(material.values, forms):
            if v.type == term.type:
                yield compare(v, "=", form)
                if v.type.head == "List":
                    yield compare(v, "=", build.reverse(form))
                if v.type == NAT and term.size < 5:
                    yield from (compare(v, "=", later) for later in _one_on(material, form))
    for v, (a, b) in product(material.values, permutations(unique(tallies)[:4], 2)):
        if v.type in NUMBERS and v not in material.counters:
            yield compare(plus(v, build.as_type(a, v.type)), "=", b)
    for v, done in product(material.values, material.prefixes):
        y = var(material.y, element(done.type))
        holds_elements = v.type.args[:1] == (y.type,)
        if v.type.head in SEQUENCES and holds_elements:
            yield from (compare(as_list(v), "=", items) for items in (done, build.reverse(done)))
        if v.type.head in (*SEQUENCES, "Std.HashSet", "Std.HashMap") and holds_elements:
            yield build.forall(y, call("Iff", member(y, v), member(y, done)))
        if v.type.head == "Std.HashMap" and v.type.args[:2] == (y.type, NAT):
            stored = call("Std.HashMap.getD", v, y, ZERO, type=NAT)
            yield build.forall(y, compare(stored, "=", call("List.count", y, done, type=NAT)))
        if v.type == y.type:
            yield from (member(v, items) for items in (done, *(c.whole for c in material.lists)))
            yield compare(v, "=", call("List.sum", done, type=v.type))


def _one_on(material: Material, form: Term) -> Iterator[Term]:
    """The same a step later, for a loop that keeps two neighbouring values."""
    for counter in material.counters:
        if form != counter and counter in form.walk():
            yield form.swap({counter: build.successor(counter)})
