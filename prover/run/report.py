"""What a run over many files says, while it runs and at its end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from prover.options import Options, Usage
from prover.results import Event, FileReport, Gap, Result, Status, is_named

UNREACHED = "The search was stopped, or its time ran out, before Lean had read it."


@dataclass(frozen=True)
class Activity:
    """What the run is busy with, apart from searching."""

    text: str


@dataclass(frozen=True)
class Found:
    """The search is over. These proofs have yet to be built with the modules that import them."""

    files: list[FileReport]
    importers: int


Listener = Callable[[Event | Activity | Found], None]


@dataclass(kw_only=True)
class Report:
    """Each file that the run took up is in `files`, `failures`, `unreached` or `built`."""

    files: list[FileReport] = field(default_factory=list)
    """The reports of the files that Lean was run on."""
    failures: dict[Path, str] = field(default_factory=dict)
    """Files that could not be read, set up or written, each with a message that names it."""
    unreached: list[Path] = field(default_factory=list)
    """Files whose turn had not come when the run was stopped."""
    built: list[Path] = field(default_factory=list)
    """Files that can have no hole, and that Lake builds."""
    stopped: bool = False
    """The deadline or the user ended the search."""
    unbuilt_importers: int = 0
    """How many modules import an edited one, and were not built with the edits."""
    written: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    usage: Usage | None = None

    @property
    def results(self) -> list[Result]:
        return [result for file in self.files for result in file.results]

    @property
    def account(self) -> list[FileReport]:
        """A report on every file but the `built` ones. One that was not read has its cause."""
        causes = dict.fromkeys(self.unreached, UNREACHED) | self.failures
        read = [file for file in self.files if file.path not in causes]
        return [*read, *(FileReport.unread(path, cause) for path, cause in causes.items())]

    @property
    def gaps(self) -> list[Gap]:
        return [gap for file in self.account for gap in file.gaps]

    @property
    def exit_code(self) -> int:
        if self.failures:
            return 2
        counted = (result for result in self.results if not result.data)
        left = any(result.status in (Status.REFUTED, Status.OPEN) for result in counted)
        return int(left or bool(self.gaps))

    def require(self, options: Options) -> None:
        """Add a failure for each name or line that was asked for and has no result."""
        if self.failures or self.unreached:
            return
        for name in options.only:
            if not any(is_named(result.declaration, name) for result in self.results):
                self.failures[Path(name)] = f"No declaration named `{name}` has a hole."
        for file in self.files:
            for line in options.lines.get(file.path.resolve(), ()):
                if not any(r.line <= line <= r.end_line for r in file.results):
                    place = Path(f"{file.path}:{line}")
                    self.failures[place] = f"No declaration at {place} has a hole."
