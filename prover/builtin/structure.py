"""Level 2: steps that follow the shape of the goal."""

from prover.builtin.goal import Goal, Rounds
from prover.builtin.terms import Kind, Term
from prover.search.script import call


async def unfold(goal: Goal) -> Rounds:
    """Open the definitions that are not recursive, in the target and then in the hypotheses."""
    plain = [d.spelling for d in goal.definitions.values() if not d.recursive]
    lines = []
    if goal.own_calls(goal.target.walk(), recursive=False):
        lines.append(call("simp only", plain))
    folded = [h.name for h in goal.hypotheses if goal.own_calls(h.type.walk(), recursive=False)]
    if folded:
        lines.append(f"{call('simp only', plain)} at {' '.join(folded)}")
    if lines and "unfold" not in goal.history[:1]:
        yield 0.1
        if not await goal.step("\n".join(lines), kind="unfold", cost=0.05) and len(lines) > 1:
            await goal.step(lines[0], kind="unfold", cost=0.05)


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
