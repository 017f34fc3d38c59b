"""Fixes for what Lean's linters find in the text that we wrote."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from prover.document.model import Message
from prover.document.text import Patch, apply
from prover.results import Edit

# Stands in for a list's item until the commas around it are dealt with.
_DROPPED = "\0"


def mend(patch: Patch, messages: Iterable[Message]) -> dict[Edit, Edit]:
    """Better versions of the edits in which `messages` point at something that can be fixed."""
    fixes: dict[Edit, list[Edit]] = defaultdict(list)
    for message in sorted(messages, key=lambda message: message.span.start):
        if not (found := patch.writer(message.span.start)):
            continue
        edit, written = found
        start, end = message.span.start - written.start, message.span.end - written.start
        free = fixes[edit][-1].end if fixes.get(edit) else 0
        better = _fix(message, edit.replacement[start:end])
        if better is not None and free <= start and end <= len(edit.replacement):
            fixes[edit].append(Edit(start, end, better))
    mended = {edit: _close_up(apply(edit.replacement, inner)) for edit, inner in fixes.items()}
    return {e: replace(e, replacement=text) for e, text in mended.items() if text != e.replacement}


def _fix(message: Message, text: str) -> str | None:
    linter = message.kind.rpartition(".")[2]
    if linter == "unusedSimpArgs" or message.text.startswith("this parameter is redundant"):
        return _DROPPED
    if linter == "unusedVariables":
        return f"_{text}"
    if linter == "unnecessarySeqFocus":
        return text.replace("<;>", ";", 1)
    if linter == "unnecessarySimpa":
        simp, _, hypothesis = text.replace("simpa", "simp", 1).partition(" using ")
        return f"{simp} at {hypothesis}" if "simp at" in message.text else simp
    if renamed := re.match(r"`(\S+)` has been deprecated.*?[Uu]se `(\S+)` instead", message.text):
        old, new = renamed.groups()
        if old.rpartition(".")[0] == new.rpartition(".")[0]:
            old, new = old.rpartition(".")[2], new.rpartition(".")[2]
        return text.replace(old, new)
    return None


def _close_up(text: str) -> str:
    text = re.sub(rf"{_DROPPED}\s*,\s*", "", text)
    text = re.sub(rf"\s*,\s*{_DROPPED}", "", text)
    return re.sub(rf" ?\[\s*{_DROPPED}\s*\]", "", text)
