"""Tactics that close a goal outright."""

from itertools import takewhile

from prover.builtin.goal import SHORT, Goal
from prover.builtin.library import facts, stock
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Kind, Term
from prover.search.script import call

# Tactics that only some imports provide, cheapest first.
_IMPORTED = ("positivity", "linarith", "ring", "norm_num", "nlinarith", "aesop")
_COMPARISONS = (*build.COMPARISONS.values(), "Dvd.dvd")
# How many combinations of values the kernel is asked to try.
MAX_VALUES = 70_000
# With more constructors than this, the cases are closed together, not as goals of their own.
FEW_CONSTRUCTORS = 8
# In a goal's memory: `grind` failed for want of lemmas, and not of time.
_SATURATED = f"{__name__}.saturated"


@move(Phase.CLOSE, cost=0)
async def close(goal: Goal) -> Rounds:
    """A hypothesis, `omega`, `decide`, `rfl`, and `grind` with the user's definitions.

    Most of a search goes on calls of `grind` that fail, and most that succeed are quick. So below
    the start it first gets little time, and more only if that was what it lacked.
    """
    yield 0
    for hypothesis in goal.hypotheses:
        if hypothesis.type == goal.target:
            await goal.close(f"exact {hypothesis.name}", heartbeats=1000)
    if not goal.definitions and _compares_numbers(goal):
        await goal.close("omega", heartbeats=1000)
    if not goal.locals:
        await goal.close("decide", heartbeats=1000)
    script = goal.grind()
    # `grind` introduces by itself, so it will fare here as it did before an introduction.
    earlier = _error_before_introducing(goal, script)
    if "timeout" not in earlier:
        if earlier:
            goal.memory[_SATURATED] = True
            yield 1.5
        elif goal.path and goal.grind_theorems:
            yield 0.5  # `grind_theorems` has the better call.
        await goal.close(script, heartbeats=SHORT if goal.path or goal.depth else 2 * SHORT)
        if not goal.ran_out:
            goal.memory[_SATURATED] = True
            return
    has_loop = not goal.target_symbols.isdisjoint(("List.foldl", "ForIn.forIn"))
    if goal.proves_invariant and not has_loop and not goal.target.calls("And", "Exists"):
        # Testing has found that the hypotheses suffice, so time is all that it lacks.
        yield 0.25 if "Array.set!" in goal.target_symbols else 0.16
    else:
        yield 1.0 if _is_compound(goal.target) or goal.relations else 0.35
    await goal.close(script, heartbeats=5 * SHORT)
    goal.memory[_SATURATED] = not goal.ran_out


def _is_compound(claim: Term) -> bool:
    return claim.kind == Kind.FORALL or claim.calls("And", "Iff")


def _error_before_introducing(goal: Goal, script: str) -> str:
    """Why the script failed on a goal from which introductions alone led here, or nothing."""
    node, above = goal.node, set()
    for _ in takewhile(lambda done: done.phase == Phase.INTRODUCE, goal.path):
        node = node.parent or node
        above.add(node.id)
    tried = (a for a in goal.tree.attempts if a.node in above and a.script == script)
    return next((attempt.error for attempt in tried if attempt.error), "")


@move(Phase.CLOSE, cost=0.01)
async def reflexivity(goal: Goal) -> Rounds:
    if goal.target.calls("Eq", "Iff") and goal.definitions:
        yield 0
        await goal.close("rfl", heartbeats=200)


@move(Phase.CLOSE, cost=2.5)
async def imported_tactics(goal: Goal) -> Rounds:
    """Aesop's and Mathlib's closers, where the file's imports have them."""
    yield 0
    for tactic in (await goal.ask("probe", scripts=_IMPORTED)).get("known", ()):
        await goal.close(tactic, heartbeats=10_000)


@move(Phase.CLOSE, cost=4.5)
async def grind_longer(goal: Goal) -> Rounds:
    yield 0
    await goal.close(goal.grind(options="(splits := 30) (ematch := 10)"), heartbeats=25_000)


def _compares_numbers(goal: Goal) -> bool:
    compared = (t for t in goal.target.walk() if t.calls(*_COMPARISONS) and t.args)
    return all(term.args[0].type in types.NUMBERS for term in compared)


@move(Phase.CLOSE, cost=0.4, at_leaves=True)
async def grind_widely(goal: Goal) -> Rounds:
    """`grind` with lemmas that change the point of view, such as from members to indices."""
    is_urgent = goal.proves_invariant and not _is_compound(goal.target)
    if is_urgent:
        yield -0.28
    if not (is_urgent and goal.memory.get(_SATURATED)):
        yield goal.delay
    wide = goal.library.facts(facts.WIDE, goal.symbols)
    if wide := wide + await goal.stocked(stock.FACTS, goal.symbols):
        await goal.close(goal.grind(wide), heartbeats=6000)


@move(Phase.CLOSE, cost=6, at_leaves=True)
async def search_library(goal: Goal) -> Rounds:
    if not goal.path or not goal.definitions:
        yield 0
        found = await goal.check("exact?", heartbeats=60_000)
        if not found.error and found.script != "exact?":
            await goal.close(found.script, heartbeats=60_000)


@move(Phase.CLOSE, cost=0.9)
async def try_all_values(goal: Goal) -> Rounds:
    """Let the kernel try every value, where the variables have few."""
    combinations = 1
    for variable in goal.variables:
        combinations *= _values_of(variable.term, goal)
    if goal.below(Phase.CASES) or not 0 < combinations <= MAX_VALUES:
        return
    yield 2.0 if combinations > 1000 else -0.88 if goal.locals and not goal.path else 0
    words = [v.name for v in goal.variables if v.type.head in types.WORDS]
    opening = "".join(f"rcases {name} with ⟨{name}⟩\n" for name in words)
    revert = " +revert" if goal.locals else ""
    if combinations <= 1000 or not goal.path:
        await goal.close(f"{opening}decide{revert} +kernel", heartbeats=20_000)


def _values_of(variable: Term, goal: Goal) -> int:
    """How many values it can have, or 0 if that is not known."""
    type = variable.type
    size = type.args[0].number if type.calls("Fin", "BitVec") else None
    if size is not None:
        return size if type.head == "Fin" else 2 ** min(size, 32)
    limits = (h.type.args for h in goal.hypotheses if h.type.calls("LT.lt", "LE.le"))
    if type == types.NAT:
        bounds = [high for low, high in limits if low == variable and not high.free]
        return min(1000, bounds[0].number or 100) if bounds else 0
    return {"Bool": 2, "UInt8": 256}.get(type.head, 0)


@move(Phase.CLOSE, cost=0.05)
async def close_each_constructor(goal: Goal) -> Rounds:
    """Cases on a variable of a type with many constructors, all closed by one tactic."""
    kinds = {v.name: data for v in goal.variables if (data := goal.inductive(v.type))}
    large = [name for name, data in kinds.items() if len(data.constructors) > FEW_CONSTRUCTORS]
    # The cases of a recursive type seldom close without an induction hypothesis.
    large = [name for name in large if not kinds[name].recursive or name in goal.blocking]
    simp = call("simp_all", (d.spelling for d in goal.unfoldable))
    for count in range(1, min(len(large), 2) + 1):
        cases = " <;> ".join(f"cases {name}" for name in large[:count])
        for index, closer in enumerate(("rfl", "decide", simp, goal.grind())):
            yield 0.1 * index + 0.5 * (count - 1)
            # `done` stops at the first case that is left open.
            if not (await goal.check(f"{cases} <;> ({closer}; done)", heartbeats=60_000)).error:
                await goal.close(f"{cases} <;> {closer}", heartbeats=60_000)
