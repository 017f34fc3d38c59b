"""From a changed checkout to what the bot has to say. Workers and `lemmabot review` both run it."""

from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bot.publishing.outcome import Outcome
from prover.document.model import Declaration
from prover.errors import LemmabotError
from prover.files import glance
from prover.lean import lakefile
from prover.lean.modules import Modules
from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.results import FileReport, is_named
from prover.run import Brief, Report, prove
from prover.run.holes import borrowers, may_have_holes
from prover.run.report import Listener
from review.baseline import Baseline
from review.scope import Scope


@dataclass(frozen=True, kw_only=True)
class Share:
    """A run's part of the work on a change."""

    files: Collection[Path]
    first: bool = True
    """It also reports the faults of whole projects, which only one run should."""
    importers: bool = True
    """It builds the importers of what it edits."""
    alone: bool = True
    """No other run works beside it, so it may also take files with holes that its specs need."""
    earlier: Sequence[FileReport] = ()
    """What other runs found, to be finished as a whole."""


@dataclass(frozen=True)
class Pipeline:
    """Finds the files and declarations that a change affects, and runs the prover on them."""

    scope: Scope
    modules: Modules
    sandbox: Sandbox | None
    names: Sequence[str] = ()
    """Declarations to work on even if the change leaves them alone."""

    @classmethod
    @asynccontextmanager
    async def open(
        cls, scope: Scope, *, names: Sequence[str] = (), sandbox: Sandbox | None = None
    ) -> AsyncIterator[Pipeline]:
        """Load, once, the Lake projects that the change reaches or that may declare `names`."""
        wanted = scope.covered([*candidates(scope, names), *scope.of_projects({*scope.projects})])
        with closing(Modules(sandbox=sandbox)) as modules:
            written = (path for file in wanted for path in scope.sources[file])
            await modules.load(written, roots=scope.projects)
            yield cls(scope, modules, sandbox, names)

    @cached_property
    def affected(self) -> set[Path]:
        """The files in which the change can alter a spec, or that it can keep from building."""
        scope, modules = self.scope, self.modules
        direct = scope.edited | scope.orphaned | modules.importers_of_absent(scope.absent)
        reached = scope.touched | modules.downstream(scope.touched | direct)
        # A project that does not load is reported once, and not for each of its files.
        unloadable = scope.of_projects(modules.unloadable.keys())
        # Nobody builds a script that has no hole, and it may well be meant to fail.
        scripts = {
            f for f in scope.covered(reached - direct - unloadable) if not modules.is_module(f)
        }
        with_holes = {file for file in scripts if may_have_holes(glance(file))}
        idle = scripts - with_holes - borrowers(scripts, modules)
        return set(scope.covered(direct | (reached - unloadable - idle)))

    @cached_property
    def files(self) -> list[Path]:
        """The files to examine: the affected ones, and those that may declare one of `names`."""
        return sorted({*self.affected, *self.named})

    @cached_property
    def named(self) -> list[Path]:
        return list(_mentioning(self.scope, self.names))

    @cached_property
    def _baseline(self) -> Baseline:
        return Baseline(self.scope, self.modules, self.affected)

    def selects(self, declaration: Declaration) -> bool:
        asked = any(is_named(declaration.name, name) for name in self.names)
        return asked or self._baseline.selects(declaration)

    async def run(
        self, share: Share, options: Options, on_event: Listener | None = None
    ) -> tuple[Outcome, Report]:
        """Prove the holes that the change calls for, and repair the proofs that it broke."""
        scope = self.scope
        notes = scope.check_paths() if share.first and (scope.touched or scope.absent) else []
        options = replace(
            options,
            select=options.select or self.selects,
            repair=True,
            axioms=scope.settings.axioms,
        )
        brief = Brief(
            importers=share.importers,
            always=scope.edited,
            prepare=self._baseline.prepare,
            may_enlist=scope.covers if share.alone else set(share.files).__contains__,
            earlier=[replace(file, path=scope.root / file.path) for file in share.earlier],
        )
        await self._baseline.expect(share.files)
        faults = await self._faults() if share.first else {}
        report = await prove(
            share.files,
            options,
            sandbox=self.sandbox,
            on_event=on_event,
            modules=self.modules,
            brief=brief,
        )
        report.failures |= faults
        report.notes += notes
        for file in report.files:
            if file.path not in self.affected:  # Its errors are the base's.
                file.explained = file.errors
        _rename(report, self.scope.root)
        return self._outcome(report), report

    async def _faults(self) -> dict[Path, str]:
        """What is wrong with the projects that the change reaches, and with its links."""
        scope = self.scope
        faults = dict.fromkeys(scope.escaping, "It is a link to no Lean file of the repository.")
        for root in scope.projects:
            config = lakefile.find(root) or root
            try:
                if root in self.modules.unloadable:
                    raise self.modules.unloadable[root]
                lost = any(path.is_relative_to(root) for path in scope.absent)
                if lost or root in scope.reconfigured:
                    await self.modules.plan_build(root)
            except LemmabotError as error:
                faults[config] = str(error)
        return faults

    def _outcome(self, report: Report) -> Outcome:
        hunks = {
            file.path.as_posix(): change.hunks(_length(file.before))
            for file in report.files
            if (change := self.scope.changed.get(self.scope.root / file.path))
        }
        notes = list(report.notes)
        if report.usage and report.usage.requests:
            notes.append(str(report.usage))
        built = [path.as_posix() for path in report.built]
        return Outcome(files=report.account, built=built, hunks=hunks, notes=notes)


def candidates(scope: Scope, names: Sequence[str]) -> list[Path]:
    """The files to examine that are known before any project is loaded."""
    return scope.covered([*scope.touched, *_mentioning(scope, names)])


def _mentioning(scope: Scope, names: Sequence[str]) -> Iterable[Path]:
    """The files in which one of `names` could have a hole."""
    words = [name.rpartition(".")[2] for name in names]
    if not words:
        return
    for file in scope.covered(scope.sources):
        text = glance(file)
        # Lean names an instance that its author does not.
        named = any(
            word in text or (word.startswith("inst") and "instance" in text) for word in words
        )
        if named and may_have_holes(text):
            yield file


def _rename(report: Report, root: Path) -> None:
    """Make the report's paths, also those inside its messages, relative to `root`."""

    def local(text: str) -> str:
        return text.replace(f"{root}/", "").replace(f"{root}:", "the repository's root:")

    def path(file: Path) -> Path:
        return file.relative_to(root)

    for file in report.files:
        file.path = path(file.path)
        file.errors = [local(error) for error in file.errors]
        file.explained = [local(error) for error in file.explained]
        for result in file.results:
            result.file, result.reason = file.path, result.reason and local(result.reason)
    report.failures = {path(file): local(cause) for file, cause in report.failures.items()}
    report.unreached = [path(file) for file in report.unreached]
    report.built = [path(file) for file in report.built]


def _length(text: str) -> int:
    """The number of lines, as git counts them."""
    return text.removesuffix("\n").count("\n") + 1
