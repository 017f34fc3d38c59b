"""Follows a person's hints: the lemmas and definitions to use, and what to induct on."""

from dataclasses import dataclass, field

from prover.builtin.description import Theorem
from prover.builtin.goal import SHORT, Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.induction import generalizing
from prover.builtin.terms import wire
from prover.builtin.terms.term import Kind, Term
from prover.search.hints import mention
from prover.search.script import call


@dataclass
class _Named:
    """What the names to `use` turned out to be. Unknown ones are left out."""

    theorems: list[Theorem] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)


async def hinted_first(goal: Goal, theorems: list[Theorem]) -> list[Theorem]:
    """The theorems that the hints name, and then the rest of `theorems`."""
    by_name = {theorem.name: theorem for theorem in (await _named(goal)).theorems}
    # One that is in both keeps its early place, and the fuller description that Lean gave.
    return list((by_name | {theorem.name: theorem for theorem in theorems}).values())


async def _named(goal: Goal) -> _Named:
    """The theorems and definitions that the hints name. Lean is asked once a search."""
    tree = goal.tree
    if __name__ not in tree.memory:
        found = _Named()
        for name in tree.hints.use:
            outcome = await mention(tree.checker, goal.node.goal, name)
            if outcome.error or name in goal.names:
                continue
            reply = await goal.ask("parse", claims=[f"type_of% @{name}"])
            [root] = reply.get("roots", [None])
            if isinstance(root, int):
                claim = wire.read(reply["nodes"])[root]
                found.theorems.append(_theorem(name, claim, proved=not outcome.rests_on))
            else:
                found.definitions.append(name)
        tree.memory[__name__] = found
    named: _Named = tree.memory[__name__]
    return named


def _theorem(name: str, claim: Term, *, proved: bool) -> Theorem:
    conclusion = claim
    while conclusion.kind == Kind.FORALL:
        conclusion = conclusion.body
    rewrites = conclusion.calls("Eq", "Iff")
    return Theorem(
        name=name,
        symbols=_constants(claim),
        subject=_constants(conclusion.args[0] if rewrites else conclusion),
        result=_constants(conclusion.args[1]) if rewrites else [],
        head=conclusion.head,
        rewrites=rewrites,
        is_grind=False,
        proved=proved,
    )


def _constants(term: Term) -> list[str]:
    return list(dict.fromkeys(part.name for part in term.walk() if part.kind == Kind.CALL))


@move(Phase.CLOSE, cost=-0.05)
async def use_hints(goal: Goal) -> Rounds:
    """`simp` and `grind` with the hinted names alone, and then beside the goal's definitions."""
    named = await _named(goal)
    theorems = [theorem.name for theorem in named.theorems]
    if not (names := [*named.definitions, *theorems]):
        return
    yield 0
    await goal.close(call("simp", names), heartbeats=SHORT)
    await goal.close_leniently(call("grind", names), heartbeats=SHORT)
    yield 0.1
    await goal.close(call("simp_all", names), heartbeats=2 * SHORT)
    await goal.close_leniently(goal.grind(names), heartbeats=2 * SHORT)
    if theorems:
        # As a hypothesis, a lemma is used even if `grind` finds no pattern in its conclusion.
        yield 0.3
        facts = [f"have := @{name}" for name in theorems]
        await goal.close("\n".join([*facts, goal.grind()]), heartbeats=3 * SHORT)


@move(Phase.NORMALISE, cost=0.08, step_cost=0.05, limit=2)
async def unfold_hinted(goal: Goal) -> Rounds:
    """Unfold the hinted definitions once, wherever they stand."""
    if (definitions := (await _named(goal)).definitions) and not goal.repeats:
        yield 0
        if not await goal.step(f"unfold {' '.join(definitions)}"):
            await goal.step(f"{call('simp only', definitions)} at *", heartbeats=2000)


@move(Phase.INDUCT, cost=0.02, step_cost=0.02, wait=1.5)
async def induct_as_hinted(goal: Goal) -> Rounds:
    """Induct on the next hinted variable or hypothesis, or along the hinted function."""
    remaining = goal.tree.hints.induct[goal.below(Phase.INDUCT) :]
    if not remaining or goal.depth:
        return
    name = remaining[0]
    # An inner induction is needed in few of the outer one's cases.
    yield 0.5 if goal.below(Phase.INDUCT) else 0
    bound = [] if name in goal.names else _binders_up_to(name, goal.target)
    opening = f"intro {' '.join(bound)}\n" if bound else ""
    if not bound and name not in goal.names:
        if not await goal.step(f"fun_induction {name}"):
            await goal.step(f"intros\nfun_induction {name}")
        return
    fixed = {name}.union(*(local.type.free for local in goal.locals if local.name == name))
    others = [v for v in (*(v.name for v in goal.variables), *bound) if v not in {*fixed, "_"}]
    # Which variables have to vary in the hypothesis is not known, so both extremes are tried.
    for index, clause in enumerate(dict.fromkeys((generalizing(others), ""))):
        if index:
            yield 0.3
        await goal.step(f"{opening}induction {name}{clause}")


def _binders_up_to(name: str, target: Term) -> list[str]:
    """What `intro` must be given to reach `name`. Empty if the target does not bind it."""
    names = []
    while target.kind == Kind.FORALL:
        names.append(target.name if target.name == name or target.name in target.body.free else "_")
        if target.name == name:
            return names
        target = target.body
    return []
