"""An exported data set: a folder that holds all that training and evaluation need."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, TypedDict

from pydantic import Field, TypeAdapter, ValidationError

from model.context import Background, Problem
from model.material import Stated
from model.prompts import Message
from prover.errors import InputError

_ADVICE = "Make the data set again with `lemmabot train export`."


@dataclass(frozen=True, kw_only=True)
class TrainingGoal:
    """A hole, or a lemma stated above its declaration, in one of the folder's projects."""

    project: str
    file: str
    line: int
    """The declaration's first line."""
    hole: int
    declaration: str
    stated: Stated
    is_lemma: bool = False
    context: Background

    @property
    def problem(self) -> Problem:
        return Problem(self.context, self.stated.lemma)


class Conversation(TypedDict):
    """A pair, in TRL's conversational prompt-completion format."""

    prompt: Annotated[list[Message], Field(min_length=1)]
    completion: Annotated[list[Message], Field(min_length=1)]


class _Summary(TypedDict):
    audience: str
    installation: int | None


GOAL = TypeAdapter(TrainingGoal)
_CONVERSATION = TypeAdapter(Conversation)


@dataclass(frozen=True)
class Folder:
    """The paths of a data set's files."""

    path: Path

    @classmethod
    def exported(cls, path: Path) -> Self:
        if not (folder := cls(path.resolve())).summary.is_file():
            raise InputError(f"{path} holds no data set. Make one with `lemmabot train export`.")
        return folder

    def facts(self) -> dict[str, Any]:
        """What the summary holds. Raises `InputError` if it is damaged."""
        try:
            facts = json.loads(self.summary.read_text(encoding="utf-8-sig"))
            TypeAdapter(_Summary).validate_python(facts)
        except ValueError:
            raise InputError(f"{self.summary} is damaged. {_ADVICE}") from None
        return dict(facts)

    def check(self) -> None:
        """Raise `InputError` if a file is missing, damaged or empty where it had lines."""
        facts = self.facts()
        files: dict[str, tuple[Path, Callable[[Path], Iterator[object]]]] = {
            "decompositions": (self.decompositions, read_pairs),
            "completions": (self.completions, read_pairs),
            "goals": (self.pool, read_goals),
            "held_out": (self.held_out, read_goals),
        }
        for name, (file, read) in files.items():
            if not sum(1 for _ in read(file)) and facts.get(name):
                raise InputError(f"{file} is empty, and had {facts[name]} lines. {_ADVICE}")
        if not self.reserved.is_file():
            raise InputError(f"{self.reserved} is missing. {_ADVICE}")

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


def read_goals(file: Path) -> Iterator[TrainingGoal]:
    return _read(file, GOAL, "goal")


def read_pairs(file: Path) -> Iterator[Conversation]:
    return _read(file, _CONVERSATION, "pair")


def _read[T](file: Path, kind: TypeAdapter[T], noun: str) -> Iterator[T]:
    """Each line of a file. Raises `InputError` if it is missing, or a line is not a `noun`."""
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):  # noqa: B007
                if line.strip():
                    yield kind.validate_json(line)
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise InputError(f"{file}, line {number}, is not a {noun}: {cause}. {_ADVICE}") from None
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{file} cannot be read: {error}. {_ADVICE}") from None
