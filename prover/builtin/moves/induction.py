"""Induction on the goal's functions and data, and the steps that follow in each case."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from prover.builtin.goal import Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import types
from prover.builtin.terms.term import Kind, Term
from prover.search.script import at, bare, call

MAX_CALLS = 4
FOLDS = ("List.foldl", "List.foldr")
# Loops in a monad, with the place of their list among the arguments.
_MONADIC_LOOPS = {
    "List.foldlM": 2,
    "List.foldrM": 2,
    "List.mapM": 1,
    "List.filterMapM": 1,
    "List.forM": 0,
    "ForM.forM": 0,
    "ForIn.forIn": 0,
}
# A power with the exponent `i + 1`, written so that `i` stands as the hypothesis has it.
_POWERS = ("Nat.pow_succ'", "Int.pow_succ'", "← Nat.div_div_eq_div_mul")


@move(Phase.INDUCT, cost=0.4, step_cost=0.3, wait=0.7)
async def induct(goal: Goal) -> Rounds:
    """Follow a recursive function's own cases, or the constructors of one of its arguments."""
    inductions = goal.below(Phase.INDUCT)
    if inductions > 1:
        return
    calls = goal.own_calls(goal.ground, recursive=True)[:MAX_CALLS]
    folds = [term for term in goal.ground if _list_of(term, goal)]
    late = 3 * inductions + (0.8 if goal.below(Phase.INVARIANT) else 0)
    if goal.node.is_lemma:
        late = -0.5  # A lemma of ours was stated for this very induction.
    # With the user's theorems at hand, or in a monad, a conjecture is less likely to be needed.
    if not inductions and (
        goal.proved_theorems
        or "Bind.bind" in goal.symbols
        or any(fold.calls(*_MONADIC_LOOPS) for fold in folds)
    ):
        late -= 0.23
    if not goal.node.is_lemma and not any(_invites_induction(c, goal) for c in calls + folds):
        late += 0.6
    elif goal.below(Phase.CASES) and not any(map(goal.target.contains, calls + folds)):
        late += 0.3  # Cases have taken the data apart, and only hypotheses still speak of it.
    if calls or folds or goal.node.is_lemma:
        yield late
    else:
        yield late + (0.6 if goal.theorems else 1.5)
    changing = {fold: [a for a in fold.args if not a.is_function] for fold in folds}
    for found in calls:
        if body := await goal.body(found):
            changing[found] = body.changing
    moving = {name for arguments in changing.values() for a in arguments for name in a.free}
    # A position in the list is another one in its tail.
    lookups = (t for t in goal.subterms() if t.name.startswith("GetElem") and len(t.args) > 1)
    moving |= {name for t in lookups if t.args[0].free & moving for name in t.args[1].free}
    moving |= _threaded(goal, list(changing))
    # A rule may need its premise at other values of all that the predicate relates.
    if any(relation.recursive and goal.target.calls(relation.name) for relation in goal.relations):
        moving |= goal.target.free
    plain = [c for c in calls if c in changing and are_free(changing[c], c)]
    # A call on another's result is about that one's recursion.
    plain.sort(key=lambda c: len(goal.own_calls(c.walk(), recursive=True)))
    # A call whose result is known has the fewest cases left.
    equations = (h.type.args for h in goal.hypotheses if h.type.calls("Eq"))
    decided = [left for left, right in equations if right.type.calls("Option", "Except")]
    plain.sort(key=lambda c: c not in decided)
    # One function from two starting values needs the hypothesis for both.
    twice = [c for c in plain if sum(other.name == c.name for other in calls) > 1]
    leads_with_fold = bool(folds) and goal.ground.index(folds[0]) < min(
        map(goal.ground.index, plain), default=len(goal.ground)
    )
    options = [
        (
            0.1 * rank + (0.6 if found in twice or leads_with_fold else 0),
            await _by_function(goal, found, changing[found], moving, calls),
        )
        for rank, found in enumerate(plain)
    ]
    offset = 0 if leads_with_fold or twice else 0.9 if plain else 0.3
    options += [(offset + price, script) for price, script in _by_data(goal, changing, moving)]
    for index, (price, script) in enumerate(sorted(options)):
        if index or price > 0.3:
            yield 0.1 + price + late
        await goal.step(script, cost=max(0.3 + price / 2 + late, 0.1))


def _invites_induction(found: Term, goal: Goal) -> bool:
    """Whether the call is in the target or an equation, and not on one of the user's trees."""
    claims = [goal.target, *(h.type for h in goal.hypotheses if h.type.calls("Eq", "Ne"))]
    if not any(claim.contains(found) for claim in claims):
        return False
    data = (goal.inductive(a.type) for a in found.args if a.args and goal.is_constructed(a))
    return not any(kind and kind.is_own and kind.recursive for kind in data)


def _list_of(term: Term, goal: Goal) -> Term | None:
    """The list that a fold, a total, or a loop in a monad other than `Id` goes through."""
    if term.calls("List.sum") and term.args and term.args[0].calls("List.map"):
        return term.args[0].args[-1]
    if term.calls(*FOLDS):
        return term.args[2] if len(term.args) == 3 else None
    place = _MONADIC_LOOPS.get(term.head, len(term.args))
    if place >= len(term.args) or term.args[place].type.head != "List":
        return None
    return None if f"{term.name}/Id" in goal.stated else term.args[place]


def _threaded(goal: Goal, calls: Sequence[Term]) -> set[str]:
    """The variables that a recursive action is run on, or that its result is said to be."""
    users = (t for t in goal.ground if t.args and t.args[0] in calls and not t.is_claim)
    names = {name for user in users for given in user.args[1:] for name in given.free}
    for equation in (h.type for h in goal.hypotheses if h.type.calls("Eq")):
        left, right = equation.args
        if any(left.contains(found) for found in calls):
            names |= right.free - left.free
    return names


def _in_case(goal: Goal) -> bool:
    """Whether this is a case of an induction, at most unfolded, simplified and taken apart."""
    since = list(takewhile(lambda done: done.phase != Phase.INDUCT, goal.path))
    mild = (Phase.NORMALISE, Phase.INTRODUCE, Phase.DIVIDE, Phase.SIMPLIFY)
    fresh = goal.move not in since and all(done.phase in mild for done in since)
    return len(since) < len(goal.path) and fresh


@move(Phase.NORMALISE, cost=0.55, step_cost=0.2, limit=4)
async def take_step(goal: Goal) -> Rounds:
    """Unfold the recursive functions that are called on a constructor."""
    claims = {h.name: h.type for h in goal.hypotheses} | {"⊢": goal.target}
    ready = {place: _ready(goal, claim) for place, claim in claims.items()}
    if (places := [place for place, names in ready.items() if names]) and not goal.repeats:
        # `grind` can take this step by itself, but can then use no other move on the result.
        beyond_grind = goal.relations or goal.theorems or "Bind.bind" in goal.symbols
        if beyond_grind or _in_case(goal):
            yield -0.4 if beyond_grind else 0
            names = (name for names in ready.values() for name in names)
            await goal.step(
                at(call("simp only", names), places), cost=0.05 if beyond_grind else 0.2
            )


@move(Phase.NORMALISE, cost=0.15, step_cost=0.05, wait=1.0, limit=2)
async def step_fold(goal: Goal) -> Rounds:
    """Take a fold's first turn, so that its laws can be stated for the rest of the list."""
    folds = [t for t in goal.target.walk() if t.calls(*FOLDS) and t.args[-1].calls("List.cons")]
    if folds and _in_case(goal):
        yield 0
        await goal.step(call("simp only", (f"{fold.name}_cons" for fold in folds)))


def _ready(goal: Goal, claim: Term) -> list[str]:
    return [
        goal.spell(found.name)
        for found in goal.own_calls(claim.walk(), recursive=True)
        if goal.definitions[found.name].guarded
        if any(
            (a.kind == Kind.CALL and goal.is_constructed(a)) or a.number == 0 for a in found.args
        )
    ]


@move(Phase.NORMALISE, cost=0.2, step_cost=0.05)
async def shift_positions(goal: Goal) -> Rounds:
    """In a step case, let position 0 go by itself, so that the rest line up with the hypothesis."""
    # Only a step to a constructor moves the positions. One from `i` to `i + 1` in a loop does not.
    if not _in_case(goal) or goal.proves_invariant:
        return
    shifts = []
    if any(map(_seeks_number, goal.target.walk())):
        shifts.append("← Nat.or_exists_add_one")
    if goal.target.calls("Iff") and any(map(_covers_numbers, goal.target.args)):
        shifts.append("← Nat.and_forall_add_one")
    for shift in shifts:
        yield 0
        await goal.step(f"rw [{shift}]\n{call('simp_all', _POWERS)}", heartbeats=2500)
    lookups = (t.args for t in goal.target.walk() if t.name.startswith("GetElem") and t.args[1:])
    indices = (index for whole, index, *_ in lookups if whole.calls("List.cons"))
    for index in [i.name for i in indices if i.is_var and i.name in goal.names][:1]:
        yield 0.1
        await goal.step(f"rcases {index} with _ | {index} <;> simp_all", cost=0.1)


@move(Phase.NORMALISE, cost=0.45, step_cost=0.05)
async def next_digit(goal: Goal) -> Rounds:
    """In a step case, unfold `Nat.toDigits` once, as the user's recursion on `n / 10` does."""
    if _in_case(goal) and "Nat.toDigits" in goal.target_symbols:
        yield 0
        await goal.step("rw [Nat.toDigits_eq_if (by omega)]\nsplit")


@move(Phase.NORMALISE, cost=0.1, step_cost=0.05, wait=2.5)
async def unattach(goal: Goal) -> Rounds:
    """Drop the membership proofs that Lean puts in the hypothesis for a call on a `filter`."""
    attached = [h.name for h in goal.hypotheses if "List.unattach" in h.symbols]
    if attached and _in_case(goal):
        yield 0
        filters = (t.args[0] for t in goal.target.walk() if t.calls("List.filter"))
        rules = [f"List.unattach_filter (g := {bare(g)})" for g in await goal.arguments(*filters)]
        await goal.step(at(call("simp", [*rules, "List.unattach_attach"]), attached))


async def _by_function(
    goal: Goal, found: Term, changing: Sequence[Term], moving: set[str], calls: Sequence[Term]
) -> str:
    spelled = goal.spell(found.name)
    if sum(other.name == found.name for other in calls) > 1:
        spelled = bare((await goal.arguments(found))[0])
    own = {argument.name for argument in changing}
    others = (
        v.name
        for v in goal.variables
        if v.name not in found.free and (v.name in moving or _is_ghost(v.name, own, goal))
    )
    return f"fun_induction {spelled}{generalizing(others)}"


def _by_data(
    goal: Goal, changing: dict[Term, list[Term]], moving: set[str]
) -> Iterable[tuple[float, str]]:
    """Induction on each variable that recursion follows, with a price for how apt it seems."""
    wanted = moving or goal.target.free
    recursive = (v for v in goal.variables if (data := goal.inductive(v.type)) and data.recursive)
    # A variable that the target has only as an implicit argument is in the type of another.
    indices = {name for v in goal.variables if v.name in wanted for name in v.type.free}
    candidates = [v for v in recursive if v.name in wanted or v.name in indices]
    folded = {_list_of(found, goal) for found in changing}
    passed = [argument for arguments in changing.values() for argument in arguments]
    candidates.sort(
        key=lambda v: (v.term not in folded, v.type == types.NAT, -passed.count(v.term))
    )
    for rank, local in enumerate(candidates):
        price = 0.6 * rank + (0.9 if passed and local.term not in passed else 0)
        free = (v for v in goal.variables if v is not local and local.name not in v.type.free)
        others = generalizing(v.name for v in free if v.name in wanted)
        unguarded = dict.fromkeys(
            goal.spell(found.name)
            for found, arguments in changing.items()
            if local.term in arguments and found.name in goal.definitions
            if not goal.definitions[found.name].guarded
        )
        if unguarded and local.type == types.NAT:
            strong = f"induction {local.name} using Nat.strongRecOn{others}"
            yield price, f"{strong}\nunfold {' '.join(unguarded)}"
        else:
            yield price, f"induction {local.name}{others}"


def are_free(arguments: Sequence[Term], found: Term) -> bool:
    """Whether they are variables that the call `found` has nowhere else."""
    data = [argument for argument in found.args if not argument.is_proof]
    return all(a.is_var and data.count(a) == 1 for a in arguments if not a.is_proof)


def generalizing(names: Iterable[str]) -> str:
    listed = " ".join(names)
    return f" generalizing {listed}" if listed else ""


def _is_ghost(name: str, moving: set[str], goal: Goal) -> bool:
    """Whether only the hypotheses have the variable, and they tie it to one that changes."""
    ties = (h.type.free for h in goal.hypotheses)
    return name not in goal.target.free and any(name in free and free & moving for free in ties)


def _covers_numbers(term: Term) -> bool:
    return term.kind == Kind.FORALL and term.args[0] == types.NAT


def _seeks_number(term: Term) -> bool:
    return term.calls("Exists") and types.parameters(term.args[0].type) == [types.NAT]
