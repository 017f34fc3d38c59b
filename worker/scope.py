"""Which files and declarations a change calls on the prover for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot.config import RepoSettings
from prover import files
from prover.document.model import Declaration
from prover.lean import lakefile
from workspace.diff import Change


@dataclass(frozen=True, kw_only=True)
class Scope:
    root: Path
    """The repository's folder, resolved."""
    changes: Mapping[str, Change]
    settings: RepoSettings
    submodules: frozenset[Path] = frozenset()

    def name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()

    @cached_property
    def changed(self) -> dict[Path, Change]:
        """The Lean sources among the changes, even those that the settings leave out."""
        found = {self.root / path: change for path, change in self.changes.items()}
        return {file: change for file, change in found.items() if self._is_source(file)}

    def covered(self, candidates: Iterable[Path]) -> list[Path]:
        """Those of `candidates` in which the bot may work."""
        own = (file for file in set(candidates) if self._is_source(file))
        return sorted(file for file in own if self.settings.covers(self.name(file)))

    def selects(self, declaration: Declaration) -> bool:
        """Whether the declaration changed, or a definition that its statement or goals use."""
        own = self.changed.get(declaration.file)
        if own and own.touches(declaration.line, declaration.end_line):
            return True
        return any(
            change.touches(use.line, use.end_line)
            for use in declaration.uses
            for change in self._changes_to(use.module, own)
        )

    def _changes_to(self, module: str, own: Change | None) -> list[Change]:
        if module == "_stdin":
            return [own] if own else []
        return self._by_module.get(lakefile.split(module), [])

    @cached_property
    def _by_module(self) -> dict[lakefile.Name, list[Change]]:
        """A module's name is some tail of its path. A wrong match only tries one spec too many."""
        found: dict[lakefile.Name, list[Change]] = {}
        for file, change in self.changed.items():
            parts = file.relative_to(self.root).with_suffix("").parts
            for start in range(len(parts)):
                found.setdefault(parts[start:], []).append(change)
        return found

    def _is_source(self, file: Path) -> bool:
        if not file.is_relative_to(self.root) or not self.submodules.isdisjoint(file.parents):
            return False
        foreign = any(files.is_foreign(part) for part in file.relative_to(self.root).parts)
        regular = file.is_file() and file.resolve() == file
        return regular and not foreign and file.name not in lakefile.NAMES
