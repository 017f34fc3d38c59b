"""What a policy is, what it proposes, and the record kept of each proposal."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from prover.search.proof import Lemma

if TYPE_CHECKING:
    from prover.search.node import Node
    from prover.search.tree import Tree


class Stage(StrEnum):
    DECOMPOSE = "decompose"
    COMPLETE = "complete"


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """Tactics for a goal, which may use new lemmas."""

    script: str
    lemmas: tuple[Lemma, ...] = ()
    closes: bool = True
    """False lets the script leave goals, which become children like the lemmas."""
    safe: bool = False
    """The goals that it leaves are true whenever its own goal is, so they need no testing."""
    move: str = ""
    """The policy's own name for the move, which it can read back from `Node.origin`."""
    cost: float = 1.0
    """How far down the agenda its children start. Below 0 for a step that is surely right."""
    heartbeats: int = 50_000
    brief: bool = False
    """Its error may leave out goals and terms, which are slow to print."""
    prompt: str | None = None
    reply: str | None = None


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One proposal and Lean's answer to it."""

    node: int
    goal: str
    """The goal as a closed statement."""
    stage: Stage
    policy: str
    version: str | None
    move: str = ""
    """The built-in policy's move that made it."""
    script: str
    lemmas: tuple[Lemma, ...]
    prompt: str | None
    reply: str | None
    valid: bool
    error: str | None
    """Lean's messages, or why the proposal was turned down."""
    footprint: int
    lemma_footprints: tuple[int, ...]
    score: float
    seconds: float


class Author(Protocol):
    """Whom an attempt is credited to."""

    name: str

    @property
    def version(self) -> str | None: ...


class Policy(Author, Protocol):
    concurrency: int
    """How many of its rounds may run at once in one search."""

    def rounds(self, node: Node, tree: Tree) -> AsyncGenerator[float, None]:
        """Work on `node` in rounds, through `await tree.propose(node, proposal, policy=self)`.

        Before each round, yield its cost: the search resumes whichever open node is cheapest,
        counting the path to it. Return when there is nothing left to try. A round is cancelled
        when its node is settled or the budget ends.
        """
        ...
