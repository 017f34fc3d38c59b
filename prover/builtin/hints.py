"""Closers that first state instances which `grind` cannot find: it has no term to match them on."""

from collections.abc import Iterator, Sequence
from itertools import product

from prover.builtin.goal import Goal, Local, Rounds
from prover.builtin.library import instances, stock
from prover.builtin.library.instances import Instance
from prover.builtin.terms import Kind, Term, literal, make

MAX_HINTS = 28
MAX_VALUES = 6


async def arithmetic(goal: Goal) -> Rounds:
    """Signs and order of products, and what `/`, `%`, `∣`, `^` and `gcd` mean."""
    found = [hint for hint in instances.about(goal.ground) if goal.shelf.has(hint[0])]
    if not found:
        return
    # `simp_all` may have brought the arithmetic to light, and its goals get no more than one round.
    yield 0 if goal.history[:1] == ["simp"] else 0.3
    for power in goal.ground:
        if power.calls("HPow.hPow") and power.type in stock.HALVED and _is_halved(power, goal):
            name = await goal.provide(stock.HALVED[power.type].helper)
            spread = f"{power.type}.mul_pow {{0}} {{0}} ({{1}} / 2)"
            halving = [(f"{name} {{0}} {{1}}", power.args), (spread, power.args)] if name else []
            await _close_with(goal, halving)
    await _close_with(goal, found)
    if given := _ranked_instances(goal)[:MAX_VALUES]:
        yield 0.7
        await _close_with(goal, given + found)


def _is_halved(power: Term, goal: Goal) -> bool:
    halves = (t for t in goal.ground if t.calls("HDiv.hDiv") and t.args[-1].name == "2")
    return any(half.args[0] == power.args[-1] for half in halves)


async def counting(goal: Goal) -> Rounds:
    """Two different values share a list's places."""
    counts = [found for term in goal.ground if (found := _counted(term))]
    pairs = [(xs, a, b) for a, xs in counts for b in _values(goal, a.type) if b.is_var and b != a]
    if pairs and stock.COUNTS.needs <= goal.symbols:
        yield 0.35 + goal.delay
        if name := await goal.provide(stock.COUNTS.helper):
            await _close_with(goal, [(f"{name} {{0}} {{1}} {{2}}", terms) for terms in pairs])


def _counted(term: Term) -> tuple[Term, ...]:
    """The value and the list, of `xs.count a` or `xs.filter (· = a)`."""
    if not term.calls("List.count", "List.filter") or len(term.args) != 2:
        return ()
    test, xs = term.args
    if term.calls("List.count"):
        return test, xs
    equations = (t.args for t in test.walk() if t.calls("Eq", "BEq.beq"))
    return next(((a, xs) for x, a in equations if x.name == test.name and a.free <= term.free), ())


async def instantiate(goal: Goal) -> Rounds:
    """Each universal hypothesis at the goal's own terms."""
    if found := _ranked_instances(goal):
        yield 0.9 + goal.delay
        await _close_with(goal, found)


def _ranked_instances(goal: Goal) -> list[Instance]:
    if goal.target.kind == Kind.FORALL:
        return []
    found = [hint for hypothesis in goal.hypotheses for hint in _instances(hypothesis, goal)]
    return [hint for _, hint in sorted(found, key=lambda pair: pair[0])]


def _instances(hypothesis: Local, goal: Goal) -> Iterator[tuple[int, Instance]]:
    """With a rank for each: the lower, the nearer its values are to the front of their lists."""
    claim, types = hypothesis.type, list[str]()
    while claim.kind == Kind.FORALL and claim.args[0].type != "Prop" and len(types) < 2:
        types.append(claim.args[0].name)
        claim = claim.args[1]
    if types:
        template = " ".join([hypothesis.name, *(f"{{{n}}}" for n in range(len(types)))])
        for choice in product(*(enumerate(_values(goal, type)) for type in types)):
            ranks, values = zip(*choice, strict=True)
            if len(set(values)) == len(values):
                yield sum(ranks), (template, values)


def _values(goal: Goal, type: str) -> list[Term]:
    """Indices and variables first, then other terms of the type, then their neighbours."""
    lookups = (t for t in goal.ground if t.name.startswith("GetElem") and len(t.args) > 1)
    others = sorted(goal.ground, key=lambda term: (not term.is_var, term.size))
    found = [t for t in (*(lookup.args[1] for lookup in lookups), *others) if t.type == type]
    found = list(dict.fromkeys(found))[: MAX_VALUES - 1]
    if type in ("Nat", "Int"):
        variables = [term for term in found if term.is_var][:2]
        found.append(literal("0", type))
        found += [make(step, v, type=type) for step in ("{0} - 1", "{0} + 1") for v in variables]
    return list(dict.fromkeys(found))


async def _close_with(goal: Goal, hints: Sequence[Instance]) -> None:
    """`grind` after stating the hints, and then with as few of them as will do."""
    terms = list(dict.fromkeys(term for _, terms in hints[:MAX_HINTS] for term in terms))
    texts = dict(zip(terms, await goal.print(terms), strict=True))
    lines = [
        "have := " + template.format(*(argument(texts[term] or "") for term in terms))
        for template, terms in hints[:MAX_HINTS]
        if all(texts[term] for term in terms)
    ]

    def script(kept: Sequence[str]) -> str:
        return "\n".join([*kept, goal.grind(options="(splits := 20)" * (len(kept) > 4))])

    async def works(kept: Sequence[str]) -> bool:
        return not (await goal.check(script(kept), heartbeats=5000)).error

    async def least(kept: list[str], undecided: list[str]) -> list[str]:
        if await works(kept):
            return []
        if len(undecided) == 1:
            return undecided
        first, second = undecided[: len(undecided) // 2], undecided[len(undecided) // 2 :]
        second = await least(kept + first, second)
        return await least(kept + second, first) + second

    if lines and await works(lines):
        fewer = await least([], lines)
        for kept in (fewer, lines):
            await goal.close(script(kept), heartbeats=10_000)


def argument(text: str) -> str:
    return f"({' '.join(text.split())})" if " " in text or text[0] in "-↑" else text
