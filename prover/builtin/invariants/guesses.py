"""Guesses at a loop's invariant. Most are false; testing sorts that out."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product

from prover.builtin.goal import Goal
from prover.builtin.invariants import history
from prover.builtin.invariants.loops import ZERO, Loop, element_type, length, project
from prover.builtin.invariants.parts import (
    COMPARISONS,
    LOOKUPS,
    NUMBERS,
    ONE,
    SEQUENCES,
    as_list,
    at,
    clauses,
    compare,
    first_length,
    natural,
    plus,
    unique,
)
from prover.builtin.invariants.scene import Scene
from prover.builtin.terms import Term, call, literal, make, var

MAX_SIZE = 160
MAX_GUESSES = 300


def stages(goal: Goal, loop: Loop) -> Iterator[dict[Term, float]]:
    """Guesses with their costs: the likely ones, then more. Under 1 is a bound on an index."""
    inputs = [local.term for local in goal.locals]
    scene = Scene(loop, goal.target, inputs, [hypothesis.type for hypothesis in goal.hypotheses])
    first = _priced(scene, _from_claim(scene), 1) | _priced(scene, history.guesses(scene), 1)
    first |= _priced(scene, _running_values(scene), 1, per_symbol=0)
    idle = {v.name for v in scene.values if v.type in NUMBERS and v not in scene.counters}
    for bound, cost in _priced(scene, _bounds(scene), 0.3, per_symbol=0.04).items():
        first[bound] = max(cost, 1.0) if bound.free & idle else cost
    yield first
    more = _priced(scene, history.wide_guesses(scene), 1.5)
    yield {guess: cost for guess, cost in more.items() if guess not in first}


def measures(goal: Goal, loop: Loop) -> list[Term]:
    """Natural numbers that might fall with each step, the simplest first."""
    variables = [*loop.state, *(local.term for local in goal.variables)]
    sizes = [length(v) if v.head_type in SEQUENCES else v for v in variables]
    numbers = [size for size in sizes if size.type in NUMBERS]
    moving = [n for n in numbers if n.free.intersection(v.name for v in loop.state)]
    gaps = [
        make(template, high, low, type=low.type)
        for template in ("{0} - {1}", "{0} + 1 - {1}")
        for high, low in product(numbers, moving)
        if high != low and high.type == low.type
    ]
    return [natural(number) for number in moving + gaps]


def _priced(
    scene: Scene, guesses: Iterable[Term], price: float, per_symbol: float = 0.05
) -> dict[Term, float]:
    """The usable guesses, each with a cost that says how hard it is to work with."""
    usable = [
        guess
        for guess in unique(guesses)
        if guess.free & scene.moving and scene.closed(guess) and scene.plain(guess)
    ]
    return {
        guess: price + per_symbol * guess.size + _burden(scene, guess)
        for guess in usable[:MAX_GUESSES]
        if guess.size < MAX_SIZE
    }


def _burden(scene: Scene, guess: Term) -> float:
    """What it adds to the proof: a prefix to extend, or a way of speaking unlike the claim's."""
    parts = list(guess.walk())
    if any(term.calls("List.Perm") for term in parts):
        return 4
    by_index = any(term.calls(*LOOKUPS) and not scene.closed(term) for term in parts)
    cut = any(t.name in ("List.take", "{0}.take {1}") for t in parts)
    foreign = cut if scene.by_index else by_index
    return 0.7 * foreign + 0.5 * guess.calls("Not")


def _bounds(scene: Scene) -> Iterator[Term]:
    """Linear facts among the state's numbers and sizes, and the inputs'."""
    moving = {v: first for v, first in scene.start.items() if v.type in NUMBERS}
    sized = [v for v in scene.values if v.head_type in SEQUENCES]
    moving |= {length(v): first_length(scene.start[v]) for v in sized}
    moving |= {cursor.count: ZERO for cursor in scene.loop.cursors}
    allowed = scene.fixed | {v.name for v in sized}
    compared = (a for t in scene.body.walk() if t.calls(*COMPARISONS) for a in t.args)
    limits = [
        t for t in compared if t.type in NUMBERS and t.free <= allowed and not t.calls(*LOOKUPS)
    ]
    inclusive = (t.args for t in scene.body.walk() if t.calls("LE.le", "GT.gt"))
    limits += [plus(u, ONE) for t, u in inclusive if t in scene.counters and u in limits]
    walked = [cursor.whole for cursor in scene.lists]
    limits += [
        length(s) for s in scene.sequences if not any(s in w.walk() and s != w for w in walked)
    ]
    for t, first in moving.items():
        obvious = [length(cursor.whole) for cursor in scene.loop.cursors if cursor.count == t]
        for u in (u for u in unique([first, *limits]) if u not in obvious):
            signs = ("≤", "=") if u == ZERO and t.type == "Nat" else ("≤", "<", "≥", "=")
            yield from (compare(t, sign, u) for sign in signs)
        if t.type == "Int":
            yield make("0 ≤ {0}", t)
    for (t, t0), (u, u0) in permutations(moving.items(), 2):
        yield from (compare(t, sign, u) for sign in ("≤", "<"))
        yield compare(t, "≤", plus(u, literal("1", u.type)))
        if t.text < u.text:
            yield compare(t, "=", u)
            if t.type == u.type:
                yield compare(plus(t, u0), "=", plus(u, t0))
                yield compare(plus(t, u), "=", plus(t0, u0))
    for v in scene.values:
        yield make("{0} = {1}", v, scene.start[v])


def _from_claim(scene: Scene) -> Iterator[Term]:
    """The claim's clauses, about the state in place of the result and the part done so far."""
    result = scene.result
    stand_ins = [v for v in scene.values if v.type == result.type]
    stand_ins += [e for e in scene.loop.exits if e.free & scene.moving and scene.closed(e)]
    for clause in unique(clauses(scene.claim)):
        mentions = result in clause.walk()
        for stand_in in unique(stand_ins) if mentions else [result]:
            said = project(clause.swap({result: stand_in}))
            for form in [said, *scene.so_far(said), *scene.restricted(said)]:
                yield form
                if not mentions:
                    yield call("Not", form)
    for hypothesis in scene.known:
        for clause in hypothesis.conjuncts():
            yield from scene.restricted(clause) if clause.calls("Exists") else ()
            for v, first in scene.start.items():
                if first.free and first in clause.walk():
                    yield clause.swap({first: v})


def _running_values(scene: Scene) -> Iterator[Term]:
    """A state variable is what some term of the claim gives for the part done so far."""
    tallies = []
    for term in unique(scene.claim.walk()):
        loose = [var(name) for name in term.free - scene.fixed]
        if not scene.plain(term) or term.is_var or len(loose) > 1 or not term.free & scene.fixed:
            continue
        forms = [] if loose else list(scene.so_far(term))
        for name in loose:
            forms += [term.swap({name: counter}) for counter in scene.counters]
            for cursor in scene.lists:
                forms.append(term.swap({call("List.take", name, cursor.whole): cursor.done}))
        if not loose and term.calls("List.count", "List.countP", "List.length", "List.sum"):
            tallies += forms
        for v, form in product(scene.values, forms):
            if v.type == term.type:
                yield make("{0} = {1}", v, form)
                if v.head_type == "List":
                    yield make("{0} = {1}.reverse", v, form)
                if v.type == "Nat" and term.size < 5:
                    yield from (make("{0} = {1}", v, later) for later in _one_on(scene, form))
    for v, (a, b) in product(scene.values, permutations(unique(tallies)[:4], 2)):
        if v.type in NUMBERS and v not in scene.counters:
            yield make(f"{{0}} + ({{1}} : {v.type}) = {{2}}", v, a, b)
    for v, built in permutations(scene.values, 2):
        if built.head_type in SEQUENCES and v.type == element_type(built):
            yield make("{0} = {1}", v, at(built, make("{0} - 1", length(built), type="Nat")))
    for v, done in product(scene.values, scene.prefixes):
        if v.head_type in SEQUENCES:
            yield make("{0} = {1}", as_list(v), done)
            yield make("{0} = {1}.reverse", as_list(v), done)
            yield make(f"∀ {scene.y}, {scene.y} ∈ {{0}} ↔ {scene.y} ∈ {{1}}", v, done)
        elif v.type == element_type(done):
            yield make("{0} ∈ {1}", v, done)
            yield from (make("{0} ∈ {1}", v, cursor.whole) for cursor in scene.lists)
            yield make("{0} = {1}.sum", v, done)
        elif v.head_type == "Std.HashSet":
            yield make(f"∀ {scene.y}, {scene.y} ∈ {{0}} ↔ {scene.y} ∈ {{1}}", v, done)
        elif v.head_type == "Std.HashMap":
            yield make(f"∀ {scene.y}, {{0}}.getD {scene.y} 0 = {{1}}.count {scene.y}", v, done)


def _one_on(scene: Scene, form: Term) -> Iterator[Term]:
    """The same a step later, for a loop that keeps two neighbouring values."""
    for counter in scene.counters:
        if form != counter and counter in form.walk():
            yield form.swap({counter: plus(counter, literal("1", "Nat"))})
