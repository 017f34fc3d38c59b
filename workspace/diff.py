"""What a branch changed since it left its base."""

import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from git import Git

from prover.lean import lakefile
from workspace.errors import Refused

CONFIGURATION = (*lakefile.NAMES, lakefile.MANIFEST, "lean-toolchain")
_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_FILE = re.compile(rb"^diff --git ", re.MULTILINE)
_LEAN = "*.lean"
_RAW = ("-z", "--raw", "--find-renames")
# `-a` is `--text`, which GitPython refuses as if it were short for `--textconv`.
_HOW = (*_RAW, "-U0", "-a", "--diff-filter=AMRT")
_LINK_MODES = {"120000", "160000"}
_ABSENT = "000000"
_MAX_FORMER_BYTES = 64 * 2**20
_CONTEXT = 3


@dataclass(frozen=True)
class Change:
    """One file's part in a diff, by the line numbers of its new text."""

    written: tuple[range, ...] = ()
    cuts: tuple[int, ...] = ()
    """The lines after which others were removed."""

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


@dataclass(frozen=True, kw_only=True)
class Diff:
    """All in a change that can bear on Lean. Paths are from the repository's root."""

    changes: dict[str, Change] = field(default_factory=dict)
    """The Lean files that were added, edited or moved, by their new paths."""
    former: dict[str, bytes | None] = field(default_factory=dict)
    """What the base has in each file that differs, or None if it has no such file.

    They are Lean files, Lake's own, and those that an `include_str` may name.
    """
    moved: dict[str, str] = field(default_factory=dict)
    """Old paths by new ones."""
    links: set[str] = field(default_factory=set)
    """The symbolic links and submodules that differ."""
    too_large: bool = False
    """`former` has the right paths, but not their contents."""

    def __bool__(self) -> bool:
        return bool(self.former or self.links)


def merge_base(git: Git, base: str, head: str) -> str:
    """The commit at which `head` left `base`. Raises `Refused` if there is none."""
    found = str(git.merge_base(base, head, with_exceptions=False))
    if not found:
        raise Refused("The branch has no history in common with its base, or the clone is shallow.")
    return found


def changes(git: Git, old: str, new: str) -> dict[str, Change]:
    """The Lean files that were added, edited or moved, by their new paths."""
    return _parse(git.diff_tree("-r", *_HOW, old, new, "--", _LEAN, stdout_as_string=False))


def between(git: Git, old: str, new: str) -> Diff:
    """The diff from the commit `old` to the commit `new`."""
    listing = git.diff_tree("-r", *_RAW, old, new, stdout_as_string=False)
    return _diff(git, changes(git, old, new), list(_entries(listing)), where=new)


def uncommitted_too(git: Git, old: str) -> Diff:
    """From `old` to the files on disk, new ones that git does not ignore included."""
    git.update_index("-q", "--refresh", with_exceptions=False)
    found = _parse(git.diff_index(*_HOW, old, "--", _LEAN, stdout_as_string=False))
    entries = list(_entries(git.diff_index(*_RAW, old, stdout_as_string=False)))
    for path in filter(None, git.ls_files("-z", "--others", "--exclude-standard").split("\0")):
        if is_link := Path(str(git.working_dir), path).is_symlink():
            entries.append(_Entry(_ABSENT, "120000", "", path, path))
        elif {".lake", lakefile.MANIFEST}.isdisjoint(PurePosixPath(path).parts):  # Lake's doing.
            entries.append(_Entry(_ABSENT, "100644", "", path, path))
        if path.endswith(".lean") and not is_link:
            found[path] = Change((range(1, sys.maxsize),))
    return _diff(git, found, entries, where="--untracked")


@dataclass(frozen=True)
class _Entry:
    old_mode: str
    new_mode: str
    old_blob: str
    old_path: str
    path: str


def _entries(listing: bytes) -> Iterator[_Entry]:
    fields = iter(map(os.fsdecode, listing.split(b"\0")[:-1]))
    for facts in fields:
        old_mode, new_mode, blob, _, status = facts.removeprefix(":").split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        yield _Entry(old_mode, new_mode, blob, old_path, path)


def _diff(git: Git, found: dict[str, Change], entries: list[_Entry], *, where: str) -> Diff:
    """Keep the entries that bear on Lean. `where` is `git grep`'s argument for the new side."""
    including = git.grep(
        "-h", "-A1", "-e", "include_str", where, "--", _LEAN, with_exceptions=False
    )

    def matters(path: str) -> bool:
        name = PurePosixPath(path).name
        return name.endswith(".lean") or name in CONFIGURATION or f'{name}"' in including

    linked = [e for e in entries if not _LINK_MODES.isdisjoint((e.old_mode, e.new_mode))]
    kept = [e for e in entries if matters(e.old_path) or matters(e.path)]
    blobs = {e.old_path: e.old_blob for e in kept if e.old_mode.startswith("100")}
    sizes = [int(size) for size in _cat(git, "--batch-check=%(objectsize)", blobs).split()]
    texts = dict.fromkeys(blobs, b"")
    if not (too_large := sum(sizes) > _MAX_FORMER_BYTES):
        contents = io.BytesIO(_cat(git, "--batch=", blobs))
        for path, size in zip(blobs, sizes, strict=True):
            texts[path] = contents.read(size + 2)[1:-1]  # A line end stands on each side.
    return Diff(
        changes=found,
        former={e.path: None for e in kept if e.new_mode.startswith("100")} | texts,
        moved={e.path: e.old_path for e in kept if e.path != e.old_path and e.old_path in blobs},
        links={path for entry in linked for path in (entry.old_path, entry.path)},
        too_large=too_large,
    )


def _cat(git: Git, option: str, blobs: dict[str, str]) -> bytes:
    """Ask one `git cat-file` about all the blobs. GitPython's own reader needs git 2.42."""
    with tempfile.TemporaryFile() as asked:
        asked.writelines(f"{blob}\n".encode() for blob in blobs.values())
        asked.seek(0)
        how = {"stdout_as_string": False, "strip_newline_in_stdout": False}
        return bytes(git.cat_file(option, istream=asked, **how))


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
