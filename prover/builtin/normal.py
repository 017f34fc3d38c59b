"""Level 2: steps that rewrite a goal into another form of itself."""

from collections.abc import Iterable, Sequence

from prover.builtin.goal import Definition, Goal, Rounds
from prover.builtin.library import forms, stock
from prover.builtin.library.stock import Stock
from prover.search.script import call


async def unfold(goal: Goal) -> Rounds:
    """Open the definitions that are not recursive, and bring what they say into normal form."""
    if goal.history[:1] in (["unfold"], ["intro"], ["conjuncts"]) and "unfold" in goal.history:
        return
    plain = [d for d in goal.definitions.values() if not d.recursive]
    yield 0.1
    if script := await _rewriting(goal, forms.NORMAL, stock.NORMAL, plain):
        await _rewrite(goal, script, kind="unfold", cost=0.05)


async def simplify(goal: Goal) -> Rounds:
    """`simp_all` knows far more lemmas than `grind`, which can often finish what it leaves."""
    if "simp" in goal.history[:2]:
        return
    yield 0.6
    definitions = [d.spelling for d in goal.definitions.values() if d.guarded]
    for tactic in ("simp_all", "simp"):
        if await goal.step(call(tactic, definitions), kind="simp", cost=0.1, heartbeats=2000):
            return
        yield 1.2


async def change_view(goal: Goal) -> Rounds:
    """See characters and machine words as numbers, and a list's members by their indices."""
    if "view" in goal.history[:3] or goal.own_calls(goal.target.walk(), recursive=False):
        return
    for rules, extra, cost in ((forms.NUMERIC, stock.NUMERIC, 0.7), (forms.BY_INDEX, [], 1.0)):
        yield cost
        if script := await _rewriting(goal, rules, extra):
            await _rewrite(goal, script, kind="view", cost=0.4)


async def _rewrite(goal: Goal, script: str, *, kind: str, cost: float) -> None:
    """Take the step unless none of its rules fires. `simp only` alone is no progress."""
    outcome = await goal.check(script, heartbeats=10_000, closes=False)
    if not outcome.error and ("[" in outcome.script or not outcome.goals):
        await goal.step(outcome.script, kind=kind, cost=cost)


async def _rewriting(
    goal: Goal,
    rules: Sequence[forms.Rule],
    extra: Sequence[Stock],
    definitions: Sequence[Definition] = (),
) -> str:
    """`simp only` with those of the rules that can fire, at the places where they can."""
    parts = {h.name: h.symbols for h in goal.hypotheses} | {"⊢": list(goal.target_symbols)}
    own: list[str] = []
    library: list[str] = []
    places = []
    for place, symbols in parts.items():
        opened, seen = _open(symbols, definitions)
        lemmas = await goal.stocked(extra, seen)
        seen = seen.union(*(entry.gives for entry in extra if entry.needs <= seen))
        lemmas += goal.shelf.rewrites(rules, seen)
        if opened or lemmas:
            own += opened
            library += lemmas
            places.append(place)
    if not places:
        return ""
    return call("simp only", own + library) + f" at {' '.join(places)}" * (places != ["⊢"])


def _open(symbols: Iterable[str], definitions: Sequence[Definition]) -> tuple[list[str], set[str]]:
    """Which of `definitions` a term leads to, and its symbols once they are unfolded."""
    seen, opened = set(symbols), list[str]()
    while due := [d for d in definitions if d.name in seen and d.spelling not in opened]:
        opened += [d.spelling for d in due]
        seen = seen.union(*(d.symbols for d in due))
    return opened, seen
