"""Steps that take cases: on an `if` or a `match`, on a value, or on a hypothesis."""

from prover.builtin.description import Local
from prover.builtin.goal import Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import types
from prover.builtin.terms.term import Kind, Term, unique, unused
from prover.search.script import bare, call

MAX_SPLITS = 8
_REDUCTIONS = [f"Option.{f}_{case}" for f in ("map", "elim") for case in ("none", "some")]
# Functions whose value depends on whether their list is empty.
_ENDS = tuple(
    f"List.{name}" for name in ("head", "head?", "head!", "headD", "tail", "getLast?", "isEmpty")
)


@move(Phase.CASES, cost=0.17, step_cost=0.25, at_leaves=True)
async def split(goal: Goal) -> Rounds:
    """Follow an `if` or a `match`: in an equation among the hypotheses, or in the target."""
    if goal.below(Phase.CASES) >= MAX_SPLITS:
        return
    if (inner := _innermost_choice(goal)) is not None:
        yield 0
        if await _cases_on(goal, inner):
            return
    for h in [h for h in goal.hypotheses if h.type.calls("Eq") and _decides(h.type, goal)][:1]:
        yield 0.05
        await goal.step(f"split at {h.name}", cost=0.15)
    if _branches(goal.target, goal):
        # Splitting first does it once for all the premises and conjuncts.
        yield 0.01 if _matches(goal.target, goal) else 0.33
        if await goal.step("split"):
            return
        # `split` gives up on a discriminant that has a branch of its own under a binder.
        if matches := _matches(goal.target, goal):
            await _cases_on(goal, matches[0].args[0])


@move(Phase.CASES, cost=0.13, step_cost=0.05, wait=0.8, limit=6)
async def unblock_match(goal: Goal) -> Rounds:
    """Take cases on the variable of the user's type at which a `match` is stuck.

    `split` cannot do that for a nested pattern or match without leaving a catch-all case behind.
    """
    variables = {variable.name: goal.inductive(variable.type) for variable in goal.variables}
    for name in goal.blocking[:1]:
        if (data := variables.get(name)) and data.is_own and len(data.constructors) <= 4:
            yield 0
            for ending in (" <;> dsimp only at *", ""):
                if await goal.step(f"cases {name}{ending}"):
                    return


@move(Phase.CASES, cost=1.1, step_cost=0.5, at_leaves=True)
async def cases(goal: Goal) -> Rounds:
    """Take cases on a variable that something looks into, or on a hypothesis's alternatives."""
    if goal.below(Phase.CASES) >= MAX_SPLITS:
        return
    priced = [(_price(v, goal), f"cases {v.name}") for v in goal.variables]
    for h in goal.hypotheses:
        if _branches(h.type, goal) and not (h.type.calls("Eq") and _decides(h.type, goal)):
            priced.append((0.5 if h.type.kind == Kind.MATCH else 1.1, f"split at {h.name}"))
        elif h.type.calls("Or"):
            script = f"rcases {h.name} with {h.name} | {h.name}"
            priced.append((0.4 if goal.relations else 1.1, script))
    options = sorted(((p, script) for p, script in priced if p is not None), key=lambda o: o[0])
    for index, (price, script) in enumerate(options[:3]):
        yield price - 1.1 + 0.7 * index
        await goal.step(script, cost=0.5 if price > 1 else 0.2)


def _price(variable: Local, goal: Goal) -> float | None:
    """What it costs to take cases on it. None if that would let no part of the goal compute."""
    data = goal.inductive(variable.type)
    users = [term for term in unique(goal.subterms()) if variable.term in term.args]
    if not data or not users or variable.type == types.INT:
        return None
    if data.is_structure:
        equated = goal.target.calls("Eq") and variable.term in goal.target.args
        worthwhile = data.is_own or data.name == "Prod"
        return (0.3 if equated else 1.1) if worthwhile else None
    inspected = any(user.name in goal.definitions for user in users)
    if not data.recursive:
        simple = data.name in ("Bool", "Option", "Ordering", "Except", "Sum")
        return (0.6 if inspected and data.is_own else 1.1) if data.is_own or simple else None
    if goal.below(Phase.CASES) >= 4:
        return None
    matching = goal.own_calls(users, recursive=False)
    at_end = any(
        user.name in _ENDS
        or (user.name.startswith("GetElem") and user.args[1:2] and not user.args[1].free)
        for user in users
    )
    if not (at_end or (inspected and goal.below(Phase.INDUCT)) or (matching and data.is_own)):
        return None
    # Once a list is known to have a head, naming it costs no case.
    filled = any(h.type.calls("Ne") and h.type.args[-1].calls("List.nil") for h in goal.hypotheses)
    return 0.2 if filled else 1.1


@move(Phase.CASES, cost=0.3, limit=1)
async def spell_out_catch_all(goal: Goal) -> Rounds:
    """Take the cases that a catch-all pattern stood for."""
    if depths := _left_over(goal):
        yield 0 if goal.below(Phase.INDUCT) else 0.3
        scripts = []
        for index, (value, text) in enumerate(
            zip(depths, await goal.arguments(*depths), strict=True), 1
        ):
            link = "" if value.is_var else f"{unused(f'case{index}', goal.names)} : "
            pattern = _lengths(depths[value]) if value.type.head == "List" else "_ | _"
            scripts.append(f"rcases {link}{bare(text)} with {pattern}")
        await goal.step(" <;> ".join(scripts))


def _left_over(goal: Goal) -> dict[Term, int]:
    """The terms of which a catch-all pattern only says what they are not, with how deep it went."""
    depths: dict[Term, int] = {}
    for claim in (h.type for h in goal.hypotheses if h.type.kind == Kind.FORALL):
        parts = list(claim.walk())
        for test in (t for t in parts if parts[-1].calls("False") and t.calls("Eq")):
            value, shape = test.args
            if value.free <= goal.names and value.type.head in ("List", "Option"):
                depth = sum(part.calls("List.cons") for part in shape.walk())
                depths[value] = max(depth, depths.get(value, 1))
    return depths


def _lengths(depth: int) -> str:
    """A pattern for the lists of each length below `depth`, and for all the longer ones."""
    return f"{'_ | ⟨_, ' * depth}_{'⟩' * depth}"


def _matches(claim: Term, goal: Goal) -> list[Term]:
    return [t for t in claim.walk() if t.kind == Kind.MATCH and t.args[0].free <= goal.names]


def _decides(equation: Term, goal: Goal) -> bool:
    """Whether it has a `match`, or says which constructor an `if` gives."""
    left, right = equation.args
    return bool(_matches(equation, goal)) or (
        left.calls("ite", "dite") and right.kind == Kind.CALL and goal.is_constructed(right)
    )


def _innermost_choice(goal: Goal) -> Term | None:
    """What to take cases on where `split` would hide a loop in a hypothesis, or copy variables."""
    searches = (t for t in goal.target.walk() if t.calls("List.find?", "List.findSome?"))
    found = next((t for t in searches if len(t.args) == 2 and t.free <= goal.names), None)
    if found and "Option.elim" in goal.target_symbols:
        return found
    for match in _matches(goal.target, goal):
        if inner := _matches(match.args[0], goal):
            return inner[0].args[0]
        if match.args[0].is_var and any(d.is_proof for d in match.discriminants):
            return match.args[0]
    return None


async def _cases_on(goal: Goal, value: Term) -> bool:
    if goal.is_constructed(value):
        return False
    [text] = await goal.arguments(value)
    link = "" if value.is_var else f"{unused('h', goal.names)} : "
    script = f"cases {link}{bare(text)}"
    endings = [" <;> dsimp only", ""]
    if value.type.head == "Option":
        endings.insert(0, f" <;> {call('simp only', _REDUCTIONS)}")
    for ending in endings if text != "_" else ():
        if await goal.step(script + ending):
            return True
    return False


def _branches(claim: Term, goal: Goal) -> bool:
    return any(
        (term.kind == Kind.MATCH or term.calls("ite", "dite", "cond")) and term.free <= goal.names
        for term in claim.walk()
    )
