"""Library terms that a function might compute, built with the tests and values in its body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from prover.builtin.lemmas import types
from prover.builtin.lemmas.subjects import Subject, has_proof
from prover.builtin.terms import Kind, Term, call, literal, make, var

MAX_FUNCTIONS = 4
_INDEXING = ("GetElem?.getElem!", "GetElem.getElem", "Array.getD", "List.getD")


@dataclass(frozen=True)
class Source:
    """A list that the function goes through, and how its body speaks of the current element."""

    items: Term
    elements: list[Term]


def function(variables: Sequence[Term], body: Term) -> Term:
    for variable in reversed(variables):
        binder = literal(variable.type, "Type")
        body = Term(Kind.FUN, variable.name, (binder, body), f"{variable.type} → {body.type}")
    return body


def as_list(sequence: Term) -> Term:
    kind = types.head(sequence.type)
    if kind == "List":
        return sequence
    return call(f"{kind}.toList", sequence, type=types.of("List", types.element(sequence.type)))


def sources(subject: Subject) -> Iterator[Source]:
    parts = list(dict.fromkeys(subject.body.walk()))
    bound = [t for t in parts if t.is_var and t.name not in subject.names]
    driving = [v for v in subject.varying if v not in subject.accumulators]
    for v in driving:
        if types.head(v.type) == "List":
            yield Source(v, [t for t in bound if t.type == types.element(v.type)])
    for v in (v for v in driving if v.type == "Nat"):
        reads = [t for t in parts if t.calls(*_INDEXING) and t.args[1] == v]
        for whole in dict.fromkeys(t.args[0] for t in reads if t.args[0].free <= subject.names):
            items = as_list(whole)
            rest = call("List.drop", v, items, type=items.type)
            yield Source(rest, [t for t in reads if t.args[0] == whole])
        if not reads:
            below = [t for t in bound if t.type == "Nat"]
            below += [t for t in parts if t.calls("HSub.hSub") and t.args[0] == v]
            yield Source(call("List.range", v, type="List Nat"), below)


def abstracted(subject: Subject, elements: Sequence[Term], x: Term) -> list[Term]:
    """The largest parts of the body that depend on the element `x` and on fixed parameters."""
    allowed = subject.names - {v.name for v in subject.varying} | {x.name}

    def visit(term: Term) -> Iterator[Term]:
        plain = not any(part.calls(subject.call.name) for part in term.walk())
        if term.free <= allowed and plain and not term.is_binder and not has_proof(term):
            yield from [term] * (x.name in term.free)
        else:
            for argument in term.args:
                yield from visit(argument)

    body = subject.body.rewrite(dict.fromkeys(elements, x).get)
    return [term for term in dict.fromkeys(visit(body)) if term != x]


def tests_and_values(subject: Subject, source: Source) -> tuple[list[Term], list[Term]]:
    """Functions of one element: the body's conditions with their negations, and its values."""
    taken = subject.names | {term.name for term in subject.body.walk() if term.is_binder}
    x = types.fresh(types.element(source.items.type), taken | {e.name for e in source.elements})
    tests, values = [], []
    for part in abstracted(subject, source.elements, x):
        if part.calls("Eq") and part.args[1].calls("Bool.true"):
            part = part.args[0]
        if part.type == "Prop":
            negated = make("{0} ≠ {1}", *part.args) if part.calls("Eq") else make("¬{0}", part)
            tests += [call("decide", claim, type="Bool") for claim in (part, negated)]
        elif part.type == "Bool":
            tests += [part, make("!{0}", part, type="Bool")]
        if part.type != "Prop":
            values.append(part)
    return (
        [function([x], test) for test in tests[:MAX_FUNCTIONS]],
        [function([x], value) for value in values[:MAX_FUNCTIONS]],
    )


def library_terms(subject: Subject, type: str) -> Iterator[Term]:
    """Terms of `type` over the subject's parameters, the simplest first."""
    fixed = [v for v in subject.variables if v not in subject.accumulators]
    found = list(sources(subject))
    for source in found:
        tests, values = tests_and_values(subject, source)
        for term in _over_list(source.items, tests, values, fixed, type):
            yield from [term] * (term.type == type or (term.type, type) == ("Prop", "Bool"))
    yield from _zipped(subject, found, type)
    if type == "String":
        texts = dict.fromkeys(
            t for t in subject.body.walk() if t.kind == Kind.LITERAL and t.type == type
        )
        for items in (source.items for source in found if source.items.type == "List String"):
            yield from (call("String.intercalate", text, items, type=type) for text in texts)
    numbers = [v for v in fixed if v.type in types.NUMBERS]
    if type in types.NUMBERS:
        bases = [v for v in numbers if v.type == type] + constants(subject, type)
        for n in (v for v in numbers if v.type == "Nat"):
            yield from (make("{0} ^ {1}", base, n, type=type) for base in bases if base != n)
        for a, b in permutations([v for v in numbers if v.type == type], 2):
            yield from (make(f"{{0}} {sign} {{1}}", a, b, type=type) for sign in "-/%")
            yield from [call("Nat.gcd", a, b, type=type)] * (type == "Nat")
    yield from repetitions(subject, type)


def repetitions(subject: Subject, type: str) -> Iterator[Term]:
    """Lists of one parameter, once or as often as another says."""
    if types.head(type) == "List":
        for x in (v for v in subject.variables if v.type == types.element(type)):
            counts = (n for n in subject.variables if n.type == "Nat" and n != x)
            yield from (call("List.replicate", n, x, type=type) for n in counts)
            yield make("[{0}]", x, type=type)


def constants(subject: Subject, type: str) -> list[Term]:
    """The numbers above 1 in the body."""
    found = (t.name for t in subject.body.walk() if t.kind == Kind.LITERAL and t.name.isdigit())
    return [literal(name, type) for name in dict.fromkeys(found) if int(name) > 1][:2]


def _over_list(
    items: Term, tests: list[Term], values: list[Term], fixed: list[Term], type: str
) -> Iterator[Term]:
    element = types.element(items.type)
    like = [v for v in fixed if v.type == element]
    lists = [items, *(call("List.filter", p, items, type=items.type) for p in tests)]
    lists += [
        call("List.map", f, xs, type=types.of("List", f.args[1].type))
        for f in values
        for xs in lists
    ]
    if types.head(type) in types.SEQUENCES:
        cuts = [(name, p) for name in ("takeWhile", "dropWhile") for p in tests]
        cuts += [(name, n) for name in ("take", "drop") for n in fixed if n.type == "Nat"]
        lists += [call(f"List.{name}", by, items, type=items.type) for name, by in cuts]
        lists += [call("List.erase", items, x, type=items.type) for x in like]
        lists += [call("List.flatMap", f, items, type=type) for f in values if _gives(f, type)]
        lists += [call("List.flatten", items, type=element)] * (types.head(element) == "List")
        for xs in lists + [call("List.reverse", xs, type=xs.type) for xs in lists]:
            inner = types.element(xs.type)
            yield xs
            yield call("List.toArray", xs, type=types.of("Array", inner))
            yield from [call("String.ofList", xs, type="String")] * (inner == "Char")
            yield from [call("String.join", xs, type="String")] * (inner == "String")
        return
    counts = [call("List.length", items, type="Nat")]
    counts += [call("List.count", x, items, type="Nat") for x in like]
    counts += [call("List.length", xs, type="Nat") for xs in lists if xs.calls("List.filter")]
    counts += [call("List.findIdx", p, items, type="Nat") for p in tests]
    yield from counts
    yield from (make("({0} : Nat) : Int", count, type="Int") for count in counts)
    for xs in (xs for xs in lists if types.element(xs.type) in types.NUMBERS):
        yield from (call(f"List.{n}", xs, type=types.element(xs.type)) for n in ("sum", "prod"))
    yield from (call("List.contains", items, x, type="Bool") for x in like)
    yield from (
        call(f"List.{name}", items, p, type="Bool") for name in ("all", "any") for p in tests
    )
    claims = [call("List.Nodup", items)]
    claims += [pairwise(order, items) for order in "≤<≥>" if element in (*types.NUMBERS, "Char")]
    yield from claims
    yield from (make("{0} ∈ {1}", x, items) for x in like)
    option = types.of("Option", element)
    yield from (call("List.find?", p, items, type=option) for p in tests)
    yield from (call("List.findIdx?", p, items, type="Option Nat") for p in tests)
    yield from (call(f"List.{name}?", items, type=option) for name in ("getLast", "max", "min"))


def pairwise(order: str, items: Term) -> Term:
    a, b = (var(name, types.element(items.type)) for name in ("x1", "x2"))
    return call("List.Pairwise", function([a, b], make(f"{{0}} {order} {{1}}", a, b)), items)


def _gives(f: Term, type: str) -> bool:
    return f.args[1].type == type and types.head(type) == "List"


def _zipped(subject: Subject, found: Sequence[Source], type: str) -> Iterator[Term]:
    if len(found) != 2 or types.head(type) != "List":
        return
    for part in dict.fromkeys(
        t.args[0] for t in subject.body.walk() if t.calls("List.cons") and t.args
    ):
        for x in (e for e in found[0].elements if e.is_var):
            for y in (e for e in found[1].elements if e.is_var):
                if x != y and part.free - subject.names == {x.name, y.name}:
                    f = function([x, y], part)
                    yield call("List.zipWith", f, found[0].items, found[1].items, type=type)
