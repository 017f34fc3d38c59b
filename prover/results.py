"""Verdicts: what a run of the prover reports."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from prover.search.attempt import Attempt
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
    unexamined: bool = False
    """It is `skipped`, and neither for a data hole nor at its author's wish."""
    data: bool = False
    """It has a data hole, or is about one. So it is `skipped`, or `open` at best."""
    waits_for: dict[str, str] = field(default_factory=dict)
    """If it is `skipped` for holes written elsewhere: their declarations, each with its module."""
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
    false_premises: list[str] = field(default_factory=list)
    """The theorems that `proofs` rest on and that the same run refuted."""
    repaired: bool = False
    partial: bool = False
    """It is `open`, and `FileReport.after` has its `edits`."""
    held: bool = False
    """Proved, but left out of `FileReport.after` at the caller's wish."""
    unaudited: bool = False
    """Proved from untrusted code, with no audit to be had. It is only ever suggested."""
    replayed: bool = False
    """It was recalled, not searched for."""
    axioms: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    trees: list[dict[str, Any]] = field(default_factory=list)
    """For each hole, the search tree as JSON."""
    material: list[dict[str, Any] | None] = field(default_factory=list)
    """For each hole, what training needs to write its prompts, if `Options.material` is set."""
    attempts: list[Attempt] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def rests_on(self) -> set[str]:
        """The unproved declarations that `proofs` use."""
        return {name for proof in self.proofs for name in proof.rests_on}


def is_named(declaration: str, name: str) -> bool:
    """Whether `name` is that of `declaration`, with or without its namespaces."""
    return f".{declaration}".endswith(f".{name}")


@dataclass(frozen=True, kw_only=True)
class Started:
    """Work on a declaration begins, or goes on."""

    file: Path
    line: int
    declaration: str


Event = Started | Result
"""Progress: a `Result` is sent once, when it is final."""


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A declaration that was not examined, or a file that may hide one."""

    file: Path
    cause: str
    line: int | None = None
    declaration: str | None = None

    def __str__(self) -> str:
        if self.declaration:
            return f"{self.file}:{self.line}: `{self.declaration}` was not examined. {self.cause}"
        return f"{self.file} was not wholly examined. {self.cause}"


@dataclass(kw_only=True)
class FileReport:
    path: Path
    before: str
    after: str
    """The text with every proved declaration's edits, as it passed the gate."""
    results: list[Result]
    errors: list[str] = field(default_factory=list)
    """Compile errors that the file had before, or why Lean did not get through it."""
    explained: list[str] = field(default_factory=list)
    """Those of `errors` that hide no spec: they lie in a declaration that has a result."""

    @classmethod
    def unread(cls, path: Path, cause: str) -> Self:
        return cls(path=path, before="", after="", results=[], errors=[cause])

    @property
    def hiding(self) -> list[str]:
        """The errors that may hide a spec."""
        explained = set(self.explained)
        return [error for error in self.errors if error not in explained]

    @property
    def standing(self) -> list[str]:
        """The errors that `after` still has."""
        mended = [
            range(result.line, result.end_line + 1)
            for result in self.results
            if result.partial or (result.status is Status.PROVED and not result.held)
        ]
        return [e for e in self.errors if not any(self._line(e) in lines for lines in mended)]

    @property
    def gaps(self) -> list[Gap]:
        """All that keeps the file from counting as examined. Checks and exit statuses follow it."""
        return [
            *(
                Gap(file=self.path, cause=error, line=self._line(error))
                for error in self.hiding[:1]
            ),
            *(
                Gap(file=self.path, cause=r.reason or "", line=r.line, declaration=r.declaration)
                for r in self.results
                if r.unexamined
            ),
        ]

    def _line(self, error: str) -> int | None:
        found = re.match(rf"{re.escape(str(self.path))}:(\d+):", error)
        return int(found[1]) if found else None
