"""Steps that rewrite a goal into another form of itself."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

from prover.builtin.description import Definition
from prover.builtin.goal import Goal
from prover.builtin.library import forms, stock
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.rewriting import opened_at, places, rewrite, rewriting, spreading
from prover.builtin.terms import types
from prover.builtin.terms.term import Kind, Term, outermost
from prover.search.script import at, call

_MONADIC = ("ForIn.forIn", "ForIn'.forIn'", "Bind.bind", "Pure.pure", "Functor.map")
_MAPS = [f"{kind}.{name}" for kind in types.SEQUENCES for name in ("map", "mapIdx", "zipWith")]


@move(Phase.NORMALISE, cost=0.1, step_cost=0.05, wait=2.5, eager=True)
async def unfold(goal: Goal) -> Rounds:
    """Open the definitions that are not recursive and have no theorems, and normalise."""
    # One pass can leave work under a binder whose type it changed, so there may be a second.
    divided = goal.follows(Phase.INTRODUCE, Phase.DIVIDE) and goal.move in goal.path
    if (divided and "List.find?" not in goal.stated) or goal.path[:2] == [goal.move] * 2:
        return
    yield 0
    plain = (d for d in goal.definitions.values() if not d.recursive)
    await _unfold(goal, [d for d in plain if not goal.has_theorems(d)])


@move(Phase.NORMALISE, cost=0.3, step_cost=0.2, wait=0.3, limit=3)
async def unfold_anyway(goal: Goal) -> Rounds:
    """Open the definitions that have theorems: the outermost in the target, and then all."""
    plain = [d for d in goal.definitions.values() if not d.recursive]
    covered = [d for d in plain if goal.has_theorems(d)]
    if not any(d.name in goal.stated for d in covered):
        return
    names = {d.name for d in covered}
    heads = outermost(goal.target, names)
    heads = heads or {name for h in goal.hypotheses for name in outermost(h.type, names)}
    outer = [d for d in covered if d.name in heads] or covered
    yield 0
    await _unfold(goal, [d for d in plain if d in outer or d not in covered])
    if len(outer) < len(covered):
        yield 0.2
        await _unfold(goal, plain)


async def _unfold(goal: Goal, plain: Sequence[Definition]) -> None:
    script = await rewriting(goal, forms.NORMAL, stock.NORMAL, plain)
    scripts = [script]
    if goal.symbols & {"Decidable.decide", "ite"} and (opening := _opening(goal, plain)):
        # `simp` unfolds a condition but not its `Decidable` instance, and then no lemma matches.
        scripts += [
            f"{opening}\n{script.replace('simp', s, 1)}" for s in ("simp", "simp +instances")
        ]
    # The user's theorems may fit the goal only as it stands.
    wait = min(goal.move.wait, 1.0) if goal.theorems and plain else goal.move.wait
    if script and not await rewrite(goal, scripts, wait=wait):
        await rewrite(goal, [await rewriting(goal, [], [], plain)], wait=wait)


def _opening(goal: Goal, definitions: Sequence[Definition]) -> str:
    """`unfold` at each place, with every definition after those that call it."""
    lines = []
    for place, symbols in places(goal).items():
        opened, _ = opened_at(symbols, definitions)
        due = [d for d in definitions if d.spelling in opened and not d.is_method]
        callers = {d.spelling: [c.spelling for c in due if d.name in c.symbols] for d in due}
        if order := " ".join(TopologicalSorter(callers).static_order()):
            lines.append(f"unfold {order}" if place == "⊢" else f"unfold {order} at {place}")
    return "\n".join(reversed(lines))


@move(Phase.NORMALISE, cost=-0.05, step_cost=0.05, wait=2.5)
async def spell_out(goal: Goal) -> Rounds:
    """Write a string literal's characters as a list. Lean is very slow to compute them."""
    lists = (t.args[0] for t in goal.ground if t.calls("String.toList") and t.args)
    texts = [t.name for t in lists if t.kind == Kind.LITERAL and not {*"\\'"} & {*t.name}]
    equations = [
        f"show {text}.toList = [{', '.join(f'{c!r}' for c in text[1:-1])}] by simp"
        for text in texts
    ]
    if equations:
        yield 0
        await goal.step(f"{call('simp only', equations)} at *")


@move(Phase.NORMALISE, cost=0.05, step_cost=0.05, wait=2.5)
async def leave_monad(goal: Goal) -> Rounds:
    """Drop an `Id.run` that has no `do` code left below it."""
    if "Id.run" in goal.stated and goal.stated.isdisjoint(_MONADIC):
        yield 0
        await goal.step("simp only [Id.run] at *")


@move(Phase.NORMALISE, cost=0.15, step_cost=0.05, wait=2)
async def push_negations(goal: Goal) -> Rounds:
    """Turn `¬∃` in hypotheses into `∀`. Left as it is, `grind` instantiates only the outermost."""
    denials = [h.name for h in goal.hypotheses if any(map(_denies_pair, h.type.walk()))]
    if denials and not goal.repeats:
        yield 0
        await goal.step(f"simp only [not_exists, not_and] at {' '.join(denials)}")


def _denies_pair(claim: Term) -> bool:
    return claim.calls("Not") and sum(term.calls("Exists") for term in claim.walk()) > 1


@move(Phase.SIMPLIFY, cost=0.6, at_leaves=True)
async def simplify(goal: Goal) -> Rounds:
    """Simplify with the user's definitions. `simp_all` knows far more lemmas than `grind`."""
    if goal.move in goal.path[:2]:
        return
    yield goal.delay
    definitions = [d.spelling for d in goal.unfoldable]
    definitions += spreading(goal) if goal.definitions else []
    if not await goal.step(call("simp_all", definitions), heartbeats=2000):
        yield 0.6 + goal.delay
        await goal.step(call("simp", definitions), heartbeats=2000)


@move(Phase.NORMALISE, cost=0.35, step_cost=0.4, at_leaves=True)
async def view_pointwise(goal: Goal) -> Rounds:
    """See an element of a list that is built from others as an element of those."""
    if _may_change_view(goal) and any(_is_element_of_built(t, goal) for t in goal.target.walk()):
        yield goal.delay
        await rewrite(goal, [await rewriting(goal, forms.POINTWISE, [])])


@move(Phase.NORMALISE, cost=0.15, step_cost=0.05, wait=0.6, limit=1)
async def read_in_bounds(goal: Goal) -> Rounds:
    """See an element of a mapped list, at an index within its bounds, as the function's value."""
    lookups = (t for t in goal.target.walk() if _is_element_of_built(t, goal))
    if any(t.args[0].calls(*_MAPS) and t.free <= goal.names for t in lookups):
        yield 0
        rules = [rule.text for rule in forms.IN_BOUNDS if goal.library.has(rule.text)]
        await rewrite(goal, [call("simp (disch := grind) only", rules)])


@move(Phase.NORMALISE, cost=0.7, step_cost=0.4, at_leaves=True)
async def view_as_numbers(goal: Goal) -> Rounds:
    """See characters and machine words as numbers."""
    if _may_change_view(goal):
        has_words = any(term.type.head in types.WORDS for term in goal.ground)
        yield goal.delay - (0.45 if has_words else 0)
        script = await rewriting(goal, forms.NUMERIC, stock.NUMERIC)
        if has_words:
            script = script.replace("simp only", "simp", 1)  # It also computes the numerals.
        await rewrite(goal, [script], cost=0.1 if has_words else 0.4)


@move(Phase.NORMALISE, cost=1.0, step_cost=0.4, at_leaves=True)
async def view_by_index(goal: Goal) -> Rounds:
    """See members, `Pairwise`, searches and equations with a reversed list by their indices."""
    if _may_change_view(goal):
        sides = (side for t in goal.ground if t.calls("Eq") for side in t.args)
        yield -0.85 if any(side.calls("List.reverse") for side in sides) else goal.delay
        await rewrite(goal, [await rewriting(goal, forms.BY_INDEX, stock.BY_INDEX)])


@move(Phase.NORMALISE, cost=0.2, step_cost=0.15, limit=1)
async def view_by_counts(goal: Goal) -> Rounds:
    """See a permutation as equal counts of each element, of which `grind` knows far more."""
    if goal.target.calls("List.Perm") and any(side.args for side in goal.target.args):
        # A function's law of permutation comes first, and may be proved in this way.
        calls = goal.own_calls(goal.target.walk(), recursive=True)
        yield 0.4 + 2 * goal.delay if calls else -0.1
        where = [place for place, symbols in places(goal).items() if "List.Perm" in symbols]
        script = at("simp only [List.perm_iff_count]", where)
        lemmas = await goal.stocked(stock.FACTS, goal.symbols | {"List.count", "List.filter"})
        if not await goal.close(f"{script}\n{goal.grind(lemmas)}", heartbeats=3000):
            await goal.step(script)


def _may_change_view(goal: Goal) -> bool:
    views = (view_pointwise, view_as_numbers, view_by_index)
    changed = any(done in views for done in goal.path[:3])
    return not changed and not goal.own_calls(goal.target.walk(), recursive=False)


def _is_element_of_built(term: Term, goal: Goal) -> bool:
    if not term.calls("GetElem?.getElem!", "GetElem?.getElem?", "List.getD") or not term.args:
        return False
    whole = term.args[0]
    return bool(whole.args) and whole.name not in (*goal.definitions, "String.toList", "List.cons")
