"""What a run over many files says, while it runs and at its end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from prover.results import Event, FileReport, Result, Status


@dataclass(frozen=True)
class Activity:
    """What the run is busy with, apart from searching."""

    text: str


Listener = Callable[[Event | Activity], None]


@dataclass(kw_only=True)
class Report:
    files: list[FileReport] = field(default_factory=list)
    """Of those that Lean was run on."""
    failures: dict[Path, str] = field(default_factory=dict)
    """Files that could not be read, set up or written, each with a message that names it."""
    unreached: list[Path] = field(default_factory=list)
    """Files whose turn had not come when the run was stopped."""
    stopped: bool = False
    """The deadline or the user ended the search."""
    written: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def results(self) -> list[Result]:
        return [result for file in self.files for result in file.results]

    @property
    def exit_code(self) -> int:
        if self.failures:
            return 2
        left = {Status.REFUTED, Status.OPEN, *([Status.SKIPPED] if self.stopped else [])}
        # A syntax error can hide every hole of a file from Lean.
        hidden = any(f.errors and not f.results and may_have_holes(f.before) for f in self.files)
        return int(bool(self.unreached) or hidden or any(r.status in left for r in self.results))


def may_have_holes(text: str) -> bool:
    """Lean decides what is a hole. This only spares it the files that cannot have one."""
    return "sorry" in text or "admit" in text
