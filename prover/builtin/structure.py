"""Level 2: steps that follow the shape of the goal."""

from contextlib import aclosing

from prover.builtin.goal import Goal, Local, Move, Rounds
from prover.builtin.terms import Kind, Term, unused
from prover.search.node import Step

MAX_SPLITS = 6
# Steps that cost no more than this are those that the target itself asks for.
LOSSLESS = 0.3
_SIDES = ("left", "right")
_EXTENSIONALITY = {
    "List": "apply List.ext_getElem",
    "Array": "apply Array.ext",
    "String": "apply String.ext",
    "→": "funext x",
}
_BY_MEMBER = {
    "List.filter": "apply List.filter_congr",
    "List.map": "apply List.map_congr_left",
    "List.countP": "apply List.countP_congr",
}
# Functions whose value depends on whether their list is empty.
_ENDS = tuple(
    f"List.{name}" for name in ("head", "head?", "head!", "headD", "tail", "getLast?", "isEmpty")
)


def at_leaves(move: Move) -> Move:
    """The move, put off where the goal has been divided: its parts are the better place for it."""

    async def rounds(goal: Goal) -> Rounds:
        async with aclosing(move(goal)) as costs:
            async for cost in costs:
                yield cost
                if any(
                    step.kind in ("intro", "conjuncts", "side", "split") for step in _lossless(goal)
                ):
                    yield cost + 2

    return rounds


def _lossless(goal: Goal) -> list[Step]:
    return [step for step in goal.node.steps if step.alive and step.cost <= LOSSLESS]


async def take_apart(goal: Goal) -> Rounds:
    """Introduce, name what hypotheses say exists, or split the target's connective."""
    target = goal.target
    if script := _introduction(goal):
        yield 0.2
        await goal.step(script, kind="intro", cost=0.05)
    elif target.calls("And"):
        yield 0.25
        await goal.step("and_intros", kind="conjuncts", cost=0.2)
    elif target.calls("Iff"):
        yield 0.25
        await goal.step("constructor", kind="conjuncts", cost=0.3)
    elif target.calls("Or"):
        yield 0.3
        texts = [side.text for side in target.args]
        columns = await goal.tree.checker.evaluate(goal.node.goal, texts, inputs=100)
        sides = [(side, c.holds) for side, c in zip(_SIDES, columns, strict=True) if not c.fails]
        for side, confirmed in sides:
            if not confirmed:
                yield 0.8
            await goal.step(side, kind="side", cost=0.25 if confirmed else 0.5, safe=False)
        yield 1.2
        name = unused("h", goal.names)
        script = f"refine Classical.or_iff_not_imp_left.2 fun {name} => ?_"
        await goal.step(script, kind="intro", cost=0.5)


def _introduction(goal: Goal) -> str:
    taken = set(goal.names)

    def fresh(stem: str) -> str:
        taken.add(name := unused(stem, taken))
        return name

    def parts(claim: Term) -> list[str]:
        if claim.calls("And"):
            return [pattern(claim.args[0]), *parts(claim.args[1])]
        if claim.calls("Exists") and (body := claim.args[0]).kind == Kind.FUN:
            return [fresh(body.name), *parts(body.args[1])]
        return [fresh("h")]

    def pattern(claim: Term) -> str:
        found = parts(claim)
        return f"⟨{', '.join(found)}⟩" if len(found) > 1 else found[0]

    claim, names = goal.target, []
    while claim.kind == Kind.FORALL:
        domain = claim.args[0]
        names.append(pattern(domain) if domain.type == "Prop" else fresh(claim.name))
        claim = claim.args[1]
    if claim.calls("Not") and _hides_terms(claim.args[0]):
        names.append(pattern(claim.args[0]))
    if names:
        return f"intro {' '.join(names)}"
    packed = (h for h in goal.hypotheses if h.type.calls("And", "Exists") and _hides_terms(h.type))
    return "\n".join(f"obtain {pattern(h.type)} := {h.name}" for h in packed)


def _hides_terms(claim: Term) -> bool:
    """Whether it has a witness to name, or a universal claim to instantiate."""
    return any(part.calls("Exists") or part.kind == Kind.FORALL for part in claim.conjuncts())


async def split_cases(goal: Goal) -> Rounds:
    """Follow an `if` or `match`, a variable's constructors, or a hypothesis's alternatives."""
    if goal.history.count("split") >= MAX_SPLITS:
        return
    if _branches(goal.target, goal):
        # Splitting first does it once for all the premises and conjuncts.
        yield 0.18 if _branches(goal.target, goal, matches=True) else 0.5
        if await goal.step("split", kind="split", cost=0.25):
            return
        # `split` gives up on a discriminant that has a branch of its own under a binder.
        matched = [term.args[0] for term in goal.target.walk() if term.kind == Kind.MATCH]
        for text in await goal.print([t for t in matched if t.free <= goal.names][:1]):
            script = f"cases {unused('h', goal.names)} : {' '.join((text or '').split())}"
            if text and await goal.step(f"{script} <;> dsimp only", kind="split", cost=0.25):
                return
    scripts = [f"cases {v.name}" for v in goal.variables if _is_inspected(v, goal)]
    opened = (t.args[0] for t in goal.ground if t.calls("Option.getD", "Option.get!") and t.args)
    options = [t for t in opened if t.args and not t.name.startswith("GetElem")][:1]
    for text in filter(None, await goal.print(options) if options else []):
        yield 0.45
        script = f"cases {unused('h', goal.names)} : {' '.join(text.split())}"
        await goal.step(script, kind="split", cost=0.3)
    for h in goal.hypotheses:
        if _branches(h.type, goal):
            scripts.append(f"split at {h.name}")
        elif h.type.calls("Or"):
            scripts.append(f"rcases {h.name} with {h.name} | {h.name}")
    # Once a list is known to have a head, naming it costs no case.
    filled = any(h.type.calls("Ne") and h.type.args[-1].calls("List.nil") for h in goal.hypotheses)
    for index, script in enumerate(scripts[:3]):
        cheap = filled and script.startswith("cases")
        yield (0.2 if cheap else 1.1) + 0.7 * index
        await goal.step(script, kind="split", cost=0.2 if cheap else 0.5)


def _branches(claim: Term, goal: Goal, *, matches: bool = False) -> bool:
    return any(
        (term.kind == Kind.MATCH or (not matches and term.calls("ite", "dite", "cond")))
        and term.free <= goal.names
        for term in claim.walk()
    )


def _is_inspected(variable: Local, goal: Goal) -> bool:
    """Whether knowing its constructor would let some part of the goal compute."""
    if not variable.constructors or variable.type.name == "Int":
        return False
    users = [term for term in goal.ground if variable.term in term.args]
    if not variable.recursive:
        simple = (
            variable.term.head_type in ("Bool", "Option", "Ordering") or "×" in variable.type.name
        )
        return bool(users) and (variable.is_own or simple)
    return goal.history.count("split") < 3 and any(
        user.name in _ENDS
        or (user.name.startswith("GetElem") and user.args[1:2] and not user.args[1].free)
        or (user.name in goal.definitions and "induction" in goal.history)
        for user in users
    )


async def compare(goal: Goal) -> Rounds:
    """Prove an equation part by part."""
    if not goal.target.calls("Eq") or goal.history.count("compare") > 1:
        return
    left, right = goal.target.args
    if left.kind == Kind.CALL and right.calls(left.name) and left.name not in goal.definitions:
        yield 1.0
        script = _BY_MEMBER.get(left.name, "congr 1")
        await goal.step(script, kind="compare", cost=0.5, safe=False, heartbeats=2000)
    if extension := _EXTENSIONALITY.get(left.head_type):
        yield 1.3 + bool(goal.own_calls(goal.target.walk(), recursive=True))
        await goal.step(extension, kind="compare", cost=0.5)
