"""What a Lake configuration, in its TOML form, says about each source file."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Name = tuple[str, ...]
Table = dict[str, Any]
NAMES = ("lakefile.lean", "lakefile.toml")
"""In Lake's order of preference."""


def find(folder: Path) -> Path | None:
    return next((folder / name for name in NAMES if (folder / name).is_file()), None)


def split(name: str) -> Name:
    return tuple(part.strip("«»") for part in re.findall(r"«[^»]*»|[^.]+", name))


@dataclass(frozen=True)
class Module:
    name: Name
    options: dict[str, bool | int | str]
    """Those passed to Lean with `-D`, which `lake setup-file` leaves out."""

    @property
    def target(self) -> str:
        return "+" + ".".join(f"«{part}»" for part in self.name)


def module(config: Table, folder: Path, file: Path) -> Module | None:
    """The module that Lake builds from `file`, if a library or executable of the package has it."""
    kinds = (("lean_lib", _in_library), ("lean_exe", _is_root))
    for target, has in ((target, has) for kind, has in kinds for target in config.get(kind, [])):
        sources = os.path.normpath(folder / config.get("srcDir", "") / target.get("srcDir", ""))
        if file.is_relative_to(sources):
            name = file.relative_to(sources).with_suffix("").parts
            if has(target, name):
                return Module(name, _options(config) | _options(target))
    return None


def _in_library(target: Table, name: Name) -> bool:
    roots = target.get("roots") or [target["name"]]
    globs = target.get("globs") or roots
    globs = [globs] if isinstance(globs, str) else globs
    built = [split(root) for root in roots if any(_matches(glob, split(root)) for glob in globs)]
    return any(_matches(glob, name) for glob in globs) or any(name[: len(r)] == r for r in built)


def _is_root(target: Table, name: Name) -> bool:
    return split(target.get("root") or target["name"]) == name


def _matches(glob: str, name: Name) -> bool:
    *parent, last = split(glob)
    if last not in ("*", "+"):
        return name == (*parent, last)
    return list(name[: len(parent)]) == parent and (last == "*" or len(name) > len(parent))


def _options(table: Table) -> dict[str, bool | int | str]:
    arguments = iter([*table.get("weakLeanArgs", []), *table.get("moreLeanArgs", [])])
    options: dict[str, bool | int | str] = {}
    for argument in arguments:
        if argument.startswith("-D"):
            key, _, value = (argument[2:] or next(arguments, "")).strip().partition("=")
            flags = {"true": True, "false": False}
            options[key] = int(value) if value.isdecimal() else flags.get(value, value)
    return options
