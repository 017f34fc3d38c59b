"""The files of a run in their projects: who imports whom, and building them with edits."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from prover.errors import BuildError, LemmabotError
from prover.lean import lake
from prover.lean.lake import Project
from prover.lean.project import Source
from prover.lean.sandbox import Sandbox
from prover.lean.shadow import Shadow

Graph = Mapping[Path, set[Path]]
Edits = Mapping[Path, str]
"""Texts that stand in for files."""


class Modules:
    """All paths are resolved ones."""

    def __init__(self, *, sandbox: Sandbox | None = None) -> None:
        self.texts: Mapping[Path, str] = {}
        """The files that may be edited, as they were read."""
        self._sandbox = sandbox
        self._within = sandbox.root.resolve() if sandbox else None
        self._projects: dict[Path, Project] = {}
        self._unloadable: dict[Path, LemmabotError] = {}
        self._imports: dict[Path, set[Path]] = defaultdict(set)
        self._importers: dict[Path, set[Path]] = defaultdict(set)
        self._shadow: Shadow | None = None
        self._blocked: set[Path] = set()
        """Projects in which imports did not build as they stand."""
        self._building = asyncio.Lock()

    async def load(self, files: Iterable[Path]) -> None:
        """Load the files' projects, unless that was done, and read their modules' headers."""
        owned = defaultdict(list)
        for file in files:
            root = lake.root_of(file, within=self._within)
            if root and root not in self._projects and root not in self._unloadable:
                owned[root].append(file)
        for root, sources in owned.items():
            try:
                project = await Project.load(root, sandbox=self._sandbox)
                imports = await project.imports(list({*sources, *project.modules}))
            except LemmabotError as error:
                self._unloadable[root] = error
                continue
            self._projects[root], known = project, project.files()
            for file, names in imports.items():
                for name in names & known.keys():
                    self._imports[file].add(known[name])
                    self._importers[known[name]].add(file)

    def close(self) -> None:
        if self._shadow:
            self._shadow.close()

    def upstream(self, file: Path) -> set[Path]:
        """What the file imports, directly or not."""
        return _reach(self._imports, [file])

    def downstream(self, sources: Iterable[Path]) -> set[Path]:
        return _reach(self._importers, sources)

    async def source(self, file: Path, *, shown: Path, edits: Edits) -> Source:
        """How to run Lean on `file`, once its imports are built. `shown` is its name in reports."""
        if not (root := lake.root_of(file, within=self._within)):
            return await Source.lone(shown, sandbox=self._sandbox)
        if root in self._unloadable:
            raise self._unloadable[root]
        project = self._projects[root]
        upstream, runner, setup = self.upstream(file), project.runner, None
        async with self._building:
            if not (upstream & edits.keys() or (upstream and project.root in self._blocked)):
                try:
                    setup = await lake.setup(runner, file)
                except BuildError:
                    if not upstream:
                        raise
                    self._blocked.add(project.root)
            if setup is None:
                shadow = self._stage(upstream, edits)
                runner = shadow.reader(project)
                try:
                    setup = await lake.setup(shadow.builder(project), shadow.twin(file))
                except BuildError as error:
                    raise BuildError(str(error).replace(str(shadow.twin(Path("/"))), "")) from None
        if module := project.modules.get(file):
            setup["options"] = module.options | setup.get("options", {})
        name = setup.get("name", "_stdin")
        return Source(path=shown, runner=runner.read_only(), module=name, setup=setup)

    async def building(self, sources: Collection[Path]) -> set[Path]:
        """Those of `sources` that Lake builds as they stand."""
        modules = {file for file in sources if self._is_module(file)}
        failed = await self._failing(modules, None)
        return modules - failed.keys() - self.downstream(failed)

    async def broken_by(self, edits: Edits) -> dict[Path, str]:
        """The modules that import an edited one and build only without the edits, with an error."""
        importers = {file for file in self.downstream(edits) if self._is_module(file)}
        if not (failed := await self._failing(importers, edits)):
            return {}
        already = await self._failing(importers, {})
        excused = already.keys() | self.downstream(already)
        return {file: error for file, error in failed.items() if file not in excused}

    async def _failing(self, targets: set[Path], edits: Edits | None) -> dict[Path, str]:
        """Build in the shadow, or with no `edits` at all in the projects themselves."""
        failed: dict[Path, str] = {}
        async with self._building:
            for project in self._projects.values():
                if modules := [m for file, m in project.modules.items() if file in targets]:
                    runner = project.runner
                    if edits is not None:
                        runner = self._stage(self.texts, edits).builder(project)
                    errors, known = await lake.failing(runner, modules), project.files()
                    # What failed outside our modules is laid at the project's door.
                    failed |= {known.get(n, project.root): error for n, error in errors.items()}
        return failed

    def _stage(self, scope: Iterable[Path], edits: Edits) -> Shadow:
        self._shadow = self._shadow or Shadow(self._projects.values())
        for file in filter(self._is_module, self.texts.keys() & scope):
            self._shadow.write(file, edits.get(file, self.texts[file]))
        return self._shadow

    def _is_module(self, file: Path) -> bool:
        return any(file in project.modules for project in self._projects.values())


def _reach(graph: Graph, starts: Iterable[Path]) -> set[Path]:
    reached: set[Path] = set()
    frontier = list(starts)
    while frontier:
        new = graph.get(frontier.pop(), set()) - reached
        reached |= new
        frontier += new
    return reached
