"""A repository's settings: `.github/lemmabot.yml` on the base branch."""

import base64
import difflib
import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import yaml
from pathspec import PathSpec
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from prover.errors import InputError

if TYPE_CHECKING:
    from bot.github import Repo

PATH = ".github/lemmabot.yml"
PATHS = (PATH, ".github/lemmabot.yaml")
SKIP_LABEL = "lemmabot:skip"
"""Keeps the bot off a pull request."""
MAX_BYTES = 64 * 1024
MEND = "Mend it on the base branch."

OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class ConfigError(InputError):
    """The settings file has a mistake. The message says where."""


class RepoSettings(BaseModel):
    """Each field is described in docs/settings.md."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    paths: Annotated[list[str], OneOrMore] = ["**"]
    mode: Literal["commit", "suggest", "report"] = "commit"
    budget: float = Field(default=60, gt=0, allow_inf_nan=False)
    max_proof_lines: int = Field(default=100, gt=0)
    axioms: Annotated[list[str], OneOrMore] = []
    drafts: bool = False
    fail_on: Annotated[list[Literal["refuted", "open"]], OneOrMore] = ["refuted"]

    def covers(self, path: str) -> bool:
        """Whether `paths` includes the file, given from the repository's root."""
        return self._patterns.match_file(path)

    @cached_property
    def _patterns(self) -> PathSpec[Any]:
        # A list of nothing but exclusions means "all the rest".
        only_exclusions = self.paths and all(path.startswith("!") for path in self.paths)
        return PathSpec.from_lines(
            "gitignore", ["**", *self.paths] if only_exclusions else self.paths
        )

    @field_validator("mode", mode="before")
    @classmethod
    def _any_case(cls, mode: object) -> object:
        return mode.lower() if isinstance(mode, str) else mode

    @field_validator("budget", "max_proof_lines", mode="before")
    @classmethod
    def _not_a_switch(cls, number: object) -> object:
        if isinstance(number, bool):  # YAML reads `yes` and `on` so, and they would count as 1.
            raise ValueError("it should be a number")
        return number

    @field_validator("paths")
    @classmethod
    def _well_formed(cls, paths: list[str]) -> list[str]:
        anchored = [path[1:] if path.startswith("./") else path for path in paths]
        if wrong := next((path for path in anchored if path.endswith("\\")), None):
            raise ValueError(f"`{wrong}` ends in a backslash, and folders are parted by `/`")
        PathSpec.from_lines("gitignore", anchored)
        return anchored

    @field_validator("axioms")
    @classmethod
    def _no_sorry(cls, axioms: list[str]) -> list[str]:
        if "sorryAx" in axioms:
            raise ValueError("`sorryAx` cannot be allowed, since it proves anything")
        return axioms


def check_paths(settings: RepoSettings, names: Collection[str]) -> list[str]:
    """Notes on the patterns that match none of `names`, the repository's Lean files.

    Raises `ConfigError` if no file is left to examine, or if a pattern is plainly misspelt.
    """
    if not names:
        return []
    idle = [p for p in settings.paths if not p.startswith("!") and not _matches(p, names)]
    for pattern in idle:
        if meant := [each for each in _respelt(pattern) if _matches(each, names)]:
            listed = ", ".join(f'"{each}"' for each in meant)
            raise ConfigError(
                f"In `{PATH}`, the pattern `{pattern}` of `paths` matches no Lean file. "
                f"Did you mean `paths: [{listed}]`? {MEND}"
            )
    if not any(map(settings.covers, names)):
        raise ConfigError(
            f"In `{PATH}`, `paths` matches no Lean file of the repository. It takes a list of "
            f"patterns as in `.gitignore`, which could name `{min(names)}`. {MEND}"
        )
    return [f"The pattern `{pattern}` of `paths` matches no Lean file." for pattern in idle]


def _matches(pattern: str, names: Collection[str]) -> bool:
    try:
        return any(map(PathSpec.from_lines("gitignore", [pattern]).match_file, names))
    except ValueError:
        return False


def _respelt(pattern: str) -> list[str]:
    """The patterns that may be meant by several in one string, by backslashes or by a module."""
    guesses: list[str] = []
    for part in filter(None, re.split(r"[,;\s]+", pattern.replace("\\", "/"))):
        dotted = re.sub(r"\.[*+]$", "", part).replace(".", "/")
        is_path = "/" in part or part.endswith(".lean")
        guesses += [part] if is_path else [f"{dotted}/", f"{dotted}.lean"]
    return guesses


def fetch(repo: Repo, ref: str) -> RepoSettings:
    """The settings on the branch `ref`, or the defaults if it has none. Raises `ConfigError`."""
    for path in PATHS:
        if (file := repo.contents(path, ref)) is None:
            continue
        if not isinstance(file, dict) or file["type"] != "file":
            raise ConfigError(f"`{path}` must be a file.")
        _check_size(file["size"], path)
        return parse(base64.b64decode(file["content"]), path)
    return RepoSettings()


def parse(content: bytes, path: str = PATH) -> RepoSettings:
    """Read a settings file. Raises `ConfigError`, whose message calls the file `path`."""
    _check_size(len(content), path)
    try:
        lines = _key_lines(yaml.compose(content, yaml.SafeLoader), path)
        given = yaml.safe_load(content) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        quote = isinstance(error, yaml.constructor.ConstructorError) or "alias" in str(error)
        advice = " Put a pattern that starts with `*` or `!` in quotes." if quote else ""
        raise ConfigError(f"`{path}`, line {line}: {error.problem}.{advice}") from None
    except yaml.YAMLError, ValueError, RecursionError:
        raise ConfigError(f"`{path}` is not YAML text in UTF-8.") from None
    try:
        return RepoSettings.model_validate(given)
    except ValidationError as error:
        faults = (_explain(fault, lines, path) for fault in error.errors()[:10])
        raise ConfigError(" ".join(faults)) from None


def _check_size(size: int, path: str) -> None:
    if size > MAX_BYTES:
        raise ConfigError(f"`{path}` is larger than {MAX_BYTES // 1024} KB.")


def _key_lines(root: Any, path: str) -> dict[str, int]:
    """The line of each key. Raises `ConfigError` for a repeated key, which YAML would allow."""
    if root is None or root.tag == "tag:yaml.org,2002:null":
        return {}
    if root.tag != "tag:yaml.org,2002:map":
        raise ConfigError(f"`{path}` must hold settings, one a line, such as `mode: suggest`.")
    lines: dict[str, int] = {}
    for key, _ in root.value:
        name, line = key.value if isinstance(key.value, str) else "?", key.start_mark.line + 1
        if name in lines:
            raise ConfigError(
                f"`{path}`, line {line}: `{name}` is already set, on line {lines[name]}."
            )
        lines[name] = line
    return lines


def _explain(fault: ErrorDetails, lines: dict[str, int], path: str) -> str:
    key = str(fault["loc"][0])
    where = f"`{path}`, line {lines.get(key, 1)}"
    if key in RepoSettings.model_fields and fault["input"] is None:
        return f"{where}: `{key}` has no value. Give it one, or remove the line."
    if key in RepoSettings.model_fields:
        problem = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        return f"{where}: `{key}` is wrong: {problem}."
    if alike := difflib.get_close_matches(key.lower(), RepoSettings.model_fields, n=1):
        return f"{where}: `{key}` is not a setting. Did you mean `{alike[0]}`?"
    known = ", ".join(f"`{name}`" for name in RepoSettings.model_fields)
    return f"{where}: `{key}` is not a setting. The settings are {known}."
