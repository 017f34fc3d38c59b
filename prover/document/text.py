"""Offsets into a file's text, and edits to it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from prover.results import Edit

BOM = "\ufeff"


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def __contains__(self, offset: int) -> bool:
        return self.start <= offset <= self.end


class Lines:
    """Turns Lean's lines and columns into offsets and back. A byte order mark has no column."""

    def __init__(self, text: str) -> None:
        self._starts = [int(text.startswith(BOM)), *(m.end() for m in re.finditer("\n", text))]

    def offset(self, position: Sequence[int]) -> int:
        line, column = position
        return self._starts[min(max(line, 1), len(self._starts)) - 1] + column

    def span(self, ends: Sequence[Sequence[int]]) -> Span:
        return Span(self.offset(ends[0]), self.offset(ends[1]))

    def line(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset), 1)

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line(offset)
        return line, offset - self._starts[line - 1]


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1 or int(text.startswith(BOM))


def column(text: str, offset: int) -> int:
    return offset - line_start(text, offset)


def rest_of_line(text: str, offset: int) -> str:
    end = text.find("\n", offset)
    return text[offset : len(text) if end < 0 else end].removesuffix("\r")


def newline_near(text: str, offset: int) -> str:
    """How the line at `offset` ends or, if it does not, the line before."""
    end = text.find("\n", offset)
    end = text.rfind("\n") if end < 0 else end
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"


def shifted(edits: Iterable[Edit], by: int) -> list[Edit]:
    return [Edit(edit.start + by, edit.end + by, edit.replacement) for edit in edits]


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Make edits that do not overlap. Insertions at one offset keep the order given."""
    return Patch(text, edits).text


class Patch:
    """Edits to a text, and the way between offsets before and after them."""

    def __init__(self, before: str, edits: Iterable[Edit]) -> None:
        self.before = before
        self.edits = sorted(edits, key=lambda edit: (edit.start, edit.end))
        self.written: list[Span] = []
        """Where each edit's replacement stands afterwards."""
        shift = end = 0
        for edit in self.edits:
            if edit.start < end:
                raise ValueError(f"Two edits overlap at offset {edit.start}.")
            start, end = edit.start + shift, edit.end
            self.written.append(Span(start, start + len(edit.replacement)))
            shift = self.written[-1].end - end

    @cached_property
    def text(self) -> str:
        pieces, end = [], 0
        for edit in self.edits:
            pieces += [self.before[end : edit.start], edit.replacement]
            end = edit.end
        return "".join(pieces) + self.before[end:]

    def forward(self, offset: int) -> int:
        """Where the character at `offset` went; to its replacement's start, if it has one."""
        index = bisect_right(self.edits, offset, key=lambda edit: edit.start) - 1
        if index < 0:
            return offset
        edit, written = self.edits[index], self.written[index]
        return written.start if offset < edit.end else written.end + offset - edit.end

    def back(self, offset: int) -> int:
        """Where the character at `offset` came from; its edit's start, if an edit wrote it."""
        index = self._last_at(offset)
        if index < 0:
            return offset
        edit, written = self.edits[index], self.written[index]
        return edit.start if offset < written.end else edit.end + offset - written.end

    def writer(self, offset: int) -> tuple[Edit, Span] | None:
        """The edit that wrote the character at `offset`, and all that it wrote."""
        index = self._last_at(offset)
        inside = index >= 0 and offset < self.written[index].end
        return (self.edits[index], self.written[index]) if inside else None

    def then(self, later: Iterable[Edit]) -> list[Edit]:
        """Edits to `before` that do what these do and then `later`, which edit `text`."""
        # Pieces of `text` that touch become one edit. `lost` is how much shorter than before.
        pieces: list[tuple[Span, int, list[Edit]]] = [
            (span, edit.end - edit.start - len(edit.replacement), [])
            for edit, span in zip(self.edits, self.written, strict=True)
        ]
        pieces += [(Span(edit.start, edit.end), 0, [edit]) for edit in later]
        groups: list[tuple[Span, int, list[Edit]]] = []
        for span, lost, inner in sorted(pieces, key=lambda piece: piece[0].start):
            if groups and span.start <= groups[-1][0].end:
                last, lost_before, earlier = groups.pop()
                span = Span(last.start, max(last.end, span.end))
                lost, inner = lost + lost_before, earlier + inner
            groups.append((span, lost, inner))
        merged, shift = [], 0
        for span, lost, inner in groups:
            replacement = apply(self.text[span.start : span.end], shifted(inner, -span.start))
            merged.append(Edit(span.start + shift, span.end + shift + lost, replacement))
            shift += lost
        return merged

    def _last_at(self, offset: int) -> int:
        return bisect_right(self.written, offset, key=lambda span: span.start) - 1
