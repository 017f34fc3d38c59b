"""Keeps one copy of a helper theorem that the proofs of several declarations have."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from prover.document.gate import Candidate
from prover.results import Edit
from prover.search.script import rename

# A theorem as `splice.insert_helpers` writes it, with the blank line after it.
_HELPER = re.compile(
    r"^ *(?:(?:omit|set_option) .* in\s+)*private theorem (?P<name>\S+)(?P<signature>(?s:.*?))"
    r":= by\r?\n(?s:.*?)\n\r?\n(?= *(?:omit |set_option |private |\Z))",
    re.MULTILINE,
)


def merge_helpers(candidates: Sequence[Candidate]) -> list[Candidate] | None:
    """New candidates that use the topmost helper of each statement. None if none is repeated.

    Equal text may mean different things in two places, so these have to pass the gate again.
    """
    first: dict[str, str] = {}
    dropped: dict[str, str] = {}
    for candidate in sorted(candidates, key=lambda each: each.declaration.keyword):
        for edit in _insertions(candidate):
            for helper in _HELPER.finditer(edit.replacement):
                kept = first.setdefault(" ".join(helper["signature"].split()), helper["name"])
                if kept != helper["name"]:
                    dropped[helper["name"]] = kept
    if not dropped:
        return None
    return [Candidate(each.declaration, _without(each, dropped)) for each in candidates]


def _insertions(candidate: Candidate) -> list[Edit]:
    return [edit for edit in candidate.edits if edit.end <= candidate.declaration.command.start]


def _without(candidate: Candidate, dropped: Mapping[str, str]) -> list[Edit]:
    edits, insertions = [], _insertions(candidate)
    for edit in candidate.edits:
        text = edit.replacement
        if edit in insertions:
            text = _HELPER.sub(lambda helper: "" if helper["name"] in dropped else helper[0], text)
        edits.append(replace(edit, replacement=rename(text, dropped)))
    return edits
