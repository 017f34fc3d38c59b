"""What a Lake configuration, in its TOML form, says about each source file."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Name = tuple[str, ...]
Table = dict[str, Any]
NAMES = ("lakefile.lean", "lakefile.toml")
"""The names that a lakefile may have, in Lake's order of preference."""
MANIFEST = "lake-manifest.json"
_OUTPUTS = {"leanLibDir": "lib/lean", "nativeLibDir": "lib", "irDir": "ir", "binDir": "bin"}


def find(folder: Path) -> Path | None:
    return next((folder / name for name in NAMES if (folder / name).is_file()), None)


def split(name: str) -> Name:
    return tuple(part.strip("«»") for part in re.findall(r"«[^»]*»|[^.]+", name))


def target(name: Name) -> str:
    """The `lake build` target for a module."""
    return "+" + ".".join(f"«{part}»" for part in name)


@dataclass(frozen=True)
class Module:
    name: Name
    options: dict[str, bool | int | str]
    """The options passed to Lean with `-D`, which `lake setup-file` leaves out."""
    package: str
    sources: Path
    """The folder that its name starts from, as the lakefile spells it."""
    outputs: tuple[Path, ...]
    """The folders that Lake writes to when it builds the package, spelt likewise."""

    @property
    def target(self) -> str:
        return target(self.name)


def module(config: Table, folder: Path, file: Path) -> Module | None:
    """The module that Lake builds from `file`, if a library or executable of the package has it."""
    kinds = (("lean_lib", _in_library), ("lean_exe", _is_root))
    for table, has in ((table, has) for kind, has in kinds for table in config.get(kind, [])):
        spelt = folder / config.get("srcDir", "") / table.get("srcDir", "")
        if file.is_relative_to(sources := os.path.normpath(spelt)):
            name = file.relative_to(sources).with_suffix("").parts
            if has(table, name):
                options = _options(config) | _options(table)
                return Module(
                    name, options, config.get("name", ""), spelt, _outputs(config, folder)
                )
    return None


def _outputs(config: Table, folder: Path) -> tuple[Path, ...]:
    build = folder / config.get("buildDir", ".lake/build")
    return tuple(build / config.get(key, usual) for key, usual in _OUTPUTS.items())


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
