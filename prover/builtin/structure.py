"""Level 2: steps that follow the shape of the goal."""

from prover.builtin.goal import Goal, Rounds
from prover.builtin.terms import Kind, Term


async def take_apart(goal: Goal) -> Rounds:
    """Introduce, split a conjunction or an equivalence, or split an `if` or `match`."""
    target = goal.target
    if target.kind == Kind.FORALL:
        yield 0.2
        await goal.step("intros", kind="intro", cost=0.1)
    elif target.calls("And"):
        yield 0.5
        await goal.step("and_intros", kind="conjuncts", cost=0.3)
    elif target.calls("Iff"):
        yield 0.5
        await goal.step("constructor", kind="conjuncts", cost=0.4)
    if _branches(target, goal) and goal.history.count("split") < 6:
        yield 0.8
        await goal.step("split", kind="split", cost=0.3)


def _branches(claim: Term, goal: Goal) -> bool:
    return any(
        (term.kind == Kind.MATCH or term.calls("ite", "dite")) and term.free <= goal.names
        for term in claim.walk()
    )
