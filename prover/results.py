"""Verdicts: what a run of the prover reports."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from prover.search.policy import Attempt
from prover.search.proof import Proof


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    OPEN = "open"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Edit:
    """Replace `text[start:end]` of the file as it was read. Offsets count code points."""

    start: int
    end: int
    replacement: str


@dataclass(kw_only=True)
class Result:
    """The verdict on one top-level declaration that had a hole."""

    file: Path
    line: int
    end_line: int
    hole_lines: list[int]
    declaration: str
    key: str
    """A digest of its statement, its holes' goals and the definitions that they depend on."""
    status: Status
    reason: str | None = None
    counterexample: dict[str, str] | None = None
    """With status `open`, a likely counterexample that the kernel did not confirm."""
    observed: dict[str, str] = field(default_factory=dict)
    """What the functions in the statement return on the counterexample."""
    failing_clause: str | None = None
    disproof: str | None = None
    open_goals: list[str] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    """One for each hole. With status `open` they are partial or rest on unproved theorems."""
    edits: list[Edit] = field(default_factory=list)
    """The change that writes `proofs`. Past the gate only when the status is `proved`."""
    repaired: bool = False
    held: bool = False
    """Proved, but left out of `FileReport.after` at the caller's wish."""
    replayed: bool = False
    """Its proofs were recalled, not searched for."""
    axioms: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    trees: list[dict[str, Any]] = field(default_factory=list)
    """For each hole, the search tree as JSON."""
    material: list[dict[str, Any] | None] = field(default_factory=list)
    """For each hole, what training needs to write its prompts, if `Options.material` is set."""
    attempts: list[Attempt] = field(default_factory=list)
    seconds: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Started:
    """Work on a declaration begins, or goes on."""

    file: Path
    line: int
    declaration: str


Event = Started | Result
"""Progress: a `Result` is sent once, when it is final."""


@dataclass(kw_only=True)
class FileReport:
    path: Path
    before: str
    after: str
    """The text with every proved declaration's edits, as it passed the gate."""
    results: list[Result]
    errors: list[str] = field(default_factory=list)
    """Compile errors that the file had before."""
