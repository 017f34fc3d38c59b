"""The invariants to try for one loop, each chosen in the light of how the last one fared."""

from collections.abc import AsyncGenerator, Mapping

from prover.builtin.goal import Goal
from prover.builtin.invariants import proposals, selection
from prover.builtin.invariants.guesses import stages
from prover.builtin.invariants.loops import Loop
from prover.builtin.invariants.samples import Fact, Samples, Table
from prover.builtin.move import MOVES, Phase
from prover.builtin.terms.term import Term
from prover.builtin.terms.types import NAT
from prover.search.node import Node, State, Step

VARIANTS = 4
CHALLENGES = 4


async def search(
    goal: Goal, loop: Loop, *, offered: Mapping[Term, float] | None = None
) -> AsyncGenerator[bool]:
    """Propose one invariant at a time: from few guesses and then many, the cheapest first.

    Yields whether it made a proposal. `offered` has further guesses, with their costs.
    """
    samples = Samples(goal, loop)
    true: list[Fact] = []
    banned: set[Term] = set()
    kept: set[Term] = set()
    tried: list[set[Term]] = []
    for stage in stages(goal, loop):
        if not (found := await samples.sift({**stage, **(offered or {})})):
            continue
        true += found
        table = Table([Fact(fact.term, fact.cost) for fact in true])
        await samples.measure(table)
        generous = False
        while len(tried) < VARIANTS:
            chosen = await _choose(samples, table, banned, generous=generous)
            if chosen is None:
                break
            # A fact that an earlier choice was shown to keep costs little, and may be what lacks.
            extra = [fact for fact in table.facts if fact.term in kept and fact not in chosen]
            wider = selection.largest_inductive([*chosen, *extra])
            invariant = [fact.term for fact in wider]
            stuck: set[Term] = set()
            if set(invariant) not in tried:
                tried.append(set(invariant))
                if await proposals.propose(samples, invariant):
                    step = goal.node.steps[-1]
                    yield True
                    goals = _goals_of_facts(step, [*loop.given, *invariant])
                    stuck = {f for f, node in goals if node.state != State.PROVED and node.rounds}
                    doubted = {f for f, node in goals if node.state != State.PROVED}
                    kept = (kept | {fact for fact, _ in goals}) - doubted
            # Next, do without the facts that could not be proved; if there are none, say the same
            # in other words; and if there are no other words, say more.
            replaceable = _replaceable(
                table, banned, [f for f in chosen if f.term in stuck or not _is_count(f)]
            )
            if generous and not replaceable & stuck:
                break
            generous = generous or not replaceable or len(tried) == VARIANTS - 1
            banned |= replaceable & stuck or (set() if generous else replaceable)
        yield False


async def _choose(
    samples: Samples, table: Table, banned: set[Term], *, generous: bool
) -> list[Fact] | None:
    last = None
    for _ in range(CHALLENGES):
        pool = selection.largest_inductive([f for f in table.facts if f.term not in banned])
        base = selection.strongest(pool) if generous else _counts(pool)
        chosen = selection.select(pool, table.wrong, base=base)
        if chosen is None or chosen == last or not await samples.challenge(table, chosen):
            return chosen
        last = chosen
    return None


def _replaceable(table: Table, banned: set[Term], chosen: list[Fact]) -> set[Term]:
    """Facts of `chosen` that an invariant can do without, all at once."""
    found: set[Term] = set()
    for fact in sorted(chosen, key=lambda fact: -fact.cost):
        pool = [f for f in table.facts if f.term not in banned | found | {fact.term}]
        if selection.select(pool, table.wrong) is not None:
            found.add(fact.term)
    return found


def _is_count(fact: Fact) -> bool:
    return fact.cost < 1 and all(side.type == NAT for side in fact.term.args)


def _is_size(term: Term) -> bool:
    return term.calls("Array.size", "List.length")


def _counts(facts: list[Fact]) -> list[Fact]:
    """The bounds on indices and sizes, which proofs need even where the samples do not show it."""
    facts = selection.strongest(sorted(filter(_is_count, facts), key=lambda fact: fact.cost))
    # That a collection stays below another's size is seldom needed, and often hard to show.
    facts = [f for f in facts if not f.term.calls("LE.le") or not all(map(_is_size, f.term.args))]
    for equation in [fact for fact in facts if fact.term.calls("Eq")]:
        size = next(filter(_is_size, equation.term.args), None)
        if equation in facts and size:
            facts = [fact for fact in facts if fact is equation or size not in fact.term.walk()]
    return facts


def _goals_of_facts(step: Step, invariant: list[Term]) -> list[tuple[Term, Node]]:
    """Each fact with each goal below `step` that is to establish or keep it alone."""
    by_lemma = step.script.startswith("refine")
    lists = [step] if by_lemma else []
    cases = zip(step.subgoals, step.cases, strict=True)
    # The goal that uses the invariant is `finish` in a loop rule, and the fold rule's first hole.
    keeping = [node for node, case in cases if case.tag not in ("finish", "refine_1")]
    waiting = list(step.lemmas) if by_lemma else keeping
    for node in waiting:
        if node.state != State.FALSE and node.steps:
            first = node.steps[0]
            phase = MOVES[first.move].phase if first.move in MOVES else None
            if phase == (Phase.APPLY if by_lemma else Phase.DIVIDE):
                lists.append(first)
            else:
                waiting += [child for child in first.subgoals if child not in waiting]
    return [
        pair
        for found in lists
        for pair in zip(reversed(invariant), reversed(found.subgoals), strict=False)
    ]
