"""What a function that may fail says of its result when it succeeds, and of its input when not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from prover.builtin.lemmas.observers import Observers
from prover.builtin.lemmas.properties import Family
from prover.builtin.lemmas.subjects import Subject
from prover.builtin.terms import build, types
from prover.builtin.terms.build import call, compare, implies, length
from prover.builtin.terms.term import Term


@dataclass(frozen=True)
class Outcome:
    """One constructor of the result, as an equation with a variable for each part."""

    name: str
    equation: Term
    parts: list[Term]


def outcomes(subject: Subject) -> Iterator[Outcome]:
    """Those of a function that gives an `Option` or an `Except`."""
    result = subject.call.type
    if not result.calls("Option", "Except"):
        return
    parts: list[Term] = []

    def pattern(type: Term) -> Term:
        if type.calls("Prod"):
            return build.pair(*map(pattern, type.args))
        parts.append(types.fresh(type, subject.names | {part.name for part in parts}))
        return parts[-1]

    success = "Option.some" if result.calls("Option") else "Except.ok"
    value = call(success, pattern(result.args[-1]), type=result)
    # The laws of success are proved with those of failure, so these come first.
    if result.calls("Option"):
        yield Outcome("none", compare(subject.call, "=", build.none(result)), [])
    yield Outcome(success.partition(".")[2], compare(subject.call, "=", value), parts)


def element_type(subject: Subject, seen: Observers) -> Term | None:
    """The type of what the subject's first collection holds."""
    held = (view.type for v in subject.variables for view in _collections(v, seen))
    return next(map(types.element, held), None)


def families(
    subject: Subject, outcome: Outcome, seen: Observers, y: Term | None
) -> Iterator[Family]:
    """Claims on the outcome's parts. `y` is any value of the `element_type`."""
    if y:
        yield from _contents(subject, outcome.parts, seen, y)
    for part, given in product(outcome.parts, subject.variables):
        if part.type == given.type and part.type.head in types.SEQUENCES:
            yield "length", [compare(length(part), sign, length(given)) for sign in "=<≤"]
        elif part.type == given.type and part.type in types.NUMBERS:
            yield "bound", [compare(part, sign, given) for sign in "<>≤≥"]
    for predicate in seen.predicates_on(outcome.parts):
        yield "keeps", [build.as_claim(predicate)]


def _contents(
    subject: Subject, parts: Sequence[Term], seen: Observers, y: Term
) -> Iterator[Family]:
    """Where the elements of the input go, and how a single one compares with the rest."""

    def members(values: Sequence[Term]) -> list[Term]:
        wholes = (whole for value in values for whole in _collections(value, seen))
        return [build.member(y, whole) for whole in wholes if types.element(whole.type) == y.type]

    singles = [part for part in parts if part.type == y.type]
    inputs = build.disjunction(members(subject.variables))
    outputs = [*(compare(y, "=", single) for single in singles), *members(parts)]
    if not parts:
        yield "mem", [build.negation(inputs)]
    elif outputs:
        anywhere = build.disjunction(outputs)
        yield "mem", [call("Iff", inputs, anywhere), implies(anywhere, inputs)]
    for single in singles:
        yield "origin", [inputs.swap({y: single})]
    for single, member in product(singles, members(parts) or [inputs]):
        if y.type in types.NUMBERS:
            yield "order", [implies(member, compare(single, sign, y)) for sign in "<>≤≥"]


def _collections(value: Term, seen: Observers) -> list[Term]:
    """The value, or else a measure of it, if that has members."""
    views = [value, *seen.measures_of([value])]
    return [view for view in views if seen.has_members(view.type)][:1]
