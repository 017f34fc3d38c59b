"""The folders of the user's cache that hold the index."""

import contextlib
import time
from functools import cache as once
from hashlib import sha256
from pathlib import Path

from prover.lean import cache
from prover.lean.toolchain import Toolchain

KEEP_SECONDS = 30 * 24 * 3600

_HERE = Path(__file__).parent
_EXPORT = _HERE.parent / "lean" / "bridge" / "Bridge" / "Premises"


@once
def _format() -> bytes:
    """The code that decides what a stored table holds."""
    files = (_EXPORT / "Features.lean", _EXPORT / "Facts.lean", _HERE / "table.py")
    return b"".join(file.read_bytes() for file in files)


def library(toolchain: Toolchain) -> Path:
    """The folder for the tables of the modules that come with Lean."""
    identity = repr((toolchain, toolchain.lean.stat().st_mtime)).encode() + _format()
    return cache.folder() / "premises" / sha256(identity).hexdigest()[:16] / "library"


def packages(toolchain: Toolchain) -> Path:
    """The folder for the tables of all other modules, if they are read outside the sandbox."""
    return library(toolchain).with_name("packages")


def prune(toolchain: Toolchain) -> None:
    """Remove the tables that are a month old, except those of this toolchain's library."""
    keep = library(toolchain)
    for folder in keep.parent.parent.glob("*/*"):
        if folder != keep:
            with contextlib.suppress(OSError):
                for file in folder.iterdir():
                    if file.stat().st_mtime < time.time() - KEEP_SECONDS:
                        file.unlink()
