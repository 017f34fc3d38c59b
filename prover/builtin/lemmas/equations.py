"""Equations for a function, found by running it beside other terms."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from prover.builtin.lemmas import types, vocabulary
from prover.builtin.lemmas.scope import Scope, agree
from prover.builtin.lemmas.subjects import Subject
from prover.builtin.terms import Term, call, make

MAX_ATOMS = 4
MAX_KNOWN = 20
MAX_TERMS = 120


def equation(left: Term, right: Term) -> Term:
    if left.type == "Prop":
        return call("Iff", left, right)
    if right.type == "Prop":
        return call("Iff", make("{0} = true", left), right)
    return call("Eq", left, right)


async def closed_forms(
    scope: Scope,
    subject: Subject,
    view: Term,
    known: Sequence[Term],
    measured: Sequence[Term],
    starts: dict[Term, Term],
) -> list[Term]:
    """Terms that equal `view`, which is the subject's call or a function of it.

    They are made of the goal's `known` terms, the library's, and the `measured` arguments, and do
    not call the subject. `starts` has the constants that the goal gives for parameters.
    """
    alike = ("Bool", "Prop") if view.type in ("Bool", "Prop") else (view.type,)
    own = [term for term in known if term.type in alike and _foreign(term, subject)][:MAX_KNOWN]
    plain = [*measured, *(v for v in subject.variables if v.type == view.type)]
    library = [*plain, *vocabulary.library_terms(subject, view.type)]
    library = [*library, *_combined(subject, plain, view.type)][:MAX_TERMS]
    terms = own + library
    begun = _beginnings(subject, view, starts)
    columns = await scope.run([view, *(view.swap(start) for start in begun), *terms])

    def equal_to(wanted: Term) -> list[Term]:
        """At most one term of each origin: the library's may be the easier to prove."""
        equal = ([t for t in pool if agree(columns[wanted], columns[t])] for pool in (own, library))
        return list(dict.fromkeys(found[0] for found in equal if found))

    found = equal_to(view)
    scope.goal.tree.killed += len(terms) - len(found)
    if found:
        return found
    matches = [(term, start) for start in begun for term in equal_to(view.swap(start))]
    guesses = {g: term for term, start in matches for g in _resumed(subject, view, term, start)}
    first: dict[Term, Term] = {}
    for guess in await _equal(scope, view, list(guesses)):
        first.setdefault(guesses[guess], guess)
    return list(first.values())


async def shifts(scope: Scope, subject: Subject, starts: dict[Term, Term]) -> list[Term]:
    """The call in terms of the same call with an empty accumulator: `acc + f xs 0`."""
    guesses = [
        guess
        for start in _beginnings(subject, subject.call, starts)
        for acc in start
        if acc.type == subject.call.type and len(start) == 1
        for guess in _joined(subject, acc, subject.call.swap(start))
    ]
    return await _equal(scope, subject.call, guesses)


def splits(subject: Subject, xs: Term, ys: Term) -> list[Term]:
    """Claims on what the function does with `xs ++ ys` for its parameter `xs`."""
    first, second = subject.call, subject.call.swap({xs: ys})
    whole = first.swap({xs: make("{0} ++ {1}", xs, ys, type=xs.type)})
    guesses = [make(t, first, second) for t in operations(first.type)]
    for state in (v for v in subject.varying if v != xs):
        if state.type == first.type:
            guesses += [second.swap({state: first}), first.swap({state: second})]
        elif first.type == types.of("Option", state.type):
            guesses.append(
                call("Option.bind", first, vocabulary.function([state], second), type=first.type)
            )
    return [call("Eq", whole, guess) for guess in guesses]


def _combined(subject: Subject, plain: Sequence[Term], type: str) -> Iterator[Term]:
    """Two simple terms, added, appended and so on."""
    atoms = [*plain, *vocabulary.repetitions(subject, type)][:MAX_ATOMS]
    for a, b in combinations(atoms, 2):
        yield from (make(template, a, b, type=type) for template in operations(type))
    for a in atoms if type in types.NUMBERS else ():
        yield make("{0} + 1", a, type=type)


async def _equal(scope: Scope, view: Term, guesses: Sequence[Term]) -> list[Term]:
    if not guesses:
        return []
    columns = await scope.run([view, *guesses[:MAX_TERMS]])
    found = [t for t, column in columns.items() if t != view and agree(columns[view], column)]
    scope.goal.tree.killed += len(columns) - 1 - len(found)
    return found


def _foreign(term: Term, subject: Subject) -> bool:
    return not any(subject.arguments(part) is not None for part in term.walk())


def _beginnings(subject: Subject, view: Term, starts: dict[Term, Term]) -> list[dict[Term, Term]]:
    """Ways of giving the accumulators, and the other parameters too, their first values."""
    begun = [{v: value for v, value in starts.items() if v in subject.varying}]
    for acc in subject.accumulators:
        values = [starts[acc]] if acc in starts else []
        begun += [{acc: value} for value in [*values, *types.neutrals(acc.type)]]
    return [start for index, start in enumerate(begun) if start and start not in begun[:index]]


def _resumed(subject: Subject, view: Term, term: Term, start: dict[Term, Term]) -> Iterator[Term]:
    """What `term`, the value from `start`, might become when the parameters are left open."""
    variants = [term]
    for v in start:
        if v.type == "Nat" and v not in subject.accumulators:
            variants += [_from_index(variant, subject, v) for variant in variants]
    variants = list(dict.fromkeys(variants))
    yield from variants
    for v, value in start.items():
        yield from (changed for t in variants for changed in replacements(t, value, v))
    for v in start:
        parts = [v] * (v.type == view.type)
        parts += [view.swap({subject.call: v})] * (v.type == subject.call.type != view.type)
        if (v.type, view.type) == ("Nat", "Int"):
            parts.append(make("({0} : Nat) : Int", v, type="Int"))
        for part in parts:
            for variant in variants:
                yield from _joined(subject, part, variant)


def replacements(term: Term, old: Term, new: Term) -> Iterator[Term]:
    """`term` with one occurrence of `old` replaced, for each of them."""
    if term == old:
        yield new
    for index, argument in enumerate(term.args):
        for changed in replacements(argument, old, new):
            yield term.having(*term.args[:index], changed, *term.args[index + 1 :])


def _from_index(term: Term, subject: Subject, index: Term) -> Term:
    """`term` about the parameters' elements from `index` on."""
    wholes = [v for v in subject.variables if types.head(v.type) in types.SEQUENCES]
    lists = [vocabulary.as_list(v) for v in wholes if v not in subject.varying]
    return term.swap({xs: call("List.drop", index, xs, type=xs.type) for xs in lists})


def operations(type: str) -> list[str]:
    if type in types.NUMBERS:
        return ["{0} + {1}", "{0} * {1}", "max {0} {1}", "min {0} {1}"]
    if types.head(type) in types.SEQUENCES:
        return ["{0} ++ {1}", "{1} ++ {0}"]
    return {"Bool": ["{0} && {1}", "{0} || {1}"], "Prop": ["{0} ∧ {1}"]}.get(type, [])


def _joined(subject: Subject, acc: Term, rest: Term) -> Iterator[Term]:
    """Ways in which an accumulator enters a result."""
    if rest.type == "Prop":
        rest = call("decide", rest, type="Bool") if acc.type == "Bool" else rest
    templates = operations(acc.type)
    if types.head(acc.type) == "List":
        templates.append("{0}.reverse ++ {1}")
    yield from (make(template, acc, rest, type=acc.type) for template in templates)
    if acc.type in types.NUMBERS:
        bases = [v for v in subject.variables if v.type == acc.type and v not in subject.varying]
        for xs, base in permutations(
            [*subject.varying, *bases, *vocabulary.constants(subject, acc.type)], 2
        ):
            if types.head(xs.type) == "List" and base.type == acc.type and base != acc:
                yield make("{0} * {1} ^ {2}.length + {3}", acc, base, xs, rest, type=acc.type)
