"""Results kept under a project's `.lake`, so that nothing is searched for twice."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import prover
from prover import files
from prover.document.model import Declaration
from prover.document.text import apply
from prover.lean import lake, lakefile
from prover.lean.modules import Edits, Modules
from prover.options import Options
from prover.results import FileReport, Result, Status
from prover.run.work import Work
from prover.search.proof import Proof

if TYPE_CHECKING:
    from pydantic import TypeAdapter

SWITCH = "LEMMABOT_STORE"
"""The variable that, if it is `off`, keeps results from being read or kept."""
_PROJECT_FILES = ("lean-toolchain", lakefile.MANIFEST, *lakefile.NAMES)


@dataclass(frozen=True)
class _Entry:
    result: Result
    budget: float
    selection: list[str]
    """The names and lines that the run was limited to."""
    contexts: list[str]
    """Digests of all that the search could use: as it was, and once the proofs are written."""


class Stored:
    """One file's results by `Result.key`, for one version of lemmabot and one set of settings.

    A proof is offered to the gate whatever else has changed. Any other verdict holds only while
    the text above the declaration and the file's imports are as they were.
    """

    def __init__(self, root: Path, work: Work, modules: Modules, options: Options) -> None:
        self._root, self._work, self._modules, self._options = root, work, modules, options
        name = _digest([os.path.relpath(work.path, root)])
        self._path = root / ".lake" / "lemmabot" / "results" / f"{name}.json"
        policies = [(policy.name, policy.version) for policy in options.policies]
        settings = (sorted(options.axioms), options.builtin, options.decompose, options.seed)
        skipped = os.environ.get("LEMMABOT_SKIP_MOVES", "")
        self._settings = _digest([_version(), repr((settings, policies, skipped))])
        self._selection = sorted([*options.only, *map(str, options.lines.get(work.path, ()))])
        self._entries = self._read()
        self._imports = ""
        self._reused: dict[tuple[int, str], Result] = {}

    @classmethod
    def of(cls, work: Work, modules: Modules, options: Options) -> Self | None:
        """None unless the file is in a Lake project and results are to be kept."""
        is_wanted = options.store and not options.select and os.environ.get(SWITCH) != "off"
        if is_wanted and (root := lake.root_of(work.path)):
            return cls(root, work, modules, options)
        return None

    def begin(self, edits: Edits) -> None:
        """Start a pass, in which the other files have these edits."""
        self._imports, self._reused = self._digest_imports(edits), {}

    def recall(self, key: str) -> list[Proof] | None:
        entry = None if self._options.fresh else self._entries.get(key)
        return entry.result.proofs if entry and entry.result.status is Status.PROVED else None

    def reuses(self, declaration: Declaration) -> bool:
        """Whether its stored verdict stands in for a search. `restore` then gives that."""
        options, entry = self._options, self._entries.get(declaration.key)
        # A skeleton has to pass the gate before it is written, and only a search brings it there.
        if not entry or options.fresh or options.partial or entry.budget < options.budget:
            return False
        # A theorem that the earlier run left out may be proved now, and help this one.
        if entry.selection not in ([], self._selection):
            return False
        above = _first_lines(self._work.text, declaration.end_line)
        if _digest([self._imports, above]) not in entry.contexts:
            return False
        self._reused[declaration.line, declaration.key] = entry.result
        return True

    def restore(self, result: Result) -> Result:
        """The stored verdict in place of `result`, if that got no time because of it."""
        old = self._reused.get((result.line, result.key))
        if not old or result.status is not Status.SKIPPED:
            return result
        return replace(
            old,
            file=result.file,
            line=result.line,
            end_line=result.end_line,
            hole_lines=result.hole_lines,
            replayed=True,
        )

    def save(self, report: FileReport, edits: Edits, *, is_complete: bool) -> None:
        """Store the report. Open results are kept only if each had its budget: `is_complete`."""
        imports, options = self._digest_imports(edits), self._options
        proved = [result for result in report.results if result.status is Status.PROVED]
        # A run on a part of the file keeps the rest. A new proof may help what was left open.
        is_partial = bool(self._selection) or not is_complete
        has_news = any(not result.replayed for result in proved)
        entries = {
            key: entry
            for key, entry in self._entries.items()
            if is_partial and (entry.result.status is Status.PROVED or not has_news)
        }
        for result in report.results:
            bare = replace(result, attempts=[], trees=[], material=[], edits=[], seconds=0.0)
            if result.status is Status.PROVED:
                entries[result.key] = _Entry(bare, options.budget, [], [])
            elif result.replayed and result.key in self._entries:
                entries[result.key] = self._entries[result.key]
            elif is_complete and result.status is not Status.SKIPPED and not result.waits_for:
                contexts = [_digest([imports, text]) for text in _above(report, result, proved)]
                bare = replace(bare, partial=False)
                entries[result.key] = _Entry(bare, options.budget, self._selection, contexts)
        if entries != self._entries:
            # A project that cannot be written to only loses the saving.
            with contextlib.suppress(OSError):
                self._write(entries)

    def _read(self) -> dict[str, _Entry]:
        try:
            settings, _, body = self._path.read_bytes().partition(b"\n")
            return _format().validate_json(body) if settings == self._settings.encode() else {}
        except OSError, ValueError:
            return {}

    def _write(self, entries: dict[str, _Entry]) -> None:
        files.save(self._path, self._settings.encode() + b"\n" + _format().dump_json(entries))

    def _digest_imports(self, edits: Edits) -> str:
        paths = sorted(self._modules.upstream(self._work.path))
        paths += [self._root / name for name in _PROJECT_FILES]
        return _digest(edits.get(path) or files.glance(path) for path in paths)


def _above(report: FileReport, result: Result, proved: list[Result]) -> list[str]:
    """The text up to the declaration's end, without the proofs and with them."""
    text = _first_lines(report.before, result.end_line)
    if "at line" in (result.reason or "") or len(result.hole_lines) > 1:
        return [text]  # Its reason gives line numbers, which the proofs would move.
    earlier = (each for each in proved if each.end_line < result.line and not each.held)
    return [text, apply(text, [edit for each in earlier for edit in each.edits])]


def _first_lines(text: str, count: int) -> str:
    return "\n".join(text.split("\n", count)[:count])


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:32]


@cache
def _version() -> str:
    """A digest of the prover's source. The version number does not change with each commit."""
    sources = (p for p in Path(prover.__file__).parent.rglob("*") if p.suffix in (".py", ".lean"))
    return _digest(files.glance(path) for path in sorted(sources))


@cache
def _format() -> TypeAdapter[dict[str, _Entry]]:
    from pydantic import TypeAdapter

    return TypeAdapter(dict[str, _Entry])
