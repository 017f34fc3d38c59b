"""Witnesses for `∃`: enumerated from the goal's terms, and sifted by running the claim."""

from collections.abc import Sequence
from functools import partial

from prover.builtin.enumeration import operators
from prover.builtin.enumeration.enumerator import Enumerator
from prover.builtin.goal import Goal
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Kind, Term, has_proof, unique
from prover.search.script import bare

MAX_ATOMS = 8
MAX_OTHER_ATOMS = 3
MAX_PROPOSED = 3
INPUTS = 48


@move(Phase.APPLY, cost=0.3, step_cost=0.15)
async def give_witness(goal: Goal) -> Rounds:
    """Propose the simplest terms of which the claim holds on every input that was tried."""
    if not goal.target.calls("Exists") or (claim := goal.target.args[0]).kind != Kind.FUN:
        return
    # A claim about a relation is hard to test, and a chain finds most of its witnesses.
    is_related = any(relation.name in goal.target_symbols for relation in goal.relations)
    yield -0.3 if goal.repeats else 0.3 if is_related else 0
    type = claim.args[0]
    if type.is_claim:
        await goal.step("refine ⟨?_, ?_⟩", cost=0.1)
        await goal.step("refine ⟨by grind, ?_⟩", cost=0.1, heartbeats=3000)
        return
    atoms = _atoms(goal, claim)
    functions = operators.occurring(t for t in goal.subterms() if not t.is_claim)
    functions += operators.basic(atom.type for atom in atoms) + await operators.library(goal)
    enumerator = Enumerator(atoms, functions, partial(goal.evaluate, inputs=INPUTS))
    proposed = 0
    async for candidates in enumerator.layers(type, depth=2):
        for text in await goal.arguments(*await _sift(goal, claim, candidates)):
            if text != "_" and proposed < MAX_PROPOSED:
                script, cost = f"refine ⟨{bare(text)}, ?_⟩", 0.15 + 0.5 * proposed
                if await goal.step(script, cost=cost, safe=False):
                    proposed += 1
        if proposed >= MAX_PROPOSED:
            return
        is_deep = any(term.size > 3 for term in candidates)
        yield (1.55 if proposed else 0.05) + (0.25 if is_deep else 0)


async def _sift(goal: Goal, claim: Term, candidates: Sequence[Term]) -> list[Term]:
    """Those that never fail, and of them the most often confirmed."""
    if not candidates:
        return []
    columns = await goal.evaluate([claim.applied(c) for c in candidates], inputs=INPUTS)
    pairs = zip(candidates, columns, strict=True)
    kept = {c: truth.holds.bit_count() for c, truth in pairs if not truth.fails}
    best = max(kept.values(), default=0)
    return [term for term, count in kept.items() if count == best][:MAX_PROPOSED]


def _atoms(goal: Goal, claim: Term) -> list[Term]:
    """What the claim says that the witness equals, the goal's terms, and the usual constants."""
    type = claim.args[0]
    equations = (t.args for t in claim.walk() if t.calls("Eq") and len(t.args) == 2)
    sides = [pair for a, b in equations for pair in ((a, b), (b, a))]
    found = [b for a, b in sides if a == claim.bound and b.free <= goal.names]
    variables = [v.term for v in reversed(goal.variables)]
    values = [*variables, *goal.ground, *(part for v in variables for part in build.components(v))]
    values = unique(v for v in values if not (v.is_claim or v.is_proof or v.is_type))
    found += [value for value in values if value.type == type][:MAX_ATOMS]
    found += [build.TRUE, build.FALSE] if type == types.BOOL else build.neutrals(type)
    if (data := goal.inductive(type)) and data.is_own and not data.is_structure:
        found += [build.call(name, type=type) for name in data.constants][:MAX_ATOMS]
    others = [v for v in values if v.type != type and not v.is_function and not has_proof(v)]
    for other in unique(value.type for value in others if value.free):
        found += [value for value in others if value.type == other][:MAX_OTHER_ATOMS]
    lists = (build.as_list(term) for term in found if term.type.head == "Array" and term.free)
    return unique([*found, *lists, build.ONE])
