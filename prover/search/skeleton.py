"""Writes a choice of steps as a proof: finished, conditional, or with its best open lemmas."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cache

from prover.search import layout, progress
from prover.search.node import Case, Node, State, Step
from prover.search.proof import Helper, Lemma, Proof, Skeleton
from prover.search.script import wrap
from prover.search.statements import Statement

Choices = Mapping[Node, Step]
"""The step to take at each goal that is not proved."""


class Style(Enum):
    SHORT = auto()
    """As `NAMED`, and without the arguments that seemed unused."""
    NAMED = auto()
    """Cases go by their names, and those with the same proof share it."""
    AS_RUN = auto()
    """Just what the search ran, with bullets and `rename_i`."""


def written(
    root: Node, choices: Choices, *, renamed: Sequence[str] = (), style: Style = Style.SHORT
) -> Proof:
    """The proof of `root`, whose inaccessible hypotheses the search has called `renamed`."""
    return _Writer(choices, style).proof(root, renamed)


def finished_proof(node: Node) -> Proof:
    return written(node, {})


def proof_nodes(node: Node) -> list[Node]:
    """A proved node, and all that its proof goes through."""
    nodes = [node] if node.solution else []
    for found in nodes:
        children = found.solution.children if found.solution else []
        nodes += [child for child in dict.fromkeys(children) if child not in nodes]
    return nodes


def conditional_choices(root: Node) -> Choices:
    """The steps of a proof that rests on unproved theorems. Empty if there is none, or no need."""
    plan: dict[Node, Step] = {}

    @cache
    def closes(node: Node) -> bool:
        if node.state == State.PROVED:
            return True
        for step in node.steps:
            if step.alive and all(map(closes, step.children)):
                plan[node] = step
                return True
        return False

    return plan if closes(root) else {}


def partial_proof(
    root: Node, statements: Mapping[Node, Statement | None], *, renamed: Sequence[str], stem: str
) -> Skeleton | None:
    """The best skeleton, if one is progress.

    An open case with one of `statements` becomes a lemma named after `stem`. Any other stays in
    its place, as `sorry`.
    """
    if not (found := progress.best(root)):
        return None
    tags = _tags(root, found.choices)
    leaves = [leaf for leaf in found.leaves if leaf not in found.choices]
    lemmas: dict[str, Lemma] = {}
    stated: dict[Node, tuple[Lemma, tuple[str, ...]]] = {}
    for number, leaf in enumerate(leaves, 1):
        if statement := statements.get(leaf):
            name = f"{stem}_{tags[leaf] if tags[leaf].isidentifier() else f'part_{number}'}"
            if any(lemma.name == name for lemma in lemmas.values()):
                name += f"_{number}"
            lemma = lemmas.setdefault(statement.signature, Lemma(name, statement.signature))
            stated[leaf] = lemma, statement.arguments
    return Skeleton(
        proof=_Writer(found.choices, Style.SHORT, stated).proof(root, renamed),
        cases=found.cases,
        lemmas=len(found.lemmas),
        left=tuple(tags[leaf] for leaf in leaves),
        induction=_first_induction(root, found.choices),
    )


def _first_induction(node: Node, plan: Choices) -> str:
    """The induction that all the open goals come from, as its tactic."""
    if not (step := plan.get(node)):
        return ""
    if layout.is_induction(step.short):
        return step.short.rpartition("\n")[2]
    waiting = [child for child in step.subgoals if child.state != State.PROVED]
    return _first_induction(waiting[0], plan) if len(waiting) == 1 else ""


def _tags(node: Node, plan: Choices, tag: str = "") -> dict[Node, str]:
    """For each goal below `node`, the name of the outermost case that leads to it alone."""
    if not (step := plan.get(node)):
        return {node: tag}
    # Even `case2` tells a reader which case of an induction it is.
    names = (c.tag if layout.is_induction(step.short) else layout.label(c) for c in step.cases)
    own = dict(zip(step.subgoals, names, strict=True))
    waiting = [child for child in step.children if child.state != State.PROVED]
    found: dict[Node, str] = {}
    for child in waiting:
        inner = own.get(child, "") if len(step.subgoals) > 1 else ""
        found |= _tags(child, plan, (tag or inner) if len(waiting) == 1 else (inner or tag))
    return found


class _Writer:
    def __init__(
        self,
        plan: Choices,
        style: Style,
        stated: Mapping[Node, tuple[Lemma, tuple[str, ...]]] | None = None,
    ) -> None:
        self.stated = stated or {}
        self.plan = plan
        self.style = style
        self.tidy = style is not Style.AS_RUN
        self.helpers: dict[Lemma, Helper] = {}
        self.rests_on: set[str] = set()

    def proof(self, root: Node, renamed: Sequence[str]) -> Proof:
        arm = layout.Arm(Case(hidden=tuple(renamed)), self.script(root))
        plain = layout.by_position("", [arm]).removeprefix("\n")
        script = self.laid_out(layout.with_hidden_names(arm) if self.tidy else plain)
        return Proof(script, tuple(self.helpers.values()), frozenset(self.rests_on))

    def laid_out(self, script: str) -> str:
        return wrap(script) if self.tidy else script

    def step(self, node: Node) -> Step | None:
        return node.solution or self.plan.get(node)

    def helper(self, node: Node) -> None:
        lemma = Lemma(node.name, node.signature)
        if lemma not in self.helpers:
            script = self.laid_out(self.script(node)) if self.step(node) else None
            self.helpers[lemma] = Helper(lemma, script)

    def script(self, node: Node) -> str:
        step = self.step(node)
        if step is None and node not in self.stated:
            return "sorry"
        if step is None:
            stated, arguments = self.stated[node]
            self.helpers.setdefault(stated, Helper(stated, None))
            return " ".join(["exact", stated.name, *arguments])
        self.rests_on |= step.rests_on
        for lemma in step.lemmas:
            self.helper(lemma)
        head = step.short if self.style is Style.SHORT else step.script
        pairs = zip(step.cases, step.subgoals, strict=True)
        arms = [layout.Arm(case, self.script(subgoal)) for case, subgoal in pairs]
        return layout.tidily(head, arms) if self.tidy else layout.by_position(head, arms)
