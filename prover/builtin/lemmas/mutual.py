"""Induction over two functions that call each other, with a claim guessed for the second."""

from collections.abc import Iterator

from prover.builtin.goal import Goal, Rounds
from prover.builtin.lemmas import types, vocabulary
from prover.builtin.lemmas.scope import Scope
from prover.builtin.lemmas.subjects import free_variables
from prover.builtin.terms import Term, make

# What Lean calls the two claims, for structural and for well-founded recursion.
_MOTIVES = ("motive_2", "motive_1", "motive2", "motive1")


async def induct_mutually(goal: Goal) -> Rounds:
    calls = goal.own_calls(goal.target.walk(), recursive=True)
    calls = [found for found in calls if found.free <= goal.names and _partners(goal, found.name)]
    if not calls or "induction" in goal.history:
        return
    yield 0.3
    changes: dict[Term, Term] = {}
    variables: dict[str, Term] = {}
    targets: list[Term] = []
    for found in calls:
        body = await goal.body(found)
        partner = body and next(
            (t for t in body.term.walk() if t.calls(*_partners(goal, found.name))), None
        )
        if not body or not partner:
            return
        targets = targets or [a for a, p in zip(found.args, body.parameters, strict=True) if p]
        moving = [argument for argument in partner.args if not argument.free <= goal.names]
        for argument in moving:
            taken = goal.names | {v.name for v in variables.values()}
            variables.setdefault(argument.type, types.fresh(argument.type, taken))
        changes[found] = partner.having(
            *(variables[a.type] if a in moving else a for a in partner.args)
        )
    changes |= {target: variables[target.type] for target in targets if target.type in variables}
    claim = goal.target.swap(changes)
    scope = await Scope.of(goal, free_variables(claim))
    for guess in (await scope.true(list(_variants(claim))) if scope else [])[:1]:
        motive, *printed = await goal.print(
            [vocabulary.function(list(variables.values()), guess), *targets]
        )
        for name in _MOTIVES if motive and all(printed) else ():
            principle = f"{calls[0].spelling}.induct ({name} := {' '.join(str(motive).split())})"
            script = f"induction {', '.join(map(str, printed))} using {principle}"
            if await goal.step(script, kind="induction", cost=0.1, safe=False):
                return


def _partners(goal: Goal, name: str) -> list[str]:
    called = set(goal.definitions[name].symbols) - {name}
    return [d.name for d in goal.definitions.values() if d.name in called and name in d.symbols]


def _variants(claim: Term) -> Iterator[Term]:
    """The claim itself, or its opposite, as for even and odd."""
    yield claim
    if claim.calls("Iff", "Eq") and claim.args[1].type in ("Prop", "Bool"):
        left, right = claim.args
        yield claim.having(left, make("¬{0}" if right.type == "Prop" else "!{0}", right))
