"""What a job found, as it is handed over for publishing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from prover.results import FileReport, Gap


@dataclass(frozen=True, kw_only=True)
class Outcome:
    files: Sequence[FileReport]
    """With paths relative to the repository's root. A file that was not read has the cause."""
    built: Sequence[str] = ()
    """The other affected files: they have no hole, and Lake builds them."""
    hunks: Mapping[str, Sequence[range]] = field(default_factory=dict)
    """For each path, the lines that the pull request's diff shows. Only they take comments."""
    toolchain: str | None = None
    notes: Sequence[str] = ()
    """Sentences about the run as a whole."""

    @property
    def gaps(self) -> list[Gap]:
        return [gap for file in self.files for gap in file.gaps]
