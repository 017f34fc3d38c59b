"""What a search that did not finish has done and tried, in words."""

from collections.abc import Iterable, Mapping, Sequence

from prover.builtin.description import Catalogue
from prover.builtin.move import MOVES, Phase
from prover.document.draft import HoleGoal
from prover.search import progress
from prover.search.engine import Search
from prover.search.node import State
from prover.search.proof import Proof, Skeleton
from prover.search.script import words
from prover.search.skeleton import proof_nodes
from prover.search.tree import Tree

# With more of its budget left than this, a search was ended by the run and not by the budget.
SPARE_SECONDS = 1.0
# A search with less time or fewer attempts than this has not shown that it is stuck.
STUCK_SECONDS, STUCK_ATTEMPTS = 15.0, 100
MAX_NAMES = 3
_METHODS = {
    Phase.CLOSE: "automation",
    Phase.APPLY: "known lemmas",
    Phase.NORMALISE: "unfolding",
    Phase.CASES: "case splits",
    Phase.INDUCT: "induction",
    Phase.LAW: "new lemmas",
    Phase.INVARIANT: "invariants",
}


def unfinished(
    found: Mapping[HoleGoal, Proof | Skeleton | None], *, seconds: float, seconds_left: float
) -> str:
    """Two lines: what is done and how testing went, then what was tried and whether to go on.

    `found` has the best that there is for each goal of the declaration.
    """
    left = [goal for goal, best in found.items() if not isinstance(best, Proof)]
    searches = [goal.search for goal in left if goal.search]
    stuck = [g.search.tree for g in left if not found[g] and g.search and g.search.tree]
    first = [_done(found, left), _tested(searches)]
    second = [_tried(searches)]
    if len(left) == len(stuck) == 1:
        second += [_stuck_induction(stuck[0]), _unknown_functions(stuck[0])]
    second.append(_outlook(searches, seconds, seconds_left))
    return "\n".join(" ".join(filter(None, line)) for line in (first, second))


def series(items: Sequence[str]) -> str:
    """`a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _done(found: Mapping[HoleGoal, Proof | Skeleton | None], left: Sequence[HoleGoal]) -> str:
    holes, open_holes = {goal.hole for goal in found}, {goal.hole for goal in left}
    if open_holes and len(open_holes) < len(holes):
        lines = [str(line) for line in sorted({hole.line for hole in open_holes})]
        where = f"{'line' if len(lines) == 1 else 'lines'} {series(lines)} {_is(len(lines))}"
        return f"{_proved(len(holes - open_holes), len(holes), 'holes')}; {where} left."
    skeletons = [best for best in found.values() if isinstance(best, Skeleton)]
    if not skeletons:
        return "No proof was found, and no step that leaves less to prove."
    tags = [tag for skeleton in skeletons for tag in skeleton.left]
    tags += [""] * (len(left) - len(skeletons))
    if cases := sum(skeleton.cases for skeleton in skeletons):
        done = _proved(cases, cases + len(tags), "cases")
        if not all(tags):
            return f"{done}."
        names = [f"`{tag}`" for tag in dict.fromkeys(tags)]
        if len(names) < len(tags):
            return f"{done}; the rest are within {series(names)}."
        induction = _quoted(skeletons[0].induction) if len(left) == 1 else ""
        where = f" in {induction}" if induction else ""
        return f"{done}; {series(names)} {_is(len(names))} left{where}."
    if lemmas := sum(skeleton.lemmas for skeleton in skeletons):
        return f"{_proved(lemmas, lemmas + len(tags), 'parts')}."
    goals = "one simpler goal" if len(tags) == 1 else f"{len(tags)} simpler goals"
    return f"It comes down to {goals}."


def _proved(count: int, total: int, noun: str) -> str:
    return f"{count} of {total} {noun} {_is(count)} proved"


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def _tested(searches: Iterable[Search]) -> str:
    trials = [search.tree.root.trial for search in searches if search.tree]
    if not trials or not all(trials):
        return ""
    least = min(filter(None, trials), key=lambda trial: trial.passed)
    if least.passed:
        return f"It passed {least.passed:,} test {'input' if least.passed == 1 else 'inputs'}."
    if least.rejected:
        return "No test input met its hypotheses."
    return "It could not be tested."


def _tried(searches: Iterable[Search]) -> str:
    attempts = [attempt for search in searches for attempt in search.attempts]
    phases = {MOVES[attempt.move].phase for attempt in attempts if attempt.move in MOVES}
    methods = [words for phase, words in _METHODS.items() if phase in phases]
    if any(attempt.reply for attempt in attempts):
        methods.append("the model")
    return f"The search tried {series(methods)}." if methods else ""


def _stuck_induction(tree: Tree) -> str:
    """Where the best induction is stuck, if it has proved a case."""
    if not (step := progress.furthest_induction(tree.root)):
        return ""
    pairs = zip(step.subgoals, step.cases, strict=True)
    tags = [case.tag for goal, case in pairs if goal.state != State.PROVED]
    if len(tags) == len(step.subgoals):
        return ""
    where = f"in {len(tags)} of its {len(step.subgoals)} cases"
    if all(tags) and len(tags) <= MAX_NAMES:
        where = f"at {series([f'`{tag}`' for tag in tags])}"
    tactic = _quoted(step.short.rpartition("\n")[2])
    return f"{tactic} gets stuck {where}."


def _unknown_functions(tree: Tree) -> str:
    """The user's recursive functions that no theorem, and no lemma that was proved, is about."""
    catalogue = Catalogue.of(tree)
    symbols = {symbol for t in catalogue.theorems or () if t.proved for symbol in t.symbols}
    lemmas = (n for n in tree.nodes.values() if n.is_lemma and n.state == State.PROVED)
    parts = words(" ".join(lemma.signature for lemma in lemmas).replace(".", " "))
    names = [
        f"`{each.spelling}`"
        for each in catalogue.definitions.values()
        if each and each.recursive and each.name not in symbols
        if each.name.rpartition(".")[2] not in parts
    ]
    return f"It tried no lemma about {series(names[:MAX_NAMES])}." if names else ""


def _quoted(tactic: str) -> str:
    """An induction as code, without its motives."""
    return f"`{tactic.partition(' (motive')[0]}`" if tactic else ""


def _outlook(searches: Sequence[Search], seconds: float, seconds_left: float) -> str:
    if any(search.exhausted for search in searches):
        return "It ran out of things to try, so a longer budget will not help; a hint may."
    if seconds_left > SPARE_SECONDS:
        return "The run ended before its budget was spent, so more time may help."
    attempts = sum(len(search.tree.attempts) for search in searches if search.tree)
    if (
        seconds >= STUCK_SECONDS
        and attempts >= STUCK_ATTEMPTS
        and not any(map(_is_gaining, searches))
    ):
        return "It had stopped gaining, so a helper lemma is likelier to help than a longer budget."
    return "It had more to try, so a longer budget may help."


def _is_gaining(search: Search) -> bool:
    """Whether a part of its best skeleton was found in the later half of its attempts."""
    if not search.tree or not (found := progress.best(search.tree.root)):
        return False
    steps = list(found.choices.values())
    proved = (child for step in steps for child in step.children)
    steps += [node.solution for goal in proved for node in proof_nodes(goal) if node.solution]
    parts = {(step.node.id, step.script) for step in steps}
    later = search.tree.attempts[len(search.tree.attempts) // 2 :]
    return any(attempt.valid and (attempt.node, attempt.script) in parts for attempt in later)
