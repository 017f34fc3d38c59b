"""The files of a run in their projects: who imports whom, and building them with edits."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from prover.errors import BuildError, LemmabotError
from prover.lean import lake, lakefile
from prover.lean.lake import Project
from prover.lean.lakefile import Module, Name
from prover.lean.project import Runner, Source
from prover.lean.sandbox import Sandbox
from prover.lean.shadow import Shadow

Graph = Mapping[Path, set[Path]]
Edits = Mapping[Path, str]
"""Texts that stand in for files."""

_TOOLCHAIN = ("Init", "Std", "Lean", "Lake")
_MISSING = re.compile(r"bad import|no such file")


@dataclass(frozen=True)
class _Home:
    """Where Lake finds a file, which may be through a link."""

    project: Project
    path: Path
    module: Module | None = None


class Modules:
    """The files of a run, with their Lake projects and the imports between them.

    All paths are resolved, except those given to `load`.
    """

    def __init__(self, *, sandbox: Sandbox | None = None) -> None:
        self.texts: dict[Path, str] = {}
        """The files that may be edited, as they were read."""
        self.unloadable: dict[Path, LemmabotError] = {}
        """The error of each project that did not load, by the project's folder."""
        self._sandbox = sandbox
        self._within = sandbox.root.resolve() if sandbox else None
        self._projects: dict[Path, Project] = {}
        self._roots: dict[Path, Path] = {}
        self._homes: dict[Path, _Home] = {}
        self._imports: dict[Path, set[Path]] = defaultdict(set)
        self._importers: dict[Path, set[Path]] = defaultdict(set)
        self._foreign: dict[Path, set[Name]] = defaultdict(set)
        """What each file imports from fetched packages, or from nowhere."""
        self._supplied: set[tuple[Path, Name]] = set()
        self._broken_before: dict[Path, bool] = {}
        self._shadow: Shadow | None = None
        self._past: Shadow | None = None
        self._blocked: set[Path] = set()
        """The folders of projects in which some file's imports did not build without edits."""
        self._building = asyncio.Lock()

    async def load(self, files: Iterable[Path], *, roots: Iterable[Path] = ()) -> None:
        """Load the files' projects and those in `roots`, and read the headers not yet read."""
        owned: dict[Path, set[Path]] = defaultdict(set, {root: set() for root in roots})
        for spelt in files:
            if (file := spelt.resolve()) in self._homes and self._homes[file].module:
                continue
            for path in dict.fromkeys((file, spelt)):
                if root := lake.root_of(path, within=self._within):
                    self._roots.setdefault(file, root.resolve())
                    owned[root.resolve()].add(file)
        for root, sources in owned.items():
            try:
                if root not in self.unloadable:
                    await self._load(root, sources)
            except LemmabotError as error:
                self.unloadable[root] = error

    async def _load(self, root: Path, sources: set[Path]) -> None:
        project = self._projects.get(root) or await Project.load(root, sandbox=self._sandbox)
        homes = {file: _Home(project, file) for file in sources - self._homes.keys()}
        if root not in self._projects:
            homes |= {p.resolve(): _Home(project, p, m) for p, m in project.modules.items()}
        homes = {file: home for file, home in homes.items() if self._is_readable(file)}
        imports = await project.imports(list(homes))
        self._projects[root] = project
        known = {name: path.resolve() for name, path in project.files().items()}
        for file, home in homes.items():
            # A module belongs to its own package rather than to one that requires that.
            own = home.module and lake.root_of(home.path) == root
            if own or file not in self._homes or (home.module and not self._homes[file].module):
                self._homes[file] = home
            for name in imports[file]:
                if name in known:
                    self._imports[file].add(known[name])
                    self._importers[known[name]].add(file)
                elif name and name[0] not in _TOOLCHAIN:
                    self._foreign[file].add(name)

    def close(self) -> None:
        for shadow in filter(None, (self._shadow, self._past)):
            shadow.close()

    def upstream(self, *files: Path) -> set[Path]:
        """What the files import, directly or not."""
        return _reach(self._imports, files)

    def downstream(self, sources: Iterable[Path]) -> set[Path]:
        return _reach(self._importers, sources)

    def importers(self, sources: Iterable[Path]) -> set[Path]:
        """The modules that Lake would build again after an edit of `sources`."""
        return set(filter(self.is_module, self.downstream(sources)))

    def importers_of_absent(self, absent: Iterable[Path]) -> set[Path]:
        """The files that import a module which one of these paths could have held."""
        names = (path.with_suffix("").parts for path in absent)
        tails = {parts[start:] for parts in names for start in range(len(parts))}
        return {file for file, imported in self._foreign.items() if imported & tails}

    def is_module(self, file: Path) -> bool:
        return file in self._homes and self._homes[file].module is not None

    def imported_as(self, name: str, *, by: Path) -> Path | None:
        """The file of the module `name`, as the project of `by` knows it."""
        home = self._homes.get(by)
        path = home.project.files().get(lakefile.split(name)) if home else None
        return path and path.resolve()

    @property
    def compiled(self) -> int:
        """How many times a module has been compiled with edits."""
        return self._shadow.compiled if self._shadow else 0

    async def source(self, file: Path, *, shown: Path, edits: Edits) -> Source:
        """Build the imports of `file` with `edits`, and return how to run Lean on it.

        `shown` is its name in reports.
        """
        if not (home := self._home(file)):
            return await Source.lone(shown, sandbox=self._sandbox)
        project, upstream = home.project, self.upstream(file)
        async with self._building:
            if not (upstream & edits.keys() or (upstream and project.root in self._blocked)):
                try:
                    setup = await lake.setup(project.runner, home.path)
                    return self._source(file, shown, project.runner, setup)
                except BuildError:
                    if not upstream:
                        raise
                    self._blocked.add(project.root)
            return await self._source_in(self._stage(upstream, edits), file, shown)

    async def remember(self, former: Mapping[Path, bytes | None]) -> None:
        """Make, once, a twin of the projects with the `former` contents of these files.

        A file whose content is None is absent from the twin.
        """
        async with self._building:
            self._past = self._past or Shadow(self._projects.values(), former)

    async def former_source(self, file: Path, *, was: Path) -> Source:
        """Return how to run Lean on the former `file`, in the twin that `remember` made.

        `was` is the path that the file had then.
        """
        if not self._home(file):
            return await Source.lone(file, sandbox=self._sandbox)
        assert self._past
        async with self._building:
            return await self._source_in(self._past, file, file, was=None if was == file else was)

    async def building(self, sources: Collection[Path]) -> set[Path]:
        """Build the modules among `sources` without edits, and return those that succeed."""
        modules = set(filter(self.is_module, sources))
        failed = await self._failing(modules, None)
        return modules - failed.keys() - self.downstream(failed)

    async def broken_by(self, edits: Edits, among: set[Path] | None = None) -> dict[Path, str]:
        """The modules that import an edited one and build only without the edits, with an error."""
        importers = self.importers(edits) if among is None else among
        if not (failed := await self._failing(importers, edits)):
            return {}
        if unknown := failed.keys() - self._broken_before.keys():
            already = await self._failing(unknown, {})
            excused = already.keys() | self.downstream(already)
            self._broken_before |= {file: file in excused for file in unknown}
        return {file: error for file, error in failed.items() if not self._broken_before[file]}

    async def plan_build(self, root: Path) -> None:
        """Check that Lake can plan the default build, or raise `BuildError`. Builds nothing."""
        async with self._building:
            planned = await self._projects[root].runner.run("lake", "build", "--no-build")
        lines = (planned.stdout + planned.stderr).splitlines()
        errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        # Status 3 says that something is out of date, and that is an error to Lake.
        errors = [error for error in errors if planned.code == 1 or _MISSING.search(error)]
        if planned.code and errors:
            raise BuildError(f"Lake cannot build the project: {errors[0][:500]}")

    def _home(self, file: Path) -> _Home | None:
        if file not in self._homes and (root := self._roots.get(file)):
            raise self.unloadable[root]
        return self._homes.get(file)

    def _is_readable(self, file: Path) -> bool:
        return file.is_file() and file.is_relative_to(self._within or file.anchor)

    async def _source_in(
        self, shadow: Shadow, file: Path, shown: Path, *, was: Path | None = None
    ) -> Source:
        home = self._homes[file]
        await self._supply(home.project, [file])
        try:
            setup = await lake.setup(
                await shadow.builder(home.project), shadow.twin(was or home.path)
            )
        except BuildError as error:
            raise BuildError(str(error).replace(str(shadow.twin(Path("/"))), "")) from None
        return self._source(file, shown, shadow.reader(home.project), setup)

    def _source(self, file: Path, shown: Path, runner: Runner, setup: lakefile.Table) -> Source:
        home = self._homes[file]
        if home.module:
            setup["options"] = home.module.options | setup.get("options", {})
        elif own := _root_package(home.project):
            setup.setdefault("package", own)
        above = (self._homes[each].module for each in self.upstream(file) & self._homes.keys())
        setup["localModules"] = sorted(module.name for module in above if module)
        name = setup.get("name", "_stdin")
        return Source(path=shown, runner=runner.read_only(), module=name, setup=setup)

    async def _failing(self, targets: set[Path], edits: Edits | None) -> dict[Path, str]:
        """Build `targets`, and return the error of each module that fails.

        The build runs in the shadow, or in the projects themselves if `edits` is None.
        """
        failed: dict[Path, str] = {}
        async with self._building:
            for project in self._projects.values():
                own = {
                    f: h.module
                    for f in targets & self._homes.keys()
                    if (h := self._homes[f]).project is project
                }
                if not (modules := [module for module in own.values() if module]):
                    continue
                runner = project.runner
                if edits is not None:
                    await self._supply(project, own)
                    runner = await self._stage(self.texts, edits).builder(project)
                errors, known = await lake.failing(runner, modules), project.files()
                failed |= {known[n].resolve(): error for n, error in errors.items() if n in known}
                # What failed outside our modules may have held up any of them.
                if outside := [error for name, error in errors.items() if name not in known]:
                    failed = dict.fromkeys(own, outside[0]) | failed
        return failed

    async def _supply(self, project: Project, sources: Collection[Path]) -> None:
        """Build in the project the fetched modules that `sources` need. A twin only reads them."""
        if not project.packages.is_dir():
            return
        files = {*sources, *self.upstream(*sources)}
        names = {(project.root, name) for file in files for name in self._foreign.get(file, ())}
        if wanted := names - self._supplied:
            await project.runner.run("lake", "build", *(lakefile.target(n) for _, n in wanted))
            self._supplied |= wanted

    def _stage(self, scope: Iterable[Path], edits: Edits) -> Shadow:
        self._shadow = self._shadow or Shadow(self._projects.values())
        for file in filter(self.is_module, self.texts.keys() & scope):
            self._shadow.write(file, edits.get(file, self.texts[file]).encode())
        return self._shadow


def _root_package(project: Project) -> str | None:
    own = (m.package for path, m in project.modules.items() if lake.root_of(path) == project.root)
    return next(own, None)


def _reach(graph: Graph, starts: Iterable[Path]) -> set[Path]:
    reached: set[Path] = set()
    frontier = list(starts)
    while frontier:
        new = graph.get(frontier.pop(), set()) - reached
        reached |= new
        frontier += new
    return reached
