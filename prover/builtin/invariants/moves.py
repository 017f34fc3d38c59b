"""Decides which loops of a goal get an invariant, and when."""

from collections.abc import Iterable

from prover.builtin.goal import Goal
from prover.builtin.invariants import houdini, iteration, loops
from prover.builtin.invariants.layout import Layout
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.induction import are_free
from prover.builtin.terms.term import Kind, Term, unique
from prover.search.script import bare

MAX_LOOPS = 3


# An invariant that has come through testing is more likely the proof than anything else in sight.
@move(Phase.INVARIANT, cost=0.3, step_cost=-0.5, wait=1.0)
async def find_invariant(goal: Goal) -> Rounds:
    """Guess an invariant for each loop of the target, and prove the target from it."""
    found = loops_in(goal, goal.target)
    if not found or (goal.own_calls(goal.target.walk(), recursive=False) and not goal.path):
        return
    late = _delay(goal, found)
    yield late
    searches = []
    for term in found[:MAX_LOOPS]:
        if loop := await read_loop(goal, term):
            searches.append(houdini.search(goal, loop))
            # From variables on, the claim may be inductive as it stands, which reads better.
            if len(found) == 1 and not iteration.iterates(term) and are_free(loop.start, term):
                late += 1.5
                yield late - 0.3
    try:
        cost = late - 0.7
        while searches:
            for search in list(searches):
                proposed = await anext(search, None)
                if proposed is None:
                    searches.remove(search)
                else:
                    cost += 0.5 if proposed else 0.1
                    yield cost
    finally:
        for search in searches:
            await search.aclose()


async def read_loop(goal: Goal, term: Term) -> loops.Loop | None:
    """One of `loops_in` as a state machine. None for a recursion that is no loop."""
    if iteration.iterates(term):
        initial = term.args[1] if term.calls("List.foldl") else term.args[0].args[1]
        return iteration.from_iteration(term, goal.names, await Layout.of(goal, initial))
    body = await goal.body(term)
    return loops.from_recursion(body, goal.names) if body else None


@move(Phase.APPLY, cost=1.5)
async def revert_loop(goal: Goal) -> Rounds:
    """Move a loop that only a hypothesis speaks of into the target."""
    holders = [h.name for h in goal.hypotheses if loops_in(goal, h.type)]
    if holders and not loops_in(goal, goal.target) and not _stepping(goal):
        yield 0
        await goal.step(f"revert {' '.join(holders)}")


@move(Phase.NORMALISE, cost=0.15, step_cost=0.05, wait=1.5)
async def enter_loop(goal: Goal) -> Rounds:
    """Part the claims about different loops, or decide the `if` that a loop stands under."""
    if _stepping(goal) or not (found := loops_in(goal, goal.target)):
        return
    if _apart(goal):
        yield 0
        each = [loop for part in goal.target.conjuncts() for loop in loops_in(goal, part)]
        await goal.step("and_intros" if len(each) == len(set(each)) else "constructor")
        return
    for choice in goal.target.walk():
        if choice.calls("ite", "dite") and choice.args[0].free <= goal.names:
            test, below = choice.args[0], {t for branch in choice.args[1:] for t in branch.walk()}
            if below.intersection(found) and not loops_in(goal, test):
                yield 0.05
                [printed], name = await goal.arguments(test), goal.fresh("hc")
                reduce = "↓reduceIte" if choice.name == "ite" else "↓reduceDIte"
                script = f"by_cases {name} : {bare(printed)} <;> simp only [{name}, {reduce}]"
                await goal.step(script)
                return


def loops_in(goal: Goal, claim: Term) -> list[Term]:
    """The project's recursive calls, then folds and `for` loops; none under a binder."""
    closed = [term for term in unique(claim.walk()) if term.free <= goal.names]
    return goal.own_calls(closed, recursive=True) + list(filter(iteration.iterates, closed))


def _apart(goal: Goal) -> bool:
    """Whether the target's conjuncts are about different loops."""
    found = {frozenset(loops_in(goal, part)) for part in goal.target.conjuncts()} - {frozenset()}
    return len(found) > 1 and not frozenset.intersection(*found)


def _stepping(goal: Goal) -> bool:
    return any(hypothesis.is_induction_hypothesis for hypothesis in goal.hypotheses)


def _delay(goal: Goal, found: list[Term]) -> float:
    """How much later than usual to start, where another goal is the better place."""
    late = 0.5 * goal.depth + (6 if _stepping(goal) else 0)
    parent = goal.node.parent
    tried_above = parent and any(step.move == find_invariant.name for step in parent.steps)
    if _apart(goal) or goal.node.is_lemma or tried_above:
        late += 3
    elif goal.follows(Phase.INTRODUCE, Phase.SIMPLIFY, Phase.INDUCT):
        late += 1
    # What a branch's condition says may be needed, so a loop in a branch waits for the split.
    outer = (term for term in goal.target.walk() if term.free <= goal.names)
    inside = {term for choice in outer for branch in _branches(choice) for term in branch.walk()}
    return late + (2.5 if inside.issuperset(found) else 0)


def _branches(term: Term) -> Iterable[Term]:
    if term.kind == Kind.MATCH:
        return term.alternatives
    return term.args[1:] if term.calls("ite", "dite") else ()
