"""Folds, `for` loops and `while` loops, as state machines."""

from prover.builtin.invariants.layout import Layout, project, tuple_of
from prover.builtin.invariants.loops import Cursor, Loop
from prover.builtin.terms import build, types
from prover.builtin.terms.build import call
from prover.builtin.terms.term import Kind, Term, unused, var


def iterates(term: Term) -> bool:
    """Whether it is `List.foldl f init xs`, or `(forIn xs init f).run` for a list or `while`."""
    if term.calls("Id.run") and term.args and term.args[0].calls("ForIn.forIn"):
        source = term.args[0].args[0]
        return source.type.head == "List" or source.calls("Lean.Loop.mk")
    return term.calls("List.foldl") and len(term.args) == 3


def from_iteration(found: Term, taken: frozenset[str], layout: Layout) -> Loop:
    """The loop of a term that `iterates`. Over a list, its first variable counts the elements."""
    folds = found.calls("List.foldl")
    function, initial, whole = found.args if folds else found.args[0].args[::-1]
    taken |= {term.name for term in found.walk()}
    start = layout.parts(initial)
    values = [var(unused(f"s{index}_", taken), part.type) for index, part in enumerate(start)]
    now = layout.whole(values)
    if whole.type.head != "List":
        return _from_while(found, values, start, layout)
    count = var(unused("k", taken), types.NAT)
    element = var(unused("x", taken), types.element(whole.type))
    remaining, state = build.drop(whole, count), [count, *values]
    same = tuple_of(state)

    def advanced(result: Term) -> Term:
        return build.pair(build.successor(count), layout.flattened(result))

    if folds:
        body = layout.reduce(project(function.applied(now, element)))
        resumed = found.having(function, now, remaining)
        following = onward = advanced(body)
    else:
        body = layout.reduce(project(function.applied(element, now)))
        resumed = found.having(found.args[0].having(remaining, now, function))
        following = _unless_done(body, advanced(_next(now)), same)
        onward = _unless_done(body, advanced(_next(now)), advanced(now))

    def at_element(value: Term) -> Term:
        lookup = call("GetElem?.getElem?", whole, count, type=types.of("Option", element.type))
        return call("Option.elim", lookup, same, build.function([element], value), type=same.type)

    return Loop(
        result=found,
        resumed=resumed,
        state=state,
        start=[build.ZERO, *start],
        step=at_element(following),
        onward=at_element(onward),
        body=body,
        exits=[now],
        cursors=[Cursor(whole, build.take(whole, count), count, (element,))],
        given=[build.compare(count, "≤", build.length(whole))],
        steady=[count],
        layout=layout,
    )


def _from_while(found: Term, values: list[Term], start: list[Term], layout: Layout) -> Loop:
    loop, _, function = found.args[0].args
    now = layout.whole(values)
    unit = call("Unit.unit", type=types.parameters(function.type)[0])
    body = layout.reduce(project(function.applied(unit, now)))
    step = _unless_done(body, layout.flattened(_next(now)), tuple_of(values))
    built = (term for term in body.walk() if term.type == found.type and layout.is_built(term))
    return Loop(
        result=found,
        resumed=found.having(found.args[0].having(loop, now, function)),
        state=values,
        start=start,
        step=step,
        onward=step,
        body=body,
        updates=[update for update in map(layout.parts, built) if update != values],
        exits=[now],
        layout=layout,
    )


def _next(now: Term) -> Term:
    return var("loop'yielded", now.type)


def _unless_done(body: Term, going: Term, stopped: Term) -> Term:
    """`going`, in terms of `_next`, if one turn of a `for` loop's `body` yields; else `stopped`."""
    state = body.type.args[0]
    bound = [var("loop'yielded", state)]
    arms = (build.function(bound, stopped), build.function(bound, going))
    return Term(Kind.MATCH, "ForInStep.casesOn", (body, *arms, state), going.type, "", (1, 1, 1, 1))
