"""A Lake project, as Lake itself reports it."""

import json
import os
import re
import tempfile
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from prover import files
from prover.errors import BuildError
from prover.lean import cache, lakefile
from prover.lean.lakefile import Module, Name
from prover.lean.process import Finished
from prover.lean.project import Runner
from prover.lean.sandbox import Sandbox

_SEARCH_PATHS = ("LEAN_PATH", "LEAN_SRC_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_FAILED = ("Some required targets logged failures:", "Some builds logged failures:")
_FILES_AT_ONCE = 1000
_COMPILED = (".lake/config/*/lakefile.olean", ".lake/lakefile.olean")


def root_of(file: Path, *, within: Path | None = None) -> Path | None:
    """The folder of the nearest lakefile above `file`."""
    folders = (folder for folder in file.parents if not within or folder.is_relative_to(within))
    return next((folder for folder in folders if lakefile.find(folder)), None)


@dataclass(frozen=True)
class Project:
    runner: Runner
    modules: dict[Path, Module]
    """The project's own modules and those of the packages in `requires`, by file."""
    packages: Path
    """Where Lake keeps the dependencies that it fetched."""
    requires: list[Path]
    """Its path dependencies, direct or not, unless they are out of the sandbox's sight."""

    @classmethod
    async def load(cls, root: Path, *, sandbox: Sandbox | None = None) -> Self:
        """Have Lake configure the project, which fetches the dependencies that are missing."""
        runner = await Runner.at(root, sandbox=sandbox)
        loaded = await runner.run("lake", "--keep-toolchain", "env")
        if loaded.code:
            raise BuildError(f"Lake cannot load the project in {root}: {_cause(loaded)}")
        variables = dict(line.partition("=")[::2] for line in loaded.stdout.splitlines())
        paths = {name: variables[name] for name in _SEARCH_PATHS if name in variables}
        try:
            manifest = json.loads(_read(root / lakefile.MANIFEST, sandbox))
            packages = root / manifest.get("packagesDir", ".lake/packages")
            folders = [(root / p["dir"]).resolve() for p in manifest["packages"] if "dir" in p]
            requires = [
                f for f in folders if not sandbox or f.is_relative_to(sandbox.root.resolve())
            ]
            modules: dict[Path, Module] = {}
            for folder in (*requires, root):
                config = await _config(replace(runner, folder=folder))
                found = {
                    file: lakefile.module(config, folder, file) for file in files.below(folder)
                }
                modules |= {file: module for file, module in found.items() if module}
        except (ValueError, LookupError, TypeError) as error:
            raise BuildError(f"Cannot read the Lake configuration in {root}: {error}") from error
        return cls(replace(runner, variables=paths), modules, packages, requires)

    @property
    def root(self) -> Path:
        return self.runner.folder

    def files(self) -> dict[Name, Path]:
        return {module.name: file for file, module in self.modules.items()}

    async def imports(self, sources: list[Path]) -> dict[Path, set[Name]]:
        """The modules that each file imports, as Lean reads them. A broken header gives none."""
        imports = {}
        for start in range(0, len(sources), _FILES_AT_ONCE):
            batch = sources[start : start + _FILES_AT_ONCE]
            listed = await self.runner.run("lean", "--deps-json", *batch)
            for file, entry in zip(batch, _json(listed)["imports"], strict=True):
                imports[file] = set(map(lakefile.split, _imported(entry)))
        return imports


async def setup(runner: Runner, file: Path) -> dict[str, Any]:
    """Build what `file` imports, and return Lake's settings for running Lean on it.

    Raises `BuildError` if the imports do not build.
    """

    async def ask(*imports: str) -> dict[str, Any]:
        finished = await runner.run("lake", "setup-file", file, *imports)
        if finished.code:
            raise BuildError(f"Its imports do not build: {_cause(finished)}")
        return _json(finished)

    if "paths" not in (answer := await ask()):
        return answer
    # A Lake that answers in this older form builds only the imports that it is told of.
    [entry] = _json(await runner.run("lean", "--deps-json", file))["imports"]
    return await ask(*_imported(entry))


async def failing(runner: Runner, modules: Iterable[Module]) -> dict[Name, str]:
    """Build the modules. Returns those that failed, their imports included, each with an error."""
    built = await runner.run("lake", "build", "--log-level=error", *(m.target for m in modules))
    if not built.code:
        return {}
    lines = built.stdout.splitlines()
    start = next((n for n, line in enumerate(lines) if line in _FAILED), len(lines))
    failed = [lakefile.split(line[2:].partition(":")[0]) for line in lines[start + 1 :]]
    if not failed:
        raise BuildError(f"Lake cannot build the project: {_cause(built)}")
    return {name: _cause(built, about="/".join(name) + ".lean") for name in failed}


async def _config(runner: Runner) -> dict[str, Any]:
    """The package's settings. Lake takes a second to translate a `lakefile.lean`, so that is kept.

    It is kept until the file changes or Lake compiles it anew, and never for a sandboxed project.
    """
    source = runner.folder / "lakefile.lean"
    if not source.is_file():
        return tomllib.loads(_read(runner.folder / "lakefile.toml", runner.sandbox))
    if runner.sandbox or not os.access(cache.folder(), os.W_OK):
        with tempfile.TemporaryDirectory() as name:
            await _translate(runner, scratch := Path(name).resolve())
            return tomllib.loads(files.read(scratch / "lakefile.toml", within=scratch))
    compiled = sorted(path for pattern in _COMPILED for path in runner.folder.glob(pattern))
    stamps = [path.stat().st_mtime_ns for path in compiled]
    identity = (source, source.read_bytes(), stamps, runner.toolchain)
    entry = cache.folder() / "lakefiles" / cache.digest(identity)
    await cache.provide(entry, partial(_translate, runner, entry))
    return tomllib.loads(files.read(entry / "lakefile.toml"))


async def _translate(runner: Runner, folder: Path) -> None:
    """Have Lake write the package's settings to `lakefile.toml` in `folder`."""
    sandbox = runner.sandbox and runner.sandbox.also_writing(folder)
    translate = ("lake", "translate-config", "toml", folder / "lakefile.toml")
    if (finished := await replace(runner, sandbox=sandbox).run(*translate)).code:
        raise ValueError(_cause(finished))


def _imported(entry: dict[str, Any]) -> list[str]:
    """The modules in one entry of `lean --deps-json`."""
    return [each["module"] for each in (entry.get("result") or entry).get("imports") or []]


def _read(file: Path, sandbox: Sandbox | None) -> str:
    return files.read(file, within=sandbox.root if sandbox else None)


def _json(finished: Finished) -> dict[str, Any]:
    """Parse the last line of a command's output as JSON, or raise `BuildError`.

    Earlier lines are skipped because a lakefile may print.
    """
    try:
        return dict(json.loads(finished.stdout.strip().rpartition("\n")[2]))
    except (ValueError, TypeError) as error:
        raise BuildError(f"Lake gave no answer: {_cause(finished)}") from error


def _cause(finished: Finished, *, about: str = "") -> str:
    """The first error, or the first that mentions `about`, as one line."""
    unfolded = re.sub(r"\n +", " ", finished.stdout + finished.stderr)
    lines = unfolded.strip().splitlines() or ["it said nothing"]
    errors = [line.removeprefix("error: ") for line in lines if "error: " in line] or lines[-1:]
    # `BA.lean` and `B/A.lean` mention `A.lean` too, but further from the start of the line.
    mentions = [error for error in errors if about in error]
    cause = min(mentions, key=lambda error: error.index(about), default=errors[0])
    return cause.replace(f"{os.getcwd()}{os.sep}", "")[:500]
