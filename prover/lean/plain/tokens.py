"""Lean source as tokens, and positions in it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_LETTER = "A-Za-z_À-ÖØ-öø-ſα-κμ-ωΑ-ΟΡΤ-Ωϊ-ϻἀ-῾℀-⅏𝒜-𝖟"
_PART = f"(?:[{_LETTER}][{_LETTER}0-9'!?₀-₉ₐ-ₜᵢ-ᵪⱼ]*|«[^»]*»)"
NAME = re.compile(rf"{_PART}(?:\.{_PART})*")
_TOKEN = re.compile(
    rf"""(?P<comment>--[^\n]*|/-)
    |(?P<string>r(?P<fence>\#*)".*?"(?P=fence)|"(?:\\.|[^"\\])*"|(?<!\])'(?:\\.\w*|[^'\\\n])')
    |(?P<word>(?:(?<!\S)\#)?{NAME.pattern})
    |(?P<symbol>:=|=>|<;>|@\[|\d+|\S)""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile("/-|-/")
OPENING = frozenset(["(", "[", "{", "⟨", "⦃", "‹", "@["])
CLOSING = frozenset([")", "]", "}", "⟩", "⦄", "›"])


class Token(NamedTuple):
    kind: str
    """`word`, `symbol`, `string`, `doc` or `comment`."""
    text: str
    start: int
    column: int
    opens_line: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def scan(text: str) -> Iterator[Token]:
    """Yield the tokens of `text`, comments included.

    White space is skipped. Symbols of a user's notation come a character each.
    """
    end = line_start = 0
    opens_line = True
    while match := _TOKEN.search(text, end):
        start, kind = match.start(), str(match.lastgroup)
        if (newline := text.rfind("\n", end, start)) >= 0:
            line_start, opens_line = newline + 1, True
        end = match.end()
        if match[0] == "/-":
            kind = "doc" if text[end : end + 1] in ("-", "!") else "comment"
            end = _comment_end(text, end + (kind == "doc"))
        yield Token(kind, text[start:end], start, start - line_start, opens_line)
        line_start = text.rfind("\n", start, end) + 1 or line_start
        opens_line = opens_line and kind == "comment"


def code(text: str) -> list[Token]:
    return [token for token in scan(text) if token.kind != "comment"]


def words(text: str) -> list[str]:
    return [token.text for token in scan(text) if token.kind == "word"]


def outermost(tokens: Iterable[Token]) -> Iterator[Token]:
    """Yield the tokens that no bracket encloses."""
    depth = 0
    for token in tokens:
        if token.text in CLOSING:
            depth = max(depth - 1, 0)
        if not depth:
            yield token
        if token.text in OPENING:
            depth += 1


def _comment_end(text: str, start: int) -> int:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/-" else -1
        if not depth:
            return mark.end()
    return len(text)


class Positions:
    """Converts between offsets in a text, Lean's positions and the protocol's.

    The protocol counts lines from 0, and columns in UTF-16 units.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def lean(self, offset: int) -> list[int]:
        line = bisect_right(self._starts, offset)
        return [line, offset - self._starts[line - 1]]

    def span(self, start: int, end: int) -> list[list[int]]:
        return [self.lean(start), self.lean(end)]

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + column if line <= len(self._starts) else len(self._text)

    def protocol(self, offset: int) -> dict[str, int]:
        line, column = self.lean(offset)
        units = len(self._text[offset - column : offset].encode("utf-16-le")) // 2
        return {"line": line - 1, "character": units}

    def from_protocol(self, position: dict[str, int]) -> int:
        start, units = self.offset(position["line"] + 1, 0), position["character"]
        encoded = self._text[start : start + units].encode("utf-16-le")[: 2 * units]
        return start + len(encoded.decode("utf-16-le", errors="ignore"))


def replace(text: str, edits: Iterable[tuple[int, int, str]]) -> tuple[str, dict[int, range]]:
    """Make edits that leave all other code in its column, so that it parses as before.

    Also returns where each replacement stands, by the offset at which its edit started.
    """
    pieces, places, size, done = [], {}, 0, 0
    for start, end, new in sorted(edits):
        column = start - text.rfind("\n", 0, start) - 1
        new = new.replace("\n", "\n" + " " * column)
        size += start - done
        places[start] = range(size, size + len(new))
        if text[end : end + 1] not in ("\n", ""):
            new += "\n" + " " * (end - text.rfind("\n", 0, end) - 1)
        pieces += [text[done:start], new]
        size, done = size + len(new), end
    return "".join(pieces) + text[done:], places
