"""Uses what testing found out about the goal's functions, and leaves it to be proved."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product, takewhile

from prover.builtin.goal import Goal
from prover.builtin.lemmas.observers import observe
from prover.builtin.lemmas.scope import Law
from prover.builtin.lemmas.subjects import calls_in, subterms
from prover.builtin.lemmas.theory import Theory
from prover.builtin.library import facts
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.hints import close_with_facts
from prover.builtin.terms.term import Kind, Term, unused
from prover.search.node import State
from prover.search.script import at, bare, call

MAX_FUNCTIONS = 4
MAX_DEPTH = 4
# What is left of an accumulator at its starting value. Those that do not fire are dropped.
_UNITS = (
    *(f"{type}.{law}" for type in ("Nat", "Int") for law in ("zero_add", "one_mul")),
    *(f"List.{law}" for law in ("nil_append", "append_nil", "reverse_nil", "drop_zero")),
)
_SPLITS = {
    "List.Pairwise HAppend.hAppend/List": ["List.pairwise_append"],
    "List.Nodup HAppend.hAppend/List": ["List.nodup_append"],
}


@move(Phase.LAW, cost=0.18, wait=1.5, at_leaves=True)
async def use_laws(goal: Goal) -> Rounds:
    """Rewrite a function away if it equals something simpler; or close the goal with its laws."""
    goal.tree.memory.setdefault(__name__, goal.target)  # The first goal is the theorem.
    calls = calls_in(goal, subterms(goal))
    if not calls or goal.depth > MAX_DEPTH or _is_folded(goal):
        return
    # A lemma of ours is first tried by the induction that it was stated for.
    late = 1.5 if goal.node.is_lemma else goal.below(Phase.INDUCT) // 2
    yield late
    theories = await _theories(goal, calls)
    seen = {t: await observe(goal, t.subject, found, t.scope) for t, found in theories.items()}
    for theory, found in theories.items():
        await theory.find_rewrites(found, seen[theory])
    for theory in sorted(theories, key=lambda theory: not theory.subject.accumulators):
        if await _rewrite(goal, theory):
            yield 1 + late
    yield 0.22 + late
    for theory, found in theories.items():
        await theory.find_facts(found, seen[theory])
    if await _summarise(goal, theories, calls) or await _close(goal, theories, [], "", 4000):
        return
    yield 0.8 + late
    if await _simplify(goal, theories):
        return
    wide = goal.library.facts(facts.WIDE, goal.symbols)
    if wide and await _close(goal, theories, wide, "", 8000):
        return
    yield 2.3 + late
    await _close(goal, theories, [], "(splits := 25) (ematch := 8)", 20_000)


async def _theories(goal: Goal, calls: Sequence[Term]) -> dict[Theory, Term]:
    """Those of the calls, and of the functions that they call as soon as `grind` unfolds them."""
    theories: dict[Theory, Term] = {}
    waiting = list(calls[: 2 * MAX_FUNCTIONS])
    for found in waiting:
        if len(theories) < MAX_FUNCTIONS and (theory := await Theory.of(goal, found)):
            theories.setdefault(theory, found)
            if found in calls and any(
                a.kind == Kind.CALL and a.args and goal.is_constructed(a) for a in found.args
            ):
                waiting += [
                    c for c in calls_in(goal, theory.subject.body.walk()) if c not in waiting
                ]
    return theories


def _is_folded(goal: Goal) -> bool:
    """Whether the goal is about to be unfolded, which will show more of it."""
    return (
        not goal.path
        and bool(goal.own_calls(goal.target.walk(), recursive=False))
        and not goal.node.is_lemma
    )


def _usable(goal: Goal, laws: Sequence[Law]) -> list[Law]:
    """The laws that come before any which this goal helps to prove."""
    above = {node.statement for node in goal.node.lineage()}
    end = next((i for i, law in enumerate(laws) if law.node.statement in above), len(laws))
    return [law for law in laws[:end] if law.node.state != State.FALSE]


async def _rewrite(goal: Goal, theory: Theory) -> bool:
    if len(usable := _usable(goal, theory.rewrites)) < len(theory.rewrites):
        return False
    claims = {h.name: h.type for h in goal.hypotheses} | {"⊢": goal.target}
    places = [place for place, claim in claims.items() if _mentions(claim, theory)] or ["⊢"]
    done = False
    for rank, law in enumerate(law for law in usable if not _restates(goal, theory, law)):
        script = at(call("simp only", [law.node.name, *_UNITS]), places)
        done |= await goal.step(script, cost=0.1 + rank, lemmas=[law.lemma])
    return done


def _restates(goal: Goal, theory: Theory, law: Law) -> bool:
    """Whether the law is the goal or the theorem, or turns back an equation being proved."""
    if not law.claim.calls("Eq", "Iff"):
        return False
    for target in (goal.target, goal.tree.memory[__name__]):
        for values in (theory.subject.arguments(found) for found in target.walk()):
            if values and all(value.is_var for value in values.values()):
                claim = law.claim.swap(values)
                if target in (claim, claim.having(*claim.args[::-1])):
                    return True
    above = {node.statement for node in goal.node.lineage()}
    others = (
        other
        for other in Theory.known(goal)
        if any(known.node.statement in above for known in other.rewrites)
    )
    return any(law.claim.args[1].calls(other.subject.call.name) for other in others)


def _mentions(claim: Term, theory: Theory) -> bool:
    return any(theory.subject.arguments(term) is not None for term in claim.walk())


async def _summarise(goal: Goal, theories: Iterable[Theory], calls: Sequence[Term]) -> bool:
    """State the laws that `grind` would fail to match, at the goal's own calls.

    Those are the laws on folds, and those on a known outcome such as `f x = some y`. Each fold is
    then replaced by a variable, since `grind` loses its way inside one.
    """
    instances, lines, taken = [], [], set(goal.names)
    folding = [t for t in theories if any(p.kind == Kind.FUN for p in t.subject.call.walk())]
    for theory, found in product(folding, calls):
        if found.free <= goal.names and (values := theory.subject.arguments(found)):
            uses = [
                (law.node.name, [values[v] for v in takewhile(values.__contains__, law.variables)])
                for law in _usable(goal, theory.facts)
            ]
            for name, given in [*uses, *_hypotheses_at(found, goal)]:
                instances.append(" ".join([name, *await goal.arguments(*given)]))
            [text] = await goal.arguments(found)
            taken.add(result := unused("result", taken))
            lines.append(f"generalize {bare(text)} = {result} at *")
    for theory, hypothesis in product(theories, goal.hypotheses):
        outcome = hypothesis.type
        if outcome.calls("Eq") and theory.subject.arguments(outcome.args[0]):
            laws = (law for law in _usable(goal, theory.facts) if law.is_about(outcome))
            instances += [f"{law.node.name} (h := {hypothesis.name})" for law in laws]
    ending = "\n".join([*lines, goal.grind(goal.library.facts(facts.WIDE, goal.symbols))])
    return await close_with_facts(goal, instances, heartbeats=3000, ending=ending)


def _hypotheses_at(found: Term, goal: Goal) -> Iterator[tuple[str, list[Term]]]:
    """Each universal hypothesis that speaks of `found` at one of its arguments, with that one."""
    for hypothesis in (h for h in goal.hypotheses if h.type.kind == Kind.FORALL):
        claim = hypothesis.type
        for value in (value for value in found.args if value.type == claim.args[0]):
            if claim.body.swap({claim.bound: value}).contains(found):
                yield hypothesis.name, [value]


async def _simplify(goal: Goal, theories: Iterable[Theory]) -> bool:
    """Close the goal by rewriting with the laws, which `simp` also does under quantifiers."""
    laws = [law for theory in theories for law in _usable(goal, theory.facts) if law.simplifies]
    rules = [law.node.name for law in laws] + goal.library.facts(_SPLITS, goal.symbols)
    script = f"{call('simp_all', rules)} <;> {goal.grind()}"
    lemmas = [law.lemma for law in laws]
    return bool(laws) and await goal.close(script, heartbeats=6000, lemmas=lemmas)


async def _close(
    goal: Goal, theories: Iterable[Theory], extra: Sequence[str], options: str, heartbeats: int
) -> bool:
    """Close the goal by `grind` with the laws. Only those that it uses are left to be proved."""
    laws = [law for t in theories for law in _usable(goal, [*t.rewrites[:1], *t.facts])]
    script = goal.grind([*(law.node.name for law in laws), *extra], options)
    lemmas = [law.lemma for law in laws]
    return bool(laws) and await goal.close(script, heartbeats=heartbeats, lemmas=lemmas)
