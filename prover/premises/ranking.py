"""Ranking constants for a goal, by their statements and by what similar proofs used."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prover.premises.index import Index, Tally, among, best, union
from prover.premises.table import (
    FIRST_LINE,
    LAST_LINE,
    PATTERN,
    ROLE,
    STATEMENT,
    SYMBOL,
    USES,
    Numbers,
    Role,
    Rows,
    Scores,
    Table,
)

RELATED = 500
"""How many imported constants are taken for their statements, by each of two measures."""
NEIGHBOURS = 48
ACCEPTED = 12
"""How many lemmas the first round of the relevance filter passes on to the second."""

SAME_STATEMENT = 4.0
"""The bonus for a constant that states the goal itself.

It is not fitted: authors seldom state a theorem twice, but a subgoal may be one word for word.
"""
WEIGHTS = {
    "second round": 0.19,
    "pattern in claim": 0.14,
    "pattern unfolded": 1.04,
    "similarity": 1.91,
    "rarest unfolded": 4.16,
    "rarest missing": -1.18,
    "size": 0.04,
    "neighbours": 0.15,
    "neighbours named": 0.34,
    "used": 0.49,
    "very common": -0.91,
    "named": 0.29,
    "named just above": 0.61,
    "own": 1.09,
    "just above": 1.61,
    "function": 1.26,
    "function in goal": 0.89,
    "own function": -1.44,
    "predicate": -2.25,
}
"""The weight of each signal, from `python -m benchmarks.recall --fit`."""


@dataclass(frozen=True)
class Query:
    """The features of a goal, and the facts above it. Each list of features is ascending."""

    statement: Numbers
    """The features of the goal and its hypotheses."""
    claim: Numbers
    unfolded: Numbers
    """The features of the bodies of its definitions."""
    file: Table
    """What stands above the goal in its file."""


def weigh(signals: dict[str, Scores]) -> Scores:
    return np.asarray(sum(WEIGHTS[name] * values for name, values in signals.items()))


class Ranking:
    """The constants that are related to one goal, and the evidence for each.

    `pool` holds the file's constants and then those imported ones that are worth a closer look.
    """

    def __init__(self, index: Index, query: Query) -> None:
        self.index, self.query = index, query
        self._in_file = Tally.of(query.file.statement)
        wanted = union(query.statement, query.unfolded)
        weights = self._rarity(wanted) * np.where(among(wanted, query.statement), 1, 0.3)
        self._imported = index.related(wanted, weights, RELATED)
        self.pool = Table.join([query.file, index.table.take(self._imported)])
        self._rarities = self._rarity(self.pool.statement)
        self._similarity = self._cosines(self.pool, self._rarities)
        self._votes = self._vote()
        # What the neighbours used, and the goal's own functions, may share no feature with it.
        named = union(self._votes.keys, wanted, query.file.uses)
        more = union(index.symbols.rows(named))
        more = more[~among(more, self._imported)]
        added = index.table.take(more)
        self._imported = np.concatenate([self._imported, more])
        self.pool = Table.join([self.pool, added])
        rarities = self._rarity(added.statement)
        self._rarities = np.concatenate([self._rarities, rarities])
        self._similarity = np.concatenate([self._similarity, self._cosines(added, rarities)])

    def premises(self, count: int) -> list[str]:
        same = SAME_STATEMENT * self._similarity**8
        return self.names(np.exp(weigh(self.signals) + same), count)

    def names(self, scores: Scores, count: int) -> list[str]:
        return [self.pool.names[row] for row in best(scores, count)]

    def similar(self, count: int) -> list[tuple[str, str | None, int, int]]:
        """The `count` theorems that are most like the goal.

        Each is a name, a module (`None` for the goal's file), a first line and a last line.
        """
        found = []
        for row in best(self._nearness() * (self.pool.rows[:, ROLE] == Role.THEOREM), count):
            module = None
            if (place := row - len(self.query.file)) >= 0:
                module = self.index.module_names[self.index.module[self._imported[place]]]
            first, last = self.pool.rows[row, [FIRST_LINE, LAST_LINE]].tolist()
            found.append((self.pool.names[row], module, first, last))
        return found

    def functions(self, count: int) -> list[str]:
        """The imported functions, not the user's, that the most similar statements mention."""
        near = self.pool.take(rows := best(self._similarity, 2 * NEIGHBOURS))
        mentions = Tally.of(near.statement, self._similarity[rows][near.owners(STATEMENT)] ** 2)
        found = self.index.symbols.rows(union(mentions.keys, self.query.unfolded))
        table = self.index.table.take(found[~self.index.own[found]])
        symbols = table.rows[:, SYMBOL]
        present = among(symbols, union(self.query.statement, self.query.unfolded))
        scores = (mentions[symbols] + present) * self._rarity(symbols)
        rows = best(scores * (table.rows[:, ROLE] == Role.FUNCTION), count)
        return [table.names[row] for row in rows]

    @cached_property
    def signals(self) -> dict[str, Scores]:
        """Each piece of evidence, for every row of the pool."""
        signals = self.by_statement() | self._by_use()
        roles, own = self.pool.rows[:, ROLE], self._own()
        is_function = (roles == Role.FUNCTION) | (roles == Role.PREDICATE)
        symbols, ages = self.pool.rows[:, SYMBOL], self._ages()
        rarities = self._rarity(symbols)
        in_goal = among(symbols, self.query.statement) * rarities / (rarities + 1)
        return signals | {
            "own": own,
            "just above": (ages > 0) / (1 + ages.clip(min=0) / 4),
            "function": is_function * 1.0,
            "function in goal": is_function * in_goal,
            "own function": is_function * own,
            "predicate": (roles == Role.PREDICATE) * 1.0,
        }

    def by_statement(self) -> dict[str, Scores]:
        """The relevance filter: how much of each statement and pattern the goal has, by rarity."""
        pool, query = self.pool, self.query
        rarities, patterns = self._rarities, self._rarity(pool.pattern)
        singles = rarities * (pool.statement % 2 == 0)
        wider = union(query.statement, query.unfolded)
        in_goal, in_wider = among(pool.statement, query.statement), among(pool.statement, wider)
        size, pattern_size = pool.sums(STATEMENT, rarities) + 1, pool.sums(PATTERN, patterns) + 1
        shared = pool.sums(STATEMENT, rarities * in_goal)
        accepted = pool.take(best(shared / size * self._similarity, ACCEPTED))
        in_widest = among(pool.statement, union(wider, accepted.statement))

        def pattern_in(features: Numbers) -> Scores:
            return pool.sums(PATTERN, patterns * among(pool.pattern, features)) / pattern_size

        return {
            "second round": pool.sums(STATEMENT, rarities * in_widest) / size,
            "pattern in claim": pattern_in(query.claim),
            "pattern unfolded": pattern_in(wider),
            "similarity": self._similarity,
            "rarest unfolded": pool.maxima(STATEMENT, singles * in_wider) / 8,
            "rarest missing": pool.maxima(STATEMENT, singles * ~in_wider) / 8,
            "size": np.log(size),
        }

    def _by_use(self) -> dict[str, Scores]:
        """The signals from which proofs used each constant, and which of those named it."""
        file, index, used = self.query.file, self.index, self.pool.rows[:, SYMBOL]
        named = used + np.uint32(1)
        recent = Tally.of(file.uses, 1 / (1 + self._ages()[file.owners(USES)] / 4))
        uses = np.log1p(index.uses[used])
        return {
            "neighbours": np.log1p(30 * self._votes[used]),
            "neighbours named": np.log1p(30 * self._votes[named]),
            "used": uses,
            "very common": np.maximum(uses - 6, 0),
            "named": np.log1p(index.uses[named]),
            "named just above": np.log1p(4 * recent[named]),
        }

    def _ages(self) -> Rows:
        """How many constants above the goal each of the file's stands, and at most 0 for others."""
        return len(self.query.file) - np.arange(len(self.pool))

    def _rarity(self, features: Numbers) -> Scores:
        """Each feature's inverse document frequency."""
        # Looking them up in ascending order is quicker.
        order, counts = np.argsort(features), np.empty(len(features))
        counts[order] = self.index.features.counts[features[order]] + self._in_file[features[order]]
        total = len(self.index.table) + len(self.query.file) + 2
        return np.log(total / (counts + 1))

    def _own(self) -> Scores:
        return np.concatenate([np.ones(len(self.query.file)), self.index.own[self._imported]])

    def _cosines(self, table: Table, rarities: Scores) -> Scores:
        """The cosine similarity between each statement in `table` and the goal."""
        wanted, squares = self.query.statement, rarities**2
        shared = table.sums(STATEMENT, squares * among(table.statement, wanted))
        lengths = table.sums(STATEMENT, squares) * (self._rarity(wanted) ** 2).sum()
        return np.asarray(shared / (np.sqrt(lengths) + 1e-9))

    def _nearness(self) -> Scores:
        return self._similarity * (1 + 0.25 * self._own())

    def _vote(self) -> Tally:
        """Tally what the nearest proofs used. A nearer or shorter proof counts for more."""
        nearness = self._nearness() * (self.pool.sizes(USES) > 0)
        rows: Rows = best(nearness, NEIGHBOURS)
        near = self.pool.take(rows)
        weights = nearness[rows] ** 3 / (1 + near.sizes(USES) / 20)
        return Tally.of(near.uses, weights[near.owners(USES)])
