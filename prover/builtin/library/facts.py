"""Library lemmas that `grind` does not use by itself, under the symbols that call for them."""

from collections.abc import Mapping, Sequence

Table = Mapping[str, Sequence[str]]

# Equations that unfold a symbol or take one step. They cost so little that every `grind` gets them.
BASIC: Table = {
    "List.isPerm": ["List.isPerm_iff"],
    "Array.empty": ["Array.empty"],
    "Array.mkEmpty": ["Array.mkEmpty_eq"],
    "Array.getD": ["Array.getD_eq_getD_getElem?"],
    "List.take HAdd.hAdd": ["-List.take_add", "List.take_add_one"],
    "List.range HAdd.hAdd": ["List.range_succ"],
}

ENTRIES = [entry for table in (BASIC,) for entries in table.values() for entry in entries]
