"""The tables' lemmas that exist in the user's Lean, picked by the symbols of a goal."""

import re
from collections.abc import Iterable, Mapping, Set
from weakref import WeakKeyDictionary

from prover.builtin.library import facts, forms, instances
from prover.lean.session import Session
from prover.search.checker import Checker

Sides = tuple[frozenset[str], frozenset[str]]

_ENTRIES = (*forms.ENTRIES, *facts.ENTRIES, *instances.ENTRIES)
_libraries: WeakKeyDictionary[Session, Library] = WeakKeyDictionary()


class Library:
    def __init__(self, sides: Mapping[str, Sides]) -> None:
        self._sides = sides

    @classmethod
    async def of(cls, checker: Checker, goal: str) -> Library:
        """Looked up once for each session, since a session has one set of imports."""
        if checker.session not in _libraries:
            names = sorted({_name(entry) for entry in _ENTRIES})
            reply = await checker.ask("lookup", goal=goal, names=names)
            if "error" in reply:
                return cls({})
            _libraries[checker.session] = cls(
                {name: (_needed(a), frozenset(b)) for name, (a, b) in reply["found"].items()}
            )
        return _libraries[checker.session]

    def has(self, entry: str) -> bool:
        return _name(entry) in self._sides

    def facts(self, table: facts.Table, symbols: Set[str]) -> list[str]:
        """The entries under each key whose symbols all occur."""
        due = (entries for key, entries in table.items() if set(key.split()) <= symbols)
        return list(dict.fromkeys(e for entries in due for e in entries if self._fits(e, symbols)))

    def _fits(self, entry: str, symbols: Set[str]) -> bool:
        """An entry marked `=` also needs the symbols of its left side."""
        marked = entry.startswith("= ")
        return self.has(entry) and (not marked or self._sides[_name(entry)][0] <= symbols)

    def rewrites(self, rules: Iterable[forms.Rule], symbols: Set[str]) -> list[str]:
        """The rules that can fire on a term with these symbols, or on what they turn it into."""
        waiting = {rule: self._rewrite(rule) for rule in rules if self.has(rule.text)}
        present, due = set(symbols), set[forms.Rule]()
        while ready := {r for r, (needs, _) in waiting.items() if needs <= present} - due:
            due |= ready
            present = present.union(*(waiting[rule][1] for rule in ready))
        return list(dict.fromkeys(rule.text for rule in waiting if rule in due))

    def _rewrite(self, rule: forms.Rule) -> Sides:
        left, right = self._sides[_name(rule.text)]
        if rule.text.startswith("←"):
            left, right = right, left
        return left | frozenset(rule.needs.split()), right


def _needed(symbols: Iterable[str]) -> frozenset[str]:
    """Without the type of a member, which a general lemma such as `all_eq_true` does not give."""
    return frozenset(symbols) - {"Membership.mem/Nat"}


def _name(entry: str) -> str:
    """`List.sum_eq_foldl` for `← List.sum_eq_foldl` or `!List.sum_eq_foldl xs`."""
    return re.sub(r"^[←→=_!@\-. ]+", "", entry).partition(" ")[0]
