"""The imported constants, arranged so that a query touches only those that share its features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from prover.premises.table import STATEMENT, SYMBOL, Numbers, Rows, Scores, Table, spans

POSTINGS_READ = 150_000
"""A query reads the lists of its rarest features until it has seen this many rows."""


def union[Integer: (np.uint32, np.intp)](*lists: NDArray[Integer]) -> NDArray[Integer]:
    """The distinct numbers in `lists`, in ascending order.

    `np.union1d` takes several times as long and imports `numpy.ma`.
    """
    numbers = np.sort(np.concatenate(lists))
    return numbers[_first_places(numbers)]


def among[Integer: (np.uint32, np.intp)](
    numbers: NDArray[Integer], chosen: NDArray[Integer]
) -> NDArray[np.bool]:
    """Whether each of `numbers` is in `chosen`, as `np.isin`. `chosen` must be ascending."""
    if not len(chosen):
        return np.zeros(len(numbers), bool)
    return np.equal(chosen.take(np.searchsorted(chosen, numbers), mode="clip"), numbers)


def _first_places[Integer: (np.uint32, np.intp)](ascending: NDArray[Integer]) -> Rows:
    """Where each run of equal numbers starts."""
    is_first = np.ones(len(ascending), bool)
    is_first[1:] = ascending[1:] != ascending[:-1]
    return np.flatnonzero(is_first)


@dataclass(frozen=True)
class Tally:
    """A number for each of some keys, and zero for all others."""

    keys: Numbers
    """The keys, sorted and each only once."""
    values: Scores

    @classmethod
    def of(cls, keys: Numbers, weights: Scores | None = None) -> Self:
        """How often each key occurs, or else the sum of its `weights`."""
        if weights is None:
            return cls.of_ascending(np.sort(keys))
        distinct = union(keys)
        sums = np.bincount(np.searchsorted(distinct, keys), weights, len(distinct))
        return cls(distinct, sums.astype(np.float64))

    @classmethod
    def of_ascending(cls, keys: Numbers) -> Self:
        starts = _first_places(keys)
        return cls(keys[starts], np.diff(starts, append=len(keys)).astype(np.float64))

    def __getitem__(self, keys: Numbers) -> Scores:
        if not len(self.keys):
            return np.zeros(len(keys))
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.values[places], 0.0)


class Postings:
    """For each key, the rows that have it."""

    def __init__(self, keys: Numbers, rows: Rows) -> None:
        # Sorting both as one number is several times quicker than an `argsort`.
        pairs = keys.astype(np.uint64) << np.uint64(32)
        pairs |= rows.view(np.uint64)
        pairs.sort()
        self._rows = pairs.astype(np.uint32)
        pairs >>= np.uint64(32)
        self.counts = Tally.of_ascending(pairs.astype(np.uint32))
        self._starts = Tally(self.counts.keys, np.cumsum(self.counts.values) - self.counts.values)

    def rows(self, keys: Numbers) -> Rows:
        """The rows that have each of `keys`, joined in the order of `keys`."""
        starts, sizes = self._starts[keys].astype(np.intp), self.counts[keys].astype(np.intp)
        return self._rows[spans(starts, sizes)].astype(np.intp)


@dataclass(frozen=True)
class Module:
    name: str
    own: bool
    table: Table


def best(scores: Scores, count: int) -> Rows:
    """The places of the highest `count` positive scores, highest first."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = np.sort(places[np.argpartition(-scores[places], count)[:count]])
    return places[np.argsort(-scores[places], kind="stable")]


class Index:
    def __init__(self, modules: Sequence[Module]) -> None:
        self.module_names = [module.name for module in modules]
        self.table = table = Table.join([module.table for module in modules])
        sizes = [len(module.table) for module in modules]
        self.module = np.repeat(np.arange(len(modules)), sizes)
        """For each row, the place of its module."""
        self.own = np.repeat(np.array([module.own for module in modules], bool), sizes)
        self.features = Postings(table.statement, table.owners(STATEMENT))
        self.symbols = Postings(table.rows[:, SYMBOL], np.arange(len(table)))
        self.uses = Tally.of(table.uses)
        """How many proofs use each symbol."""
        self._lengths = table.sizes(STATEMENT) + 2.0

    def related(self, features: Numbers, weights: Scores, count: int) -> Rows:
        """The best `count` rows by each of two measures of what they share with `features`.

        One favours the rows that share most, the other those of which the largest part is shared.
        """
        sizes = self.features.counts[features]
        order = np.argsort(sizes, kind="stable")
        read = order[np.cumsum(sizes[order]) - sizes[order] < POSTINGS_READ]
        shared = np.bincount(
            self.features.rows(features[read]),
            np.repeat(weights[read], sizes[read].astype(np.intp)),
            len(self.table),
        )
        rows = np.flatnonzero(shared)
        shared, lengths = shared[rows] * (1 + 0.5 * self.own[rows]), self._lengths[rows]
        chosen = best(shared / np.sqrt(lengths), count), best(shared / lengths, count)
        return rows[union(*chosen)]
