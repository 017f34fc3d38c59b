"""A loop as a state machine that can be run and asked about, and that of a tail recursion."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from prover.builtin.description import Body
from prover.builtin.invariants.layout import Layout, tuple_of
from prover.builtin.terms import build
from prover.builtin.terms.build import call, length
from prover.builtin.terms.term import Kind, Term, unique, unused, var


@dataclass(frozen=True)
class Cursor:
    """How far a loop has gone through a list."""

    whole: Term
    done: Term
    """The part already processed."""
    count: Term
    elements: tuple[Term, ...]
    """The variables that the body has for the current element."""


@dataclass(kw_only=True)
class Loop:
    result: Term
    """The loop as it stands in the goal."""
    resumed: Term
    """The same from the variables of `state` on."""
    state: list[Term]
    start: list[Term]
    step: Term
    """The next state as a tuple. Where the loop ends, the state as it is."""
    onward: Term
    """Like `step`, but it goes on where a test would end the loop."""
    body: Term
    """The text that conditions and stored values are read from."""
    updates: list[list[Term]] = field(default_factory=list)
    """For each way of going on, the next value of each state variable."""
    exits: list[Term] = field(default_factory=list)
    """What `result` can be, in terms of the state."""
    cursors: list[Cursor] = field(default_factory=list)
    ghosts: dict[Term, Term] = field(default_factory=dict)
    """Variables that only the invariant has, with their value in terms of the state."""
    given: list[Term] = field(default_factory=list)
    """What ties the ghosts and cursors to the state. Part of every invariant."""
    promises: dict[Term, Term] = field(default_factory=dict)
    """The proofs that the loop passes along, and what each says of the state."""
    steady: list[Term] = field(default_factory=list)
    """State variables of which `given` speaks, so that a sample must not make them up."""
    layout: Layout | None = None
    """For a fold or a `for` loop, how its value is made of the state variables."""


def from_recursion(body: Body, taken: frozenset[str]) -> Loop | None:
    """The loop of a function whose recursive calls are all tail calls."""
    changing = [parameter for parameter in body.parameters if parameter]
    state = [parameter for parameter in changing if not parameter.is_proof]
    if not state:
        return None

    def varying(arguments: Sequence[Term]) -> list[Term]:
        return [a for a, p in zip(arguments, body.parameters, strict=False) if p in state]

    loop = Loop(
        result=body.call,
        resumed=body.general,
        state=state,
        start=varying(body.call.args),
        step=body.term,
        onward=body.term,
        body=body.term,
        promises=dict(zip((p for p in changing if p not in state), body.promises, strict=True)),
    )
    same = tuple_of(state)

    def recurs(term: Term) -> bool:
        return any(found.calls(body.call.name) for found in term.walk())

    def under(function: Term, binders: int) -> Term:
        if binders == 0 or function.kind != Kind.FUN:
            return follow(function)
        return function.having(function.args[0], under(function.body, binders - 1))

    def follow(term: Term) -> Term:
        if not recurs(term):
            loop.exits.append(term)
            return same
        if term.calls(body.call.name) and not any(map(recurs, term.args)):
            loop.updates.append(varying(term.args))
            return tuple_of(loop.updates[-1])
        if term.calls("ite", "dite") and not recurs(term.args[0]):
            branches = (under(branch, term.name == "dite") for branch in term.args[1:])
            return call(term.name, term.args[0], *branches, type=same.type)
        if term.calls("Bool.and", "Bool.or") and not recurs(term.args[0]):
            outcomes = (follow(term.args[1]), same)[:: 1 if term.name == "Bool.and" else -1]
            return call("cond", term.args[0], *outcomes, type=same.type)
        if term.kind == Kind.MATCH and not term.extra and not any(map(recurs, term.discriminants)):
            return term.choosing(
                map(under, term.alternatives, term.layout[2:], strict=False), same.type
            )
        raise _NotTail

    try:
        loop.step = follow(body.term)
    except _NotTail:
        return None
    if not loop.updates:
        return None
    loop.onward = _without_exits(loop.step, same)
    for index, variable in enumerate(state):
        if variable.type.head == "List" and not loop.ghosts:
            _add_prefix(loop, index, taken | {t.name for t in body.term.walk()})
    return loop


class _NotTail(Exception):
    pass


def _without_exits(step: Term, same: Term) -> Term:
    def change(term: Term) -> Term | None:
        if term.calls("ite", "cond") and same in term.args[1:]:
            return _without_exits(term.args[2 if term.args[1] == same else 1], same)
        return None

    return step.rewrite(change)


def _add_prefix(loop: Loop, index: int, taken: frozenset[str]) -> None:
    """If the loop eats this list from the front, name the part that it has eaten."""
    rest, whole = loop.state[index], loop.start[index]
    tails = {update[index] for update in loop.updates}
    heads = [
        found.bound
        for found in loop.body.walk()
        if found.kind == Kind.FUN
        and found.args[1].kind == Kind.FUN
        and var(found.args[1].name) in tails
    ]
    if heads and all(tail.is_var and tail != rest for tail in tails):
        done = var(unused("seen", taken), rest.type)
        loop.ghosts[done] = build.take(whole, build.operate(length(whole), "-", length(rest)))
        loop.given.append(build.compare(whole, "=", build.operate(done, "++", rest)))
        loop.steady.append(rest)
        loop.cursors.append(Cursor(whole, done, length(done), tuple(unique(heads))))
