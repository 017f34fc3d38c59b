"""Unfolds, one step at a time, the definitions that the usual unfolding leaves closed."""

from prover import premises
from prover.builtin.goal import Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.premises import STEP_PREMISES, selected
from prover.builtin.moves.rewriting import places
from prover.builtin.terms.term import Term, unique
from prover.search.script import at

MAX_CHOICES = 3


@move(Phase.NORMALISE, cost=0.9, step_cost=0.3, limit=2)
async def unroll(goal: Goal) -> Rounds:
    """Unfold a function that `simp` would unfold without end: once, and in one place."""
    names = unique(found.name for found in _unguarded_calls(goal))
    options = [(name, place) for name in names for place in reversed(_places_of({name}, goal))]
    for rank, (name, place) in enumerate(options[:MAX_CHOICES]):
        yield 0.3 * rank + 2 * goal.delay
        await goal.step(at(f"unfold {goal.spell(name)}", [place]))


@move(Phase.NORMALISE, cost=0.6, step_cost=0.2, limit=2)
async def unfold_foreign(goal: Goal) -> Rounds:
    """Unfold a function of another package that similar proofs unfold.

    One of Lean's own has lemmas that serve better, unless the theorem is about nothing else.
    """
    about_library = not goal.node.parents and not goal.definitions
    if goal.depth or not (goal.theorems or about_library):
        return
    yield goal.delay
    ranked = await selected(goal, STEP_PREMISES)
    found = [p for p in ranked if p.kind == premises.Kind.DEFINITION and p.name in goal.stated]
    found = [p for p in found if not p.own and (about_library or not p.in_toolchain)]
    for rank, premise in enumerate(found[:MAX_CHOICES]):
        if rank or premise.in_toolchain:
            yield goal.delay + 0.4 * rank + (1 if premise.in_toolchain else 0)
        await goal.step(at(f"unfold {premise.spelling}", _places_of({premise.name}, goal)))


def _unguarded_calls(goal: Goal) -> list[Term]:
    calls = goal.own_calls(goal.subterms(), recursive=True)
    return [found for found in calls if not goal.definitions[found.name].guarded]


def _places_of(names: set[str], goal: Goal) -> list[str]:
    return [place for place, symbols in places(goal).items() if not names.isdisjoint(symbols)]
