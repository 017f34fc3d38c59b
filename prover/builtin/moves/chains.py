"""Closes a goal by applying lemmas to each other and to the hypotheses, with no rewriting.

Unlike the steps of the tree, a chain may leave a term unknown until a later premise fixes it. So it
finds witnesses, and the middle term of a transitivity.
"""

import re
from collections.abc import Sequence

from prover.builtin.description import Inductive
from prover.builtin.goal import MAX_THEOREMS, SHORT, Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.hints import close_with_facts
from prover.builtin.moves.premises import lateness, selected
from prover.builtin.moves.theorems import unproved
from prover.builtin.terms.term import unused
from prover.premises import Kind
from prover.results import is_named
from prover.search.script import rename, words

# How many rules each turn of a round may try, forwards and then backwards.
SHORT_TURNS = ((0, 60), (300, 150))
LONG_TURNS = ((400, 300), (1000, 1200))
PREMISES = 64
MAX_FACTS = 16
_NEW_NAME = re.compile(r"\bchained_\d+\b")


@move(Phase.CLOSE, cost=-0.02)
async def chain(goal: Goal) -> Rounds:
    """With the user's theorems and constructors, and then for longer, with selected premises.

    If that fails too, `grind` gets the facts that it derived.
    """
    stated = [relation for relation in goal.relations if relation.name in goal.stated]
    proved = [theorem.name for theorem in goal.theorems if theorem.proved]
    lemmas = [*_rules(stated), *proved, *_rules(goal.relations)]
    if not (lemmas or unproved(goal) or (goal.target.calls("Exists") and goal.hypotheses)):
        return
    yield 0 if lemmas else 0.3
    await _close(goal, lemmas, SHORT_TURNS)
    if not (goal.relations or goal.theorems):
        return
    is_apt = _concerns_own_predicate(goal)
    # Among many theorems, the right order is worth more than a longer search.
    if is_apt and len(goal.theorems) > MAX_THEOREMS:
        yield 0.05
        await _close(goal, await _selected_facts(goal) + lemmas, LONG_TURNS[:1])
    yield 0.3 + goal.delay if is_apt else 0.5 + lateness(goal)
    lemmas = await _selected_facts(goal) + lemmas + unproved(goal)
    derived = await _close(goal, lemmas, LONG_TURNS)
    await close_with_facts(
        goal, derived[:MAX_FACTS], heartbeats=2 * SHORT, ending=goal.grind(folded=True)
    )


async def _selected_facts(goal: Goal) -> list[str]:
    return [p.spelling for p in await selected(goal, PREMISES) if p.kind in (Kind.FACT, Kind.IFF)]


def _rules(relations: Sequence[Inductive]) -> list[str]:
    """Their constructors and fields."""
    constructors = [name for relation in relations for name in relation.constructors.values()]
    return constructors + [f"{r.spelling}.{field}" for r in relations for field in r.fields]


def _concerns_own_predicate(goal: Goal) -> bool:
    return any(term.is_claim and term.head in goal.distances for term in goal.target.walk())


async def _close(goal: Goal, lemmas: Sequence[str], turns: Sequence[tuple[int, int]]) -> list[str]:
    """Propose a chain, and after one that rests on unproved theorems, one without those.

    Where there is none, this gives the proofs of the facts that were derived on the way.
    """
    limits = {"turns": turns, "count": 2 * MAX_FACTS, "heartbeats": 2000 + 3 * sum(map(sum, turns))}
    while goal.open:
        avoided = {name for step in goal.node.steps for name in step.rests_on}
        usable = [n for n in dict.fromkeys(lemmas) if not any(is_named(a, n) for a in avoided)]
        reply = await goal.ask("chain", lemmas=usable, **limits)
        if not reply.get("proof"):
            return [fact for fact in reply.get("facts", ()) if not _NEW_NAME.search(fact)]
        script = _script(reply["proof"], reply["unpacked"], goal)
        if not await goal.close(script, heartbeats=4000) or goal.node.steps[-1].rests_on <= avoided:
            break
    return []


def _script(proof: str, unpacked: Sequence[tuple[str, str]], goal: Goal) -> str:
    """The proof after the lines that it needs, with plain names for the parts that it uses."""
    lines, used = [f"exact {proof}".removeprefix("exact by ")], words(proof)
    for pattern, term in reversed(unpacked):
        if used & {"omega", *words(pattern)} - {"_"}:
            lines.insert(0, f"have {pattern} := {term}")
            used |= words(term)
    script, names = "\n".join(lines), dict[str, str]()
    found = _NEW_NAME.findall(script)
    for name in dict.fromkeys(found):
        names[name] = unused("h", {*goal.names, *names.values()}) if found.count(name) > 1 else "_"
    return rename(script, names)
