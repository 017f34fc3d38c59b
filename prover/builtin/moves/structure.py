"""Steps that follow the connectives of the goal."""

from prover.builtin.goal import Goal
from prover.builtin.move import Move, Phase, Rounds, move
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Kind, Term, unused
from prover.search.node import State

_EXTENSIONALITY = {
    "List": "apply List.ext_getElem",
    "Array": "apply Array.ext",
    "String": "apply String.ext",
}
# Functions that build a sequence place by place.
_INDEXED = ("List.range", "List.ofFn", "List.set", "Array.range", "Array.ofFn", "Array.extract")
_BY_MEMBER = {
    "List.filter": "apply List.filter_congr",
    "List.map": "apply List.map_congr_left",
    "List.countP": "apply List.countP_congr",
}


@move(Phase.INTRODUCE, cost=0.2, step_cost=0.05, wait=1.0, at_leaves=True)
async def introduce(goal: Goal) -> Rounds:
    """Introduce the target's premises, or name the parts of what hypotheses say."""
    if script := _introduction(goal):
        # An induction or an invariant is better served by the hypotheses as they are.
        late = goal.delay if script.startswith("obtain") else 0
        yield _eagerly(goal, introduce) or late
        await goal.step(script)


@move(Phase.DIVIDE, cost=0.25, step_cost=0.2, at_leaves=True)
async def divide(goal: Goal) -> Rounds:
    """Prove each part of a conjunction, an equivalence or a `Prop` structure."""
    data = goal.inductive(goal.target)
    if _introduction(goal):
        return
    if goal.target.calls("And"):
        yield 0
        await goal.step("and_intros")
    elif data and data.is_structure:
        yield _eagerly(goal, divide)
        lossless = bool(goal.relations)
        await goal.step("constructor", cost=0.1 if lossless else 0.3, wait=1 if lossless else 0.1)


@move(Phase.DIVIDE, cost=0.45, step_cost=0.05, limit=1)
async def assume_first_part(goal: Goal) -> Rounds:
    """Prove the rest of a conjunction from its first part, once that is proved.

    `grind` could prove that part again, but cannot think of a term which only it mentions.
    """
    if not goal.target.calls("And") or _introduction(goal):
        return
    first, rest = goal.target.args
    known = {t for claim in (rest, *(h.type for h in goal.hypotheses)) for t in claim.walk()}
    calls = (t for t in first.walk() if t.args and not t.is_claim and t.free <= goal.names)
    if all(t in known or t.calls(*build.OPERATIONS.values()) for t in calls):
        return
    for cost in (0, 0.5):
        yield cost
        firsts = (step.subgoals[:1] for step in goal.node.steps if step.move == divide.name)
        if any(part.state == State.PROVED for first in firsts for part in first):
            await goal.step("refine (and_iff_left_of_imp ?_).2 ?_")
            return


def _eagerly(goal: Goal, move: Move) -> float:
    """The discount that puts `move` before the closers, among relations and theorems.

    There `grind` is slow, and other moves need the parts.
    """
    return -move.cost - 0.005 if goal.path and (goal.relations or goal.proved_theorems) else 0


@move(Phase.DIVIDE, cost=0.3, step_cost=0.25, at_leaves=True)
async def choose_side(goal: Goal) -> Rounds:
    """Prove the side of a disjunction that testing does not refute."""
    if not goal.target.calls("Or") or _introduction(goal):
        return
    yield 0
    columns = await goal.evaluate(goal.target.args, inputs=100)
    for side, column in zip(("left", "right"), columns, strict=True):
        if column.fails:
            continue
        if not column.holds:
            yield 0.5
        await goal.step(side, cost=0.25 if column.holds else 0.5, safe=False)


def _introduction(goal: Goal) -> str:
    taken = set(goal.names)

    def fresh(stem: str) -> str:
        taken.add(name := unused(stem, taken))
        return name

    def parts(claim: Term) -> list[str]:
        if claim.calls("And"):
            return [pattern(claim.args[0]), *parts(claim.args[1])]
        if claim.calls("Exists") and (inner := claim.args[0]).kind == Kind.FUN:
            return [fresh(inner.name), *parts(inner.body)]
        return [fresh("h")]

    def pattern(claim: Term) -> str:
        found = parts(claim)
        return f"⟨{', '.join(found)}⟩" if len(found) > 1 else found[0]

    claim, names = goal.target, []
    while claim.kind == Kind.FORALL:
        domain = claim.args[0]
        names.append(pattern(domain) if domain.is_claim else fresh(claim.name))
        claim = claim.body
    if claim.calls("Not") and _hides_terms(claim.args[0], goal):
        names.append(pattern(claim.args[0]))
    elif claim.calls("HasSubset.Subset", "List.Subset") and not names:
        names += [fresh("x"), fresh("h")]
    if names:
        return f"intro {' '.join(names)}"
    for h in goal.hypotheses:
        sides = h.type.args if h.type.calls("Eq") else ()
        if sides and sides[0].calls("List.findSome?") and sides[1].calls("Option.some"):
            found = f"⟨{fresh('x')}, {fresh('h')}, {fresh('h')}⟩"
            return f"obtain {found} := List.exists_of_findSome?_eq_some {h.name}\nclear {h.name}"
    packed = (h for h in goal.hypotheses if h.type.calls("And", "Exists"))
    return "\n".join(
        f"obtain {pattern(h.type)} := {h.name}" for h in packed if _hides_terms(h.type, goal)
    )


def _hides_terms(claim: Term, goal: Goal) -> bool:
    """Whether it has a witness to name, a universal claim to instantiate, or a derivation."""
    return any(
        part.calls("Exists")
        or part.kind == Kind.FORALL
        or any(part.calls(relation.name) for relation in goal.relations)
        for part in claim.conjuncts()
    )


@move(Phase.DIVIDE, cost=1.0, step_cost=0.5, limit=2)
async def compare_arguments(goal: Goal) -> Rounds:
    """Prove that two calls of one function are equal by their arguments."""
    if goal.target.calls("Eq"):
        left, right = goal.target.args
        if left.kind == Kind.CALL and right.calls(left.name) and left.name not in goal.definitions:
            exact = goal.is_constructed(left) and left.type not in types.NUMBERS
            exact = exact and left.type.head not in types.SEQUENCES
            yield -0.75 if exact else 0
            script = _BY_MEMBER.get(left.name, "congr 1")
            await goal.step(script, safe=exact, heartbeats=2000, cost=0.1 if exact else 0.5)


@move(Phase.DIVIDE, cost=0.3, step_cost=0.15, limit=3)
async def extensionality(goal: Goal) -> Rounds:
    """Prove two functions, sequences or structures equal part by part."""
    if not goal.target.calls("Eq"):
        return
    type = goal.target.args[0].type
    data = goal.inductive(type)
    if type.kind == Kind.FORALL:
        is_due = any(s.kind == Kind.FUN or s.head in goal.definitions for s in goal.target.args)
        yield -0.1 if is_due else 0.3
        names = list[str]()
        while type.kind == Kind.FORALL:
            stem = type.name if type.name.isidentifier() and type.name != "_" else "x"
            names.append(unused(stem, {*goal.names, *names}))
            type = type.body
        await goal.step(f"funext {' '.join(names)}")
    elif script := _EXTENSIONALITY.get(type.head):
        indexed = not goal.target_symbols.isdisjoint(_INDEXED)
        recurs = goal.own_calls(goal.target.walk(), recursive=True)
        yield (0.1 if indexed else 1) + (1 if recurs else 0)
        await goal.step(script, cost=0.15 if indexed else 0.5)
    elif type.head in (*types.WORDS, "BitVec") or all(map(goal.is_constructed, goal.target.args)):
        return
    elif not data or data.is_structure:
        yield 0.3
        await goal.step("ext1", cost=0.3)
