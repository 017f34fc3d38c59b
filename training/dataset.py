"""An exported data set: a folder that holds all that training and evaluation need."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter, ValidationError

from model.context import Context, Problem
from model.material import Stated
from prover.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Goal:
    """A hole, or a lemma stated above its declaration, in one of the folder's projects."""

    project: str
    file: str
    line: int
    """That of the declaration."""
    hole: int
    declaration: str
    stated: Stated
    is_lemma: bool = False
    context: Context

    @property
    def problem(self) -> Problem:
        return Problem(self.context, self.stated.lemma)


GOAL = TypeAdapter(Goal)


@dataclass(frozen=True)
class Folder:
    path: Path

    @classmethod
    def exported(cls, path: Path) -> Self:
        if not (folder := cls(path.resolve())).summary.is_file():
            raise InputError(f"{path} holds no data set. Make one with `lemmabot train export`.")
        return folder

    @property
    def decompositions(self) -> Path:
        return self.path / "decompose.jsonl"

    @property
    def completions(self) -> Path:
        return self.path / "complete.jsonl"

    @property
    def pool(self) -> Path:
        return self.path / "goals.jsonl"

    @property
    def held_out(self) -> Path:
        return self.path / "held_out.jsonl"

    @property
    def reserved(self) -> Path:
        """The digests of held-out goals and their lemmas, one a line."""
        return self.path / "reserved.txt"

    @property
    def projects(self) -> Path:
        return self.path / "projects"

    @property
    def summary(self) -> Path:
        return self.path / "summary.json"

    @property
    def parts(self) -> set[Path]:
        lines = {self.decompositions, self.completions, self.pool, self.held_out, self.reserved}
        return lines | {self.projects, self.summary} if self.reserved.exists() else set()


def read_goals(file: Path) -> Iterator[Goal]:
    with file.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield GOAL.validate_json(line)
            except ValidationError as error:
                cause = error.errors()[0]["msg"]
                raise InputError(f"{file}, line {number}, is not a goal: {cause}") from None
