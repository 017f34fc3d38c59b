"""Folds, `for` loops and `while` loops, as state machines."""

from prover.builtin.invariants.loops import (
    ZERO,
    Cursor,
    Loop,
    element_type,
    length,
    project,
    tuple_of,
)
from prover.builtin.terms import Kind, Term, call, literal, make, unused, var


def iterates(term: Term) -> bool:
    """It is `List.foldl f init xs`, or `(forIn xs init f).run` for a list or a `while`."""
    if term.calls("Id.run") and term.args and term.args[0].calls("ForIn.forIn"):
        return term.args[0].args[0].head_type == "List" or term.args[0].args[0].calls(
            "Lean.Loop.mk"
        )
    return term.calls("List.foldl") and len(term.args) == 3


def from_iteration(found: Term, taken: frozenset[str]) -> Loop:
    """The loop of a term that `iterates`. Over a list, its first variable counts the elements."""
    folds = found.calls("List.foldl")
    function, initial, whole = found.args if folds else found.args[0].args[::-1]
    taken |= {term.name for term in found.walk()}
    start = _flatten(initial)
    values = [var(unused(f"s{index}_", taken), part.type) for index, part in enumerate(start)]
    if whole.head_type != "List":
        return _from_while(found, values, start)
    count, element = var(unused("k", taken), "Nat"), var(unused("x", taken), element_type(whole))
    now, remaining = tuple_of(values), call("List.drop", count, whole, type=whole.type)
    state = [count, *values]
    same = tuple_of(state)
    if folds:
        body = project(function.applied(now, element))
        resumed = found.having(function, now, remaining)
        following = onward = make("({0} + 1, {1})", count, body)
    else:
        body = project(function.applied(element, now))
        resumed = found.having(found.args[0].having(remaining, now, function))
        template = "match Id.run {1} with | .yield next => ({0} + 1, next) | .done _ => {2}"
        following = make(template, count, body, same)
        onward = make(template, count, body, make("({0} + 1, {1})", count, now))

    def at_element(value: Term) -> Term:
        each = Term(Kind.FUN, element.name, (literal(element.type, "Type"), value))
        return make("{0}[{1}]?.elim {2} {3}", whole, count, same, each, type=same.type)

    done = call("List.take", count, whole, type=whole.type)
    return Loop(
        result=found,
        resumed=resumed,
        state=state,
        start=[ZERO, *start],
        step=at_element(following),
        onward=at_element(onward),
        body=body,
        exits=[now],
        cursors=[Cursor(whole, done, count, (element,))],
        given=[make("{0} ≤ {1}", count, length(whole))],
        steady=[count],
    )


def _from_while(found: Term, values: list[Term], start: list[Term]) -> Loop:
    loop, _, function = found.args[0].args
    now = tuple_of(values)
    body = project(function.applied(make("()"), now))
    template = "match Id.run {0} with | .yield next => next | .done _ => {1}"
    step = make(template, body, now, type=now.type)
    tuples = (_flatten(term) for term in body.walk() if term.type == found.type)
    return Loop(
        result=found,
        resumed=found.having(found.args[0].having(loop, now, function)),
        state=values,
        start=start,
        step=step,
        onward=step,
        body=body,
        updates=[update for update in tuples if len(update) == len(values) and update != values],
        exits=[now],
    )


def _flatten(value: Term) -> list[Term]:
    return [value.args[0], *_flatten(value.args[1])] if value.calls("Prod.mk") else [value]
