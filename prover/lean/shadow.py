"""A throwaway twin of Lake projects, in which edits are built without touching the user's files.

It is also where a module whose only errors are sorries under `warningAsError` gets built, so
that the modules below it can be worked on. Such a build must never reach the real `.lake`,
where it would make `lake build` pass.
"""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from prover import files
from prover.errors import BuildError
from prover.lean import lakefile
from prover.lean.lake import Project
from prover.lean.project import Runner
from prover.lean.toolchain import Toolchain

_LARGE_BYTES = 4 * 2**20
_LENIENT_LEAN = """\
#!/bin/sh
lean={lean}
case "$*" in
  */.lake/packages/*) exec "$lean" "$@" ;;
  *{twins}/*) ;;
  *) exec "$lean" "$@" ;;
esac
said=$("$lean" "$@")
status=$?
case "$status:$said" in
  [!0]*"declaration uses "?"sorry"*) exec "$lean" -Dwarn.sorry=false "$@" ;;
esac
[ -z "$said" ] || printf '%s\\n' "$said"
exit $status
"""


class Shadow:
    """Paths keep their places relative to each other, so path dependencies find their twins."""

    def __init__(self, projects: Iterable[Project]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="lemmabot-")
        self._folder = Path(self._scratch.name).resolve()
        self._twins = self._folder / "twins"
        self._copied: set[Path] = set()
        self._sysroots: dict[Toolchain, Path] = {}
        # All is laid out now, before any of the projects' code could plant links here.
        for project in projects:
            self._mirror(project)
            if (toolchain := project.runner.toolchain) not in self._sysroots:
                self._sysroots[toolchain] = self._lenient(toolchain)

    def close(self) -> None:
        self._scratch.cleanup()

    def twin(self, path: Path) -> Path:
        return self._twins / path.relative_to(path.anchor)

    def write(self, path: Path, text: str) -> None:
        twin = self.twin(path)
        if twin.parent.resolve() != twin.parent:
            raise BuildError(f"{path} cannot be built, because its folder is a link.")
        twin.unlink(missing_ok=True)
        twin.write_bytes(text.encode())

    def reader(self, project: Project) -> Runner:
        """Runs Lean against what was built here."""
        runner = project.runner
        variables = {
            name: os.pathsep.join(self._redirect(entry) for entry in value.split(os.pathsep))
            for name, value in runner.variables.items()
        }
        sandbox = runner.sandbox and runner.sandbox.also_writing(self._folder)
        return replace(runner, folder=self.twin(project.root), variables=variables, sandbox=sandbox)

    def builder(self, project: Project) -> Runner:
        """Runs a Lake that forgives sorries, and keeps what it builds out of the user's caches."""
        variables = {
            "LAKE_OVERRIDE_LEAN": "true",
            "LEAN_SYSROOT": str(self._sysroots[project.runner.toolchain]),
            "LAKE_CACHE_DIR": str(self._folder / "artifacts"),
        }
        return replace(self.reader(project), variables=variables)

    def _redirect(self, entry: str) -> str:
        path = Path(os.path.normpath(entry))
        copied = any(path.is_relative_to(root) for root in self._copied)
        return str(self.twin(path)) if copied else entry

    def _mirror(self, project: Project) -> None:
        sandbox = project.runner.sandbox
        for root in (*project.requires, project.root):
            # Lakefiles and `include_str` may reach for anything in the repository.
            repository = next((above for above in root.parents if (above / ".git").exists()), root)
            for above in reversed(root.parents):
                if above.is_relative_to(sandbox.root.resolve() if sandbox else repository):
                    _link_entries(above, self.twin(above))
            if root not in self._copied:
                self._copied.add(root)
                self._copy(root, shared=project.packages)

    def _copy(self, folder: Path, *, shared: Path) -> None:
        twin = self.twin(folder)
        _make_folder(twin)
        for entry in folder.iterdir():
            if entry.is_symlink() or entry == shared or entry.match(".lake/packages"):
                continue
            if entry.is_dir():
                foreign = files.is_foreign(entry.name) and entry.name != ".lake"
                if not foreign and not lakefile.find(entry):
                    self._copy(entry, shared=shared)
            elif entry.is_file() and _needs_copy(entry):
                (twin / entry.name).unlink(missing_ok=True)
                shutil.copy2(entry, twin / entry.name)
        _link_entries(folder, twin)

    def _lenient(self, toolchain: Toolchain) -> Path:
        """The toolchain, with a `lean` that tries again without the warning about sorries."""
        sysroot = self._folder / f"lean-{len(self._sysroots)}"
        (sysroot / "bin").mkdir(parents=True)
        lean, twins = shlex.quote(str(toolchain.lean)), shlex.quote(str(self._twins))
        (sysroot / "bin" / "lean").write_text(_LENIENT_LEAN.format(lean=lean, twins=twins))
        (sysroot / "bin" / "lean").chmod(0o755)
        _link_entries(toolchain.root / "bin", sysroot / "bin")
        _link_entries(toolchain.root, sysroot)
        return sysroot


def _needs_copy(file: Path) -> bool:
    """Lake may write a file in place, but it replaces compiled modules, libraries and programs."""
    if ".olean" in file.suffixes:
        return False
    return file.suffix in (".lean", ".ilean", ".c") or file.stat().st_size < _LARGE_BYTES


def _make_folder(twin: Path) -> None:
    """Make `twin` a real folder, opening up the links on the way to it."""
    for folder in (*reversed(twin.parents), twin):
        if folder.is_symlink():
            real = folder.readlink()
            folder.unlink()
            _link_entries(real, folder)
        folder.mkdir(exist_ok=True)


def _link_entries(folder: Path, twin: Path) -> None:
    """Link from `twin` to each entry of `folder` that it lacks."""
    _make_folder(twin)
    for entry in folder.iterdir():
        if not os.path.lexists(twin / entry.name):
            (twin / entry.name).symlink_to(entry)
