"""A goal made stronger, so that induction can prove it: terms become variables, hypotheses go."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from prover.builtin.goal import Goal
from prover.builtin.lemmas import equations, properties
from prover.builtin.lemmas.scope import Law, Scope
from prover.builtin.lemmas.subjects import Subject, calls_in, is_total
from prover.builtin.lemmas.theory import Theory
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Term, has_proof, unique, var

MAX_CLAIMS = 20
MAX_POOL = 14


@dataclass(frozen=True)
class Abstraction:
    """One call in the target, and the variables that stand for its arguments."""

    found: Term
    values: dict[Term, Term]


@move(Phase.LAW, cost=0.3, wait=1.0)
async def generalise(goal: Goal) -> Rounds:
    """State a stronger claim about one call as a lemma, and apply that."""
    if goal.node.is_lemma or goal.depth > 2 or goal.below(Phase.INDUCT) > 1:
        return
    calls = [
        c for c in calls_in(goal, goal.target.walk()) if c.free <= goal.names and not is_total(c)
    ]
    stuck = bool(goal.below(Phase.INDUCT))
    for found in [c for c in calls if stuck or not all(a.is_var for a in c.args)][:2]:
        # A conjunction is better parted first, and the user's theorems may say what is needed.
        late = 0.5 * goal.depth + (1 if goal.target.calls("And") or goal.proved_theorems else 0)
        yield (0.8 if stuck else 0) + late
        theory = await Theory.of(goal, found)
        # An equation for the function, or an invariant of a loop, is the likelier way.
        if theory and (theory.rewrites or theory.subject.is_loop):
            yield (2.7 if theory.rewrites else 0.8) + late
        if theory and (plan := _abstract(goal, theory.subject, found, stuck=stuck)):
            await _propose(goal, plan)


def _abstract(goal: Goal, subject: Subject, found: Term, *, stuck: bool) -> Abstraction | None:
    """Which arguments become variables: starting values, or in a stuck step computed ones."""
    taken = set(goal.names | {term.name for term in goal.subterms() if term.is_binder})
    values = {}
    for parameter, value in (subject.arguments(found) or {}).items():
        computed = bool(calls_in(goal, [value]))
        if stuck:
            wanted = computed and any(value in h.type.walk() for h in goal.hypotheses)
        else:
            wanted = computed or (parameter in subject.varying and not value.is_var)
        if wanted:
            variable = types.fresh(value.type, taken, stem=parameter.name)
            taken.add(variable.name)
            values[variable] = value
    # With nothing to replace, a stuck step can still shed the hypotheses that it does not need.
    inner = [c for c in calls_in(goal, found.walk()) if all(a.is_var for a in c.args)]
    return Abstraction(found, values) if values or (stuck and inner) else None


async def _propose(goal: Goal, plan: Abstraction) -> None:
    xs = next((v for v in plan.values if v.type.head == "List"), None)
    rest = xs and types.fresh(xs.type, goal.names | {v.name for v in plan.values}, stem="rest")
    used = [v.term for v in goal.variables]
    own = [term for term in unique(goal.subterms()) if term.is_var and term in used]
    scope = await Scope.of(goal, [*own, *plan.values, *([rest] if rest else [])])
    claims = unique(_claims(goal, plan, rest))[:MAX_CLAIMS]
    pool = unique(h for h in _hypotheses(goal, plan) if not has_proof(h))[:MAX_POOL]
    if scope is None:
        return
    columns = await scope.run([*claims, *pool], inputs=200)
    usable = [(h, columns[h]) for h in pool]
    options = [
        (claim, hypotheses)
        for claim in claims
        for hypotheses in islice(properties.sufficient(columns[claim], usable), 2)
    ]
    options = [option for option in options if not _pins(option[1])]
    goal.tree.killed += len(claims) - len({claim for claim, _ in options})
    for claim, hypotheses in sorted(options, key=lambda option: len(option[1]))[:4]:
        law = await scope.state(goal.lemma_name(plan.found, "spec"), claim, hypotheses)
        if law and await _apply(goal, law, plan, rest):
            return


def _pins(hypotheses: list[Term]) -> bool:
    """Whether two of them only say that a variable has its old value."""
    return any(h.having(*h.args[::-1]) in hypotheses for h in hypotheses if len(set(h.args)) > 1)


def _claims(goal: Goal, plan: Abstraction, rest: Term | None) -> Iterator[Term]:
    """The target with all of the plan's values made variables, then with all but one."""
    choices = [plan.values]
    choices += [{v: t for v, t in plan.values.items() if v != kept} for kept in plan.values]
    for values in filter(None, choices) if plan.values else choices:
        waiting, arguments = list(values), []
        for given in plan.found.args:
            is_next = bool(waiting) and values[waiting[0]] == given
            arguments.append(waiting.pop(0) if is_next else given)
        general = plan.found.having(*arguments)
        opened = {value: v for v, value in values.items() if value.free}
        claim = goal.target.swap({plan.found: general} | opened)
        variants = [claim]
        for v, value in values.items():
            if not value.free:
                changed = (c for old in variants for c in equations.replacements(old, value, v))
                variants = [*variants, *islice(changed, MAX_CLAIMS // 2)]
        for v in (v for v, value in values.items() if not value.free):
            variants += _offset(claim, general, v)
        if rest:
            yield from (c for variant in variants for c in _continued(variant, general, rest))
        yield from variants


def _offset(claim: Term, found: Term, acc: Term) -> list[Term]:
    """The claim with `acc` joined to one of the other values that it speaks of."""
    apart = claim.swap({found: var("the call")})
    parts = [t for t in dict.fromkeys(apart.walk()) if t.type == acc.type and t.free & found.free]
    return [
        claim.swap({found: found, part: joined})
        for part in parts[:3]
        for joined in islice(equations.combinations_of(acc, part), 2)
    ]


def _continued(claim: Term, found: Term, rest: Term) -> Iterator[Term]:
    """`run code s = done s'` as `run (code ++ rest) s = run rest s'`."""
    if not claim.calls("Eq") or claim.args[0] != found:
        return
    for code in (a for a in found.args if a.type == rest.type and not a.is_var):
        longer = found.swap({code: build.operate(code, "++", rest)})
        for state in (a for a in found.args if a.is_var):
            for after in (t for t in claim.args[1].walk() if t.type == state.type and t != state):
                yield build.call("Eq", longer, found.swap({code: rest, state: after}))


def _hypotheses(goal: Goal, plan: Abstraction) -> Iterator[Term]:
    """The goal's, and bounds that the starting values meet."""
    opened = {value: v for v, value in plan.values.items() if value.free}
    for hypothesis in goal.hypotheses:
        yield from hypothesis.type.swap(opened).conjuncts()
    for v, value in plan.values.items():
        if v.type in types.NUMBERS and not calls_in(goal, value.walk()):
            yield build.compare(value, "≤", v)
            yield build.compare(v, "≤", value if value.free else build.number(1, v.type))
        if v.type == plan.found.type and not goal.target.calls("Eq"):
            yield goal.target.swap({plan.found: v})


async def _apply(goal: Goal, law: Law, plan: Abstraction, rest: Term | None) -> bool:
    values = plan.values | ({rest: build.empty(rest.type)} if rest else {})
    arguments = await goal.arguments(*(values.get(v, v) for v in law.variables))
    instance = " ".join([law.node.name, *arguments])
    if rest in law.variables and plan.found.name in goal.definitions:
        script = f"simpa [{goal.spell(plan.found.name)}] using {instance}"
        return await goal.close(script, heartbeats=4000, lemmas=[law.lemma])
    script = " ".join(
        ["refine" if law.hypotheses else "exact", instance, *["?_"] * len(law.hypotheses)]
    )
    lemmas = [law.lemma]
    if await goal.step(script, cost=0.15, lemmas=lemmas, safe=False):
        return True
    script = f"have := {instance}\n{goal.grind()}"
    return await goal.close(script, heartbeats=4000, lemmas=lemmas, cost=0.15)
