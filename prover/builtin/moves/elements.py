"""Steps about one element of a sequence: where it stands, and which values it can have."""

from prover.builtin.goal import Goal
from prover.builtin.library import stock
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Kind, Term, unused, var
from prover.search.script import bare, call

_AROUND = [f"List.{cut}_{case}" for cut in ("take", "drop") for case in ("append", "of_length_le")]


@move(Phase.NORMALISE, cost=0.4, step_cost=0.2, limit=1, at_leaves=True)
async def split_at_index(goal: Goal) -> Rounds:
    """Write a list that the target cuts near an index as its part before, at and after that."""
    cuts = [t for t in goal.target.walk() if t.calls("List.take", "List.drop") and t.args[1:]]
    for bound in (h for h in goal.hypotheses if h.type.calls("LT.lt")):
        index, size = bound.type.args
        if not (index.is_var and size.calls("List.length") and size.args[0].is_var):
            continue
        if any(index.name in cut.args[0].free and cut.args[1] == size.args[0] for cut in cuts):
            yield goal.delay + (0.6 if goal.proves_invariant else 0)
            lemma = await goal.tree.offer(stock.SPLIT.helper)
            names = ", ".join(map(goal.fresh, ("front", "x", "back")))
            script = f"obtain ⟨{names}, rfl, rfl⟩ := {lemma} {bound.name}"
            await goal.step(f"{script}\n{call('simp_all', _AROUND)}", heartbeats=3000)
            return


@move(Phase.NORMALISE, cost=0.1, step_cost=0.05, wait=1.0, limit=1)
async def locate_members(goal: Goal) -> Rounds:
    """Give each known member its index, in a sequence that the goal otherwise sees by index."""
    general = [t for t in goal.subterms() if t.args and not t.free <= goal.names]
    indexed = {t.args[0] for t in general if t.name.startswith("GetElem")}
    indexed -= {t.args[0] for t in general if t.calls("Membership.mem")}
    lines, taken = [], set(goal.names)
    for hypothesis in (h for h in goal.hypotheses if h.type.calls("Membership.mem")):
        whole, member = hypothesis.type.args
        if whole in indexed and whole.type.head in types.SEQUENCES and member.is_var:
            taken.add(index := unused("k", taken))
            found = f"{whole.type.head}.getElem_of_mem {hypothesis.name}"
            lines.append(f"obtain ⟨{index}, _, rfl⟩ := {found}")
    if lines:
        yield 0
        # A hypothesis about every `a[j]!` does not match `a[k]`.
        if any(t.calls("GetElem?.getElem!") for t in general):
            lines.append("simp only [← getElem!_pos] at *")
        if not await goal.step("\n".join(lines)):
            await goal.step("\n".join(line for line in lines if line.startswith("obtain")))


@move(Phase.CASES, cost=0.15, step_cost=0.05, wait=2, limit=1)
async def try_all_characters(goal: Goal) -> Rounds:
    """Let the kernel check a claim about one character on all of ASCII, which leaves the rest."""
    characters = (t for t in goal.ground if t.type == types.CHAR and t.free)
    element = next((t for t in characters if _is_only_about(goal.target, t)), None)
    if element is None:
        return
    yield 0
    [text], taken = await goal.arguments(element), set(goal.names)
    lines, facts = [], [h.name for h in goal.hypotheses if _is_only_about(h.type, element)]
    for hypothesis in (h for h in goal.hypotheses if _covers(h.type, element)):
        taken.add(name := unused("h", taken))
        lines.append(f"have {name} := {hypothesis.name} {text} (by simp)")
        facts.append(name)
    name, lemma = unused("c", taken), await goal.tree.offer(stock.ASCII.helper)
    places = f" at {' '.join(facts)} ⊢" if facts else ""
    lines += [f"generalize {bare(text)} = {name}{places}", f"revert {name}"]
    await goal.step("\n".join([*lines, f"refine {lemma} (by decide +kernel) ?_"]))


def _is_only_about(claim: Term, element: Term) -> bool:
    """Whether `element` is all that varies in it."""
    if not claim.free <= element.free:
        return False
    hidden = var("the element", element.type)
    return claim.swap({element: hidden}).free == {hidden.name}


def _covers(claim: Term, element: Term) -> bool:
    """Whether it says something, of nothing else, about each member of the element's sequence."""
    if claim.kind != Kind.FORALL or claim.body.kind != Kind.FORALL:
        return False
    premise, said = claim.body.args
    is_lookup = element.calls("GetElem.getElem")
    is_member = is_lookup and premise == build.member(claim.bound, element.args[0])
    return is_member and said.free == {claim.name}
