"""Laying out a twin of folders: copies of what may be written to, and links to the rest."""

import os
import shutil
from collections.abc import Set
from pathlib import Path

from prover import files
from prover.lean import lakefile

_LARGE_BYTES = 4 * 2**20
_REPLACED = (".olean", ".olean.server", ".olean.private")
_REWRITTEN = (".lean", ".ilean", ".c", ".json", ".trace")


class Mirror:
    """A twin of some folders under `folder`, with paths in the same places relative to each other.

    Nothing outside `within` is read.
    A `frozen` one keeps its compiled modules even if the originals are built again.
    """

    def __init__(
        self, folder: Path, *, shared: Set[Path], within: Path | None, frozen: bool
    ) -> None:
        self.folder, self._frozen = folder, frozen
        self._shared, self._within = shared, within
        self._copied: set[Path] = set()

    def twin(self, path: Path) -> Path:
        return self.folder / path.relative_to(path.anchor)

    def has(self, path: Path) -> bool:
        """Whether a resolved path lies in a folder that was copied."""
        return not self._copied.isdisjoint((path, *path.parents))

    def surround(self, root: Path) -> None:
        """Link to the rest of the repository, which lakefiles and `include_str` may read."""
        repository = next((above for above in root.parents if (above / ".git").exists()), root)
        for above in reversed(root.parents):
            if above.is_relative_to(self._within or repository):
                self.link_entries(above)

    def follow(self, path: Path) -> Path | None:
        """Resolve `path`, and make each link on the way lead to the twin of its target.

        Returns None if `path` leads outside `within`.
        """
        if not self._is_visible(Path(os.path.realpath(path))):
            return None
        here = Path(path.anchor)
        for part in path.parts[1:]:
            make_folder(self.twin(here))
            step, here = here / part, Path(os.path.realpath(here / part))
            if step.is_symlink():
                self.twin(step).unlink(missing_ok=True)
                self.twin(step).symlink_to(self.twin(here))
        make_folder(self.twin(here.parent))
        return here

    def copy_outputs(self, path: Path) -> None:
        """Copy a file or folder that Lake writes to, following links."""
        real = self.follow(path)
        if real and real.is_file():
            self._copy_file(real, outputs=True)
        elif real:
            self.copy(real, outputs=True)

    def copy(self, folder: Path, *, outputs: bool = False) -> None:
        if folder in self._copied:
            return
        self._copied.add(folder)
        make_folder(self.twin(folder))
        if not folder.is_dir():
            return
        for entry in folder.iterdir():
            if entry.match(".lake/packages") or self._is_shared(entry):
                continue
            if entry.is_symlink():
                if outputs and not folder.is_relative_to(os.path.realpath(entry)):
                    self.copy_outputs(entry)
            elif entry.is_file():
                self._copy_file(entry, outputs=outputs)
            elif entry.is_dir() and not (files.is_foreign(entry.name) or lakefile.find(entry)):
                self.copy(entry, outputs=outputs)
        self.link_entries(folder)

    def link_entries(self, folder: Path) -> None:
        link_entries(folder, self.twin(folder))

    def _copy_file(self, file: Path, *, outputs: bool) -> None:
        """Copy a file to its twin, or link to it if Lake would only ever replace it.

        Lake may write a file in place, but it replaces compiled modules and programs.
        """
        twin = self.twin(file)
        twin.unlink(missing_ok=True)
        large = file.stat().st_size >= _LARGE_BYTES and file.suffix not in _REWRITTEN
        if not (large or file.name.endswith(_REPLACED)):
            shutil.copy2(file, twin)
        elif not self._frozen or not outputs:
            twin.symlink_to(file)
        else:
            try:
                twin.hardlink_to(file)
            except OSError:  # They are on different file systems.
                shutil.copy2(file, twin)

    def _is_shared(self, entry: Path) -> bool:
        return (Path(os.path.realpath(entry)) if entry.is_symlink() else entry) in self._shared

    def _is_visible(self, path: Path) -> bool:
        return not self._within or path.is_relative_to(self._within)


def make_folder(twin: Path) -> None:
    """Make `twin` a real folder, turning each link on the way into a folder of links."""
    if twin.is_dir() and twin.resolve() == twin:
        return
    for folder in (*reversed(twin.parents), twin):
        if folder.is_symlink():
            real = folder.readlink()
            folder.unlink()
            link_entries(real, folder)
        elif folder.is_file():
            folder.unlink()
        folder.mkdir(exist_ok=True)


def link_entries(folder: Path, twin: Path) -> None:
    """Link from `twin` to each entry of `folder` that it lacks."""
    make_folder(twin)
    for entry in folder.iterdir() if folder.is_dir() else ():
        if not os.path.lexists(twin / entry.name):
            (twin / entry.name).symlink_to(entry)
