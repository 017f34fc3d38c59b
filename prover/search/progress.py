"""Which unfinished proof in a tree is worth a person's time, if any is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from prover.search.layout import is_induction, label
from prover.search.node import Node, State, Step
from prover.search.score import soft_maximum
from prover.search.statements import is_readable

MAX_OPEN_GOALS = 4
# A goal with at most this share of its parent's footprint is plainly simpler.
SIMPLER = 0.7
# Each step makes a skeleton longer to read, so it has to gain this much.
STEP_PRICE = 1.05
# An induction that has only this many cases proved, none with a hypothesis, has not begun.
MAX_BASE_CASES = 2


@dataclass(frozen=True, kw_only=True)
class Progress:
    """A choice of steps below one goal."""

    choices: Mapping[Node, Step] = field(default_factory=dict)
    leaves: tuple[Node, ...] = ()
    """The goals that are left."""
    size: float = 0.0
    """Their footprint, as one number."""
    share: float = 0.0
    """How much of the goal is proved, where each step divides it evenly among its cases."""
    cases: int = 0
    """How many cases are proved."""
    lemmas: frozenset[Node] = frozenset()
    """The lemmas that are proved."""
    tags: frozenset[str] = frozenset()
    """The names of the cases that lead to `leaves`."""

    @property
    def burden(self) -> float:
        return self.size * (1 - self.share)


def best(root: Node) -> Progress | None:
    """The steps that leave the least to prove, among those that leave less than the root."""

    @cache
    def options(node: Node) -> list[Progress]:
        found = [Progress(leaves=(node,), size=node.footprint)] if _can_be_left(node) else []
        for step in node.steps:
            waiting = [child for child in step.children if child.state != State.PROVED]
            if not step.alive or step.rests_on:
                continue
            # The same case within itself only unrolls a recursion.
            tags = _open_tags(step)
            below = [[p for p in options(child) if not p.tags & tags] for child in waiting]
            if below and all(below):
                smallest = [min(each, key=lambda p: p.size) for each in below]
                furthest = [min(each, key=lambda p: p.burden) for each in below]
                found += [_joined(step, waiting, parts) for parts in (smallest, furthest)]
        return [option for option in found if len(option.leaves) <= MAX_OPEN_GOALS]

    if root.state != State.OPEN:
        return None
    footprint = _least_footprint(root)
    others = (o for o in options(root) if all(n.statement != root.statement for n in o.leaves))
    worthwhile = (option for option in others if _is_progress(option, footprint))
    return min(worthwhile, key=lambda option: option.burden, default=None)


def furthest_induction(root: Node) -> Step | None:
    """The induction on the goal itself, perhaps rewritten, with the most of its cases proved."""
    nodes, found = [root], []
    for node in nodes:
        for step in (step for step in node.steps if step.alive and not step.lemmas):
            if is_induction(step.short) and len(step.subgoals) > 1:
                found.append(step)
            elif len(step.subgoals) == 1 and step.subgoals[0] not in nodes:
                nodes += step.subgoals
    return max(found, key=_share_proved, default=None)


def _share_proved(step: Step) -> float:
    return sum(goal.state == State.PROVED for goal in step.subgoals) / len(step.subgoals)


def _can_be_left(node: Node) -> bool:
    """Whether it is likely true and can be shown: as a case with `sorry`, or a readable lemma."""
    return node.plausible and (not node.is_lemma or is_readable(node.signature))


def _joined(step: Step, waiting: Sequence[Node], parts: Sequence[Progress]) -> Progress:
    # What a lemma asks for before it applies is worth nothing while the lemma is open.
    is_idle = any(lemma.state != State.PROVED for lemma in step.lemmas)
    proved = 0 if is_idle else sum(subgoal.state == State.PROVED for subgoal in step.subgoals)
    counted = proved if _gains_by_cases(step) else 0
    lemmas = {lemma for lemma in step.lemmas if _was_searched_for(lemma)}
    choices = {node: below for part in parts for node, below in part.choices.items()}
    return Progress(
        choices={**choices, step.node: step},
        leaves=tuple(dict.fromkeys(leaf for part in parts for leaf in part.leaves)),
        size=STEP_PRICE * soft_maximum([part.size for part in parts]),
        share=(counted + sum(part.share for part in parts)) / (counted + len(waiting)),
        cases=proved + sum(part.cases for part in parts),
        lemmas=frozenset(lemmas).union(*(part.lemmas for part in parts)),
        tags=_open_tags(step).union(*(part.tags for part in parts)),
    )


def _open_tags(step: Step) -> frozenset[str]:
    """The constructors whose cases it leaves open. A lone goal only inherits its tag."""
    pairs = zip(step.subgoals, step.cases, strict=True) if len(step.subgoals) > 1 else ()
    return frozenset(label(case) for goal, case in pairs if goal.state != State.PROVED) - {""}


def _gains_by_cases(step: Step) -> bool:
    """Whether its proved cases bring the proof nearer: they are most, or the rest are smaller."""
    left = [goal for goal in step.subgoals if goal.state != State.PROVED]
    are_smaller = all(goal.footprint < step.node.footprint for goal in left)
    return not _has_only_base_cases(step) and (are_smaller or 2 * len(left) < len(step.subgoals))


def _has_only_base_cases(step: Step) -> bool:
    recursive = [any(name.startswith("ih") for name in case.hidden) for case in step.cases]
    pairs = zip(step.subgoals, recursive, strict=True)
    proved = [is_recursive for goal, is_recursive in pairs if goal.state == State.PROVED]
    return any(recursive) and not any(proved) and len(proved) <= MAX_BASE_CASES


def _was_searched_for(lemma: Node) -> bool:
    """Whether the search proved it. A lemma that comes with lemmabot has no move."""
    solution = lemma.solution
    return solution is not None and (solution.policy != "builtin" or bool(solution.move))


def _least_footprint(node: Node) -> int:
    """The smallest footprint of the node's statement, which `intro` lowers at no gain."""
    same = (n for step in node.steps for n in step.subgoals if n.statement == node.statement)
    return min([node.footprint, *map(_least_footprint, same)])


def _is_progress(option: Progress, footprint: int) -> bool:
    largest = max(leaf.footprint for leaf in option.leaves)
    if largest <= SIMPLER * footprint or option.share > 0.5:
        return True
    return largest < footprint and bool(option.share or option.lemmas)
