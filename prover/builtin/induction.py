"""Level 2: induction on the goal as it stands."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from prover.builtin.goal import Goal, Local, Rounds
from prover.builtin.terms import Kind, Term, unused
from prover.search.script import call

MAX_CALLS = 4
FOLDS = ("List.foldl", "List.foldr")
_FEW = ("1", "2", "3")
# A power with the exponent `i + 1`, written so that `i` stands as the hypothesis has it.
_POWERS = ("Nat.pow_succ'", "Int.pow_succ'", "← Nat.div_div_eq_div_mul")


async def induct(goal: Goal) -> Rounds:
    """Follow a recursive function's own cases, or the constructors of one of its arguments."""
    inductions = goal.history.count("induction")
    if inductions > 1:
        return
    closed = [term for term in goal.subterms() if term.free <= goal.names]
    calls = goal.own_calls(closed, recursive=True)[:MAX_CALLS]
    folds = [term for term in closed if term.calls(*FOLDS) and len(term.args) == 3]
    # A lemma of ours was stated for this very induction.
    # Below an invariant, it speaks of the very values that induction would take apart.
    late = -0.5 if goal.node.is_lemma else 3 * inductions + 0.8 * ("invariant" in goal.history)
    yield (0.4 if calls or folds or goal.node.is_lemma else 2.5) + late
    changing = {fold: list(fold.args[1:]) for fold in folds}
    for found in calls:
        if body := await goal.body(found):
            changing[found] = [a for a, p in zip(found.args, body.parameters, strict=True) if p]
    moving = {name for arguments in changing.values() for a in arguments for name in a.free}
    # A position in the list is another one in its tail.
    lookups = (t for t in goal.subterms() if t.name.startswith("GetElem") and len(t.args) > 1)
    moving |= {name for t in lookups if t.args[0].free & moving for name in t.args[1].free}
    plain = [c for c in calls if c in changing and are_free(changing[c], c)]
    # A call on another's result is about that one's recursion.
    plain.sort(key=lambda c: len(goal.own_calls(c.walk(), recursive=True)))
    # One function from two starting values needs the hypothesis for both.
    twice = [c for c in plain if sum(other.name == c.name for other in calls) > 1]
    leads_with_fold = bool(folds) and closed.index(folds[0]) < min(
        map(closed.index, plain), default=len(closed)
    )
    options = [
        (
            0.1 * rank + (0.6 if found in twice or leads_with_fold else 0),
            await _by_function(goal, found, changing[found], moving, calls),
        )
        for rank, found in enumerate(plain)
    ]
    offset = 0 if leads_with_fold or twice else 1.5 if plain else 0.7
    options += [(offset + price, script) for price, script in _by_data(goal, changing, moving)]
    for index, (price, script) in enumerate(sorted(options)):
        if index or price > 0.3:
            yield 0.5 + price + late
        await goal.step(script, kind="induction", cost=max(0.3 + price / 2 + late, 0.1))


async def take_step(goal: Goal) -> Rounds:
    """In a case of an induction, let the other recursive notions in the goal take their step."""
    since = list(takewhile(lambda kind: kind != "induction", goal.history))
    if len(since) == len(goal.history) or not set(since) <= {
        "unfold",
        "intro",
        "conjuncts",
        "simp",
    }:
        return
    sides = goal.target.args if goal.target.calls("Iff") else ()
    shifts = ["← Nat.or_exists_add_one"] * any(map(_seeks_number, goal.target.walk()))
    shifts += ["← Nat.and_forall_add_one"] * any(map(_covers_numbers, sides))
    for shift in shifts:
        # Position 0 goes by itself, and the others line up with those of the hypothesis.
        yield 0.2
        await goal.step(f"rw [{shift}]\n{call('simp_all', _POWERS)}", kind="step", cost=0.05)
    if "Nat.toDigits" in goal.target_symbols:
        yield 0.45
        await goal.step("rw [Nat.toDigits_eq_if (by omega)]\nsplit", kind="step", cost=0.05)
    if attached := [h.name for h in goal.hypotheses if "List.unattach" in h.symbols]:
        # Lean states the hypothesis for a call on a `filter` with membership proofs.
        yield 0.1
        tests = await goal.print([t.args[0] for t in goal.target.walk() if t.calls("List.filter")])
        rules = [*(f"List.unattach_filter (g := {test})" for test in tests), "List.unattach_attach"]
        await goal.step(f"{call('simp', rules)} at {' '.join(attached)}", kind="unfold", cost=0.05)
    for index in _positions_in_cons(goal)[:1]:
        yield 0.3
        await goal.step(f"rcases {index} with _ | {index} <;> simp_all", kind="split", cost=0.1)
    if equations := [h for h in goal.hypotheses if _rewrites_target(h, goal)]:
        yield 0.7
        names = [h.name for h in equations]
        lines = [f"simp only [dite_eq_ite] at {h.name} ⊢" for h in equations if "dite" in h.symbols]
        lines += [call("rw", names), f"clear {' '.join(names)}"]
        await goal.step("\n".join(lines), kind="fertilise", cost=0.3, safe=False)
    claims = {h.name: h.type for h in goal.hypotheses} | {"⊢": goal.target}
    ready = {place: _ready(goal, claim) for place, claim in claims.items()}
    if places := [place for place, names in ready.items() if names]:
        yield 0.55
        script = call("simp only", (name for names in ready.values() for name in names))
        await goal.step(
            f"{script} at {' '.join(places)}".removesuffix(" at ⊢"), kind="step", cost=0.2
        )


async def split_rest(goal: Goal) -> Rounds:
    """Spell out the cases that a catch-all pattern stood for."""
    if "rest" not in goal.history and (scripts := _left_over(goal)):
        yield 0.3 if "induction" in goal.history else 0.6
        printed = await goal.print(list(scripts))
        cases = (
            script.format(text) for script, text in zip(scripts.values(), printed, strict=True)
        )
        await goal.step(" <;> ".join(cases), kind="rest", cost=0.1)


async def split_short(goal: Goal) -> Rounds:
    """Spell out a list that a hypothesis says has only a few elements."""
    for claim in (h.type for h in goal.hypotheses if h.type.calls("LE.le", "LT.lt", "Eq")):
        size, bound = claim.args
        if size.calls("List.length") and bound.kind == Kind.LITERAL and bound.name in _FEW:
            if "short" in goal.history:
                return
            yield 0.8
            [items] = await goal.print(size.args)
            link = "" if size.args[0].is_var else f"{unused('h', goal.names)} : "
            depth = int(bound.name) + (claim.name != "LT.lt")
            await goal.step(f"rcases {link}{items} with {_lengths(depth)}", kind="short", cost=0.2)
            return


def _positions_in_cons(goal: Goal) -> list[str]:
    lookups = (t.args for t in goal.target.walk() if t.name.startswith("GetElem") and t.args[1:])
    indices = (index for whole, index, *_ in lookups if whole.calls("List.cons"))
    return [index.name for index in indices if index.is_var and index.name in goal.names]


def _lengths(depth: int) -> str:
    """A pattern for the lists of each length below `depth`, and for all the longer ones."""
    return f"{'_ | ⟨_, ' * depth}_{'⟩' * depth}"


def _rewrites_target(hypothesis: Local, goal: Goal) -> bool:
    """Whether it is an induction hypothesis that gives the value of a call in the target."""
    claim = hypothesis.type
    if not hypothesis.name.startswith("ih") or not claim.calls("Eq", "Iff"):
        return False
    called = {found.name for found in goal.own_calls(goal.target.walk(), recursive=True)}
    return any(part.calls(*called) for part in claim.args[0].walk())


def _left_over(goal: Goal) -> dict[Term, str]:
    """The terms of which a catch-all pattern only says what they are not, and how to split each."""
    depths: dict[Term, int] = {}
    for claim in (h.type for h in goal.hypotheses if h.type.kind == Kind.FORALL):
        parts = list(claim.walk())
        for test in (t for t in parts if parts[-1].calls("False") and t.calls("Eq")):
            value, shape = test.args
            if value.free <= goal.names and value.head_type in ("List", "Option"):
                depth = sum(part.calls("List.cons") for part in shape.walk())
                depths[value] = max(depth, depths.get(value, 1))
    scripts = {}
    for index, (value, depth) in enumerate(depths.items()):
        link = "" if value.is_var else f"{unused(f'case{index + 1}', goal.names)} : "
        pattern = _lengths(depth) if value.head_type == "List" else "_ | _"
        scripts[value] = f"rcases {link}{{}} with {pattern}"
    return scripts


def is_built(goal: Goal, term: Term) -> bool:
    """Whether it is a constructor with arguments, judging by its name."""
    is_member = (
        term.kind == Kind.CALL and term.name.split(".")[-2:-1] == term.head_type.split(".")[-1:]
    )
    if term.head_type in ("List", "Nat", "Int", "Array", "String"):
        return term.calls("List.cons", "Nat.succ")
    return is_member and bool(term.args) and term.name not in goal.definitions


def _ready(goal: Goal, claim: Term) -> list[str]:
    """The recursive definitions that `claim` calls on a constructor."""
    return [
        found.spelling
        for found in goal.own_calls(claim.walk(), recursive=True)
        if goal.definitions[found.name].guarded and any(is_built(goal, a) for a in found.args)
    ]


async def _by_function(
    goal: Goal, found: Term, changing: Sequence[Term], moving: set[str], calls: Sequence[Term]
) -> str:
    alone = sum(other.name == found.name for other in calls) == 1
    [spelled] = [found.spelling] if alone else await goal.print([found])
    own = {argument.name for argument in changing}
    others = (
        v.name
        for v in goal.variables
        if v.name not in found.free and (v.name in moving or _is_ghost(v.name, own, goal))
    )
    return f"fun_induction {spelled}{_generalizing(others)}"


def _by_data(
    goal: Goal, changing: dict[Term, list[Term]], moving: set[str]
) -> Iterable[tuple[float, str]]:
    """Induction on each variable that recursion follows, with a price for how apt it seems."""
    wanted = moving or goal.target.free
    candidates = [v for v in goal.variables if v.recursive and v.name in wanted]
    folded = {found.args[2] for found in changing if found.calls(*FOLDS)}
    passed = [argument for arguments in changing.values() for argument in arguments]
    candidates.sort(key=lambda v: (v.term not in folded, -passed.count(v.term)))
    for rank, local in enumerate(candidates):
        others = _generalizing(
            v.name for v in goal.variables if v is not local and v.name in wanted
        )
        unguarded = dict.fromkeys(
            found.spelling
            for found, arguments in changing.items()
            if local.term in arguments and not found.calls(*FOLDS)
            if not goal.definitions[found.name].guarded
        )
        if unguarded and local.type.name == "Nat":
            strong = f"induction {local.name} using Nat.strongRecOn{others}"
            yield 0.7 * rank, f"{strong}\nunfold {' '.join(unguarded)}"
        else:
            yield 0.7 * rank, f"induction {local.name}{others}"


def are_free(arguments: Sequence[Term], found: Term) -> bool:
    """Whether they are variables that the call `found` has nowhere else."""
    data = [argument for argument in found.args if argument.type != "proof"]
    return all(
        argument.is_var and data.count(argument) == 1
        for argument in arguments
        if argument.type != "proof"
    )


def _generalizing(names: Iterable[str]) -> str:
    listed = " ".join(names)
    return f" generalizing {listed}" if listed else ""


def _is_ghost(name: str, moving: set[str], goal: Goal) -> bool:
    """A variable that only the hypotheses have, where they tie it to one that changes."""
    ties = (h.type.free for h in goal.hypotheses)
    return name not in goal.target.free and any(name in free and free & moving for free in ties)


def _covers_numbers(term: Term) -> bool:
    return term.kind == Kind.FORALL and term.args[0].name == "Nat"


def _seeks_number(term: Term) -> bool:
    return (
        term.calls("Exists")
        and term.args[0].kind == Kind.FUN
        and term.args[0].args[0].name == "Nat"
    )
