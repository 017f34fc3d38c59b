"""Reading benchmark tasks."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prover.errors import InputError

_FIELDS = (("id", "source"), ("problem_id", "formal_problem"))


@dataclass(frozen=True)
class Task:
    suite: str
    id: str
    source: str


def load(files: Iterable[Path]) -> list[Task]:
    """Each file is a suite, named after it."""
    tasks: dict[tuple[str, str], Task] = {}
    for file in files:
        for where, entry in _entries(file):
            task = _task(file.stem, entry, where)
            if tasks.setdefault((task.suite, task.id), task) is not task:
                raise InputError(f"{where}: the id {task.id} is used twice.")
    return list(tasks.values())


def choose(tasks: list[Task], *, only: Collection[str], every: int) -> list[Task]:
    if unknown := set(only) - {task.id for task in tasks}:
        raise InputError(f"No task has the id {min(unknown)}.")
    if not tasks:
        raise InputError("The files hold no task.")
    return [task for task in tasks if not only or task.id in only][::every]


def _entries(file: Path) -> Iterator[tuple[str, Any]]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8; save it as UTF-8.") from error
    decoder, position, count = json.JSONDecoder(), 0, 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{file}:{error.lineno} is not JSON: {error.msg}.") from error
        for entry in value if isinstance(value, list) else [value]:
            count += 1
            yield f"{file}, task {count}", entry


def _task(suite: str, entry: Any, where: str) -> Task:
    for key, source in _FIELDS if isinstance(entry, dict) else ():
        if isinstance(entry.get(key), str | int) and isinstance(entry.get(source), str):
            return Task(suite, str(entry[key]), entry[source])
    raise InputError(f"{where} needs `id` and `source`, or `problem_id` and `formal_problem`.")
