"""Writes a choice of steps as a proof: finished, conditional, or with its best open lemmas."""

from collections.abc import Mapping, Sequence
from functools import cache

from prover.search.node import Node, State, Step
from prover.search.proof import Helper, Lemma, Proof
from prover.search.score import soft_maximum
from prover.search.script import call, indent, words, wrap

MAX_OPEN_GOALS = 4
# A skeleton that has settled something is worth showing even if what is left looks larger.
PROGRESS_DISCOUNT = 0.6

Plan = Mapping[Node, Step]


def finished_proof(node: Node, *, renamed: Sequence[str] = (), tidy: bool = True) -> Proof:
    return _Writer({}, tidy).proof(node, renamed)


def conditional_proof(root: Node, *, renamed: Sequence[str]) -> Proof | None:
    """A proof that is complete but for theorems of the user's that are not."""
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

    if root.state == State.PROVED or not closes(root):
        return None
    return _Writer(plan, tidy=True).proof(root, renamed)


def best_partial(root: Node) -> tuple[Plan, list[Node]]:
    """The steps that leave the least to prove, and the goals that they leave."""
    plan: dict[Node, Step] = {}

    @cache
    def least(node: Node) -> tuple[float, tuple[Node, ...]] | None:
        if node.state == State.PROVED:
            return 0.0, ()
        showable = node.plausible and node.signature
        best: tuple[float, tuple[Node, ...]] | None = None
        if showable or node is root:
            best = node.footprint, (node,)
        for step in node.steps:
            parts = [least(child) for child in step.children]
            if not step.alive or step.rests_on or None in parts:
                continue
            left = [part for part in parts if part and part[1]]
            leaves = tuple(dict.fromkeys(leaf for _, leaves in left for leaf in leaves))
            size = soft_maximum([size for size, _ in left])
            if step.lemmas or len(left) < len(parts):
                size *= PROGRESS_DISCOUNT
            if len(leaves) <= MAX_OPEN_GOALS and (best is None or size < best[0]):
                best, plan[node] = (size, leaves), step
        return best

    found = least(root)
    return plan, list(found[1]) if found else []


def partial_proof(root: Node, *, renamed: Sequence[str], stem: str) -> Proof | None:
    """The best skeleton. An open goal that is no lemma already is named after `stem`."""
    plan, leaves = best_partial(root)
    cases = [leaf for leaf in leaves if not leaf.is_lemma and leaf is not root]
    names = {leaf: f"{stem}_case_{number}" for number, leaf in enumerate(cases, 1)}
    return _Writer(plan, True, names).proof(root, renamed) if root in plan else None


class _Writer:
    def __init__(self, plan: Plan, tidy: bool, names: Mapping[Node, str] | None = None) -> None:
        self.names = names or {}
        self.plan = plan
        self.tidy = tidy
        self.helpers: dict[Node, Helper] = {}
        self.rests_on: set[str] = set()

    def proof(self, root: Node, renamed: Sequence[str]) -> Proof:
        script = self.laid_out(self.named(self.script(root), renamed))
        return Proof(script, tuple(self.helpers.values()), frozenset(self.rests_on))

    def laid_out(self, script: str) -> str:
        return wrap(script) if self.tidy else script

    def step(self, node: Node) -> Step | None:
        return node.solution or self.plan.get(node)

    def helper(self, node: Node) -> None:
        if node not in self.helpers:
            script = self.laid_out(self.script(node)) if self.step(node) else None
            self.helpers[node] = Helper(
                Lemma(self.names.get(node, node.name), node.signature), script
            )

    def script(self, node: Node) -> str:
        step = self.step(node)
        if step is None:
            self.helper(node)
            return " ".join(["exact", self.helpers[node].lemma.name, *node.arguments])
        self.rests_on |= step.rests_on
        for lemma in step.lemmas:
            self.helper(lemma)
        head = step.short if self.tidy else step.script
        cases = [
            self.named(self.script(subgoal), renamed)
            for subgoal, renamed in zip(step.subgoals, step.renamed, strict=True)
        ]
        if len(cases) <= 1:
            return "\n".join([head, *cases])
        if self.tidy and (shared := _one_for_all(cases)):
            simple = not any(mark in head for mark in ("\n", ";", "=>")) and len(head + shared) < 85
            return f"{head} <;> {shared}" if simple else f"{head}\nall_goals {shared}"
        return "\n".join([head, *(indent(case, "· ") for case in cases)])

    def named(self, script: str, renamed: Sequence[str]) -> str:
        """`script` after a `rename_i` for those of the hidden names that it mentions."""
        wanted = words(script) if self.tidy else set(renamed)
        names = [name if name in wanted else "_" for name in renamed]
        while names and names[0] == "_":
            del names[0]
        return f"rename_i {' '.join(names)}\n{script}" if names else script


def _one_for_all(scripts: Sequence[str]) -> str | None:
    """One line that should close every case: the line they share, or `grind` with all it needs."""
    if any("\n" in script for script in scripts):
        return None
    if len(set(scripts)) == 1:
        return scripts[0]
    if len(scripts) > 2 and any(script.startswith("grind") for script in scripts):
        scripts = [script for script in scripts if not _grind_does(script)]
    heads, _, lists = zip(*(script.partition(" [") for script in scripts), strict=True)
    if set(heads) != {"grind"} or any("(" in listed for listed in lists):
        return None
    return call("grind", (name for listed in lists if listed for name in listed[:-1].split(", ")))


def _grind_does(script: str) -> bool:
    """It is linear arithmetic or one hypothesis, so that `grind` can stand in for it."""
    tactic, _, argument = script.partition(" ")
    return script == "omega" or (
        tactic == "exact" and argument.isidentifier() and "_" not in argument
    )
