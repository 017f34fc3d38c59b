"""Finds the code and the edits in a reply, however loosely it keeps to its format."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

MAX_REPLY_LENGTH = 500_000
THOUGHTS = ("think", "thinking", "reasoning")

_NOT_FOUND = "an edit's SEARCH text is not in the file"
_FENCE = re.compile(r"[ \t]*```+[ \t]*(\w*)[ \t]*")
_MARKER = re.compile(r"[ \t]*(?:(<){5,} *SEARCH|(=){5,}|(>){5,} *REPLACE)[ \t]*")


class Unusable(Exception):
    """Why a reply is turned down before it runs."""


@dataclass(frozen=True)
class Edit:
    search: list[str]
    replace: list[str]


def answer(reply: str) -> str:
    """The reply without its reasoning, which may hold scratch code."""
    if len(reply) > MAX_REPLY_LENGTH:
        raise Unusable(f"the reply is longer than {MAX_REPLY_LENGTH} characters")
    text = reply.replace("\r\n", "\n").expandtabs(2)
    for tag in THOUGHTS:
        # A chat template may have opened the block, and a reply may be cut off inside it.
        *closed, last = text.split(f"</{tag}>")
        kept = [part.partition(f"<{tag}>")[0] for part in closed if f"<{tag}>" in part]
        text = "".join(kept) + last.partition(f"<{tag}>")[0]
    return text


def has_reasoning(reply: str) -> bool:
    return "```reasoning" in reply or any(f"</{tag}>" in reply for tag in THOUGHTS)


def fences(text: str, tags: Container[str] = ("lean", "lean4", "")) -> list[str]:
    """The fenced blocks with one of the tags. The last may be cut off."""
    blocks: list[tuple[str, list[str]]] = []
    inside = False
    for line in text.split("\n"):
        if fence := _FENCE.fullmatch(line):
            inside = not inside or bool(fence[1])
            if inside:
                blocks.append((fence[1].lower(), []))
        elif inside:
            blocks[-1][1].append(line)
    return ["\n".join(lines) for tag, lines in blocks if tag in tags]


def invariants(text: str) -> list[str]:
    """The lines of the `invariants` blocks, without comments and bullets."""
    lines = "\n".join(fences(text, ("invariant", "invariants"))).split("\n")
    facts = (line.partition("--")[0].strip().removeprefix("- ") for line in lines)
    return list(dict.fromkeys(filter(None, facts)))


def edits(text: str) -> Iterator[Edit]:
    """Every whole SEARCH/REPLACE block, in or out of fences."""
    sides: list[list[str]] = []
    for line in text.split("\n"):
        marker = _MARKER.fullmatch(line)
        if not marker:
            if sides:
                sides[-1].append(line.rstrip())
        elif marker[1]:
            sides = [[]]
        elif marker[2] and sides:
            sides.append([])
        elif marker[3]:
            if len(sides) == 2:
                yield Edit(*sides)
            sides = []


def apply(text: str, changes: Sequence[Edit], *, near: int) -> str:
    """Make the edits in turn. Of several matches, take the one nearest to line `near`."""
    lines = text.split("\n")
    for change in changes:
        search = _trimmed(change.search)
        start, stop = _find(lines, search, near - 1)
        shift = _margin(lines[start]) - _margin(search[0])
        lines[start:stop] = [
            " " * max(_margin(line) + shift, 0) + line.lstrip() for line in change.replace
        ]
    return "\n".join(lines)


def _find(lines: list[str], search: list[str], near: int) -> tuple[int, int]:
    """The range of `lines` that `search` quotes, exactly if it can and else more loosely."""
    ways: list[Callable[[str], str]] = [str.rstrip, lambda line: "".join(line.split())]
    size = len(search)
    if not search:
        raise Unusable(_NOT_FOUND)
    for normal in ways:
        have, want = list(map(normal, lines)), list(map(normal, search))
        if starts := [i for i in range(len(have)) if have[i : i + size] == want]:
            start = min(starts, key=lambda i: max(i - near, near - i - size + 1, 0))
            return start, start + size
    if size > 2:  # Models misquote the middle of a long passage.
        for start in (i for i, line in enumerate(have) if line == want[0]):
            if want[-1] in have[start + 1 :]:
                return start, have.index(want[-1], start + 1) + 1
    raise Unusable(_NOT_FOUND)


def _trimmed(lines: list[str]) -> list[str]:
    text = "\n".join(lines).strip("\n")
    return text.split("\n") if text else []


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())
