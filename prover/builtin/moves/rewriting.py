"""Builds `simp only` calls that have just the rules and the places where something can happen."""

from collections.abc import Iterable, Sequence

from prover.builtin.description import Definition
from prover.builtin.goal import Goal
from prover.builtin.library.forms import Rule
from prover.builtin.library.stock import Stock
from prover.builtin.terms.term import Kind
from prover.search.checker import Outcome
from prover.search.script import at, call


async def rewrite(goal: Goal, scripts: Sequence[str], **options: float) -> bool:
    """Take the first script that leaves the same as the last, which is the most thorough."""
    outcomes = [await goal.check(s, heartbeats=10_000, closes=False) for s in scripts if s]
    outcomes = [outcome for outcome in outcomes if not outcome.error and _progresses(outcome)]
    left = [[held["statement"] for held in outcome.goals] for outcome in outcomes]
    if not outcomes:
        return False
    return await goal.step(outcomes[left.index(left[-1])].script, safe=True, **options)


def _progresses(outcome: Outcome) -> bool:
    """Whether a rule fired. `simp only` can succeed although none does."""
    return not outcome.goals or "[" in outcome.script or outcome.script.startswith("unfold")


async def rewriting(
    goal: Goal,
    rules: Sequence[Rule],
    extra: Sequence[Stock],
    definitions: Sequence[Definition] = (),
) -> str:
    """`simp only` with those of the rules that can fire, at the places where they can."""
    own: list[str] = []
    library: list[str] = []
    where = []
    for place, symbols in places(goal).items():
        opened, seen = opened_at(symbols, definitions)
        lemmas = await goal.stocked(extra, seen)
        seen = seen.union(*(entry.gives for entry in extra if entry.needs <= seen))
        lemmas += goal.library.rewrites(rules, seen)
        if opened or lemmas:
            own += opened
            library += lemmas
            where.append(place)
    return at(call("simp only", own + library), where) if where else ""


def spreading(goal: Goal) -> list[str]:
    """Rules that turn `∀ x, x = a ∨ p x → q x` into `q a ∧ ...`, which `grind` cannot find."""
    is_due = any(h.type.kind == Kind.FORALL for h in goal.hypotheses)
    return ["or_imp", "forall_and"] if is_due else []


def places(goal: Goal) -> dict[str, Iterable[str]]:
    """The symbols of each hypothesis and of the target, by what `at` calls it."""
    return {**{h.name: h.symbols for h in goal.hypotheses}, "⊢": goal.target_symbols}


def opened_at(
    symbols: Iterable[str], definitions: Sequence[Definition]
) -> tuple[list[str], set[str]]:
    """Which of `definitions` a term leads to, and its symbols once they are unfolded."""
    seen, opened = set(symbols), list[str]()
    while due := [d for d in definitions if d.name in seen and d.spelling not in opened]:
        opened += [d.spelling for d in due]
        seen = seen.union(*(d.symbols for d in due))
    return opened, seen
