"""What a policy proposes, and the record kept of each proposal."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from prover.search.proof import Lemma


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
