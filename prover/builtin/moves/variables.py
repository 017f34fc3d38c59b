"""Steps that trade one of a goal's variables for something that says more."""

from prover.builtin.goal import Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Term
from prover.search.script import bare


@move(Phase.NORMALISE, cost=0.1, step_cost=0.05, wait=3, eager=True)
async def substitute(goal: Goal) -> Rounds:
    """Solve a hypothesis that equates two constructors, or gives a computed value a name."""
    for hypothesis in (h for h in goal.hypotheses if h.type.calls("Eq")):
        left, right = hypothesis.type.args
        if _is_solved_by_cases(left, right, goal):
            yield 0
            if await goal.step(f"cases {hypothesis.name}"):
                return
            if await goal.step(f"injection {hypothesis.name}"):
                return


def _is_solved_by_cases(left: Term, right: Term, goal: Goal) -> bool:
    if left.head == right.head and left.args and goal.is_constructed(left):
        return left.type not in types.NUMBERS and left != right
    for value, name in ((left, right), (right, left)):
        if name.is_var and name in value.args and goal.is_constructed(value):
            return name.type not in types.NUMBERS  # No value is a part of itself.
        if name.is_var and name.name not in value.free:
            loops = ("List.foldl", "Id.run", *goal.definitions)
            computed = name is right and any(term.calls(*loops) for term in value.walk())
            data = goal.inductive(name.type)
            return computed or bool(data and data.is_own and goal.is_constructed(value))
    return False


@move(Phase.NORMALISE, cost=0.12, step_cost=0.05, wait=3)
async def solve_for_index(goal: Goal) -> Rounds:
    """Solve `l + r = n` for an index. `grind` is slow to see that two indices are one."""
    indices = {t.args[1] for t in goal.ground if t.name.startswith("GetElem") and t.args[1:]}
    for total, whole in (h.type.args for h in goal.hypotheses if h.type.calls("Eq")):
        if total.calls("HAdd.hAdd") and total.type == types.NAT and goal.path:
            other, index = total.args
            if index.is_var and index in indices and index.name not in other.free | whole.free:
                yield 0
                [value] = await goal.arguments(build.operate(whole, "-", other))
                await goal.step(f"obtain rfl : {index.name} = {bare(value)} := by omega")
                return


@move(Phase.NORMALISE, cost=0.3, step_cost=0.05, wait=0.5, limit=2)
async def inline_definitions(goal: Goal) -> Rounds:
    """Write out the `let` variables that an induction left, so that lemmas can match them."""
    mentioned = goal.target.free.union(*(h.type.free for h in goal.hypotheses))
    if goal.proved_theorems and any(v.value and v.name in mentioned for v in goal.locals):
        yield 0
        await goal.step(f"subst {' '.join(v.name for v in reversed(goal.locals) if v.value)}")
