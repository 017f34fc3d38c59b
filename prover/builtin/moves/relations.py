"""Inductive predicates: inversion, rule induction, and `grind` with their constructors."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from prover.builtin.description import Inductive, Local
from prover.builtin.goal import SHORT, Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.induction import are_free, generalizing
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Term, unused
from prover.search.script import bare

# The library's predicates whose derivations are worth an induction.
_LIBRARY = ("List.Perm", "List.Sublist", "List.Forall₂", "Relation.TransGen", "List.Lex")
MAX_CANDIDATES = 4


def _derivations(goal: Goal, hypotheses: Sequence[Local] = ()) -> list[tuple[Local, Inductive]]:
    """The hypotheses that an inductive predicate states, other than the logical connectives."""
    found = ((h, goal.inductive(h.type)) for h in hypotheses or goal.hypotheses)
    return [(h, p) for h, p in found if p and (not p.in_toolchain or p.name in _LIBRARY)]


async def _opened(goal: Goal, hypothesis: Local) -> Local:
    """The hypothesis as `induction` sees it, if its predicate is only a name for another."""
    definition = goal.definitions.get(hypothesis.type.head)
    # One that has no theorems is unfolded anyway.
    if not definition or definition.recursive or not goal.has_theorems(definition):
        return hypothesis
    body = await goal.body(hypothesis.type)
    if body and (predicate := goal.inductive(body.term)):
        opened = replace(hypothesis, type=body.term)
        if are_free(_indices(opened, predicate), body.term):
            return opened
    return hypothesis


def _indices(hypothesis: Local, predicate: Inductive) -> Sequence[Term]:
    return hypothesis.type.args[max(len(hypothesis.type.args) - predicate.indices, 0) :]


@move(Phase.CASES, cost=0.12, step_cost=0.05, wait=1.0, limit=6, eager=True)
async def invert(goal: Goal) -> Rounds:
    """Take cases on how a hypothesis was derived, the one with the fewest cases first."""
    candidates = [(h, p) for h, p in _derivations(goal) if not p.is_structure]
    candidates = [(h, p) for h, p in candidates if not p.in_toolchain]
    if not candidates:
        return
    yield 0
    options = []
    for hypothesis, predicate in candidates[-MAX_CANDIDATES * 2 :]:
        known = any(map(goal.is_constructed, hypothesis.type.args))
        script, count = await _inversion(goal, hypothesis, predicate)
        if script:
            narrows = known and count < len(predicate.constructors)
            # One step back in a recursive derivation seldom helps where all rules remain.
            price = 0.01 * min(count, 8) + (1.2 if predicate.recursive and not narrows else 0)
            # A theorem about it may need the hypothesis, which this uses up.
            if not narrows and goal.has_theorems(predicate):
                price += 0.12
            # Each inversion of a recursive predicate can bring a hypothesis that is like it again.
            if predicate.recursive and count > 1:
                again = goal.move in takewhile(lambda done: done.phase != Phase.INDUCT, goal.path)
                price += (0.3 if again else 0) + (0.02 if _is_premise(hypothesis, goal) else 0)
            if predicate.recursive:
                price += 0.15 * max(goal.path.count(goal.move) - 1, 0)
            options.append((price if count else -1, script))
    for rank, (price, script) in enumerate(sorted(options)[:MAX_CANDIDATES]):
        if price > 0.11 or rank:
            yield price + 0.3 * rank
        if price < 0.3:
            await goal.step(script)
        else:
            await goal.step(script, cost=0.2 if price < 1 else 0.4, wait=0.1)


async def _inversion(goal: Goal, hypothesis: Local, predicate: Inductive) -> tuple[str, int]:
    """The script that takes cases on it, or nothing, and how many cases it leaves."""
    script, indices = f"cases {hypothesis.name}", _indices(hypothesis, predicate)
    if are_free(indices, hypothesis.type):
        return script, len(predicate.constructors)
    outcome = await goal.check(script, heartbeats=4000, closes=False)
    if outcome.error:
        # An index that is a computed value cannot be unified, but can be named.
        naming = await _with_variable_indices(goal, hypothesis, predicate, constructors=False)
        script = naming + script
        outcome = await goal.check(script, heartbeats=4000, closes=False)
    return "" if outcome.error else script, len(outcome.goals)


def _is_premise(hypothesis: Local, goal: Goal) -> bool:
    """Whether the last step brought it, as an induction does the premises of a rule."""
    origin = goal.node.origin
    cases = zip(origin.subgoals, origin.cases, strict=True) if origin else ()
    return any(node is goal.node and hypothesis.name in case.hidden for node, case in cases)


@move(Phase.INDUCT, cost=0.16, step_cost=0.2, wait=0.15, limit=2)
async def rule_induction(goal: Goal) -> Rounds:
    """Induction on a derivation, with its indices made variables and all else generalised."""
    late = 2.0 * goal.below(Phase.INDUCT) + 0.7 * goal.below(Phase.CASES)
    hypotheses = goal.hypotheses
    if any(relation.recursive for relation in goal.relations):
        yield late
        hypotheses = [await _opened(goal, hypothesis) for hypothesis in hypotheses]
    found = [(h, p) for h, p in _derivations(goal, hypotheses) if p.recursive and len(p.group) == 1]
    # A claim of the same predicate mostly follows the derivation rule by rule.
    concluded = {goal.target.head}
    if definition := goal.definitions.get(goal.target.head):
        concluded.update(definition.symbols)
    found.sort(key=lambda pair: pair[1].name not in concluded)
    priced = []
    for position, (hypothesis, predicate) in enumerate(found):
        fixed = [index for index in _indices(hypothesis, predicate) if not index.is_var]
        computed = goal.own_calls(fixed, recursive=True)
        price = 0.15 * len(fixed) + 0.2 * position + 0.6 * len(computed)
        if predicate.in_toolchain:
            price += 0.6
        priced.append((price, hypothesis, predicate))
    for price, hypothesis, predicate in sorted(priced, key=lambda option: option[0])[:3]:
        yield late + price
        indices = _indices(hypothesis, predicate)
        parameters = hypothesis.type.args[: len(hypothesis.type.args) - len(indices)]
        kept = {t.name for t in indices if t.is_var}.union(*(t.free for t in parameters))
        # Only a variable that a claim ties to the derivation can need another value in a premise.
        claims = [goal.target, *(h.type for h in hypotheses if h is not hypothesis)]
        tied = hypothesis.type.free.union(
            *(c.free for c in claims if c.free & hypothesis.type.free)
        )
        others = [v.name for v in goal.variables if v.name in tied - kept]
        others = [name for name in others if not _is_in_type(name, kept, goal)]
        opening = await _with_variable_indices(goal, hypothesis, predicate, constructors=True)
        for listed in (others, []):
            script = f"{opening}induction {hypothesis.name}{generalizing(listed)}"
            if await goal.step(script, cost=0.2 + price / 2):
                break


@move(Phase.INDUCT, cost=0.3, step_cost=0.2, limit=1)
async def mutual_rule_induction(goal: Goal) -> Rounds:
    """Induction on one of two mutual predicates, claiming the same or the opposite of the other."""
    for hypothesis, predicate in _derivations(goal):
        indices = _indices(hypothesis, predicate)
        if len(predicate.group) != 2 or not all(index.is_var for index in indices):
            continue
        yield 0
        other = 2 - predicate.group.index(predicate.name)
        binders = " ".join(index.name for index in indices)
        for claim in await goal.arguments(goal.target, build.negation(goal.target)):
            motive = f"(motive_{other} := fun {binders} _ => {bare(claim)})"
            script = f"induction {hypothesis.name} using {predicate.spelling}.rec {motive}"
            await goal.step(script, safe=False)


def _is_in_type(name: str, variables: set[str], goal: Goal) -> bool:
    return any(name in v.type.free for v in goal.variables if v.name in variables)


async def _with_variable_indices(
    goal: Goal, hypothesis: Local, predicate: Inductive, *, constructors: bool
) -> str:
    """Lines that name each index which is no variable. `constructors` may stay if it is false."""
    taken, lines = set(goal.names), ""
    for index in _indices(hypothesis, predicate):
        if index.is_var or (not constructors and _is_pattern(index, goal)):
            continue
        name = types.fresh(index.type, taken).name
        link = unused(f"h{name}", taken)
        taken |= {name, link}
        [text] = await goal.arguments(index)
        lines += f"generalize {link} : {bare(text)} = {name} at {hypothesis.name}\n"
    return lines


def _is_pattern(term: Term, goal: Goal) -> bool:
    own = goal.inductive(term.type)
    return term.is_var or (goal.is_constructed(term) and bool(own and own.is_own))


@move(Phase.CLOSE, cost=0.25)
async def grind_derivations(goal: Goal) -> Rounds:
    """`grind` that builds derivations from the hypotheses, and then one that takes them apart."""
    if not (recursive := [relation for relation in goal.relations if relation.recursive]):
        return
    names = [relation.name for relation in recursive]
    concluded = [term for term in goal.target.walk() if term.calls(*names)]
    rules = [name for relation in recursive for name in relation.constructors.values()]
    theorems = goal.grind_theorems
    if concluded:
        # A rule may give the target only up to an equation, such as `xs ++ [] = xs`.
        yield 0
        forward = [f"{mark}{rule}" for rule in rules for mark in ("→ ", "!")]
        script = goal.grind(forward, "(ematch := 3)")
        await goal.close_leniently(script, heartbeats=SHORT)
        if goal.ran_out:
            yield 0.5
            await goal.close_leniently(script, heartbeats=5 * SHORT)
    if any(hypothesis.type.calls(*names) for hypothesis in goal.hypotheses):
        yield 0.6
        cases = [f"cases {relation.spelling}" for relation in recursive]
        await goal.close_leniently(goal.grind(cases + theorems), heartbeats=2 * SHORT)
