"""Uses the user's own theorems, the constructors of their predicates, and the hypotheses."""

from dataclasses import dataclass

from prover.builtin.description import Theorem
from prover.builtin.goal import MAX_THEOREMS, SHORT, Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.hints import close_with_facts
from prover.builtin.moves.rewriting import spreading
from prover.builtin.terms import build
from prover.builtin.terms.term import Kind, outermost, unique, unused
from prover.search.script import at, call

MAX_STEPS = 4
MAX_UNPROVED = 8
# Conclusions that `grind` can use as they are.
_PLAIN = (
    "And",
    "Iff",
    "Not",
    "False",
    "Membership.mem",
    "HasSubset.Subset",
    "",
    *build.COMPARISONS.values(),
)


@dataclass(frozen=True, kw_only=True)
class Use:
    """How one lemma fits a goal."""

    name: str
    backward: list[list[str]]
    """Arguments with which it reduces the target to its premises, which stand as `?_`."""
    forward: list[list[str]]
    """Arguments with which hypotheses meet its first premises."""
    left: list[str]
    """The places where the left side of its equation occurs."""
    right: list[str]


async def uses_of(goal: Goal, names: list[str]) -> list[Use]:
    reply = await goal.ask("uses", names=names) if names else {}
    found = zip(names, reply.get("uses", ()), strict=False)
    return [Use(name=name, **use) for name, use in found if use]


def _proved(goal: Goal) -> list[str]:
    return [theorem.name for theorem in goal.proved_theorems]


def unproved(goal: Goal) -> list[str]:
    """The best-ranked theorems that end in `sorry`, until the search has a conditional proof."""
    ranked = [] if goal.tree.root.conditional else goal.theorems[:MAX_UNPROVED]
    return [theorem.name for theorem in ranked if not theorem.proved]


def _constructors(goal: Goal) -> list[str]:
    rules = (r for r in goal.relations if not r.is_structure)
    return [name for relation in rules for name in relation.constructors.values()]


async def _uses(goal: Goal) -> list[Use]:
    """How the goal's theorems, constructors and hypotheses fit it. Lean is asked once a goal."""
    if __name__ not in goal.memory:
        general = [h.name for h in goal.hypotheses if h.type.kind == Kind.FORALL]
        general = general if goal.relations or goal.theorems else []
        fields = [f"{r.spelling}.{field}" for r in goal.relations for field in r.fields]
        names = general + _proved(goal) + _constructors(goal) + fields + unproved(goal)
        goal.memory[__name__] = await uses_of(goal, names)
    found: list[Use] = goal.memory[__name__]
    return found


def _has_lemmas(goal: Goal) -> bool:
    return bool(_proved(goal) or goal.relations or unproved(goal))


def _applied(name: str, arguments: list[str]) -> str:
    return " ".join([name, *arguments])


async def close_exactly(goal: Goal, uses: list[Use]) -> None:
    for use in uses:
        for arguments in (found for found in use.backward if "?_" not in found):
            await goal.close(f"exact {_applied(use.name, arguments)}", heartbeats=2000)


def consequences(uses: list[Use]) -> list[str]:
    """The proofs of what the lemmas give from the goal's hypotheses."""
    return [_applied(use.name, found) for use in uses for found in use.forward][:MAX_THEOREMS]


@move(Phase.CLOSE, cost=-0.002)
async def close_by_simp(goal: Goal) -> Rounds:
    """Close the goal by `simp_all`, with few and then more of its definitions.

    A project's `simp` lemmas are written to finish its goals, and `simp` is quick to fail.
    """
    if not goal.proved_theorems:
        return
    yield 0 if not goal.path or goal.follows(Phase.INDUCT, Phase.CASES, Phase.APPLY) else 0.15
    stated = [d for d in goal.unfoldable if d.name in goal.stated]
    plain = [d.spelling for d in stated if not goal.has_theorems(d)]
    heads = outermost(goal.target, {d.name for d in stated})
    outer = [d.spelling for d in stated if d.name in heads]
    choices = (plain, [d.spelling for d in stated], outer, [d.spelling for d in goal.unfoldable])
    for index, script in enumerate(unique(call("simp_all", names) for names in choices)):
        if index > 1:
            yield 0.2 * (index - 2)
        await goal.close(script, heartbeats=SHORT // 2)
        if goal.ran_out and (not goal.path or goal.follows(Phase.INDUCT)):
            await goal.close(script.replace("simp_all", "simp"), heartbeats=SHORT // 2)


@move(Phase.CLOSE, cost=0)
async def grind_theorems(goal: Goal) -> Rounds:
    """`grind` with the user's theorems: in place of the definitions they are about, then beside."""
    if not (proved := goal.grind_theorems):
        return
    scripts = [goal.grind(proved), goal.grind(proved, folded=True)]
    # At the start the theorems may be all that is needed. Below, something has been unfolded.
    scripts = unique(scripts if goal.path else reversed(scripts))
    # `grind` reads an equation from the left, and the goal may have only its right side.
    if turned := [f"=_ {theorem.name}" for theorem in _turned(goal)]:
        scripts.append(goal.grind([*proved, *turned]))
    unfinished = []
    for index, script in enumerate(scripts):
        yield 0.4 * index if goal.path else 0.03 + 0.05 * index**3
        await goal.close_leniently(script, heartbeats=SHORT)
        if goal.ran_out:
            unfinished.append(script)
    for index, script in enumerate(unfinished[:2]):
        yield 1.1 + index
        await goal.close_leniently(script, heartbeats=5 * SHORT)


def _turned(goal: Goal) -> list[Theorem]:
    equations = (theorem for theorem in goal.proved_theorems if theorem.head == "Eq")
    return [t for t in equations if all(s in goal.symbols or "/" in s for s in t.result)][:4]


@move(Phase.CLOSE, cost=0.5)
async def use_unproved_theorems(goal: Goal) -> Rounds:
    """Find a proof that will do once the theorems above are proved."""
    theorems = goal.theorems[:MAX_THEOREMS]
    names = unproved(goal)
    awaited = [theorem for theorem in theorems if theorem.name in names]
    if not awaited or goal.depth or goal.below(Phase.LAW, Phase.INVARIANT):
        return
    if len(goal.path) > 1 and not goal.follows(Phase.INDUCT):
        return
    yield 0.8 if goal.path else 0
    rules = [theorem.name for theorem in awaited if theorem.rewrites]
    rules += [d.spelling for d in goal.unfoldable if d.name in goal.stated]
    await goal.close(call("simp_all", rules), heartbeats=SHORT)
    await goal.close_leniently(goal.grind([t.name for t in theorems]), heartbeats=2 * SHORT)


@move(Phase.APPLY, cost=0.09, step_cost=0.2, limit=5)
async def apply_theorem(goal: Goal) -> Rounds:
    """Reduce the target to the premises of a theorem, a constructor or a hypothesis."""
    if _has_lemmas(goal):
        # Below the start, a claim about the user's own notion is best met by their own lemma.
        yield -0.1 if goal.path and goal.target.head in goal.distances else 0
        await close_exactly(goal, await _uses(goal))
        async for extra in apply_backward(goal, await _uses(goal)):
            yield extra


async def apply_backward(goal: Goal, uses: list[Use]) -> Rounds:
    """Apply each use to the target, those that leave the fewest goals first."""
    options = [(use.name, found) for use in uses for found in use.backward if "?_" in found]
    options.sort(key=lambda option: option[1].count("?_"))
    price = 0 if goal.target.head in goal.distances else 0.2
    for rank, (name, arguments) in enumerate(options[:MAX_STEPS]):
        if rank or price:
            yield price + 0.15 * rank
        script = f"refine {_applied(name, arguments)}"
        if set(arguments) <= {"_", "?_"}:
            script = f"apply {name}"
        if await goal.step(script, safe=False, cost=0.15 + price + 0.1 * rank, heartbeats=2000):
            step = goal.node.steps[-1]
            # A rule such as symmetry fits every claim of its kind, and brings none nearer.
            if any(left.footprint >= goal.node.footprint for left in step.subgoals):
                step.cost += 0.4


@move(Phase.APPLY, cost=0.15, step_cost=0.1, limit=3)
async def state_consequences(goal: Goal) -> Rounds:
    """State what theorems, constructors and hypotheses give from the hypotheses.

    First comes a fact of a new kind, or one with cases or witnesses, which other moves can use.
    """
    if not _has_lemmas(goal):
        return
    yield 0
    uses = await _uses(goal)
    novel = {t.name for t in goal.proved_theorems if _is_novel(t.head, goal)}
    if goal.relations:
        novel |= {h.name for h in goal.hypotheses if h.is_induction_hypothesis}
    if facts := consequences([use for use in uses if use.name in novel])[:MAX_STEPS]:
        await goal.step("\n".join(_stated(facts, goal)), heartbeats=2000, cost=0.05, wait=0.6)
    yield 0.15
    if await close_with_facts(goal, consequences(uses), heartbeats=SHORT):
        return
    # A constructor's conclusion can only be taken apart into what it was made of.
    others = [use for use in uses if use.name not in novel.union(_constructors(goal))]
    for rank, fact in enumerate(consequences(others)[:MAX_STEPS]):
        yield 0.55 + 0.3 * rank
        await goal.step(_stated([fact], goal)[0], heartbeats=2000, cost=0.25)


def _stated(facts: list[str], goal: Goal) -> list[str]:
    taken, lines = set(goal.names), []
    for fact in facts:
        taken.add(name := unused("h", taken))
        lines.append(f"have {name} := {fact}")
    return lines


def _is_novel(head: str, goal: Goal) -> bool:
    """Whether a conclusion with this head has cases or a witness, or is a new notion."""
    return head in ("Exists", "Or") or (head not in goal.stated and head not in _PLAIN)


@move(Phase.SIMPLIFY, cost=0.25, step_cost=0.1, limit=3)
async def simplify_by_theorems(goal: Goal) -> Rounds:
    """`simp` with the user's equations, and with none of the definitions that they are about."""
    # An equation between two variables, as in extensionality, would make `simp` loop.
    rules = [t.name for t in goal.proved_theorems if t.rewrites and t.subject]
    if not rules or goal.repeats:
        return
    yield 0
    fitting = [use.name for use in await _uses(goal) if use.name in rules and use.left]
    plain = [d.spelling for d in goal.unfoldable if not goal.has_theorems(d)]
    plain += spreading(goal)
    for lemmas in (rules, fitting):
        if fitting and await goal.step(call("simp_all", [*lemmas, *plain]), heartbeats=2000):
            return


@move(Phase.APPLY, cost=0.5, step_cost=0.3, limit=3)
async def rewrite_by_theorem(goal: Goal) -> Rounds:
    """Rewrite with one of the user's equations, in either direction."""
    if unproved(goal) or any(theorem.rewrites for theorem in goal.proved_theorems):
        yield 0
        async for extra in rewrite_once(goal, await _uses(goal)):
            yield extra


async def rewrite_once(goal: Goal, uses: list[Use]) -> Rounds:
    """Rewrite with each use: from left to right first, and the target before hypotheses."""
    options = [(0.0, use.name, use.left) for use in uses if use.name not in goal.names]
    options += [(0.4, f"← {use.name}", use.right) for use in uses if use.name not in goal.names]
    priced = [
        (price + (0 if place == "⊢" else 0.15), at(f"rw [{rule}]", [place]))
        for price, rule, places in options
        for place in places[:2]
    ]
    for rank, (price, script) in enumerate(sorted(priced, key=lambda p: p[0])[: 2 * MAX_STEPS]):
        if rank or price:
            yield price + 0.15 * rank
        await goal.step(script, safe=False, heartbeats=2000)
