"""Refusing, before anything is built, a pull request that is too large."""

import re
from pathlib import Path

from review.scope import Scope
from settings.server import Settings
from workspace.errors import Refused

_HOLE = re.compile(rb"\b(?:sorry|admit)\b")
_ADVICE = "Split it up, or narrow `paths` in .github/lemmabot.yml."


def enforce(scope: Scope, settings: Settings) -> None:
    """Raise `Refused` if the change has too many files or holes, or too large a file."""
    changed = scope.covered(scope.changed)
    if len(changed) > settings.max_files:
        raise Refused(
            f"This pull request changes {len(changed)} Lean files, "
            f"and the limit is {settings.max_files}. {_ADVICE}"
        )
    for file in changed:
        if file.stat().st_size > settings.max_file_bytes:
            limit = settings.max_file_bytes.human_readable(separator=" ")
            raise Refused(f"{scope.name(file)} is larger than the limit of {limit}. {_ADVICE}")
    holes = sum(_holes_written(file, scope) for file in changed)
    if holes > settings.max_holes:
        raise Refused(
            f"This pull request writes `sorry` or `admit` {holes} times, "
            f"and the limit is {settings.max_holes}. {_ADVICE}"
        )


def _holes_written(file: Path, scope: Scope) -> int:
    """Count `sorry` and `admit` in the changed lines, even in comments: it need not be exact."""
    lines = file.read_bytes().split(b"\n")
    spans = (lines[span.start - 1 : span.stop - 1] for span in scope.changed[file].written)
    return sum(len(_HOLE.findall(line)) for span in spans for line in span)
