"""What a job found, as it is handed over for publishing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from prover.results import FileReport


@dataclass(frozen=True, kw_only=True)
class Outcome:
    files: Sequence[FileReport]
    """With paths relative to the repository's root."""
    hunks: Mapping[str, Sequence[range]] = field(default_factory=dict)
    """For each path, the lines that the pull request's diff shows. Only they take comments."""
    toolchain: str | None = None
    notes: Sequence[str] = ()
    """Sentences about the run as a whole."""
