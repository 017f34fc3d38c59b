"""Which declarations a change affects: those that did not say the same on the base."""

import re
from collections.abc import Iterable, Set
from pathlib import Path

from prover.document import triage
from prover.document.elaborate import elaborate
from prover.document.model import Declaration
from prover.errors import LemmabotError
from prover.files import glance
from prover.lean.modules import Modules
from prover.lean.project import Source
from prover.options import Options
from prover.run.holes import borrowers, may_have_holes
from review.scope import Scope

_HEADER = re.compile(r"\bimport\b|^\W*(?:module|prelude)\b")


class Baseline:
    """Compares the head's declarations with the base's, by their keys.

    If Lean cannot read a file as the base has it, all of the file's declarations are affected.
    """

    def __init__(self, scope: Scope, modules: Modules, affected: Set[Path]) -> None:
        self._scope, self._modules, self._affected = scope, modules, affected
        self._former = {scope.root / name: text for name, text in scope.diff.former.items()}
        self._comparable = affected - scope.incomparable - modules.downstream(scope.incomparable)
        self._borrowers = borrowers(affected, modules)
        self._below_touched = modules.downstream(scope.touched)
        self._keys: dict[Path, Set[str]] = {}
        """For each file, the keys of the declarations that have a hole on the base."""

    async def expect(self, files: Iterable[Path]) -> None:
        """Copy the base if one of `files` needs it. Call this before the head is built.

        Until then a cached build is the base's, and the copy can use it.
        """
        if any(self._base_text(file) and self._needs_base_copy(file) for file in files):
            await self._modules.remember(self._former)

    async def prepare(self, file: Path, source: Source) -> None:
        """Have Lean read the file as the base has it. `source` is the head's."""
        if file in self._keys or not (text := self._base_text(file)):
            return
        try:
            if self._needs_base_copy(file):
                await self._modules.remember(self._former)
                source = await self._modules.former_source(file, was=self._old_path(file))
            async with source.session() as session:
                document = await elaborate(session, source, text)
        except LemmabotError:
            self._keys[file] = set()
            return
        found = triage.unfinished(document, Options())
        self._keys[file] = {
            declaration.key
            for declaration, result in found
            if not declaration.broken and not (result and result.reason == triage.MARKED)
        }

    def selects(self, declaration: Declaration) -> bool:
        """Whether the change affects the declaration. `prepare` must have seen its file."""
        file = declaration.file
        if file not in self._affected:
            return False
        if declaration.broken or declaration.key not in self._keys.get(file, ()):
            return True
        # The key is the same, but it may not cover all that the declaration says.
        return declaration.sealed is None or (declaration.sealed and self._imports_differ(file))

    def _base_text(self, file: Path) -> str | None:
        """The base's text, if there is one to compare with and both sides may have holes."""
        scope, old = self._scope, self._old_path(file)
        if file not in self._comparable:
            return None
        if old != file and not scope.settings.covers(scope.name(old)):
            return None
        now = glance(file)
        text = (self._former.get(old, now.encode()) or b"").decode(errors="replace")
        with_holes = may_have_holes(text) and may_have_holes(now)
        return text if with_holes or file in self._borrowers else None

    def _old_path(self, file: Path) -> Path:
        name = self._scope.name(file)
        return self._scope.root / self._scope.diff.moved.get(name, name)

    def _needs_base_copy(self, file: Path) -> bool:
        """Whether more than the file's text may differ, so the head's build will not serve."""
        scope = self._scope
        only_edits = (
            scope.diff.former.keys() <= scope.diff.changes.keys() and not scope.reconfigured
        )
        return not only_edits or self._imports_differ(file)

    def _imports_differ(self, file: Path) -> bool:
        if file in self._below_touched:
            return True
        former = (self._former.get(self._old_path(file)) or b"").decode(errors="replace")
        return not former or _header(former) != _header(glance(file))


def _header(text: str) -> list[str]:
    """The file's first lines, as far as its imports reach. It may give too many."""
    lines = text.split("\n")
    last = max((n for n, line in enumerate(lines) if _HEADER.search(line)), default=-1)
    return lines[: last + 2] if last >= 0 else []
