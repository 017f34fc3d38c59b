"""Folders on a worker's disk that are locked while in use, and removed when idle."""

import os
import subprocess
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import AsyncFileLock, FileLock, Timeout


@dataclass(frozen=True)
class LockedFolders:
    """The subfolders of `folder`, called entries. One that is not locked is idle."""

    folder: Path

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[Path]:
        """Wait for sole use of the entry `name`. The lock dies with the process."""
        entry = self.folder / name
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        async with AsyncFileLock(_lock(entry)):
            entry.mkdir(exist_ok=True)
            os.utime(entry)
            yield entry

    @asynccontextmanager
    async def temporary(self, name: str) -> AsyncIterator[Path]:
        """Lock an entry, and remove it afterwards."""
        try:
            async with self.lock(name) as entry:
                yield entry
        finally:
            self.discard(lambda entry: entry.name == name)

    def discard(self, unwanted: Callable[[Path], bool]) -> None:
        """Remove the idle entries that are `unwanted`, the least recently used first."""
        for entry in self._entries():
            with suppress(Timeout), FileLock(_lock(entry), timeout=0):
                if entry.exists() and unwanted(entry):
                    remove(entry)
                    _lock(entry).unlink(missing_ok=True)

    def shrink(self, limit: int) -> None:
        """Remove the least recently used entries until the rest take at most `limit` bytes."""
        sizes = {entry: size(entry) for entry in self._entries()}

        def excess(entry: Path) -> bool:
            over = sum(sizes.values()) > limit
            if over:
                sizes.pop(entry, None)
            return over

        self.discard(excess)

    def _entries(self) -> Iterator[Path]:
        used = {}
        for entry in self.folder.glob("*/"):
            with suppress(FileNotFoundError):
                used[entry] = entry.stat().st_mtime
        return iter(sorted(used, key=used.__getitem__))


def _lock(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.lock")


# These folders hold what untrusted builds left: links, pipes, locked and endlessly nested folders.
# The system's tools cope with all of them, and never follow a link.


def size(folder: Path) -> int:
    counted = subprocess.run(["du", "-sk", "--", folder], capture_output=True).stdout.split()
    return int(counted[0]) * 1024 if counted else 0


def remove(folder: Path) -> None:
    if subprocess.run(["rm", "-rf", "--", folder], capture_output=True).returncode:
        subprocess.run(["chmod", "-R", "u+rwX", "--", folder], capture_output=True)
        subprocess.run(["rm", "-rf", "--", folder], capture_output=True, check=True)


def copy(source: Path, target: Path) -> None:
    """Copy a folder to the new path `target`, sharing blocks where the file system can."""
    target.parent.mkdir(parents=True, exist_ok=True)
    command: list[str | Path] = ["cp", "-RPT", "--preserve=mode,timestamps", "--reflink=auto"]
    subprocess.run([*command, "--", source, target], capture_output=True, check=True)
