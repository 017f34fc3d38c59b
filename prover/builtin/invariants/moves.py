"""Decides which loops of a goal get an invariant, and when."""

from collections.abc import Sequence

from prover.builtin.goal import Goal
from prover.builtin.invariants import houdini, iteration, loops
from prover.builtin.invariants.layout import Layout
from prover.builtin.invariants.parts import LOOKUPS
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
            is_plain = not iteration.iterates(term) and are_free(loop.start, term)
            if len(found) == 1 and is_plain and not _is_inner(goal):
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


@move(Phase.APPLY, cost=0.16, step_cost=0.05, wait=1.0, limit=1)
async def revert_loop(goal: Goal) -> Rounds:
    """Move into the target all that is claimed of a loop, since its invariant is guessed from that.

    That is the hypotheses about it, and the variables that stand for any place in its result.
    """
    if _stepping(goal) or goal.proves_invariant:
        return
    found = loops_in(goal, goal.target)
    holders = [h.name for h in goal.hypotheses if loops_in(goal, h.type)]
    inputs = frozenset[str]().union(*(loop.free for loop in found))
    lookups = (t for t in goal.target.walk() if t.calls(*LOOKUPS) and t.args[0] in found)
    indices = {name for lookup in lookups for name in lookup.args[1].free} - inputs
    places = [variable.name for variable in goal.variables if variable.name in indices]
    if places and not goal.below(Phase.INTRODUCE, Phase.INDUCT) and any(map(_has_start, found)):
        yield 0
        await goal.step(f"revert {' '.join([*places, *holders])}")
    elif holders and not found:
        yield 1.34
        await goal.step(f"revert {' '.join(holders)}", cost=0.1, wait=0.1)


def _has_start(loop: Term) -> bool:
    """Whether it starts from given values, so that plain induction will not do."""
    return iteration.iterates(loop) or not all(a.is_var or a.is_proof for a in loop.args)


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
    elif _is_inner(goal) or goal.path[:1] == [revert_loop]:
        late -= 0.15
    elif goal.follows(Phase.INTRODUCE, Phase.SIMPLIFY, Phase.INDUCT):
        late += 1
    # What a branch's condition says may be needed, so a loop in a branch waits for the split.
    choices = [t for t in goal.target.walk() if _branches(t) and t.free <= goal.names]
    inside = {term for choice in choices for branch in _branches(choice) for term in branch.walk()}
    tested = {term for choice in choices for term in choice.args[0].walk()}
    return late + (2.5 if (inside - tested).issuperset(found) else 0)


def _is_inner(goal: Goal) -> bool:
    """Whether this is one part of what an outer loop's body must keep."""
    is_part = goal.follows(Phase.DIVIDE) and not goal.target.calls("And")
    return is_part and goal.proves_invariant


def _branches(term: Term) -> Sequence[Term]:
    if term.kind == Kind.MATCH:
        return term.alternatives
    return term.args[1:] if term.calls("ite", "dite") else ()
