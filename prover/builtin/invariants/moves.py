"""Finds an invariant for each loop in a goal, and proposes the proof by it."""

from collections.abc import AsyncGenerator

from prover.builtin.goal import Goal, Rounds
from prover.builtin.invariants import loops, rules, selection
from prover.builtin.invariants.candidates import Guesses
from prover.builtin.invariants.loops import Loop
from prover.builtin.invariants.samples import Fact, Samples
from prover.builtin.terms import Kind, Term, make, unused, var
from prover.search.node import State, Step
from prover.search.policy import Proposal
from prover.search.proof import Lemma
from prover.search.script import indent

MAX_LOOPS = 3
VARIANTS = 4
KIND = "invariant"


async def by_invariant(goal: Goal) -> Rounds:
    late = 0.5 * goal.depth
    if goal.history[:1] in (["intro"], ["conjuncts"]) or goal.node.is_lemma:
        late += 3
    if "induction" in goal.history:
        stepping = any(hypothesis.name.startswith("ih") for hypothesis in goal.hypotheses)
        late += 6 if stepping else 0.5
    closed = [t for t in dict.fromkeys(goal.target.walk()) if t.free <= goal.names]
    calls = goal.own_calls(closed, recursive=True)
    iterations = [loop for t in closed if (loop := loops.from_iteration(t, goal.names))]
    if not calls and not iterations:
        return
    if goal.own_calls(goal.target.walk(), recursive=False) and "unfold" not in goal.history:
        return
    # What a branch's condition says may be needed, so a loop in a branch waits for the split.
    branches = [
        b
        for t in closed
        for b in (
            t.alternatives if t.kind == Kind.MATCH else t.args[1:] if t.calls("ite", "dite") else ()
        )
    ]
    inside = {term for branch in branches for term in branch.walk()}
    if inside.issuperset([*calls, *(loop.result for loop in iterations)]):
        late += 2.5
    yield 0.3 + late
    bodies = [await goal.body(found) for found in calls[:MAX_LOOPS]]
    found = [loops.from_recursion(body, goal.names) for body in bodies if body]
    searches = [_search(goal, loop) for loop in [*found, *iterations] if loop][:MAX_LOOPS]
    try:
        for cost in (1.5, 2.5, 3.5, 4.5, 5.5):
            for search in list(searches):
                if not await anext(search, False):
                    searches.remove(search)
                yield cost + late
    finally:
        for search in searches:
            await search.aclose()


async def _search(goal: Goal, loop: Loop) -> AsyncGenerator[bool, None]:
    """Propose one invariant at a time: from few guesses and then many, the cheapest first."""
    samples = await Samples.of(goal, loop)
    if samples is None:
        return
    inputs = [local.term for local in goal.locals]
    guesses = Guesses(loop, goal.target, inputs, [h.type for h in goal.hypotheses])
    bounds = guesses.priced(guesses.bounds(), 0.3)
    first = [*guesses.from_claim(), *guesses.running_values(), *guesses.history(wide=False)]
    stages = [guesses.priced(first, 1) | bounds, guesses.priced(guesses.history(wide=True), 1.5)]
    stages[1] = {guess: cost for guess, cost in stages[1].items() if guess not in stages[0]}
    true: dict[Term, float] = {}
    banned: set[Term] = set()
    offered: list[set[Term]] = []
    for stage in stages:
        if not (found := await samples.sift(stage)):
            continue
        true |= found
        facts, wrong = await samples.measure(true, goal.target)
        counts = _counts([f for f in selection.largest_inductive(facts) if f.term in bounds])
        generous = False
        while len(offered) < VARIANTS:
            pool = [fact for fact in facts if fact.term not in banned]
            base = selection.strongest(selection.largest_inductive(pool)) if generous else counts
            chosen = selection.select(pool, wrong, base=base)
            if chosen is None:
                break
            invariant = [fact.term for fact in chosen]
            stuck: set[Term] = set()
            if set(invariant) not in offered:
                offered.append(set(invariant))
                if await _propose(goal, loop, invariant):
                    step = goal.node.steps[-1]
                    yield True
                    stuck = _unproved(step, [*loop.given, *invariant])
            # Next, do without the facts that could not be proved. If there are none to blame, the
            # samples missed a state, so take every fact that says something of its own.
            spare = {
                fact.term
                for fact in chosen
                if fact.term in stuck
                and selection.select([f for f in pool if f is not fact], wrong) is not None
            }
            if generous and not spare:
                break
            generous = generous or not spare
            banned |= spare


def _counts(bounds: list[Fact]) -> list[Fact]:
    """The bounds on indices and sizes, which proofs need even where the samples do not show it."""
    facts = [f for f in bounds if all(side.type == "Nat" for side in f.term.args)]
    facts = selection.strongest(sorted(facts, key=lambda fact: fact.cost))
    for equation in [f for f in facts if " = " in f.term.name]:
        size = next((s for s in equation.term.args if s.calls("Array.size", "List.length")), None)
        if equation in facts and size:
            facts = [f for f in facts if f is equation or size not in f.term.walk()]
    return facts


def _unproved(step: Step, invariant: list[Term]) -> set[Term]:
    """The facts whose goals below `step` are still not proved. They come in the same order."""
    found = set()
    if step.kind in (KIND, "premises", "conjuncts") and 0 < len(step.subgoals) <= len(invariant):
        pairs = zip(reversed(invariant), reversed(step.subgoals), strict=False)
        found = {fact for fact, node in pairs if node.state != State.PROVED and not node.is_lemma}
    for child in step.children:
        if child.state == State.OPEN and child.steps:
            found |= _unproved(child.steps[0], invariant)
    return found


async def _propose(goal: Goal, loop: Loop, invariant: list[Term]) -> bool:
    if loop.result.calls("List.foldl", "Id.run"):
        return await _by_rule(goal, loop, invariant)
    return await _by_lemma(goal, loop, [*loop.given, *invariant])


async def _by_lemma(goal: Goal, loop: Loop, invariant: list[Term]) -> bool:
    """The claim from any state that meets the invariant, as a lemma."""
    variables = [*loop.ghosts, *loop.state]
    names = [unused(f"inv{n + 1}", goal.names) for n in range(len(invariant))]
    binders = [f"({v.name} : {v.type})" for v in variables]
    binders += [f"({name} : {fact.text})" for name, fact in zip(names, invariant, strict=True)]
    claim = goal.target.swap({loop.result: loop.resumed})
    held = await goal.ask(
        "claim", claim=f"∀ {' '.join(binders)}, {claim.text}", intros=len(binders)
    )
    if "error" in held:
        return False
    idle = [h.name for h in goal.hypotheses if h.type.calls("True")]
    shown = await goal.tree.checker.ask("show", goal=held["goal"], without=idle)
    starts = await goal.print(loop.start)
    if not shown.get("signature") or None in starts:
        return False
    values = {v.name: _atom(text or "") for v, text in zip(loop.state, starts, strict=True)}
    values |= {ghost.name: "[]" for ghost in loop.ghosts} | dict.fromkeys(names, "?_")
    lemma = Lemma(goal.lemma_name(loop.result, "spec"), shown["signature"])
    arguments = [values.get(name, name) for name in shown["arguments"]]
    script = " ".join(["refine" if names else "exact", lemma.name, *arguments])
    return await goal.step(script, kind=KIND, cost=0.2, lemmas=[lemma])


async def _by_rule(goal: Goal, loop: Loop, invariant: list[Term]) -> bool:
    """The loop's result made a variable, of which the invariant holds."""
    folds = loop.result.calls("List.foldl")
    rule = rules.FOLD if folds else rules.FOR
    node = await goal.tree.state(rule.lemma)
    if isinstance(node, str) or rule.script is None:
        return False
    if not node.steps:
        await goal.tree.propose(node, Proposal(script=rule.script), policy=goal.policy)
    count, *values = loop.state
    taken = goal.names | {term.name for fact in invariant for term in fact.walk()}
    s = var(unused("s", taken), loop.result.type)
    claim = invariant[0] if invariant else make("True")
    for fact in reversed(invariant[1:]):
        claim = make("{0} ∧ {1}", fact, claim)
    claim = claim.swap(dict(zip(values, loops.parts_of(s, values), strict=True)))
    function = make(f"fun ({count.name} : Nat) ({s.name} : {s.type}) => {{0}}", claim)
    [printed, whole] = await goal.print([function, loop.cursors[0].whole])
    if printed is None or whole is None:
        return False
    r, run = unused("r", goal.names), unused("run", goal.names)
    pattern = f"List.foldl _ _ {_atom(whole)}" if folds else f"Id.run (forIn {_atom(whole)} _ _)"
    script = (
        f"generalize {run} : ({pattern} : {s.type}) = {r}\n"
        f"apply {rule.lemma.name} {run}\n{indent(f'({printed})', '  ')} <;> clear {run}"
    )
    return await goal.step(script, kind=KIND, cost=0.2, lemmas=[rule.lemma], safe=False)


async def use_hypothesis(goal: Goal) -> Rounds:
    """In a step case, apply the induction hypothesis, which leaves each premise alone."""
    if goal.history[:1] != ["induction"]:
        return
    eaten = [
        f" ({found.args[0].name} ++ [{found.args[1].args[0].name}])"
        for found in goal.subterms()
        if found.calls("HAppend.hAppend")
        and found.args[0].is_var
        and found.args[1].calls("List.cons")
        and found.args[1].args[0].is_var
    ]
    for hypothesis in goal.hypotheses:
        claim = hypothesis.type
        if hypothesis.name.startswith("ih") and claim.kind == Kind.FORALL:
            ghost = eaten[0] if eaten and claim.args[0].name.startswith("List") else ""
            yield -0.1
            script = f"apply {hypothesis.name}{ghost} <;> clear {hypothesis.name}"
            await goal.step(script, kind="premises", cost=0.05, safe=False)


def _atom(text: str) -> str:
    return f"({text})" if " " in text or text[0] == "-" else text
