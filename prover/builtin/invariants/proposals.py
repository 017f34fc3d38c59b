"""Turns an invariant into a step of the proof."""

from prover.builtin.goal import Goal
from prover.builtin.invariants import rules
from prover.builtin.invariants.guesses import measures
from prover.builtin.invariants.iteration import iterates
from prover.builtin.invariants.loops import Loop
from prover.builtin.invariants.samples import Samples
from prover.builtin.terms import build
from prover.builtin.terms.term import Term, unused, var
from prover.builtin.terms.wire import Binder, binders_for
from prover.search.proof import Lemma
from prover.search.script import bare, indent, rename, words

# The holes have no names: Lean takes a name that a proof repeats for the same hole.
_FOLD = """rw [← List.foldl_toArray] at {run}
refine (?_ : _ → _) ({run} ▸ Array.foldl_induction (β := {type})
{invariant} ?_ (Fin.forall_iff.2 ?_))
all_goals clear {run}; try simp only [List.size_toArray, Fin.getElem_fin, List.getElem_toArray]"""


async def propose(samples: Samples, invariant: list[Term]) -> bool:
    goal, loop = samples.goal, samples.loop
    if not iterates(loop.result):
        return await _by_lemma(goal, loop, invariant)
    given = [build.conjunction(invariant)]
    if loop.cursors:
        return await _by_rule(goal, loop, given)
    measure = await samples.decreasing(invariant, measures(goal, loop))
    return bool(measure) and await _by_rule(goal, loop, [*given, *measure])


async def _by_lemma(goal: Goal, loop: Loop, invariant: list[Term]) -> bool:
    """The claim from any state that meets the invariant, as a lemma."""
    claim = goal.target.swap({loop.result: loop.resumed})
    used = claim.free.union(*(fact.free for fact in invariant))
    # The part of a list that is done needs no name if nothing speaks of it or of the whole.
    tied = frozenset[str]().union(*(c.done.free | c.whole.free for c in loop.cursors))
    variables = [*loop.state]
    if tied & used:
        variables[:0], invariant, used = loop.ghosts, [*loop.given, *invariant], used | tied
    names = [unused(f"inv{n + 1}", goal.names) for n in range(len(invariant))]
    binders = binders_for(variables)
    binders += [Binder(proof.name, promise) for proof, promise in loop.promises.items()]
    binders += [Binder(name, fact) for name, fact in zip(names, invariant, strict=True)]
    if not (held := await goal.hold(binders, claim)):
        return False
    idle = [
        h.name
        for h in goal.hypotheses
        if h.type.calls("True") or (h.type.free and not h.type.free & used)
    ]
    shown = await goal.tree.checker.ask("show", goal=held, without=idle)
    starts = await goal.arguments(*loop.start)
    if not shown.get("signature"):
        return False
    values = {v.name: text for v, text in zip(loop.state, starts, strict=True)}
    values |= {ghost.name: "[]" for ghost in loop.ghosts} | dict.fromkeys(names, "?_")
    # A variable that was numbered to differ from one of the goal's can have its plain name back.
    stems = {v.name: v.name.removesuffix("_1") for v in loop.state}
    plain = {name: stem for name, stem in stems.items() if stem not in words(shown["signature"])}
    lemma = Lemma(goal.lemma_name(loop.result, "spec"), rename(shown["signature"], plain))
    values |= {proof.name: "_" for proof in loop.promises}
    arguments = [values.get(name, name) for name in shown["arguments"]]
    script = " ".join(["refine" if names else "exact", lemma.name, *arguments])
    return await goal.step(script, lemmas=[lemma])


async def _by_rule(goal: Goal, loop: Loop, given: list[Term]) -> bool:
    """Name the loop's result, and apply its induction rule to `given` as functions of the state."""
    if not loop.layout:
        return False
    values = [v for v in loop.state if v not in loop.steady]
    taken = goal.names | {term.name for found in given for term in found.walk()}
    s = var(unused("s", taken), loop.result.type)
    unpack = dict(zip(values, loop.layout.parts(s), strict=True))
    functions = [build.function([*loop.steady, s], term.swap(unpack)) for term in given]
    printed = await goal.print(functions)
    type, *wholes = await goal.arguments(s.type, *(cursor.whole for cursor in loop.cursors))
    if None in printed:
        return False
    whole = wholes[0] if wholes else "Lean.Loop.mk"
    r, run = unused("r", goal.names), unused("run", goal.names)
    arguments = indent("\n".join(f"({text})" for text in printed))
    if loop.result.calls("List.foldl"):
        pattern = f"List.foldl _ _ {whole}"
        rule = _FOLD.format(run=run, type=bare(type), invariant=arguments)
    elif name := await goal.tree.offer(rules.FOR if loop.cursors else rules.WHILE):
        pattern = f"Id.run (forIn {whole} _ _)"
        rule = f"apply {name} {run}\n{arguments} <;> clear {run}"
    else:
        return False
    script = f"generalize {run} : ({pattern} : {bare(type)}) = {r}\n{rule}"
    return await goal.step(script, safe=False)
