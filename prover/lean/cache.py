"""The user's cache of things that are slow to make and never change once made."""

import hashlib
import os
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path

from platformdirs import user_cache_path

_COMPLETE = ".complete"


def folder() -> Path:
    return Path(os.environ.get("LEMMABOT_CACHE_DIR") or user_cache_path("lemmabot")).absolute()


def digest(identity: object) -> str:
    """A name for the entry that is made from `identity`."""
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


def holds(entry: Path) -> bool:
    return (entry / _COMPLETE).exists()


def discard(entry: Path) -> None:
    """Have the next `provide` make the entry anew."""
    (entry / _COMPLETE).unlink(missing_ok=True)


async def provide(entry: Path, make: Callable[[], Awaitable[None]]) -> Path:
    """Return the folder `entry`, after `make` has filled it once.

    Concurrent callers wait for the first, and what an interrupted `make` left is thrown away.
    Entries are made in place and then marked, because conda packages cannot be moved.
    """
    if holds(entry):
        return entry
    from filelock import AsyncFileLock

    entry.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(f"{entry}.lock"):
        if not holds(entry):
            shutil.rmtree(entry, ignore_errors=True)
            entry.mkdir()
            await make()
            (entry / _COMPLETE).touch()
    return entry
