"""Rebuilds a data set's goals in Lean, in the sandbox."""

import asyncio
import secrets
import shutil
import tempfile
from collections import OrderedDict, defaultdict
from collections.abc import AsyncIterator, Callable, Set
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from prover import files
from prover.document import splice
from prover.document.elaborate import elaborate
from prover.document.model import Declaration, Document
from prover.document.prove import prove_file
from prover.document.text import apply
from prover.errors import LemmabotError
from prover.lean import lake
from prover.lean.modules import Modules
from prover.lean.process import Limits
from prover.lean.project import Source
from prover.lean.sandbox import bubblewrap
from prover.lean.session import Session
from prover.options import Options
from prover.results import FileReport, Result
from prover.search.checker import Checker
from prover.search.proof import Helper, Lemma
from prover.search.tree import Tree
from settings.server import Settings
from training.dataset import Folder, TrainingGoal
from workspace.folders import LockedFolders
from workspace.prepare import Workspace
from workspace.remotes import Remotes


class RebuildError(LemmabotError):
    """A goal cannot be stated again."""


@dataclass(frozen=True)
class _File:
    source: Source
    session: Session
    document: Document

    def declaration(self, goal: TrainingGoal) -> Declaration:
        for found in self.document.declarations:
            if (found.line, found.name) == (goal.line, goal.declaration):
                return found
        raise RebuildError(f"{goal.file} no longer has `{goal.declaration}` at line {goal.line}.")


class Rebuilder:
    """Opens stored goals in Lean, to search them or to check replies. Use it in `async with`.

    It works in `jobs` files at a time, and keeps twice as many Lean processes running.
    """

    def __init__(
        self,
        data: Folder,
        settings: Settings,
        *,
        jobs: int,
        checker: Callable[[Session], Checker] = Checker,
    ) -> None:
        self._data, self._settings, self._checker = data, settings, checker
        self._slots, self._warm_limit = asyncio.Semaphore(jobs), 2 * jobs
        self._stack = AsyncExitStack()
        self._locks: defaultdict[object, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._roots: dict[str, Path] = {}
        self._installed: set[Path] = set()
        self._files: dict[tuple[str, str], _File | RebuildError] = {}
        self._warm: OrderedDict[Session, None] = OrderedDict()

    async def __aenter__(self) -> Self:
        settings, name = self._settings, f"rebuild-{secrets.token_hex(8)}"
        self._workspace = Workspace(
            bwrap=await bubblewrap(),
            folder=await self._stack.enter_async_context(
                LockedFolders(settings.data_dir / "work").temporary(name)
            ),
            cache=LockedFolders(settings.data_dir / "cache"),
            cache_prefix="rebuild",
            # No token: what is built here may end in a prompt that trains the public model.
            remotes=Remotes(
                home=settings.github_url, hosts=settings.hosts, seconds=settings.max_fetch_seconds
            ),
            limits=Limits(
                memory=settings.max_memory_bytes, seconds=settings.max_build_seconds, output=2**26
            ),
            max_bytes=settings.max_checkout_bytes,
            mathlib_url=settings.mathlib_url,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @asynccontextmanager
    async def tree(self, goal: TrainingGoal) -> AsyncIterator[Tree]:
        """A new tree with `goal` at its root. Raises `RebuildError`."""
        async with self._enter(goal.project, goal.file) as file:
            checker = self._checker(file.session)
            try:
                held = [name for hole in file.declaration(goal).holes for name in hole.goals]
                if goal.hole >= len(held):
                    raise RebuildError(f"`{goal.declaration}` no longer has that hole.")
                root = held[goal.hole]
                if goal.is_lemma:
                    signature = goal.stated.lemma.signature
                    stated = await checker.ask("lemma", goal=root, signature=signature)
                    if not (root := stated.get("goal", "")):
                        raise RebuildError(f"A lemma of `{goal.declaration}`: {stated['error']}")
                source = file.document.text
                tree = await Tree.plant(file.session, root, source=source, checker=checker)
                tree.root.name = goal.stated.lemma.name
                yield tree
            finally:
                await checker.close()

    async def prove(self, project: str, name: str, lines: Set[int], options: Options) -> FileReport:
        """Run the prover, gate included, on the declarations at `lines` of a file."""
        async with self._enter(project, name) as file:
            chosen = replace(options, select=lambda declaration: declaration.line in lines)
            return await prove_file(file.source, chosen, text=file.document.text)

    async def prove_lemma(self, goal: TrainingGoal, options: Options) -> Result:
        """Run the prover on a lemma, written as a theorem above its declaration."""
        async with self._enter(goal.project, goal.file) as file:
            text, declaration = file.document.text, file.declaration(goal)
            name = f"{goal.stated.lemma.name}_lemma"
            helper = Helper(Lemma(name, goal.stated.lemma.signature), None)
            edits = splice.insert_helpers(text, declaration, [helper])
            text = apply(text[: declaration.command.end], edits)
            report = await prove_file(file.source, replace(options, only=[name]), text=text)
        if not report.results:
            raise RebuildError(f"`{name}` cannot be stated above `{goal.declaration}`.")
        return report.results[0]

    @asynccontextmanager
    async def _enter(self, project: str, name: str) -> AsyncIterator[_File]:
        key = (project, name)
        async with self._locks[key], self._slots:
            if key not in self._files:
                try:
                    self._files[key] = await self._open(*key)
                except (LemmabotError, OSError) as error:
                    self._files[key] = RebuildError(f"{name} cannot be rebuilt: {error}")
            if isinstance(file := self._files[key], RebuildError):
                raise file
            self._warm.pop(file.session, None)
            try:
                yield file
            finally:
                self._warm[file.session] = None
            while len(self._warm) > self._warm_limit:
                await self._warm.popitem(last=False)[0].suspend()

    async def _open(self, project: str, name: str) -> _File:
        async with self._locks[project]:
            if project not in self._roots:
                self._roots[project] = Path(tempfile.mkdtemp(dir=self._workspace.folder))
                shutil.copytree(
                    self._data.projects / project, self._roots[project], dirs_exist_ok=True
                )
            root = self._roots[project]
            manifests = [f for f in root.rglob("lakefile.*") if ".lake" not in f.parts]
            sandbox = self._workspace.sandbox(root, {file.parent for file in manifests})
            path = root / name
            text = files.read(path, within=root)
            if (package := lake.root_of(path, within=root)) and package not in self._installed:
                await self._workspace.install([package], sandbox, self._workspace.remotes)
                self._installed.add(package)
            modules = self._stack.enter_context(closing(Modules(sandbox=sandbox)))
            await modules.load([path])
            source = await modules.source(path, shown=path, edits={})
        session = await self._stack.enter_async_context(source.session())
        return _File(source, session, await elaborate(session, source, text))
