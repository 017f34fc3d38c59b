"""Level 2: steps that rewrite a goal into another form of itself."""

from collections.abc import Iterable, Sequence

from prover.builtin.goal import Goal, Rounds
from prover.builtin.library import forms
from prover.search.script import call


async def unfold(goal: Goal) -> Rounds:
    """Open the definitions that are not recursive, and bring what they say into normal form."""
    if goal.history[:1] == ["unfold"]:
        return
    plain = [d.spelling for d in goal.definitions.values() if not d.recursive]
    if script := _rewriting(goal, forms.NORMAL, plain):
        yield 0.1
        await goal.step(script, kind="unfold", cost=0.05)


def _rewriting(goal: Goal, rules: Sequence[forms.Rule], definitions: Sequence[str] = ()) -> str:
    """`simp only` with those of the rules that can fire, at the places where they can."""
    parts = {h.name: h.symbols for h in goal.hypotheses} | {"⊢": list(goal.target_symbols)}
    arguments: list[str] = []
    places = []
    for place, symbols in parts.items():
        opened, seen = _open(goal, symbols, definitions)
        if found := [*opened, *goal.shelf.rewrites(rules, seen)]:
            arguments += found
            places.append(place)
    if not places:
        return ""
    arguments.sort(key=lambda argument: argument not in definitions)
    return call("simp only", arguments) + f" at {' '.join(places)}" * (places != ["⊢"])


def _open(
    goal: Goal, symbols: Iterable[str], definitions: Sequence[str]
) -> tuple[list[str], set[str]]:
    """Which of `definitions` a term leads to, and its symbols once they are unfolded."""
    seen, opened = set(symbols), list[str]()
    wanted = [d for d in goal.definitions.values() if d.spelling in definitions]
    while due := [d for d in wanted if d.name in seen and d.spelling not in opened]:
        opened += [d.spelling for d in due]
        seen = seen.union(*(d.symbols for d in due))
    return opened, seen
