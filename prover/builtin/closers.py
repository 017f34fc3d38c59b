"""Level 1: tactics that close a goal outright."""

from prover.builtin.goal import Goal, Rounds
from prover.builtin.library import facts, relevance, stock
from prover.builtin.terms import Kind
from prover.search.script import call

# Tactics that only some imports provide, cheapest first.
_IMPORTED = ("positivity", "linarith", "ring", "norm_num", "nlinarith", "aesop")
_COMPARISONS = ("Eq", "Ne", "LE.le", "LT.lt", "GE.ge", "GT.gt", "Dvd.dvd")
_SMALL_WORDS = ("UInt8",)
MAX_THEOREMS = 24


async def close(goal: Goal) -> Rounds:
    yield 0
    for hypothesis in goal.hypotheses:
        if hypothesis.type == goal.target:
            await goal.close(f"exact {hypothesis.name}", heartbeats=1000)
    # `grind` introduces by itself, so it has already been tried on this goal.
    tried = goal.history[:1] == ["intro"]
    # Far down, a goal that falls into parts gets only a glance: a `grind` that fails is dear.
    deep = goal.depth > 0 or not {"invariant", "induction"}.isdisjoint(goal.history)
    glance = deep and (goal.target.kind == Kind.FORALL or goal.target.calls("And", "Iff"))
    if not tried or (deep and not glance):
        if not goal.definitions and _compares_numbers(goal):
            await goal.close("omega", heartbeats=1000)
        if not goal.locals:
            await goal.close("decide", heartbeats=1000)
        await goal.close(goal.grind(), heartbeats=1200 if glance else 4000)
    if glance and not tried:
        yield 1.0
        await goal.close(goal.grind(), heartbeats=4000)
    yield 2.5
    if any(local.type.name.startswith("BitVec") for local in goal.variables):
        await goal.close("bv_omega", heartbeats=5000)
    if goal.target.calls("Eq", "Iff") and goal.definitions:
        await goal.close("rfl", heartbeats=1000)
    for tactic in (await goal.ask("probe", scripts=_IMPORTED)).get("known", ()):
        await goal.close(tactic, heartbeats=10_000)
    yield 4.5
    await goal.close(goal.grind(options="(splits := 30) (ematch := 10)"), heartbeats=25_000)


def _compares_numbers(goal: Goal) -> bool:
    compared = (t for t in goal.target.walk() if t.calls(*_COMPARISONS) and t.args)
    return all(term.args[0].type in ("Nat", "Int") for term in compared)


async def use_library(goal: Goal) -> Rounds:
    """`grind` with the lemmas that the goal's symbols suggest."""
    yield 0.4 + goal.delay
    wide = goal.shelf.facts(facts.WIDE, goal.symbols)
    if wide := wide + await goal.stocked(stock.FACTS, goal.symbols):
        await goal.close(goal.grind(wide), heartbeats=6000)
    yield 1.6 + goal.delay
    if related := await relevance.lemmas(goal.tree.checker, goal.node.goal, goal.symbols):
        found = await goal.check(goal.grind(related, options="+lax"), heartbeats=6000)
        for script in () if found.error else (found.short.replace(" +lax", ""), found.script):
            await goal.close(script, heartbeats=10_000)
    if not goal.history or not goal.definitions:
        yield 6
        found = await goal.check("exact?", heartbeats=60_000)
        if not found.error and found.script != "exact?":
            await goal.close(found.script, heartbeats=60_000)


async def by_lookups(goal: Goal) -> Rounds:
    """`grind` with `a[i]!` left whole. Unfolded, each instance of a hypothesis splits on bounds."""
    general = [
        h for h in goal.hypotheses if h.type.kind == Kind.FORALL or h.type.calls("And", "Not")
    ]
    if any("GetElem?.getElem!" in h.symbols for h in general):
        yield 0.3 + goal.delay
        lemmas = [d.spelling for d in goal.definitions.values() if d.guarded and not d.reducible]
        lemmas += await goal.stocked(stock.LOOKUPS, goal.stated)
        lemmas += goal.shelf.facts(facts.SIZES, goal.stated)
        await goal.close(call("grind (splits := 20) only", lemmas), heartbeats=15_000)


async def use_theorems(goal: Goal) -> Rounds:
    """The project's own theorems about the goal's definitions: the proved ones first."""
    ranked = sorted(goal.theorems, key=lambda t: -len(goal.stated.intersection(t.mentions)))
    proved = [theorem.name for theorem in ranked if theorem.proved][:MAX_THEOREMS]
    if proved:
        yield 0.1 if not goal.history else 0.5
        await goal.close(goal.grind(proved), heartbeats=5000)
    if not goal.history and not all(theorem.proved for theorem in ranked):
        yield 2
        await goal.close(goal.grind([t.name for t in ranked[:MAX_THEOREMS]]), heartbeats=5000)


async def enumerate_finite(goal: Goal) -> Rounds:
    """Let the kernel try every value, where the variables have few."""
    if goal.history.count("split") or not all(map(_is_small, _types(goal))):
        return
    yield 0.9
    words = [v.name for v in goal.variables if v.type.name in _SMALL_WORDS]
    if not goal.locals:
        await goal.close("decide +kernel", heartbeats=20_000)
    elif len(words) <= 1:
        opening = "".join(f"rcases {name} with ⟨{name}⟩\n" for name in words)
        await goal.close(f"{opening}decide +revert +kernel", heartbeats=20_000)


def _types(goal: Goal) -> list[str]:
    """Those of the variables, but for numbers below a numeral."""
    limits = (h.type for h in goal.hypotheses if h.type.calls("LT.lt", "LE.le"))
    bounded = {limit.args[0].name for limit in limits if not limit.args[1].free}
    return [v.type.name for v in goal.variables if not (v.type.name == "Nat" and v.name in bounded)]


def _is_small(type: str) -> bool:
    head, _, size = type.partition(" ")
    limit = {"Fin": 1000, "BitVec": 8}.get(head, -1)
    return type in ("Bool", *_SMALL_WORDS) or (size.isdigit() and int(size) <= limit)
