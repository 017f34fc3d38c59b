"""Finding, reading and replacing files."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from prover.errors import InputError

MAX_BYTES = 16 * 2**20


def find(paths: Iterable[Path]) -> list[Path]:
    """The Lean files at or below `paths`, each once, spelt as the user would."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        if ".lake" in path.resolve().parts:
            raise InputError(f"{path} is inside `.lake`, whose files belong to Lake.")
        if not path.is_dir() and path.suffix != ".lean":
            raise InputError(f"{path} is not a .lean file.")
        for file in below(path) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def below(folder: Path) -> Iterator[Path]:
    """The Lean files in `folder`, through links as Lake would go. One file may have two names."""
    followed: set[Path] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        own = (name for name in sorted(folders) if not is_foreign(name))
        folders[:] = [name for name in own if _may_enter(real / name, followed)]
        for name in sorted(names):
            # Editors keep lock and backup files under hidden names.
            if name.endswith(".lean") and name != "lakefile.lean" and not name.startswith("."):
                yield Path(parent, name)


def _may_enter(folder: Path, followed: set[Path]) -> bool:
    """Each link is followed once, and none that leads back up or to Lake's own files."""
    if not folder.is_symlink():
        return True
    target = folder.resolve()
    if folder in followed or folder.is_relative_to(target) or ".lake" in target.parts:
        return False
    followed.add(folder)
    return True


def absolute(path: Path) -> Path:
    """`path` from the root, with the links that it was named through."""
    spelt = Path(os.path.abspath(path))
    return spelt if spelt.resolve() == path.resolve() else path.resolve()


def is_foreign(folder: str) -> bool:
    """Whether a folder of this name holds what tools keep, rather than the user's source."""
    return folder.startswith(".") or folder in ("lake-packages", "node_modules")


def read(path: Path, *, within: Path | None = None) -> str:
    """The file's exact text, byte order mark and line ends included.

    With `within`, a link that leads out of that folder is refused.
    """
    if within and not path.resolve().is_relative_to(within.resolve()):
        raise InputError(f"{path} is a link that leads out of the repository.")
    if not path.is_file():
        raise InputError(f"{path} is not a regular file.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MiB.")
        return path.read_bytes().decode()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 (line {line}); save it as UTF-8.") from error


def glance(path: Path) -> str:
    """The text, for a guess at what the file holds. Whoever needs more reports what is wrong."""
    if not path.is_file():
        return ""
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES).decode(errors="replace")
    except OSError:
        return ""


def save(path: Path, content: bytes) -> None:
    """Write one of lemmabot's own files, so that other processes see all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".lemmabot-") as folder:
        (draft := Path(folder, "draft")).write_bytes(content)
        draft.replace(path)


def replace(path: Path, before: str, after: str) -> None:
    """Write `after` in one step, through links and with the same mode, if the file is `before`."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lemmabot-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as stream:
                stream.write(after.encode())
                stream.flush()
                os.fsync(stream.fileno())
            if not target.exists() or target.read_bytes() != before.encode():
                raise InputError(f"{path} was edited during the run, so it was not written.")
            shutil.copymode(target, draft)
            if os.geteuid() == 0:  # In a container, root often works on another user's files.
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
