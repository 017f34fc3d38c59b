"""Level 2: steps that follow the shape of the goal."""

from contextlib import aclosing

from prover.builtin.goal import Goal, Local, Move, Rounds
from prover.builtin.terms import Kind, Term, unused
from prover.search.node import Step
from prover.search.script import call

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
_OPENERS = ("Option.getD", "Option.get!", "Option.elim")
_REDUCTIONS = [f"Option.{f}_{case}" for f in ("map", "elim") for case in ("none", "some")]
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
    for h in goal.hypotheses:
        sides = h.type.args if h.type.calls("Eq") else ()
        if sides and sides[0].calls("List.findSome?") and sides[1].calls("Option.some"):
            found = f"⟨{fresh('x')}, {fresh('h')}, {fresh('h')}⟩"
            return f"obtain {found} := List.exists_of_findSome?_eq_some {h.name}\nclear {h.name}"
    packed = (h for h in goal.hypotheses if h.type.calls("And", "Exists") and _hides_terms(h.type))
    return "\n".join(f"obtain {pattern(h.type)} := {h.name}" for h in packed)


def _hides_terms(claim: Term) -> bool:
    """Whether it has a witness to name, or a universal claim to instantiate."""
    return any(part.calls("Exists") or part.kind == Kind.FORALL for part in claim.conjuncts())


async def split_cases(goal: Goal) -> Rounds:
    """Follow an `if` or `match`, a variable's constructors, or a hypothesis's alternatives."""
    if goal.history.count("split") >= MAX_SPLITS:
        return
    if (inner := _innermost_choice(goal)) is not None:
        yield 0.17
        if await _cases_on(goal, inner):
            return
    for h in [h for h in goal.hypotheses if h.type.calls("Eq") and _matches(h.type, goal)][:1]:
        yield 0.22
        await goal.step(f"split at {h.name}", kind="split", cost=0.2)
    if _branches(goal.target, goal):
        # Splitting first does it once for all the premises and conjuncts.
        yield 0.18 if _branches(goal.target, goal, matches=True) else 0.5
        if await goal.step("split", kind="split", cost=0.25):
            return
        # `split` gives up on a discriminant that has a branch of its own under a binder.
        matches = _matches(goal.target, goal)
        if matches and await _cases_on(goal, matches[0].args[0]):
            return
    scripts = [f"cases {v.name}" for v in goal.variables if _is_inspected(v, goal)]
    opened = (t.args[0] for t in goal.ground if t.calls(*_OPENERS) and t.args)
    decided = {h.type.args[0] for h in goal.hypotheses if h.type.calls("Eq")}
    options = [t for t in opened if t.args and t.name[:7] != "GetElem" and t not in decided][:1]
    options = [] if "option" in goal.history else options
    for text in filter(None, await goal.print(options) if options else []):
        yield 0.45
        script = f"cases {unused('h', goal.names)} : {' '.join(text.split())}"
        await goal.step(script, kind="option", cost=0.3)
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


def _matches(claim: Term, goal: Goal) -> list[Term]:
    return [t for t in claim.walk() if t.kind == Kind.MATCH and t.args[0].free <= goal.names]


def _innermost_choice(goal: Goal) -> Term | None:
    """What to take cases on where `split` would hide a loop in a hypothesis, or copy variables."""
    searches = (t for t in goal.target.walk() if t.calls("List.find?", "List.findSome?"))
    found = next((t for t in searches if len(t.args) == 2 and t.free <= goal.names), None)
    if found and "Option.elim" in goal.target_symbols:
        return found
    for match in _matches(goal.target, goal):
        if inner := _matches(match.args[0], goal):
            return inner[0].args[0]
        if match.args[0].is_var and any(d.type == "proof" for d in match.discriminants):
            return match.args[0]
    return None


async def _cases_on(goal: Goal, value: Term) -> bool:
    [text] = await goal.print([value])
    link = "" if value.is_var else f"{unused('h', goal.names)} : "
    script = f"cases {link}{' '.join((text or '').split())}"
    reductions = (call("simp only", _REDUCTIONS), "dsimp only")
    for reduction in reductions[value.head_type != "Option" :] if text else ():
        if await goal.step(f"{script} <;> {reduction}", kind="split", cost=0.25):
            return True
    return False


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
