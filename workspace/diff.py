"""What a branch changed since it left its base."""

import os
import re
import sys
from dataclasses import dataclass

from git import Git

from workspace.errors import Refused

_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_FILE = re.compile(rb"^diff --git ", re.MULTILINE)
_LEAN = "*.lean"
_HOW = ("-z", "--raw", "-U0", "--find-renames", "--text", "--diff-filter=AMRT")
_CONTEXT = 3


@dataclass(frozen=True)
class Change:
    """One file's part in a diff, by the line numbers of its new text."""

    written: tuple[range, ...] = ()
    cuts: tuple[int, ...] = ()
    """The lines after which others were removed."""

    def touches(self, first: int, last: int) -> bool:
        """Whether the lines may have changed. A cut at either end may have taken one of theirs."""
        rewritten = any(lines.start <= last and first < lines.stop for lines in self.written)
        return rewritten or any(first - 1 <= cut <= last for cut in self.cuts)

    def hunks(self, length: int) -> list[range]:
        """The lines that GitHub shows of a file with `length` lines."""
        spans = [(r.start, r.stop) for r in self.written] + [(c + 1, c + 1) for c in self.cuts]
        hunks: list[range] = []
        for start, stop in sorted(spans):
            start, stop = max(start - _CONTEXT, 1), min(stop + _CONTEXT, length + 1)
            if hunks and start <= hunks[-1].stop:
                start = hunks.pop().start
            hunks.append(range(start, stop))
        return hunks


def merge_base(git: Git, base: str, head: str) -> str:
    found = str(git.merge_base(base, head, with_exceptions=False))
    if not found:
        raise Refused("The branch has no history in common with its base, or the clone is shallow.")
    return found


def changes(git: Git, old: str, new: str) -> dict[str, Change]:
    """The Lean files that were added, edited or moved, by their new paths."""
    return _parse(git.diff_tree("-r", *_HOW, old, new, "--", _LEAN, stdout_as_string=False))


def uncommitted_too(git: Git, old: str) -> dict[str, Change]:
    """The changes from `old` to the files on disk, new ones that git does not ignore included."""
    git.update_index("-q", "--refresh", with_exceptions=False)
    found = _parse(git.diff_index(*_HOW, old, "--", _LEAN, stdout_as_string=False))
    new = git.ls_files("-z", "--others", "--exclude-standard", "--", _LEAN).split("\0")
    return found | {path: Change((range(1, sys.maxsize),)) for path in new if path}


def _parse(output: bytes) -> dict[str, Change]:
    # Names come from the raw listing, in which git does not quote them.
    listing, _, patch = output.partition(b"\0\0")
    fields = iter(listing.split(b"\0"))
    found = {}
    patches = iter(_FILE.split(patch)[1:])
    for text in patches:
        _, mode, _, _, status = next(fields).split()
        if status.startswith(b"R"):
            next(fields)
        elif status == b"T":  # A link that became a file is shown as removed, and then as added.
            text = next(patches)
        path = os.fsdecode(next(fields))
        spans = [(int(start), int(count or 1)) for start, count in _HUNK.findall(text)]
        if mode.startswith(b"100"):
            found[path] = Change(
                written=tuple(range(start, start + count) for start, count in spans if count),
                cuts=tuple(start for start, count in spans if not count),
            )
    return found
