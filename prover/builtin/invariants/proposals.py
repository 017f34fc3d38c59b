"""Turns an invariant into a step of the proof, and starts on the goals that the step leaves."""

from prover.builtin.goal import Goal, Rounds
from prover.builtin.invariants import loops, rules
from prover.builtin.invariants.guesses import measures
from prover.builtin.invariants.iteration import iterates
from prover.builtin.invariants.loops import Loop
from prover.builtin.invariants.parts import ONE, take
from prover.builtin.invariants.samples import Samples
from prover.builtin.terms import Kind, Term, make, unused, var
from prover.search.proof import Helper, Lemma
from prover.search.script import call, indent, rename, words

KIND = "invariant"
# An invariant that has come through testing is more likely the proof than anything else in sight.
COST = -0.5
_EXTENSIONS = [
    f"List.{name}"
    for name in ("take_succ_eq_append_getElem", "forall_mem_append", "forall_mem_singleton")
]


async def propose(samples: Samples, invariant: list[Term]) -> bool:
    goal, loop = samples.goal, samples.loop
    if not iterates(loop.result):
        return await _by_lemma(goal, loop, invariant)
    if loop.cursors:
        rule = rules.FOLD if loop.result.calls("List.foldl") else rules.FOR
        return await _by_rule(goal, loop, rule, [_conjunction(invariant)])
    measure = await samples.decreasing(invariant, measures(goal, loop))
    return bool(measure) and await _by_rule(
        goal, loop, rules.WHILE, [_conjunction(invariant), *measure]
    )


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
    binders = [f"({v.name} : {v.type})" for v in variables]
    binders += [f"({proof.name} : {claim.text})" for proof, claim in loop.promises.items()]
    binders += [f"({name} : {fact.text})" for name, fact in zip(names, invariant, strict=True)]
    held = await goal.ask(
        "claim", claim=f"∀ {' '.join(binders)}, {claim.text}", intros=len(binders)
    )
    if "error" in held:
        return False
    idle = [
        h.name
        for h in goal.hypotheses
        if h.type.calls("True") or (h.type.free and not h.type.free & used)
    ]
    shown = await goal.tree.checker.ask("show", goal=held["goal"], without=idle)
    starts = await goal.print(loop.start)
    if not shown.get("signature") or None in starts:
        return False
    values = {v.name: _atom(text or "") for v, text in zip(loop.state, starts, strict=True)}
    values |= {ghost.name: "[]" for ghost in loop.ghosts} | dict.fromkeys(names, "?_")
    # A variable that was numbered to differ from one of the goal's can have its plain name back.
    stems = {v.name: v.name.removesuffix("_1") for v in loop.state}
    plain = {name: stem for name, stem in stems.items() if stem not in words(shown["signature"])}
    lemma = Lemma(goal.lemma_name(loop.result, "spec"), rename(shown["signature"], plain))
    values |= {proof.name: "_" for proof in loop.promises}
    arguments = [values.get(name, name) for name in shown["arguments"]]
    script = " ".join(["refine" if names else "exact", lemma.name, *arguments])
    return await goal.step(script, kind=KIND, cost=COST, lemmas=[lemma])


async def _by_rule(goal: Goal, loop: Loop, rule: Helper, given: list[Term]) -> bool:
    """Name the loop's result, and apply `rule` to `given` as functions of the state."""
    if not (name := await goal.provide(rule)):
        return False
    values = [v for v in loop.state if v not in loop.steady]
    taken = goal.names | {term.name for found in given for term in found.walk()}
    s = var(unused("s", taken), loop.result.type)
    unpack = dict(zip(values, loops.parts_of(s, values), strict=True))
    binders = " ".join(f"({v.name} : {v.type})" for v in [*loop.steady, s])
    functions = [make(f"fun {binders} => {{0}}", term.swap(unpack)) for term in given]
    printed = await goal.print([*functions, *(cursor.whole for cursor in loop.cursors)])
    if None in printed:
        return False
    whole = _atom(printed[-1] or "") if loop.cursors else "Lean.Loop.mk"
    r, run = unused("r", goal.names), unused("run", goal.names)
    pattern = f"List.foldl _ _ {whole}" if rule is rules.FOLD else f"Id.run (forIn {whole} _ _)"
    arguments = "\n".join(f"({text})" for text in printed[: len(given)])
    script = (
        f"generalize {run} : ({pattern} : {s.type}) = {r}\n"
        f"apply {name} {run}\n{indent(arguments)} <;> clear {run}"
    )
    return await goal.step(script, kind=KIND, cost=COST, safe=False)


def _conjunction(facts: list[Term]) -> Term:
    claim = facts[-1] if facts else make("True")
    for fact in reversed(facts[:-1]):
        claim = make("{0} ∧ {1}", fact, claim)
    return claim


async def use_hypothesis(goal: Goal) -> Rounds:
    """In a step case, apply the induction hypothesis, which leaves each premise alone."""
    if goal.history[:1] != ["induction"]:
        return
    joined = (t.args for t in goal.ground if t.calls("HAppend.hAppend") and t.args[0].is_var)
    eaten = [
        make("{0} ++ [{1}]", seen, rest.args[0], type=seen.type)
        for seen, rest in joined
        if rest.calls("List.cons")
    ]
    for hypothesis in goal.hypotheses:
        claim = hypothesis.type
        if hypothesis.name.startswith("ih") and claim.kind == Kind.FORALL:
            yield -0.1
            texts = await goal.print(eaten[:1]) if claim.args[0].name.startswith("List") else []
            ghost = "".join(f" ({text})" for text in texts)
            script = f"apply {hypothesis.name}{ghost} <;> clear {hypothesis.name}"
            await goal.step(script, kind="premises", cost=0.05, safe=False)


async def read_range(goal: Goal) -> Rounds:
    """After a loop's rule, say what a range's elements and length are, and that all is taken."""
    if goal.history[:1] != [KIND]:
        return
    ranges = [name for name in ("range", "range'") if f"List.{name}" in goal.target_symbols]
    lemmas = [f"List.{part}_{name}" for name in ranges for part in ("length", "getElem")]
    takes = (t for t in goal.target.walk() if t.calls("List.take") and len(t.args) == 2)
    if lemmas or any(taken.args[0] == loops.length(taken.args[1]) for taken in takes):
        yield -0.1
        script = call("simp only", [*lemmas, "Nat.one_mul", "List.take_length"])
        await goal.step(script, kind="range", cost=0.05)


async def peel(goal: Goal) -> Rounds:
    """Part a claim about the places below `n + 1` into those below `n`, and `n`."""
    bounds = (
        t.args[1] for t in goal.target.walk() if t.calls("LT.lt") and not t.free <= goal.names
    )
    if goal.history[:1] != ["peel"] and any(_is_successor(bound) for bound in bounds):
        yield 0.15
        lemmas = ["← Nat.add_assoc", "Nat.forall_lt_succ_right", "Nat.exists_lt_succ_right"]
        found = await goal.check(call("simp only", lemmas), heartbeats=2000, closes=False)
        if "succ_right" in found.script:
            await goal.step(found.script, kind="peel", cost=0.15)


def _is_successor(number: Term) -> bool:
    return number.calls("HAdd.hAdd") and (number.args[1] == ONE or _is_successor(number.args[1]))


async def extend(goal: Goal) -> Rounds:
    """Show the part done after a step as the part done before it, and one more element."""
    takes = (t.args for t in goal.target.walk() if t.calls("List.take") and len(t.args) == 2)
    longer = [(n, xs) for n, xs in takes if _is_successor(n) and n.free | xs.free <= goal.names]
    if longer and "extend" not in goal.history and goal.target.kind != Kind.FORALL:
        yield 0.1
        (count, xs), done = longer[0], unused("done", goal.names)
        [before] = await goal.print([take(xs, count.args[0])])
        script = call("simp (disch := grind) only", _EXTENSIONS)
        # With the prefix out of sight, `grind` has far fewer lemmas to try.
        hidden = f"{script}\ngeneralize {before} = {done} at *"
        if not await goal.step(hidden, kind="extend", cost=0.1, safe=False):
            await goal.step(script, kind="extend", cost=0.1)


async def finish(goal: Goal) -> Rounds:
    """Where a loop has ended, the part of a list that it has done is all of it."""
    takers = [
        hypothesis.name
        for hypothesis in goal.hypotheses
        if any(t.calls("List.take") and t.free <= goal.names for t in hypothesis.type.walk())
    ]
    if takers and goal.history[:1] in (["induction"], [KIND]):
        yield 0.2
        rewrite = "simp (disch := grind) only [List.take_of_length_le]"
        await goal.step(f"{rewrite} at {' '.join(takers)}", kind="unfold", cost=0.05)


def _atom(text: str) -> str:
    return f"({text})" if " " in text or text[0] == "-" else text
