"""What a function's result might be made of: its parameters, and its body's tests and values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from prover.builtin.lemmas.subjects import Subject
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Kind, Term, has_proof, unique

MAX_FUNCTIONS = 4
_INDEXING = ("GetElem?.getElem!", "GetElem.getElem", "Array.getD", "List.getD")


@dataclass(frozen=True)
class Source:
    """A list that the function goes through, and how its body speaks of the current element."""

    items: Term
    elements: list[Term]


def atoms(subject: Subject) -> list[Term]:
    """The terms to enumerate from. An accumulator of the result's type is joined on later."""
    found = list(sources(subject))
    terms = [source.items for source in found]
    joined = [v for v in subject.accumulators if v.type == subject.call.type]
    for v in (v for v in subject.variables if v not in joined):
        terms.append(build.as_list(v) if v.type.head in ("Array", "String") else v)
    for source in found:
        for functions in tests_and_values(subject, source):
            terms += functions
        if (element := types.element(source.items.type)) in (*types.NUMBERS, types.CHAR):
            terms += [build.order(sign, element) for sign in "≤<≥>"]
    literals = unique(t for t in subject.body.walk() if t.kind == Kind.LITERAL)
    terms += [t for t in literals if t.number is None or t.number > 1][:2]
    return unique([*terms, *_of_two_elements(subject, found)])


def sources(subject: Subject) -> Iterator[Source]:
    parts = unique(subject.body.walk())
    bound = [t for t in parts if t.is_var and t.name not in subject.names]
    driving = [v for v in subject.varying if v not in subject.accumulators]
    for v in driving:
        if v.type.head == "List":
            yield Source(v, [t for t in bound if t.type == types.element(v.type)])
    for v in (v for v in driving if v.type == types.NAT):
        reads = [t for t in parts if t.calls(*_INDEXING) and t.args[1] == v]
        for whole in unique(t.args[0] for t in reads if t.args[0].free <= subject.names):
            if whole.type.head in types.SEQUENCES:
                rest = build.drop(build.as_list(whole), v)
                yield Source(rest, [t for t in reads if t.args[0] == whole])
        if not reads:
            below = [t for t in bound if t.type == types.NAT]
            below += [t for t in parts if t.calls("HSub.hSub") and t.args[0] == v]
            yield Source(build.call("List.range", v, type=types.of("List", types.NAT)), below)


def tests_and_values(subject: Subject, source: Source) -> tuple[list[Term], list[Term]]:
    """Functions of one element: the body's conditions with their negations, and its values."""
    taken = subject.names | {term.name for term in subject.body.walk() if term.is_binder}
    x = types.fresh(types.element(source.items.type), taken | {e.name for e in source.elements})
    tests, values = [], []
    for part in _about(subject, source.elements, x):
        if part.calls("Eq") and part.args[1] == build.TRUE:
            part = part.args[0]
        if part.is_claim:
            negated = build.call("Ne", *part.args) if part.calls("Eq") else build.negation(part)
            tests += [build.as_test(part), build.as_test(negated)]
            continue
        if part.type == types.BOOL:
            tests += [part, build.call("Bool.not", part, type=types.BOOL)]
        values.append(part)
    return (
        [build.function([x], test) for test in tests[:MAX_FUNCTIONS]],
        [build.function([x], value) for value in values[:MAX_FUNCTIONS]],
    )


def _about(subject: Subject, elements: Sequence[Term], x: Term) -> list[Term]:
    """The largest parts of the body that depend on the element `x` and on fixed parameters."""
    allowed = subject.names - {v.name for v in subject.varying} | {x.name}

    def visit(term: Term) -> Iterator[Term]:
        plain = not any(part.calls(subject.call.name) for part in term.walk())
        if not (term.free <= allowed and plain and not term.is_binder and not has_proof(term)):
            for argument in term.args:
                yield from visit(argument)
        elif x.name in term.free:
            yield term

    body = subject.body.rewrite(dict.fromkeys(elements, x).get)
    return [term for term in unique(visit(body)) if term != x]


def _of_two_elements(subject: Subject, found: Sequence[Source]) -> Iterator[Term]:
    """What the body makes of the current elements of two lists."""
    if len(found) != 2:
        return
    heads = unique(t.args[0] for t in subject.body.walk() if t.calls("List.cons") and t.args)
    for part, x, y in product(heads, found[0].elements, found[1].elements):
        if x.is_var and y.is_var and x != y and part.free - subject.names == {x.name, y.name}:
            yield build.function([x, y], part)
