"""Finding, or installing, exactly the Lean version that a project pins."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from prover.errors import InstallError
from prover.lean import cache, conda, process

DEFAULT = "leanprover/lean4:v4.33.0"
_RELEASE = re.compile(r"(?:leanprover/lean4:)?v?(\d+\.\d+\.\d+(?:-rc\d+)?)")
_OFFICIAL = re.compile(r"(?:leanprover/lean4(?:-nightly)?:)?(?:stable|nightly[-\d]*)")
_NEEDS_ELAN = "The toolchain {} cannot be had without elan; install elan and try again"
_LIBRARY_PATH = "DYLD_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"


@dataclass(frozen=True)
class Toolchain:
    root: Path
    version: str

    @property
    def lean(self) -> Path:
        return self.root / "bin" / "lean"

    @property
    def lake(self) -> Path:
        return self.root / "bin" / "lake"

    def environment(self, path: str) -> dict[str, str]:
        """The variables under which its programs, and then those in `path`, are found."""
        return {
            "PATH": f"{self.root / 'bin'}{os.pathsep}{path}",
            "LEAN_SYSROOT": str(self.root),
            _LIBRARY_PATH: str(self.root / "lib" / "lean"),
        }


def pinned(folder: Path) -> str:
    """The toolchain named by the nearest `lean-toolchain` at or above `folder`."""
    for parent in (folder, *folder.parents):
        if (file := parent / "lean-toolchain").is_file():
            words = file.read_text("utf-8-sig", errors="replace").split()
            return words[0] if words else DEFAULT
    return DEFAULT


def installed(name: str) -> Toolchain | None:
    """A release that is on PATH or in our cache. elan's own toolchains are left to elan."""
    if not (release := _RELEASE.fullmatch(name)):
        return None
    roots = [Path(lean).resolve().parent.parent] if (lean := shutil.which("lean")) else []
    if cache.holds(ours := conda.prefix("lean4", release[1])):
        roots.append(ours)
    return next(
        (Toolchain(root, release[1]) for root in roots if _version(root) == release[1]), None
    )


def require_official(name: str) -> None:
    if not (_RELEASE.fullmatch(name) or _OFFICIAL.fullmatch(name)):
        raise InstallError("`lean-toolchain` must name an official Lean release or nightly.")


async def obtain(name: str = DEFAULT, *, trusted: bool = True) -> Toolchain:
    """The toolchain `name`, installed if need be, and never another version.

    elan can fetch a toolchain from anyone's repository, and we build the bridge with it outside
    the sandbox. So a name that is not `trusted` must be one of Lean's own.
    """
    if not trusted:
        require_official(name)
    if toolchain := installed(name):
        return toolchain
    if elan := shutil.which("elan"):
        argv = [elan, "run", "--install", name, "lean", "--print-prefix"]
        found = await process.run(process.Command(argv, Path.home(), os.environ))
        if found.code:
            cause = found.stderr.strip().rpartition("\n")[2]
            raise InstallError(f"elan cannot install the toolchain {name}: {cause}")
        root = Path(found.stdout.strip())
        return Toolchain(root, _version(root) or name)
    version = conda_version(name)
    try:
        return Toolchain(await conda.install("lean4", version), version)
    except InstallError as error:
        raise InstallError(f"{_NEEDS_ELAN.format(name)} ({error}).") from error


def conda_version(name: str) -> str:
    """What to ask conda-forge for, which has only final releases."""
    if not (release := _RELEASE.fullmatch(name)) or "-rc" in name:
        raise InstallError(f"{_NEEDS_ELAN.format(name)}.")
    return release[1]


def _version(root: Path) -> str | None:
    """Read from a header, which is quicker than starting Lean and cannot make elan download."""
    header = root / "include" / "lean" / "version.h"
    found = header.exists() and re.search(r'LEAN_VERSION_STRING "(.+)"', header.read_text())
    return found[1] if found else None
