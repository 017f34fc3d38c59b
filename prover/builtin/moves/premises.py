"""Uses the lemmas that premise selection ranks for a goal, from the project and the libraries."""

from prover import premises
from prover.builtin.goal import MAX_THEOREMS, SHORT, Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves import theorems
from prover.builtin.moves.hints import close_with_facts
from prover.builtin.moves.induction import generalizing
from prover.premises import Kind, Premise
from prover.search.script import call

# How many premises `grind` gets in each round, and what that round costs more.
SLICES = ((8, 0), (32, 0.7), (128, 2.2))
STEP_PREMISES = 32
MAX_TACTICS = 6
_BASIC = ("Nat.", "Int.", "Bool.", "Decidable.", "Classical.", "Std.le", "Std.lt", "Std.not")
_LEMMAS = (Kind.EQUATION, Kind.IFF, Kind.FACT)


async def selected(goal: Goal, count: int) -> list[Premise]:
    """The best `count` premises."""
    asked, found = goal.memory.get(__name__, (0, []))
    if asked < count:
        asked = max(count, STEP_PREMISES)
        found = await premises.select(goal.tree.checker, goal.node.goal, count=asked)
        goal.memory[__name__] = asked, found
    return list(found[:count])


def lateness(goal: Goal) -> float:
    """What premises cost more here. Below a conjecture or an invariant they seldom help."""
    conjectured = goal.depth or goal.below(Phase.INVARIANT, Phase.LAW)
    return goal.delay + (1.2 if conjectured else 0.3 * goal.below(Phase.INDUCT, Phase.CASES) ** 0.5)


@move(Phase.CLOSE, cost=0.6, at_leaves=True)
async def grind_premises(goal: Goal) -> Rounds:
    """`grind` with more and more of the premises."""
    for count, cost in SLICES:
        yield cost + lateness(goal)
        chosen = [p for p in await selected(goal, count) if not p.is_grind]
        lemmas = [p.grind for p in chosen if p.grind and p.name not in goal.definitions]
        if lemmas:
            script = goal.grind(lemmas, folded=count == SLICES[1][0])
            await goal.close_leniently(script, heartbeats=SHORT + 40 * count)


@move(Phase.CLOSE, cost=0.2, at_leaves=True)
async def grind_selection(goal: Goal) -> Rounds:
    """`grind` with the best premises alone. In a large project, all definitions would swamp it."""
    if len(goal.theorems) <= MAX_THEOREMS:
        return
    for count, cost in ((6, 0), (20, 0.25)):
        yield cost + lateness(goal)
        chosen = (p for p in await selected(goal, count) if not p.is_grind)
        lemmas = [p.grind for p in chosen if p.grind and p.name not in _looping(goal)]
        if lemmas:
            await goal.close_leniently(call("grind", lemmas), heartbeats=2 * SHORT)


def _looping(goal: Goal) -> set[str]:
    return {d.name for d in goal.definitions.values() if not d.guarded}


@move(Phase.SIMPLIFY, cost=0.7, step_cost=0.2, limit=2, at_leaves=True)
async def simplify_by_premises(goal: Goal) -> Rounds:
    """`simp` with the premises that are equations or definitions, few and then more."""
    if goal.repeats:
        return
    for count, cost in ((4, 0), (16, 0.5)):
        yield cost + lateness(goal)
        chosen = (p for p in await selected(goal, count) if not p.is_simp)
        usable = (p for p in chosen if p.kind in (*_LEMMAS, Kind.DEFINITION))
        if lemmas := [p.spelling for p in usable if p.name not in _looping(goal)]:
            for tactic in ("simp_all", "simp"):
                if await goal.step(call(tactic, lemmas), heartbeats=1500):
                    break


@move(Phase.APPLY, cost=0.65, step_cost=0.3, limit=3, at_leaves=True)
async def step_by_premise(goal: Goal) -> Rounds:
    """One premise applied to the target or to hypotheses, or used to rewrite."""
    late = lateness(goal)
    yield late
    own = {theorem.name for theorem in goal.proved_theorems}
    chosen = [p for p in await selected(goal, STEP_PREMISES) if p.kind in _LEMMAS]
    uses = await theorems.uses_of(goal, [p.spelling for p in chosen if p.spelling not in own])
    await theorems.close_exactly(goal, uses)
    await close_with_facts(goal, theorems.consequences(uses), heartbeats=SHORT)
    # What the library says of order and arithmetic fits every goal, and `grind` knows it.
    basic = {p.spelling for p in chosen if not p.own and p.name.startswith(_BASIC)}
    uses = [use for use in uses if use.name not in basic]
    for rounds in (theorems.apply_backward(goal, uses), theorems.rewrite_once(goal, uses)):
        async for extra in rounds:
            yield late + extra


@move(Phase.INDUCT, cost=1.2, step_cost=0.4, limit=1)
async def induct_by_principle(goal: Goal) -> Rounds:
    """Induction or cases with a principle that similar proofs use."""
    if not goal.variables or goal.below(Phase.INDUCT):
        return
    yield lateness(goal)
    principles = [p for p in await selected(goal, STEP_PREMISES) if p.kind == Kind.PRINCIPLE]
    for principle in principles[:2]:
        for variable in (v.name for v in goal.variables if v.name in goal.target.free):
            others = generalizing(v.name for v in goal.variables if v.name != variable)
            script = f"induction {variable} using {principle.spelling}"
            if await goal.step(script + others) or await goal.step(script):
                yield 0.5 + lateness(goal)


@move(Phase.CLOSE, cost=0.5)
async def own_tactics(goal: Goal) -> Rounds:
    """The project's own tactics and `simp` sets, as the proofs nearby call them."""
    if not goal.theorems:
        return
    late = 0.5 if goal.path else 0
    yield late
    if __name__ not in goal.tree.memory:
        found = await premises.own_tactics(goal.tree.checker, goal.node.goal, count=MAX_TACTICS)
        goal.tree.memory[__name__] = found
    for rank, used in enumerate(goal.tree.memory[__name__]):
        if rank:
            yield late + 0.15 * rank
        await goal.step(used.text, safe=used.is_set, cost=0.3, heartbeats=6000)
