"""Level 2: steps that rewrite a goal into another form of itself."""

from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter

from prover.builtin.goal import Definition, Goal, Rounds
from prover.builtin.library import forms, stock
from prover.builtin.library.stock import Stock
from prover.builtin.terms import Kind, Term
from prover.search.checker import Outcome
from prover.search.script import call

_MONADIC = ("ForIn.forIn", "ForIn'.forIn'", "Bind.bind", "Pure.pure", "Functor.map")


async def unfold(goal: Goal) -> Rounds:
    """Open the definitions that are not recursive, and bring what they say into normal form."""
    # One pass can leave work under a binder whose type it changed, so there may be a second.
    divided = goal.history[:1] in (["intro"], ["conjuncts"]) and "unfold" in goal.history
    divided &= "List.find?" not in goal.stated
    if divided or goal.history[:2] == ["unfold", "unfold"]:
        return
    plain = [d for d in goal.definitions.values() if not d.recursive]
    yield 0.1
    script = await _rewriting(goal, forms.NORMAL, stock.NORMAL, plain)
    scripts = [script]
    if goal.symbols & {"Decidable.decide", "ite"} and (opening := _opening(goal, plain)):
        # `simp` unfolds a condition but not its `Decidable` instance, and then no lemma matches.
        scripts += [
            f"{opening}\n{script.replace('simp', s, 1)}" for s in ("simp", "simp +instances")
        ]
    if script and not await _rewrite(goal, scripts, kind="unfold", cost=0.05):
        await _rewrite(goal, [await _rewriting(goal, [], [], plain)], kind="unfold", cost=0.05)


def _opening(goal: Goal, definitions: Sequence[Definition]) -> str:
    """`unfold` at each place, with every definition after those that call it."""
    lines = []
    for place, symbols in _places(goal).items():
        opened, _ = _open(symbols, definitions)
        due = [d for d in definitions if d.spelling in opened]
        callers = {d.spelling: [c.spelling for c in due if d.name in c.symbols] for d in due}
        if order := " ".join(TopologicalSorter(callers).static_order()):
            lines.append(f"unfold {order}" + f" at {place}" * (place != "⊢"))
    return "\n".join(reversed(lines))


async def spell_out(goal: Goal) -> Rounds:
    """Write a string literal's characters as a list. Lean is very slow to compute them."""
    lists = (t.args[0] for t in goal.ground if t.calls("String.toList") and t.args)
    texts = [t.name for t in lists if t.kind == Kind.LITERAL and not {*"\\'"} & {*t.name}]
    equations = [
        f"show {text}.toList = [{', '.join(f'{c!r}' for c in text[1:-1])}] by simp"
        for text in texts
    ]
    if equations:
        yield -0.05
        await goal.step(f"{call('simp only', equations)} at *", kind="unfold", cost=0.05)


async def leave_monad(goal: Goal) -> Rounds:
    """Drop an `Id.run` that has no `do` code left below it."""
    if "Id.run" in goal.stated and goal.stated.isdisjoint(_MONADIC):
        yield 0.05
        await goal.step("simp only [Id.run] at *", kind="unfold", cost=0.05)


async def mirror(goal: Goal) -> Rounds:
    """Say place by place that a list is its own reverse, as a loop that checks it does."""
    pairs = (t.args[::way] for t in goal.ground if t.calls("Eq") for way in (1, -1))
    if any(a.calls("List.reverse") and a.args == (b,) for a, b in pairs):
        yield 0.15
        await _rewrite(goal, [await _rewriting(goal, [], stock.MIRRORED)], kind="view", cost=0.2)


async def push_negations(goal: Goal) -> Rounds:
    """Turn `¬∃` in hypotheses into `∀`. Left as it is, `grind` instantiates only the outermost."""
    denials = [h.name for h in goal.hypotheses if any(map(_denies_pair, h.type.walk()))]
    if denials and goal.history[:1] != ["push"]:
        yield 0.15
        script = f"simp only [not_exists, not_and] at {' '.join(denials)}"
        await goal.step(script, kind="push", cost=0.05)


def _denies_pair(claim: Term) -> bool:
    return claim.calls("Not") and sum(term.calls("Exists") for term in claim.walk()) > 1


async def simplify(goal: Goal) -> Rounds:
    """`simp_all` knows far more lemmas than `grind`, which can often finish what it leaves."""
    if "simp" in goal.history[:2]:
        return
    yield 0.6 + goal.delay
    definitions = [d.spelling for d in goal.definitions.values() if d.guarded]
    for tactic in ("simp_all", "simp"):
        if await goal.step(call(tactic, definitions), kind="simp", cost=0.1, heartbeats=2000):
            return
        yield 1.2 + goal.delay


async def change_view(goal: Goal) -> Rounds:
    """See lists element by element, their members by index, and characters as numbers."""
    if "view" in goal.history[:3] or goal.own_calls(goal.target.walk(), recursive=False):
        return
    views = [(forms.NUMERIC, stock.NUMERIC, 0.7), (forms.BY_INDEX, stock.BY_INDEX, 1.0)]
    if any(_is_element_of_built(term, goal) for term in goal.target.walk()):
        views.insert(0, (forms.POINTWISE, [], 0.35))
    for rules, extra, cost in views:
        yield cost + goal.delay
        if script := await _rewriting(goal, rules, extra):
            await _rewrite(goal, [script], kind="view", cost=0.4)


def _is_element_of_built(term: Term, goal: Goal) -> bool:
    if not term.calls("GetElem?.getElem!", "GetElem?.getElem?", "List.getD") or not term.args:
        return False
    whole = term.args[0]
    return bool(whole.args) and whole.name not in (*goal.definitions, "String.toList", "List.cons")


async def _rewrite(goal: Goal, scripts: Sequence[str], *, kind: str, cost: float) -> bool:
    """Take the first script that leaves the same as the last, which is the most thorough."""
    outcomes = [await goal.check(s, heartbeats=10_000, closes=False) for s in scripts if s]
    outcomes = [outcome for outcome in outcomes if not outcome.error and _progresses(outcome)]
    left = [[held["statement"] for held in outcome.goals] for outcome in outcomes]
    if not outcomes:
        return False
    return await goal.step(outcomes[left.index(left[-1])].script, kind=kind, cost=cost)


def _progresses(outcome: Outcome) -> bool:
    """`simp only` can succeed although none of its rules fires."""
    return not outcome.goals or "[" in outcome.script or outcome.script.startswith("unfold")


async def _rewriting(
    goal: Goal,
    rules: Sequence[forms.Rule],
    extra: Sequence[Stock],
    definitions: Sequence[Definition] = (),
) -> str:
    """`simp only` with those of the rules that can fire, at the places where they can."""
    own: list[str] = []
    library: list[str] = []
    places = []
    for place, symbols in _places(goal).items():
        opened, seen = _open(symbols, definitions)
        lemmas = await goal.stocked(extra, seen)
        seen = seen.union(*(entry.gives for entry in extra if entry.needs <= seen))
        lemmas += goal.shelf.rewrites(rules, seen)
        if opened or lemmas:
            own += opened
            library += lemmas
            places.append(place)
    if not places:
        return ""
    return call("simp only", own + library) + f" at {' '.join(places)}" * (places != ["⊢"])


def _places(goal: Goal) -> dict[str, Iterable[str]]:
    """The symbols of each hypothesis and of the target, by what `at` calls it."""
    return {**{h.name: h.symbols for h in goal.hypotheses}, "⊢": goal.target_symbols}


def _open(symbols: Iterable[str], definitions: Sequence[Definition]) -> tuple[list[str], set[str]]:
    """Which of `definitions` a term leads to, and its symbols once they are unfolded."""
    seen, opened = set(symbols), list[str]()
    while due := [d for d in definitions if d.name in seen and d.spelling not in opened]:
        opened += [d.spelling for d in due]
        seen = seen.union(*(d.symbols for d in due))
    return opened, seen
