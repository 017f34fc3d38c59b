"""Closers that first state instances which `grind` cannot find: it has no term to match them on."""

from collections.abc import Iterator, Sequence
from itertools import compress, product

from prover.builtin.description import Local
from prover.builtin.goal import Goal
from prover.builtin.library import facts, instances, stock
from prover.builtin.library.instances import Instance
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Kind, Term, unique
from prover.search.script import call

MAX_HINTS = 28
MAX_VALUES = 6
MAX_INDICES = 5
_LOOKUP = "GetElem?.getElem!"
# How many indices follow the array among a function's arguments.
_INDICES = {_LOOKUP: 1, "Array.set!": 1, "Array.swapIfInBounds": 2}


@move(Phase.CLOSE, cost=0.3, at_leaves=True)
async def arithmetic(goal: Goal) -> Rounds:
    """Signs and order of products, and what `/`, `%`, `∣`, `^` and `gcd` mean."""
    found = [hint for hint in instances.about(goal.ground) if goal.library.has(hint[0])]
    if not found:
        return
    # `simp_all` may have brought the arithmetic to light, and its goals get no more than one round.
    yield -0.3 if goal.follows(Phase.SIMPLIFY) else 0
    for power in goal.ground:
        type = power.type.head
        halved = power.calls("HPow.hPow") and type in stock.HALVED and _is_halved(power, goal)
        if halved and (name := await goal.tree.offer(stock.HALVED[type].helper)):
            spread = f"{type}.mul_pow {{0}} {{0}} ({{1}} / 2)"
            await _close_with(goal, [(f"{name} {{0}} {{1}}", power.args), (spread, power.args)])
    await _close_with(goal, found)
    if given := _ranked_instances(goal)[:MAX_VALUES]:
        yield 0.4
        await _close_with(goal, given + found)


def _is_halved(power: Term, goal: Goal) -> bool:
    halves = (t for t in goal.ground if t.calls("HDiv.hDiv") and t.args[-1].number == 2)
    return any(half.args[0] == power.args[-1] for half in halves)


@move(Phase.CLOSE, cost=0.55, at_leaves=True)
async def instantiate(goal: Goal) -> Rounds:
    """Each universal hypothesis at the goal's own terms."""
    if found := _ranked_instances(goal):
        yield goal.delay
        await _close_with(goal, found)


@move(Phase.CLOSE, cost=0.2)
async def grind_lookups(goal: Goal) -> Rounds:
    """`grind` with `a[i]!` left whole. Unfolded, each instance of a hypothesis splits on bounds.

    A hypothesis that compares lookups is first stated at the goal's indices: `grind` would use it
    only where that very comparison occurs.
    """
    general = [
        h
        for h in goal.hypotheses
        if _LOOKUP in h.symbols and (h.type.kind == Kind.FORALL or h.type.calls("And", "Not"))
    ]
    if not general:
        return
    ordering = [h for h in general if any(map(_orders_lookups, h.type.walk()))]
    indices = unique(
        index
        for access in goal.ground
        for index in access.args[1 : 1 + _INDICES.get(access.head, 0)]
    )
    found = _ranked_instances(goal, ordering, indices[:MAX_INDICES]) if indices else []
    yield goal.delay + (0 if found else 0.1)
    lemmas = [d.spelling for d in goal.unfoldable if not d.reducible]
    lemmas += await goal.stocked(stock.LOOKUPS, goal.stated)
    lemmas += goal.library.facts(facts.SIZES, goal.stated)
    script = call("grind (splits := 20) only", lemmas)
    if found:
        # Left in place, they would be matched again with every bound in their own instances.
        stated = unique(terms[0].name for _, terms in found)
        await _close_with(goal, found, ending=f"clear {' '.join(stated)}\n{script}")
        yield goal.delay + 0.2
    await goal.close(script, heartbeats=15_000)


def _orders_lookups(claim: Term) -> bool:
    return claim.calls("LE.le", "LT.lt", "GE.ge", "GT.gt") and any(
        side.calls(_LOOKUP) for side in claim.args
    )


def _ranked_instances(
    goal: Goal, hypotheses: Sequence[Local] = (), values: Sequence[Term] = ()
) -> list[Instance]:
    """Of `hypotheses` at `values`, or else of all the goal's at its own terms."""
    if goal.target.kind == Kind.FORALL or (values and not hypotheses):
        return []
    found = [hint for h in hypotheses or goal.hypotheses for hint in _instances(h, goal, values)]
    return [hint for _, hint in sorted(found, key=lambda pair: pair[0])]


def _instances(
    hypothesis: Local, goal: Goal, given: Sequence[Term]
) -> Iterator[tuple[int, Instance]]:
    """With a rank for each: the lower, the nearer its values are to the front of their lists."""
    claim, domains = hypothesis.type, list[Term]()
    while claim.kind == Kind.FORALL and not claim.args[0].is_claim and len(domains) < 2:
        domains.append(claim.args[0])
        claim = claim.body
    if domains:
        template = " ".join(f"{{{n}}}" for n in range(len(domains) + 1))
        template = f"@{template}" if hypothesis.is_implicit else template
        choices = ([v for v in given if v.type == type] or _values(goal, type) for type in domains)
        for choice in product(*map(enumerate, choices)):
            ranks, values = zip(*choice, strict=True)
            if len(set(values)) == len(values):
                yield sum(ranks), (template, (hypothesis.term, *values))


def _values(goal: Goal, type: Term) -> list[Term]:
    """Indices and variables first, then other terms of the type, then their neighbours."""
    lookups = (t for t in goal.ground if t.name.startswith("GetElem") and len(t.args) > 1)
    others = sorted(goal.ground, key=lambda term: (not term.is_var, term.size))
    found = unique(t for t in (*(lookup.args[1] for lookup in lookups), *others) if t.type == type)
    found = found[: MAX_VALUES - 1]
    if type in types.NUMBERS:
        variables = [term for term in found if term.is_var][:2]
        found.append(build.number(0, type))
        found += [step(v) for step in (build.predecessor, build.successor) for v in variables]
    return unique(found)


async def _close_with(goal: Goal, hints: Sequence[Instance], *, ending: str = "") -> None:
    terms = unique(term for _, terms in hints[:MAX_HINTS] for term in terms)
    texts = dict(zip(terms, await goal.arguments(*terms), strict=True))
    stated = [
        template.format(*(texts[term] for term in terms))
        for template, terms in hints[:MAX_HINTS]
        if all(texts[term] != "_" for term in terms)
    ]
    await close_with_facts(goal, stated, heartbeats=5000, ending=ending)


async def close_with_facts(
    goal: Goal, proofs: Sequence[str], *, heartbeats: int, ending: str = ""
) -> bool:
    """State `proofs`, and end with `grind` or `ending`. Only those needed stay."""

    def script(kept: Sequence[str]) -> str:
        closer = ending or goal.grind(options="(splits := 20)" if len(kept) > 4 else "")
        return "\n".join([*(f"have := {fact}" for fact in kept), closer])

    if not proofs or not goal.open:
        return False
    outcome = await goal.check(script(proofs), heartbeats=heartbeats)
    if outcome.error:
        return False
    choices = unique([tuple(compress(proofs, outcome.facts)), tuple(proofs)])
    for kept in choices:
        if await goal.close(script(kept), heartbeats=2 * heartbeats):
            return True
    return False
