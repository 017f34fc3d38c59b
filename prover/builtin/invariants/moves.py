"""Decides which loops of a goal get an invariant, and when."""

from collections.abc import Iterable

from prover.builtin.goal import Goal, Rounds
from prover.builtin.induction import are_free
from prover.builtin.invariants import houdini, iteration, loops
from prover.builtin.terms import Kind, Term, unused

MAX_LOOPS = 3


async def by_invariant(goal: Goal) -> Rounds:
    found = _loops_in(goal, goal.target)
    if not found or (goal.own_calls(goal.target.walk(), recursive=False) and not goal.history):
        return
    late = _delay(goal, found)
    yield 0.3 + late
    searches = []
    for term in found[:MAX_LOOPS]:
        if iteration.iterates(term):
            searches.append(houdini.search(goal, iteration.from_iteration(term, goal.names)))
        elif (body := await goal.body(term)) and (loop := loops.from_recursion(body, goal.names)):
            searches.append(houdini.search(goal, loop))
            # From variables on, the claim may be inductive as it stands, which reads better.
            if len(found) == 1 and are_free(loop.start, term):
                late += 1.5
                yield late
    try:
        cost = late - 0.4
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


async def expose(goal: Goal) -> Rounds:
    """Move a loop that only a hypothesis speaks of into the target."""
    holders = [h.name for h in goal.hypotheses if _loops_in(goal, h.type)]
    if holders and not _loops_in(goal, goal.target) and not _stepping(goal):
        yield 1.5
        await goal.step(f"revert {' '.join(holders)}", kind="revert", cost=0.1)


async def enter(goal: Goal) -> Rounds:
    """Part the claims about different loops, or decide the `if` that a loop stands under."""
    if _stepping(goal) or not (found := _loops_in(goal, goal.target)):
        return
    if _apart(goal):
        yield 0.15
        await goal.step("constructor", kind="enter", cost=0.05)
        return
    for choice in goal.target.walk():
        if choice.calls("ite", "dite") and choice.args[0].free <= goal.names:
            test, below = choice.args[0], {t for branch in choice.args[1:] for t in branch.walk()}
            if below.intersection(found) and not _loops_in(goal, test):
                yield 0.2
                [printed], name = await goal.print([test]), unused("hc", goal.names)
                reduce = "↓reduceIte" if choice.name == "ite" else "↓reduceDIte"
                script = f"by_cases {name} : {printed} <;> simp only [{name}, {reduce}]"
                await goal.step(script, kind="enter", cost=0.05)
                return


def _loops_in(goal: Goal, claim: Term) -> list[Term]:
    """The project's recursive calls, then folds and `for` loops; none under a binder."""
    closed = [term for term in dict.fromkeys(claim.walk()) if term.free <= goal.names]
    return goal.own_calls(closed, recursive=True) + list(filter(iteration.iterates, closed))


def _apart(goal: Goal) -> bool:
    """The target's conjuncts are about different loops, so each is better proved alone."""
    found = {frozenset(_loops_in(goal, part)) for part in goal.target.conjuncts()} - {frozenset()}
    return len(found) > 1 and not frozenset.intersection(*found)


def _stepping(goal: Goal) -> bool:
    return any(hypothesis.name.startswith("ih") for hypothesis in goal.hypotheses)


def _delay(goal: Goal, found: list[Term]) -> float:
    """How much later than usual to start, where another goal is the better place."""
    late = 0.5 * goal.depth + 6 * _stepping(goal)
    parent = goal.node.parent
    tried_above = parent and any(step.kind == "invariant" for step in parent.steps)
    if _apart(goal) or goal.node.is_lemma or tried_above:
        late += 3
    elif goal.history[:1] in (["intro"], ["simp"], ["induction"]):
        late += 1
    # What a branch's condition says may be needed, so a loop in a branch waits for the split.
    outer = (term for term in goal.target.walk() if term.free <= goal.names)
    inside = {term for choice in outer for branch in _branches(choice) for term in branch.walk()}
    return late + 2.5 * inside.issuperset(found)


def _branches(term: Term) -> Iterable[Term]:
    if term.kind == Kind.MATCH:
        return term.alternatives
    return term.args[1:] if term.calls("ite", "dite") else ()
