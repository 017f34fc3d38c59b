"""A throwaway twin of Lake projects, in which edits are built without touching the user's files.

It is also where a module whose only errors are sorries under `warningAsError` gets built, so
that the modules below it can be worked on. Such a build must never reach the user's own output,
where it would make `lake build` pass.
"""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from prover import files
from prover.errors import BuildError
from prover.lean import lakefile
from prover.lean.lake import Project
from prover.lean.mirror import Mirror, link_entries, make_folder
from prover.lean.project import Runner
from prover.lean.toolchain import Toolchain

# It forgives only what it writes into the twin, and notes each such module with one byte.
_LENIENT_LEAN = """\
#!/bin/sh
lean={lean}
output= previous=
for argument; do
  [ "$previous" != -o ] || output=$argument
  previous=$argument
done
[ -n "$output" ] || exec "$lean" "$@"
case $(cd "${{output%/*}}" && pwd -P) in
  {twins}/*) ;;
  *) exec "$lean" "$@" ;;
esac
said=$("$lean" "$@")
status=$?
printf . >> {counter}
case "$status:$said" in
  [!0]*"declaration uses "?"sorry"*) exec "$lean" -Dwarn.sorry=false "$@" ;;
esac
[ -z "$said" ] || printf '%s\\n' "$said"
exit $status
"""
_ABSOLUTE = re.compile(rb'"(/[^"\\]+)"')


class Shadow:
    """A twin of `projects` in a temporary folder.

    `instead` has the contents of files that are to differ, or None for those to be absent.
    """

    def __init__(
        self, projects: Collection[Project], instead: Mapping[Path, bytes | None] | None = None
    ) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="lemmabot-")
        self._folder = Path(self._scratch.name).resolve()
        self._sysroots: dict[Toolchain, Path] = {}
        self._verified: set[Path] = set()
        sandbox = next((project.runner.sandbox for project in projects), None)
        self._within = sandbox.root.resolve() if sandbox else None
        shared = {project.packages.resolve() for project in projects}
        self._mirror = Mirror(
            self._folder / "twins", shared=shared, within=self._within, frozen=instead is not None
        )
        # All is laid out now, before any of the projects' code could plant links here.
        for project in projects:
            self._lay_out(project)
            if (toolchain := project.runner.toolchain) not in self._sysroots:
                self._sysroots[toolchain] = self._lenient(toolchain)
        for path, content in (instead or {}).items():
            make_folder(self.twin(path).parent)
            self.write(path, content)
        for project in projects:
            self._reroute(project)

    def close(self) -> None:
        self._scratch.cleanup()

    def twin(self, path: Path) -> Path:
        return self._mirror.twin(path)

    @property
    def compiled(self) -> int:
        """How many times a module has been compiled here."""
        counter = self._folder / "compiled"
        return counter.lstat().st_size if os.path.lexists(counter) else 0

    def write(self, path: Path, content: bytes | None) -> None:
        twin = self.twin(path)
        if twin.parent.resolve() != twin.parent:
            raise BuildError(f"{path} cannot be built, because its folder is a link.")
        twin.unlink(missing_ok=True)
        if content is not None:
            twin.write_bytes(content)

    def reader(self, project: Project) -> Runner:
        """A runner whose Lean imports what was built here."""
        runner = project.runner
        variables = {
            name: os.pathsep.join(self._redirect(entry) for entry in value.split(os.pathsep))
            for name, value in runner.variables.items()
        }
        sandbox = runner.sandbox and runner.sandbox.also_writing(self._folder)
        return replace(runner, folder=self.twin(project.root), variables=variables, sandbox=sandbox)

    async def builder(self, project: Project) -> Runner:
        """A runner whose Lake forgives sorries, and keeps its builds out of the user's caches.

        Raises `BuildError` if that Lake would still write to the user's own build.
        """
        variables = {
            "LAKE_OVERRIDE_LEAN": "true",
            "LEAN_SYSROOT": str(self._sysroots[project.runner.toolchain]),
            "LAKE_CACHE_DIR": str(self._folder / "artifacts"),
        }
        runner = replace(self.reader(project), variables=variables)
        if project.root not in self._verified and not _is_plain(project):
            said = await runner.run("lake", "--keep-toolchain", "env", "printenv", "LEAN_PATH")
            entries = said.stdout.strip().rpartition("\n")[2].split(os.pathsep)
            theirs = {folder.resolve() for folder in _outputs(project)}
            if kept := theirs & {Path(entry).resolve() for entry in entries}:
                raise BuildError(
                    f"The lakefile sends every build to {min(kept)}, so edits cannot be built "
                    "apart from your own. Give `buildDir` as a plain path."
                )
            self._verified.add(project.root)
        return runner

    def _redirect(self, entry: str) -> str:
        path = Path(os.path.realpath(entry))
        return str(self.twin(path)) if entry and self._mirror.has(path) else entry

    def _lay_out(self, project: Project) -> None:
        mirror, roots = self._mirror, (*project.requires, project.root)
        for root in roots:
            mirror.surround(root)
        for folder in (*(root / ".lake" for root in roots), *_outputs(project)):
            mirror.copy_outputs(folder)
        for root in roots:
            mirror.copy(root)
        for folder in self._required(project):
            mirror.follow(folder)
        linked = (file for file in project.modules if file.resolve() != file)
        for folder in {real.parent for file in linked if (real := mirror.follow(file))}:
            mirror.link_entries(folder)
        above = mirror.follow(project.packages.parent) if project.packages.exists() else None
        if above and not os.path.lexists(twin := self.twin(above / project.packages.name)):
            twin.parent.mkdir(exist_ok=True)
            twin.symlink_to(project.packages)

    def _required(self, project: Project) -> list[Path]:
        """The path dependencies, as the manifest spells them."""
        manifest = json.loads(files.read(project.root / lakefile.MANIFEST, within=self._within))
        return [project.root / each["dir"] for each in manifest["packages"] if "dir" in each]

    def _reroute(self, project: Project) -> None:
        """Point the absolute paths that Lake builds from or to at their twins."""
        sources = {module.sources for module in project.modules.values()}
        used = {*_outputs(project), *self._required(project), *sources}
        named = {folder for path in used for folder in (path, *path.parents)}

        def reroute(found: re.Match[bytes]) -> bytes:
            path = Path(os.fsdecode(found[1]))
            return b'"%s"' % bytes(self.twin(path)) if path in named else found[0]

        for root in (*project.requires, project.root):
            for name in (*lakefile.NAMES, lakefile.MANIFEST):
                twin = self.twin(root / name)
                inside = (root / name).resolve().is_relative_to(self._within or "/")
                if inside and twin.is_file():
                    self.write(root / name, _ABSOLUTE.sub(reroute, twin.read_bytes()))

    def _lenient(self, toolchain: Toolchain) -> Path:
        """Make a twin of the toolchain whose `lean` retries without the warning about sorries."""
        sysroot = self._folder / f"lean-{len(self._sysroots)}"
        (sysroot / "bin").mkdir(parents=True)
        places = {
            "lean": toolchain.lean,
            "twins": self._mirror.folder,
            "counter": self._folder / "compiled",
        }
        quoted = {name: shlex.quote(str(path)) for name, path in places.items()}
        (sysroot / "bin" / "lean").write_text(_LENIENT_LEAN.format(**quoted))
        (sysroot / "bin" / "lean").chmod(0o755)
        link_entries(toolchain.root / "bin", sysroot / "bin")
        link_entries(toolchain.root, sysroot)
        return sysroot


def _outputs(project: Project) -> set[Path]:
    return {folder for module in project.modules.values() for folder in module.outputs}


def _is_plain(project: Project) -> bool:
    """Whether the whole project builds into `.lake/build`, as Lake does unless told otherwise."""
    usual = [root / ".lake" / "build" for root in (*project.requires, project.root)]
    return all(any(map(folder.is_relative_to, usual)) for folder in _outputs(project))
