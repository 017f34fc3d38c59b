"""Which files and Lake projects a change can affect, as far as can be told without Lake."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot import config
from bot.config import RepoSettings
from prover import files
from prover.lean import lake, lakefile
from workspace.diff import CONFIGURATION, Change, Diff

_TOOLCHAIN = "lean-toolchain"
# A string, or several that a `lakefile.lean` joins to a path.
_PATH = re.compile(r'"[^"\n\0]{1,255}"(?:\s*/\s*"[^"\n\0]{1,255}"){0,16}')
# Where Lake writes, what it requires, and the options that it does not report.
_UNRESTORABLE = re.compile(
    r"^.*(?:(?:build|Lib|ir|bin|packages)Dir|-D|\b(?:require|path|git|rev|from)\b).*$", re.MULTILINE
)


@dataclass(frozen=True, kw_only=True)
class Scope:
    """A checkout and its diff from the base. Files are given by their resolved paths."""

    root: Path
    """The repository's folder, resolved."""
    diff: Diff
    listed: Set[str]
    """The paths that git has or would add."""
    settings: RepoSettings
    submodules: frozenset[Path] = frozenset()

    def name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()

    @cached_property
    def sources(self) -> dict[Path, list[Path]]:
        """The Lean files, those of submodules too, each with the paths that lead to it."""
        found = defaultdict(list)
        for written in files.below(self.root):
            file = Path(os.path.realpath(written))
            inside = file.is_relative_to(self.root) and ".lake" not in file.parts[self._depth :]
            if (
                inside
                and file.is_file()
                and (self.name(file) in self.listed or self._in_submodule(file))
            ):
                found[file].append(written)
        return dict(found)

    @cached_property
    def changed(self) -> dict[Path, Change]:
        """The Lean sources among the changes, even those that the settings leave out."""
        found = {self.root / path: change for path, change in self.diff.changes.items()}
        return {file: change for file, change in found.items() if file in self.sources}

    def covered(self, candidates: Iterable[Path]) -> list[Path]:
        """Those of `candidates` in which the bot may work."""
        return sorted(filter(self.covers, set(candidates)))

    def covers(self, file: Path) -> bool:
        if file not in self.sources or self._in_submodule(file):
            return False
        return any(self.settings.covers(self.name(written)) for written in self.sources[file])

    def check_paths(self) -> list[str]:
        """Notes on the `paths` setting. Raises `ConfigError` for a mistake in it."""
        written = (path for paths in self.sources.values() for path in paths)
        names = {*map(self.name, written), *map(self.name, self.absent)}
        return config.check_paths(self.settings, names)

    @cached_property
    def absent(self) -> set[Path]:
        """The paths of the Lean files that were deleted or moved away, also through links."""
        gone = {self.root / name for name in self.diff.former if name.endswith(".lean")}
        gone = {path for path in gone if not path.exists() and path.name not in lakefile.NAMES}
        if not gone:
            return gone
        for link in [path for name in self.listed if (path := self.root / name).is_symlink()]:
            target = os.path.realpath(link)
            gone |= {
                link / path.relative_to(target) for path in gone if path.is_relative_to(target)
            }
        return gone

    @cached_property
    def escaping(self) -> list[Path]:
        """The changed `.lean` links whose target is not a Lean file of the repository."""
        links = (self.root / name for name in sorted(self.diff.links) if name.endswith(".lean"))
        present = (link for link in links if link.is_symlink() or self.name(link) in self.listed)
        stray = (link for link in present if Path(os.path.realpath(link)) not in self.sources)
        return [link for link in stray if self.settings.covers(self.name(link))]

    @cached_property
    def edited(self) -> set[Path]:
        """The files whose own text differs, or what they include."""
        return {*self.changed, *self._relinked, *self._including}

    @cached_property
    def reconfigured(self) -> set[Path]:
        """The projects whose configuration or links differ, and those that require them."""
        paths = self._configuration
        direct = {path.parent for path in paths if path.name != _TOOLCHAIN}
        direct |= {p for p in self._packages for path in paths if _governs(path, p / _TOOLCHAIN)}
        links = (self.root / name for name in self.diff.links)
        direct |= self._owners(link for link in links if not link.exists())
        direct |= self.owners(self._relinked)
        return self._with_dependents(direct)

    @cached_property
    def touched(self) -> set[Path]:
        """The files that may mean something else even if their imports do not."""
        return (
            self.edited | self._governed(self._configuration) | self.of_projects(self.reconfigured)
        )

    @cached_property
    def orphaned(self) -> set[Path]:
        """The files whose lakefile is gone."""
        lakefiles = (path for path in self._configuration if path.name in lakefile.NAMES)
        return self._governed([path for path in lakefiles if not lakefile.find(path.parent)])

    @cached_property
    def incomparable(self) -> set[Path]:
        """The files whose former meaning cannot be had by putting the base's texts back."""
        if self.diff.too_large:
            return set(self.sources)
        lost = [path for path in self._configuration if not self._is_restorable(path)]
        return self._governed(lost) | self._relinked | self._including

    def _is_restorable(self, path: Path) -> bool:
        """Whether the base's version of a file of Lake's works in a copy of the head's project."""
        former = (self.diff.former[self.name(path)] or b"").decode(errors="replace")
        now = files.glance(path) if self._is_inside(path) else ""
        if path.name in lakefile.NAMES:
            same = _UNRESTORABLE.findall(former) == _UNRESTORABLE.findall(now)
            return bool(former and now) and same
        if path.name == lakefile.MANIFEST:
            return _pinned(former) == _pinned(now)
        return former.strip() == now.strip()

    @cached_property
    def _configuration(self) -> list[Path]:
        """Lake's files that differ."""
        return [self.root / name for name in self.diff.former if Path(name).name in CONFIGURATION]

    @cached_property
    def projects(self) -> list[Path]:
        """The Lake projects that the change can reach, and in which the bot may work."""
        paths = [*self.absent, *(path for file in self.touched for path in self.sources[file])]
        reached = self._owners(paths) | self.reconfigured
        above = {folder for path in paths for folder in path.parents}
        reached |= {p for p in self._packages if (self._named[p] & above) - set(p.parents) - {p}}
        reached = self._with_dependents(reached) & self._packages
        return sorted(
            project
            for project in reached
            if self.settings.covers(self.name(project / "lakefile.toml"))
            or any(map(self.covers, self.of_projects({project})))
        )

    def owners(self, sources: Iterable[Path]) -> set[Path]:
        """The Lake projects that hold the files."""
        return self._owners(path for file in sources for path in self.sources[file])

    def of_projects(self, projects: Set[Path]) -> set[Path]:
        return {file for project in projects for file in self._by_project.get(project, ())}

    @cached_property
    def _by_project(self) -> dict[Path, set[Path]]:
        found = defaultdict(set)
        for file, paths in self.sources.items():
            for project in self._owners(paths):
                found[project].add(file)
        return found

    @cached_property
    def _including(self) -> set[Path]:
        """The files whose `include_str` may name one that differs."""
        data = {Path(name).name for name in self.diff.former if not name.endswith(".lean")}
        data -= set(CONFIGURATION)
        if not data:
            return set()
        texts = ((file, files.glance(file)) for file in self.sources)
        return {f for f, text in texts if "include_str" in text and any(n in text for n in data)}

    @cached_property
    def _relinked(self) -> set[Path]:
        """The files that are reached through a link or submodule that differs."""
        links = {self.root / name for name in self.diff.links}
        if not links:
            return set()
        return {
            file
            for file, paths in self.sources.items()
            if any(not links.isdisjoint((path, *path.parents)) for path in paths)
        }

    @cached_property
    def _packages(self) -> set[Path]:
        """The folders of the repository's own Lake projects."""
        paths = (self.root / name for name in self.listed if name.endswith(lakefile.NAMES))
        found = {path.parent for path in paths if path.name in lakefile.NAMES and path.is_file()}
        own = (folder for folder in found if not self._in_submodule(folder / "lakefile.toml"))
        return {f for f in own if not any(map(files.is_foreign, f.parts[self._depth :]))}

    @cached_property
    def _named(self) -> dict[Path, set[Path]]:
        """For each project, the folders that its configuration may name. Too many do no harm."""
        named: dict[Path, set[Path]] = {}
        for project in self._packages:
            paths = [project / name for name in (*lakefile.NAMES, lakefile.MANIFEST)]
            text = "\n".join(
                files.glance(path).replace("'", '"') for path in paths if self._is_inside(path)
            )
            written = (re.findall(r'"([^"]*)"', found) for found in set(_PATH.findall(text)))
            named[project] = {Path(os.path.realpath(project.joinpath(*parts))) for parts in written}
        return named

    def _with_dependents(self, projects: Set[Path]) -> set[Path]:
        reached = set(projects)
        while more := {p for p in self._packages - reached if self._named[p] & reached}:
            reached |= more
        return reached

    def _owners(self, paths: Iterable[Path]) -> set[Path]:
        folders = {path.parent for path in paths}
        roots = (lake.root_of(folder / "_", within=self.root) for folder in folders)
        return {root.resolve() for root in roots if root}

    def _governed(self, configuration: list[Path]) -> set[Path]:
        """The files whose nearest lakefile, manifest or toolchain is, or was, one of these."""
        return {
            file
            for file, paths in self.sources.items()
            if any(_governs(each, path) for each in configuration for path in paths)
        }

    def _in_submodule(self, file: Path) -> bool:
        return not self.submodules.isdisjoint(file.parents)

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    @property
    def _depth(self) -> int:
        return len(self.root.parts)


def _governs(configuration: Path, file: Path) -> bool:
    """Whether `configuration` lies above `file`, with no other of its kind in between."""
    if configuration.parent not in file.parents:
        return False
    rivals = [_TOOLCHAIN] if configuration.name == _TOOLCHAIN else lakefile.NAMES
    between = file.parents[: file.parents.index(configuration.parent)]
    return not any((folder / name).is_file() for folder in between for name in rivals)


def _pinned(manifest: str) -> object:
    """The packages in a manifest's text, or the text itself if it cannot be read."""
    try:
        return json.loads(manifest)["packages"] if manifest else []
    except ValueError, LookupError, TypeError, RecursionError:
        return manifest
