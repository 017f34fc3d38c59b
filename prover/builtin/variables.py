"""Level 2: steps that trade one of a goal's variables for something that says more."""

from prover.builtin.goal import Goal, Rounds
from prover.builtin.terms import Term, make, unused
from prover.search.script import call

_JOINS = [f"List.{on}_{by}" for on in ("pairwise", "forall_mem") for by in ("cons", "append")]


async def substitute(goal: Goal) -> Rounds:
    """Put a computed value in the place of the variable that a hypothesis gives it as a name."""
    for hypothesis in (h for h in goal.hypotheses if h.type.calls("Eq")):
        value, name = hypothesis.type.args
        if value.calls("Option.some") and name.calls("Option.some"):
            [value], [name] = value.args, name.args
        computed = any(t.calls("List.foldl", "Id.run", *goal.definitions) for t in value.walk())
        if name.is_var and name.name not in value.free and computed:
            yield 0.1
            await goal.step(f"cases {hypothesis.name}", kind="subst", cost=0.05)
            return


async def join(goal: Goal) -> Rounds:
    """Where a sorted list is the part seen and the rest, say how those two are ordered."""
    orders = {h.name: h.type for h in goal.hypotheses if h.type.calls("List.Pairwise")}
    for h in (h for h in goal.hypotheses if h.type.calls("Eq")):
        whole, parts = h.type.args
        names = [name for name, claim in orders.items() if whole in claim.walk()]
        if names and whole.is_var and parts.calls("HAppend.hAppend"):
            yield 0.22
            script = f"subst {h.name}\n{call('simp only', _JOINS)} at {' '.join(names)}"
            await goal.step(script, kind="join", cost=0.1)
            return


async def eliminate(goal: Goal) -> Rounds:
    """Solve `l + r = n` for an index. `grind` is slow to see that two indices are one."""
    indices = {t.args[1] for t in goal.ground if t.name.startswith("GetElem") and t.args[1:]}
    for total, whole in (h.type.args for h in goal.hypotheses if h.type.calls("Eq")):
        if total.calls("HAdd.hAdd") and total.type == "Nat" and goal.history:
            other, index = total.args
            if index.is_var and index in indices and index.name not in other.free | whole.free:
                yield 0.12
                [value] = await goal.print([make("{0} - {1}", whole, other, type="Nat")])
                script = f"obtain rfl : {index.name} = {value} := by omega"
                await goal.step(script, kind="subst", cost=0.05)
                return


async def name_predecessor(goal: Goal) -> Rounds:
    """In a product or a power, `i - 1` is beyond the ring solver until `i` is `m + 1`."""
    products = (t for t in goal.ground if t.calls("HMul.hMul", "HPow.hPow") and t.type == "Nat")
    factors = (part for t in products for part in t.walk() if _is_predecessor(part))
    if (found := next(factors, None)) and not goal.own_calls(goal.target.walk(), recursive=True):
        yield 0.2
        name = found.args[0].name
        script = (
            f"obtain ⟨{(m := unused('m', goal.names))}, rfl⟩ : ∃ {m}, {name} = {m} + 1 :="
            f" ⟨{name} - 1, by omega⟩\nsimp only [Nat.add_sub_cancel] at *"
        )
        await goal.step(script, kind="subst", cost=0.05)


def _is_predecessor(term: Term) -> bool:
    return term.calls("HSub.hSub") and term.args[0].is_var and term.args[1].name == "1"
