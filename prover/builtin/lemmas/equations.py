"""Equations for a function, found by running it beside other terms."""

from collections.abc import Iterator, Sequence

from prover.builtin.enumeration import sums
from prover.builtin.enumeration.enumerator import Enumerator
from prover.builtin.lemmas.scope import Scope, agree
from prover.builtin.lemmas.subjects import Subject
from prover.builtin.terms import build, types
from prover.builtin.terms.term import PROP, Term, unique

# Enough to tell most terms apart. An equation that is found is then tested on more.
INPUTS = 36
MAX_KNOWN = 20
MAX_GUESSES = 120

Start = dict[Term, Term]
"""First values for some of a function's parameters."""


async def closed_forms(
    scope: Scope,
    subject: Subject,
    enumerator: Enumerator,
    view: Term,
    given: Sequence[Term],
    starts: Start,
) -> list[Term]:
    """Terms that equal `view`, which is the subject's call or a function of it.

    At most one is among the `given` terms, and one from the enumerator: that may be the easier to
    prove. None calls the subject. `starts` has the constants that the goal gives for parameters.
    """
    own = candidates(subject, view, given)
    own += [v for v in subject.accumulators if v.type == view.type]
    begun = [{}, *_beginnings(subject, view, starts)]
    columns = await scope.run([*(view.swap(start) for start in begun), *own], inputs=INPUTS)

    async def first_equal(terms: Sequence[Term]) -> list[Term]:
        """The first term that equals the view, or does once the open parameters are put back."""
        scope.goal.tree.killed += len(terms)
        for start in begun:
            equal = [t for t in terms if agree(columns[view.swap(start)], columns[t])][:1]
            if equal and start:
                equal = await _equal(scope, view, unique(_resumed(subject, view, equal[0], start)))
            if equal:
                return equal[:1]
        return []

    found = await first_equal(own)
    async for layer in enumerator.layers(view.type):
        columns |= {term: enumerator.columns[term] for term in layer}
        if equal := await first_equal(layer):
            return unique(found + equal)
    if view.type in types.NUMBERS and not found:
        known = enumerator.known(view.type) + enumerator.known(types.NAT)
        atoms = [term for term in known if not term.args] + subject.accumulators
        columns |= await scope.run([build.number(1, view.type)], inputs=INPUTS)
        pool = {t: columns.get(t) or enumerator.columns[t] for t in [*own, *known]}
        pool[build.number(1, view.type)] = columns[build.number(1, view.type)]
        found = list(sums.formulas(columns[view], view.type, pool, atoms))[:1]
    return found


def candidates(subject: Subject, view: Term, given: Sequence[Term]) -> list[Term]:
    """Those of the `given` terms that `view` could equal, and that do not call the subject."""
    alike = (types.BOOL, PROP) if view.type in (types.BOOL, PROP) else (view.type,)
    return [term for term in given if term.type in alike and _foreign(term, subject)][:MAX_KNOWN]


async def shifts(scope: Scope, subject: Subject, starts: Start) -> list[Term]:
    """The call in terms of the same call with an empty accumulator: `acc + f xs 0`."""
    guesses = [
        guess
        for start in _beginnings(subject, subject.call, starts)
        for acc in start
        if acc.type == subject.call.type and len(start) == 1
        for guess in _joined(acc, subject.call.swap(start))
    ]
    return await _equal(scope, subject.call, guesses)


def splits(subject: Subject, xs: Term, ys: Term) -> list[Term]:
    """Claims on what the function does with `xs ++ ys` for its parameter `xs`."""
    first, second = subject.call, subject.call.swap({xs: ys})
    whole = first.swap({xs: build.operate(xs, "++", ys)})
    guesses = list(combinations_of(first, second))
    for state in (v for v in subject.varying if v != xs):
        if state.type == first.type:
            guesses += [second.swap({state: first}), first.swap({state: second})]
        elif first.type == types.of("Option", state.type):
            rest = build.function([state], second)
            guesses.append(build.call("Option.bind", first, rest, type=first.type))
    return [build.equation(whole, guess) for guess in guesses]


async def _equal(scope: Scope, view: Term, guesses: Sequence[Term]) -> list[Term]:
    if not guesses:
        return []
    columns = await scope.run([view, *guesses[:MAX_GUESSES]])
    found = [t for t, column in columns.items() if t != view and agree(columns[view], column)]
    scope.goal.tree.killed += len(columns) - 1 - len(found)
    return found


def _foreign(term: Term, subject: Subject) -> bool:
    return not any(subject.arguments(part) is not None for part in term.walk())


def _beginnings(subject: Subject, view: Term, starts: Start) -> list[Start]:
    """Ways of giving the accumulators, and the other parameters too, their first values."""
    begun = [{v: value for v, value in starts.items() if v in subject.varying}]
    for acc in subject.accumulators:
        values = [starts[acc]] if acc in starts else []
        begun += [{acc: value} for value in [*values, *build.neutrals(acc.type)]]
    return [start for index, start in enumerate(begun) if start and start not in begun[:index]]


def _resumed(subject: Subject, view: Term, term: Term, start: Start) -> Iterator[Term]:
    """What `term`, the value from `start`, might become when the parameters are left open."""
    variants = [term]
    for v in start:
        if v.type == types.NAT and v not in subject.accumulators:
            variants += [_from_index(variant, subject, v) for variant in variants]
    variants = unique(variants)
    yield from variants
    for v, value in start.items():
        yield from (changed for t in variants for changed in replacements(t, value, v))
    for v in start:
        parts = [build.as_type(v, view.type)] if view.type == types.INT else [v]
        if v.type == subject.call.type != view.type:
            parts.append(view.swap({subject.call: v}))
        for part in (part for part in parts if part.type == view.type):
            for variant in variants:
                yield from _joined(part, variant)


def replacements(term: Term, old: Term, new: Term) -> Iterator[Term]:
    """`term` with one occurrence of `old` replaced, for each of them."""
    if term == old:
        yield new
    for index, argument in enumerate(term.args):
        for changed in replacements(argument, old, new):
            yield term.having(*term.args[:index], changed, *term.args[index + 1 :])


def _from_index(term: Term, subject: Subject, index: Term) -> Term:
    """`term` about the parameters' elements from `index` on."""
    wholes = [v for v in subject.variables if v.type.head in (*types.SEQUENCES, "String")]
    lists = [build.as_list(v) for v in wholes if v not in subject.varying]
    return term.swap({xs: build.drop(xs, index) for xs in lists})


def combinations_of(first: Term, second: Term) -> Iterator[Term]:
    """The two joined by each associative operation of their type."""
    type = first.type
    if type.head in (*types.SEQUENCES, "String"):
        yield from (build.operate(first, "++", second), build.operate(second, "++", first))
    signs = {types.BOOL: ["&&", "||"], PROP: ["∧"]}.get(type, [])
    for sign in ["+", "*", "max", "min"] if type in types.NUMBERS else signs:
        yield build.operate(first, sign, second)


def _joined(acc: Term, rest: Term) -> Iterator[Term]:
    """Ways in which an accumulator enters a result."""
    yield from combinations_of(acc, build.as_test(rest) if acc.type == types.BOOL else rest)
    if acc.type.head == "List":
        yield build.operate(build.reverse(acc), "++", rest)
