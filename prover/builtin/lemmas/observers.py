"""How a goal looks at a function's result: its parts, measures of it and predicates on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from prover.builtin.goal import Goal
from prover.builtin.lemmas.scope import Scope
from prover.builtin.lemmas.subjects import Subject, subterms
from prover.builtin.terms import build, types
from prover.builtin.terms.term import PROP, Term, unique

MAX_OBSERVERS = 4
MAX_SIZE = 150
_TRUTHS = (PROP, types.BOOL)
_MEASURES = ("List.sum", "List.foldl", "List.map", "List.flatMap")


@dataclass(frozen=True, kw_only=True)
class Observers:
    """All in terms of the subject's general call."""

    known: Callable[[], list[Term]]
    """The goal's terms that can be said with the function's parameters. Dear to work out."""
    parts: list[Term]
    measures: list[Term]
    predicates: list[Term]
    elements: dict[Term, Term]
    """For each type whose members the goal speaks of, the type of those."""
    asking: list[Term]
    """The goal's calls of predicates, as they stand."""
    measuring: list[Term]
    """The goal's calls of functions from one type to another."""
    symbols: frozenset[str]

    def has_members(self, type: Term) -> bool:
        return _has_members(type, self.symbols)

    def predicates_on(self, values: Sequence[Term]) -> list[Term]:
        """Those of the goal's predicates that can be said of one of `values` alone."""
        return _of_one(self.asking, values)

    def measures_of(self, values: Sequence[Term]) -> list[Term]:
        return _of_one(self.measuring, values)


async def observe(goal: Goal, subject: Subject, found: Term, scope: Scope) -> Observers:
    """What `goal` asks about its call `found`, and about other values of that type."""
    terms = unique(term for term in subterms(goal) if term.args)
    closed = [term for term in terms if term.free <= goal.names and term.size <= MAX_SIZE]
    known = cache(lambda: unique(subject.translate(found, closed)))
    parts = [subject.call, *build.components(subject.call)]
    if len(parts) == 3 and parts[1].type == parts[2].type and parts[1].type.head == "List":
        parts.append(build.operate(parts[1], "++", parts[2]))
    own = [t for t in terms if t.calls(*goal.definitions) and t.name != found.name]
    asking = [t for t in own if t.type in _TRUTHS]

    async def applied(observers: Sequence[Term], views: Sequence[Term]) -> list[Term]:
        return [
            term.having(*[view if a is slot else await carried(a) for a in term.args])
            for term, slot, view in _places(observers, views)
        ]

    async def carried(argument: Term) -> Term:
        return next(subject.translate(found, [argument]), None) or await scope.spare(argument.type)

    direct = [t for t in closed if t.calls(*_MEASURES, *goal.definitions) and found in t.args]
    measures = [t for t in subject.translate(found, direct) if t.type not in _TRUTHS]
    measures = [t for t in measures if t.type != found.type or t.calls(*_MEASURES)]
    changing = [t for t in own if t not in asking and all(a.type != t.type for a in t.args)]
    measures = unique(measures + await applied(changing, parts[:1]))[:MAX_OBSERVERS]
    asking += [t for t in terms if t.calls("List.Pairwise") and not t.args[0].free]
    predicates = unique(await applied(asking, parts[:3] + measures))
    memberships = (t.args for t in terms if t.calls("Membership.mem") and len(t.args) == 2)
    elements = {whole.type: value.type for whole, value in memberships}
    for view in (*parts, *measures):
        if _has_members(view.type, goal.symbols):
            elements.setdefault(view.type, types.element(view.type))
    return Observers(
        known=known,
        parts=parts,
        measures=measures,
        predicates=predicates[:MAX_OBSERVERS],
        elements=elements,
        asking=asking,
        measuring=changing,
        symbols=goal.symbols,
    )


def _has_members(type: Term, symbols: frozenset[str]) -> bool:
    return bool(type.args) and (
        type.head in types.SEQUENCES or f"Membership.mem/{type.head}" in symbols
    )


def _of_one(observers: Sequence[Term], values: Sequence[Term]) -> list[Term]:
    """The observers whose other arguments are constants, applied to each value that fits."""
    return unique(
        term.having(*(value if argument is slot else argument for argument in term.args))
        for term, slot, value in _places(observers, values)
        if not any(argument.free for argument in term.args if argument is not slot)
    )


def _places(observers: Sequence[Term], views: Sequence[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """Each observer with its one argument that a view could replace."""
    for term in observers:
        for view in (view for view in views if view.type not in (*types.NUMBERS, *_TRUTHS)):
            slots = [argument for argument in term.args if argument.type == view.type]
            if len(slots) == 1 and all(not argument.is_proof for argument in term.args):
                yield term, slots[0], view
