"""From a changed checkout to what the bot has to say. Workers and `lemmabot review` both run it."""

from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from pathlib import Path

from bot.markdown import count
from bot.outcome import Outcome
from prover.lean.modules import Modules
from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.results import FileReport
from prover.run import Report, prove
from prover.run.report import Listener
from worker.scope import Scope


@dataclass(frozen=True)
class Pipeline:
    scope: Scope
    modules: Modules
    sandbox: Sandbox | None

    @classmethod
    @asynccontextmanager
    async def open(
        cls, scope: Scope, *, also: Iterable[Path] = (), sandbox: Sandbox | None = None
    ) -> AsyncIterator["Pipeline"]:
        """Load, once, the Lake projects of the changed files and of `also`."""
        with closing(Modules(sandbox=sandbox)) as modules:
            await modules.load([*scope.changed, *also])
            yield cls(scope, modules, sandbox)

    def affected(self) -> list[Path]:
        """The changed files, and those that import them."""
        changed = self.scope.changed
        return self.scope.covered([*changed, *self.modules.downstream(changed)])

    async def run(
        self, sources: Collection[Path], options: Options, on_event: Listener | None = None
    ) -> tuple[Outcome, Report]:
        """Prove the holes that the change calls for, and repair the proofs that it broke."""
        options = replace(
            options,
            select=options.select or self.scope.selects,
            repair=True,
            axioms=self.scope.settings.axioms,
        )
        report = await prove(
            sources, options, sandbox=self.sandbox, on_event=on_event, modules=self.modules
        )
        return self._outcome(report), report

    def _outcome(self, report: Report) -> Outcome:
        failed = [
            FileReport(path=path, before="", after="", results=[], errors=[message])
            for path, message in report.failures.items()
        ]
        examined = [file for file in report.files if file.path not in report.failures]
        hunks = {
            self.scope.name(file.path): change.hunks(_length(file.before))
            for file in examined
            if (change := self.scope.changed.get(file.path))
        }
        notes = list(report.notes)
        if report.unreached:
            notes.append(f"Time ran out before the turn of {count(len(report.unreached), 'file')}.")
        return Outcome(
            files=[self._relative(file) for file in (*examined, *failed)], hunks=hunks, notes=notes
        )

    def _relative(self, file: FileReport) -> FileReport:
        """With paths as the repository's users know them."""

        def local(text: str) -> str:
            return text.replace(f"{self.scope.root}/", "")

        path = file.path.relative_to(self.scope.root)
        results = [replace(r, file=path, reason=r.reason and local(r.reason)) for r in file.results]
        return replace(file, path=path, results=results, errors=[local(e) for e in file.errors])


def _length(text: str) -> int:
    """In lines, as git counts them."""
    return text.removesuffix("\n").count("\n") + 1
