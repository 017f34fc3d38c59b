"""What a model has done in one search: for its next prompts, and for training."""

from collections import defaultdict
from dataclasses import dataclass, field

from model.context import Problem
from model.prompts import Mode, Remark
from prover.search.attempt import Stage
from prover.search.node import Node, State, Step
from prover.search.tree import Tree

MAX_SHOWN = 4
MAX_REASON_LENGTH = 600


@dataclass(frozen=True, kw_only=True)
class Turn:
    """A reply that Lean accepted, with all that its prompt was made of."""

    mode: Mode
    problem: Problem
    draft: str = ""
    remarks: tuple[Remark, ...] = ()
    reply: str


@dataclass
class History:
    sketches: dict[str, str] = field(default_factory=dict)
    """The proofs that replies gave for their lemmas, by signature."""
    lemmas: list[Node] = field(default_factory=list)
    """The lemmas that replies stated."""
    turns: dict[Step, Turn] = field(default_factory=dict)
    offers: int = 0
    """How often lemmas were handed on without a proof of the goal."""
    _reasons: defaultdict[tuple[Node, Stage], list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )

    @staticmethod
    def of(tree: Tree) -> History:
        history: History = tree.memory.setdefault("model", History())
        return history

    def refuse(self, node: Node, stage: Stage, reason: str) -> None:
        cut = reason if len(reason) <= MAX_REASON_LENGTH else f"{reason[:MAX_REASON_LENGTH]}…"
        self._reasons[node, stage].append(cut)

    def refusals(self, node: Node, stage: Stage) -> tuple[str, ...]:
        """Why the latest replies of one stage were turned down, oldest first."""
        latest = list(dict.fromkeys(reversed(self._reasons[node, stage])))
        return tuple(reversed(latest[:MAX_SHOWN]))

    def refuted(self) -> tuple[str, ...]:
        """The latest of the model's lemmas that are false, each with its counterexample."""
        shown = []
        for lemma in dict.fromkeys(self.lemmas):
            if lemma.state == State.FALSE:
                found = (lemma.trial.counterexample if lemma.trial else None) or {}
                values = ", ".join(f"{name} = {value}" for name, value in found.items())
                where = f" for {values[:MAX_REASON_LENGTH]}" if values else ""
                shown.append(f"`{lemma.name} {lemma.signature}` is false{where}")
        return tuple(shown[-2 * MAX_SHOWN :])
