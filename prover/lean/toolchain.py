"""Finding, or installing, exactly the Lean version that a project pins."""

import contextlib
import logging
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from prover import files
from prover.errors import InstallError
from prover.lean import cache, conda, lakefile, process

log = logging.getLogger(__name__)

DEFAULT = "leanprover/lean4:v4.33.0"
_RELEASE = re.compile(r"(?:leanprover/lean4:)?v?(\d+\.\d+\.\d+(?:-rc\d+)?)")
_OFFICIAL = re.compile(r"(?:leanprover/lean4(?:-nightly)?:)?(?:stable|nightly[-\d]*)")
_NEEDS_ELAN = "The toolchain {} cannot be had without elan; install elan and try again"
_NEEDS_OFFICIAL = (
    "This project needs the official build of {name}. {why}, and with conda-forge's Lean, Lake "
    "would compile all of it again. Install elan (https://lean-lang.org/install) and try again."
)
_MATHLIB = "That build made Mathlib's cache"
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
    """The release `name` if it is on PATH or in our cache. elan's toolchains are left to elan."""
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

    elan comes first, since its build is the one that made Mathlib's cache and the user's `.lake`.
    It can fetch a toolchain from anyone's repository, and we build the bridge with it outside
    the sandbox. So a name that is not `trusted` must be one of Lean's own.
    """
    if not trusted:
        require_official(name)
    if not (program := elan()):
        return installed(name) or await _from_conda(name)
    argv = [program, "run", "--install", name, "lean", "--print-prefix"]
    found = await process.run(process.Command(argv, Path("/"), os.environ))
    if not found.code:
        root = Path(found.stdout.strip().rpartition("\n")[2])
        return Toolchain(root, _version(root) or name)
    failure = f"elan cannot install the toolchain {name}: {process.cause(found.stderr)}."
    if not (toolchain := installed(name)):
        raise InstallError(failure)
    log.warning("%s Using %s.", failure, toolchain.root)
    return toolchain


async def of_folder(folder: Path, *, trusted: bool = True) -> Toolchain:
    """Obtain the toolchain that `folder` pins.

    Raises `InstallError` if Lake would throw a finished build away for that toolchain. Lake treats
    what another build of the same release compiled as stale, and conda-forge's Lean is not the
    official build. A job's folder is not `trusted`, and its `.lake` is ours to replace.
    """
    name, needs_cache = pinned(folder), _uses_mathlib(folder)
    if needs_cache and not (elan() or installed(name)):
        raise InstallError(_NEEDS_OFFICIAL.format(name=name, why=_MATHLIB))
    toolchain = await obtain(name, trusted=trusted)
    if not (toolchain.root / "conda-meta").is_dir():
        return toolchain
    built = [_builder(olean) for olean in _samples(folder)] if trusted else []
    commits = {commit for version, commit in built if version == toolchain.version}
    if commits and commits != {await _commit(toolchain)}:
        why = f"Another build made {folder / '.lake'}"
        raise InstallError(_NEEDS_OFFICIAL.format(name=name, why=why))
    own_mathlib = trusted and (folder / ".lake/packages/mathlib/.lake/build/lib").is_dir()
    if needs_cache and not own_mathlib:
        raise InstallError(_NEEDS_OFFICIAL.format(name=name, why=_MATHLIB))
    return toolchain


def elan() -> str | None:
    """Find elan on `PATH`, or where its installer puts it, which a service's `PATH` often lacks."""
    home = os.environ.get("ELAN_HOME") or os.path.expanduser("~/.elan")
    return shutil.which("elan") or shutil.which("elan", path=os.path.join(home, "bin"))


async def _from_conda(name: str) -> Toolchain:
    version = conda_version(name)
    try:
        return Toolchain(await conda.install("lean4", version), version)
    except InstallError as error:
        raise InstallError(f"{_NEEDS_ELAN.format(name)} ({error}).") from error


def conda_version(name: str) -> str:
    """The version to ask conda-forge for to get the toolchain `name`.

    Raises `InstallError` unless `name` is a final release, since conda-forge has no others.
    """
    if not (release := _RELEASE.fullmatch(name)) or "-rc" in name:
        raise InstallError(f"{_NEEDS_ELAN.format(name)}.")
    return release[1]


def _version(root: Path) -> str | None:
    """The version of the toolchain in `root`, or None if its `version.h` gives none.

    Reading that header is quicker than starting Lean, and cannot make elan download.
    """
    header = root / "include" / "lean" / "version.h"
    found = header.exists() and re.search(r'LEAN_VERSION_STRING "(.+)"', header.read_text())
    return found[1] if found else None


def _uses_mathlib(folder: Path) -> bool:
    """Whether the project needs Mathlib, by its manifest or, before there is one, its lakefile."""
    if (manifest := folder / lakefile.MANIFEST).is_file():
        return bool(re.search(r'github\.com[/:][^/"]+/mathlib4', files.read(manifest)))
    config = lakefile.find(folder)
    required = r'^require\b.*\bmathlib\b|^\[\[require\]\][^[]*^name *= *"mathlib"'
    return bool(config and re.search(required, files.read(config), re.MULTILINE))


async def _commit(toolchain: Toolchain) -> bytes:
    asked = process.Command([toolchain.lean, "--githash"], Path("/"), os.environ)
    return (await process.run(asked)).stdout.strip().encode()


def _samples(folder: Path) -> list[Path]:
    """One compiled module of the project and of each of its dependencies."""
    builds = [folder / ".lake/build/lib", *folder.glob(".lake/packages/*/.lake/build/lib")]
    return [olean for build in builds if (olean := next(build.rglob("*.olean"), None))]


def _builder(olean: Path) -> tuple[str, bytes]:
    """The version and the commit of the Lean that wrote `olean`, read from its header."""
    with contextlib.suppress(OSError), olean.open("rb") as file:
        header = file.read(80)
        return header[7:40].rstrip(b"\0").decode("latin-1"), header[40:80]
    return "", b""
