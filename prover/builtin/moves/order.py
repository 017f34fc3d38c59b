"""Sortedness, which specs say by `Pairwise`, by pairs of places or by neighbours."""

from itertools import combinations

from prover.builtin.goal import Goal
from prover.builtin.library import stock
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.induction import FOLDS
from prover.builtin.terms import types
from prover.builtin.terms.term import Kind, Term, unused

_SIGNS = {"LE.le": "≤", "LT.lt": "<", "GE.ge": "≥", "GT.gt": ">"}
_DENIED, _MIRRORED = str.maketrans("≤<≥>", ">≥<≤"), str.maketrans("≤<≥>", "≥>≤<")
_THROUGH = {
    "List.filter": "apply List.Pairwise.filter",
    "List.take": "apply List.Pairwise.take",
    "List.drop": "apply List.Pairwise.drop",
    "List.range": "apply List.pairwise_lt_range.imp",
    "List.range'": "apply List.Pairwise.imp _ List.pairwise_lt_range'",
    "List.map": "rw [List.pairwise_map]",
    "List.reverse": "rw [List.pairwise_reverse]",
    "HAppend.hAppend": "rw [List.pairwise_append]",
}


@move(Phase.APPLY, cost=0.15, wait=2, limit=1)
async def state_sorting(goal: Goal) -> Rounds:
    """State what `mergeSort` does, so that the other moves can work with it."""
    sorts = [t for t in goal.ground if t.calls("List.mergeSort") and len(t.args) == 2]
    if not sorts or not goal.library.has("List.mergeSort_perm"):
        return
    yield 0
    texts = await goal.arguments(*(part for found in sorts[:2] for part in found.args))
    lines, hidden = [], []
    for index, (xs, le) in enumerate(zip(texts[::2], texts[1::2], strict=True)):
        if "_" not in (xs, le):
            stems = ("sorted", "perm", "ys", "nodup")
            order, same, result, distinct = (
                unused(f"{stem}{index or ''}", goal.names) for stem in stems
            )
            lines.append(f"have {same} := List.mergeSort_perm {xs} {le}")
            lines.append(f"have {order} : (List.mergeSort {xs} {le}).Pairwise _ :=")
            lines.append("  List.pairwise_mergeSort (by grind) (by grind) _")
            if sorts[index].args[0].calls("List.eraseDups"):
                lemma = await goal.tree.offer(stock.NODUP.helper)
                lines.append(f"have {distinct} := {same}.nodup_iff.2 ({lemma} _)")
            hidden.append(f"generalize List.mergeSort {xs} _ = {result} at *")
    for script in (lines + hidden, lines):
        if lines and await goal.step("\n".join(script)):
            return


@move(Phase.APPLY, cost=0.2, step_cost=0.3)
async def inherit_order(goal: Goal) -> Rounds:
    """A list's order from that of the list it is built of, or from what is known of it."""
    if not goal.target.calls("List.Pairwise", "List.Nodup"):
        return
    xs = goal.target.args[-1]
    orders = (h for h in goal.hypotheses if h.type.calls("List.Pairwise", "List.Nodup"))
    known = [h.name for h in orders if h.type.args[-1] == xs]
    yield 0
    for proof in [*known, *(f"(List.Pairwise.and {a} {b})" for a, b in combinations(known, 2))]:
        await goal.close(f"exact List.Pairwise.imp (by grind) {proof}", heartbeats=2000)
    if script := _THROUGH.get(xs.name):
        opening = "unfold List.Nodup\n" if goal.target.calls("List.Nodup") else ""
        await goal.step(opening + script, safe=False)


@move(Phase.APPLY, cost=0.15)
async def order_as_pairwise(goal: Goal) -> Rounds:
    """Restate order by places as `Pairwise`, which suits induction, for a list that is built."""
    if not (compared := _compared(goal.target, goal)):
        return
    xs, sign = compared[0].args[0], compared[2]
    builders = (*FOLDS, "List.mergeSort", *goal.definitions)
    if xs.type.head == "List" and any(term.calls(*builders) for term in xs.walk()):
        yield 0
        [text], name = await goal.arguments(xs), unused("sorted", goal.names)
        script = (
            f"suffices {name} : List.Pairwise (· {sign} ·) {text} by\n"
            f"  rw [List.pairwise_iff_getElem] at {name}\n  grind"
        )
        await goal.step(script, safe=False)


@move(Phase.APPLY, cost=0.35, step_cost=0.2, limit=1)
async def first_found(goal: Goal) -> Rounds:
    """What `find?` finds in a sorted list is the least, or the greatest, that passes its test."""
    for h in goal.hypotheses:
        search, result = h.type.args if h.type.calls("Eq") else (h.type, h.type)
        if search.calls("List.find?") and types.element(result.type) in types.NUMBERS:
            yield 0
            lemma, name = await goal.tree.offer(stock.FIRST.helper), unused("best", goal.names)
            for sign in "≤≥":
                script = f"have {name} := {lemma} (· {sign} ·) {h.name} ?_"
                await goal.step(script, safe=False)
            return


@move(Phase.APPLY, cost=0.2, wait=2, limit=1)
async def chain_neighbours(goal: Goal) -> Rounds:
    """From a hypothesis that orders neighbours, the order of any two places."""
    for hypothesis in goal.hypotheses:
        compared = _compared(hypothesis.type, goal)
        if compared and compared[0].args[1].free == compared[1].args[1].free:
            yield 0
            xs, sign = compared[0].args[0], compared[2]
            [text] = await goal.arguments(xs)
            i, j, name = (unused(stem, goal.names) for stem in ("i", "j", "sorted"))
            bound = f"{text}.{'size' if xs.type.head == 'Array' else 'length'}"
            claim = f"∀ {i} {j}, {i} < {j} → {j} < {bound} → {text}[{i}]! {sign} {text}[{j}]!"
            script = f"have {name} : {claim} := by\n  intro {i} {j} lt\n  induction lt <;> grind"
            await goal.step(script)
            return


def _compared(claim: Term, goal: Goal) -> tuple[Term, Term, str] | None:
    """The earlier lookup, the later one and the sign, if it says that a list is in order."""
    if claim.kind != Kind.FORALL:
        return None
    binders: list[str] = []
    while claim.kind == Kind.FORALL:
        if claim.args[0] == types.NAT:
            binders.append(claim.name)
        claim = claim.body
    denied = claim.calls("Not")
    claim = claim.args[0] if denied else claim
    if not claim.calls(*_SIGNS) or not all(a.name.startswith("GetElem") for a in claim.args):
        return None
    (first, second), sign = claim.args, _SIGNS[claim.name]
    sign = sign.translate(_DENIED) if denied else sign
    here, there = first.args[1], second.args[1]
    later = here.is_var and there.is_var and here.name in binders[1:2]
    if later or here.calls("HAdd.hAdd") or there.calls("HSub.hSub"):
        first, second, sign = second, first, sign.translate(_MIRRORED)
    whole = first.args[0]
    bound = not (here.free <= goal.names or there.free <= goal.names)
    same = whole == second.args[0] and whole.free <= goal.names
    return (first, second, sign) if same and bound else None
