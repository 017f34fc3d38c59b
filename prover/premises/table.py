"""The facts of many constants, as the bridge exports them and as they are kept on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.uint32]
Rows = NDArray[np.intp]
Scores = NDArray[np.float64]

# The columns of `Table.rows`. The last three are the sizes of a row's lists.
SYMBOL, ROLE, FIRST_LINE, LAST_LINE, STATEMENT, PATTERN, USES = range(7)
_LISTS = {STATEMENT: "statement", PATTERN: "pattern", USES: "uses"}
_WIDTH = 7
_HEADER = 5


class Role(IntEnum):
    THEOREM = 0
    FUNCTION = 1
    RULE = 2
    """A constructor of an inductive predicate."""
    PREDICATE = 3


def spans(starts: Rows, sizes: Rows) -> Rows:
    """The indices of several ranges, one after the other."""
    ends = np.cumsum(sizes)
    shifts: Rows = np.repeat(starts - ends + sizes, sizes)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True)
class Table:
    """One row for each constant. The other arrays join the rows' lists."""

    names: list[str]
    rows: Numbers
    statement: Numbers
    """The features of its statement."""
    pattern: Numbers
    """The features of the part of its statement that must match a goal."""
    uses: Numbers
    """The symbols of the lemmas and definitions that its proof uses.

    Symbols are even. One that the source of the proof names is there again, with 1 added.
    """

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def of_reply(cls, reply: dict[str, Any]) -> Self:
        """Raises `ValueError` if the columns do not fit together."""
        columns = ("rows", *_LISTS.values())
        rows, *lists = (np.array(reply[name].split(), np.uint32) for name in columns)
        table = cls(reply["names"], rows.reshape(len(reply["names"]), _WIDTH), *lists)
        if table.rows[:, STATEMENT:].sum(axis=0).tolist() != [len(each) for each in lists]:
            raise ValueError("the sizes of the lists do not add up")
        return table

    def to_bytes(self) -> bytes:
        names = "".join(f"{name}\0" for name in self.names).encode()
        arrays = (self.rows.ravel(), self.statement, self.pattern, self.uses)
        header = np.array([*map(len, arrays), len(names)], np.uint32)
        return b"".join(array.tobytes() for array in (header, *arrays)) + names

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `ValueError` if `data` is cut short, or is no table."""
        *sizes, text = np.frombuffer(data, np.uint32, _HEADER).tolist()
        numbers = np.frombuffer(data, np.uint32, _HEADER + sum(sizes))
        if numbers.nbytes + text != len(data):
            raise ValueError("the table does not have the size that it states")
        arrays, start = [], _HEADER
        for size in sizes:
            arrays.append(numbers[start : start + size])
            start += size
        names = data[numbers.nbytes :].decode().split("\0")[:-1]
        return cls(names, arrays[0].reshape(len(names), _WIDTH), *arrays[1:])

    @classmethod
    def join(cls, tables: Sequence[Table]) -> Self:
        none = np.zeros(0, np.uint32)
        return cls(
            [name for table in tables for name in table.names],
            np.concatenate([none.reshape(0, _WIDTH), *(table.rows for table in tables)]),
            *(
                np.concatenate([none, *(getattr(table, name) for table in tables)])
                for name in _LISTS.values()
            ),
        )

    def sizes(self, column: int) -> Rows:
        return self.rows[:, column].astype(np.intp)

    def owners(self, column: int) -> Rows:
        """For each entry of a list, the row that it belongs to."""
        return np.repeat(np.arange(len(self)), self.sizes(column))

    def sums(self, column: int, values: Scores) -> Scores:
        """For each row, the sum of `values`, which has one number for each entry of a list."""
        return np.bincount(self.owners(column), values, len(self)).astype(np.float64)

    def maxima(self, column: int, values: Scores) -> Scores:
        """As `sums`, but the largest of a row's `values`, and at least zero."""
        largest = np.zeros(len(self))
        np.maximum.at(largest, self.owners(column), values)
        return largest

    @cached_property
    def _starts(self) -> dict[int, Rows]:
        return {column: np.cumsum(self.sizes(column)) - self.sizes(column) for column in _LISTS}

    def take(self, chosen: Rows) -> Table:
        rows = self.rows[chosen]
        lists = (
            getattr(self, name)[
                spans(self._starts[column][chosen], rows[:, column].astype(np.intp))
            ]
            for column, name in _LISTS.items()
        )
        return Table([self.names[row] for row in chosen.tolist()], rows, *lists)
