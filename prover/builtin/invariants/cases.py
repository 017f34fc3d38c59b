"""The first steps in the goals that an invariant leaves."""

from prover.builtin.goal import Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import build
from prover.builtin.terms.term import Kind, Term, unique
from prover.search.script import at, bare, call

_EXTENSIONS = [
    f"List.{name}"
    for name in ("take_succ_eq_append_getElem", "forall_mem_append", "forall_mem_singleton")
]


@move(Phase.APPLY, cost=-0.1, step_cost=0.05, wait=3, after=(Phase.INDUCT,))
async def apply_hypothesis(goal: Goal) -> Rounds:
    """In a step case, apply the induction hypothesis, which leaves each premise alone."""
    joined = (t.args for t in goal.ground if t.calls("HAppend.hAppend") and t.args[0].is_var)
    eaten = [
        build.operate(seen, "++", build.singleton(rest.args[0]))
        for seen, rest in joined
        if rest.calls("List.cons")
    ]
    for hypothesis in goal.hypotheses:
        claim = hypothesis.type
        if hypothesis.is_induction_hypothesis and claim.kind == Kind.FORALL and not goal.relations:
            yield 0
            ghost = await goal.arguments(*eaten[:1]) if claim.args[0].head == "List" else []
            applied = " ".join([hypothesis.name, *ghost])
            copied = [local.name for local in goal.copied]
            for idle in unique([" ".join([hypothesis.name, *copied]), hypothesis.name]):
                if await goal.step(f"apply {applied} <;> clear {idle}", safe=False):
                    break


@move(Phase.NORMALISE, cost=-0.1, step_cost=0.05, wait=3, after=(Phase.INVARIANT,))
async def read_range(goal: Goal) -> Rounds:
    """After a loop's rule, say what a range's elements and length are, and that all is taken."""
    ranges = [name for name in ("range", "range'") if f"List.{name}" in goal.target_symbols]
    lemmas = [f"List.{part}_{name}" for name in ranges for part in ("length", "getElem")]
    if lemmas or any(count == build.length(xs) for count, xs in _prefixes(goal.target)):
        yield 0
        await goal.step(call("simp only", [*lemmas, "Nat.one_mul", "List.take_length"]))


@move(Phase.NORMALISE, cost=0.1, wait=1.0, limit=1)
async def extend_prefix(goal: Goal) -> Rounds:
    """Show the part done after a step as the part done before it, and one more element."""
    prefixes = _prefixes(goal.target)
    longer = [(n, xs) for n, xs in prefixes if _is_successor(n) and n.free | xs.free <= goal.names]
    if longer and goal.target.kind != Kind.FORALL:
        yield 0
        count, xs = longer[0]
        [before] = await goal.arguments(build.take(xs, count.args[0]))
        script = call("simp (disch := grind) only", _EXTENSIONS)
        # With the prefix out of sight, `grind` has far fewer lemmas to try.
        hidden = f"{script}\ngeneralize {bare(before)} = {goal.fresh('done')} at *"
        if not await goal.step(hidden, safe=False):
            await goal.step(script)


@move(Phase.NORMALISE, cost=0.2, step_cost=0.05, wait=2.5, after=(Phase.INDUCT, Phase.INVARIANT))
async def finish_prefix(goal: Goal) -> Rounds:
    """Where a loop has ended, the part of a list that it has done is all of it."""
    takers = [
        hypothesis.name
        for hypothesis in goal.hypotheses
        if any(t.calls("List.take") and t.free <= goal.names for t in hypothesis.type.walk())
    ]
    if takers:
        yield 0
        await goal.step(at("simp (disch := grind) only [List.take_of_length_le]", takers))


def _prefixes(claim: Term) -> list[tuple[Term, Term]]:
    return [(t.args[0], t.args[1]) for t in claim.walk() if t.calls("List.take") and t.args[1:]]


def _is_successor(number: Term) -> bool:
    if not number.calls("HAdd.hAdd"):
        return False
    return number.args[1] == build.ONE or _is_successor(number.args[1])
