"""Reading `-- lemmabot: use foo` and `-- lemmabot: induct xs`, and answering those that fail."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from prover.document.model import Declaration
from prover.document.names import words
from prover.results import is_named
from prover.search.checker import Checker
from prover.search.hints import Hints, mention

MAX_NAMES = 16

_COMMENT = re.compile(r"(?:--|/-[-!]?)\s*lemmabot:[ \t]*(.*?)[ \t]*(?:-/|--|\r?$)", re.M | re.I)
_PART = r"(?:[^\W\d][\w'!?]*|«[^«»\n`]+»)"
_NAME = re.compile(rf"{_PART}(?:\.{_PART})*")
_ITEM = re.compile(r"(?:«[^»]*»|[^\s,`\[\]])+")


def attach(declarations: Sequence[Declaration], text: str) -> list[Declaration]:
    """The declarations with the hints above and inside them. A hint makes a new `key`."""
    found, start = [], 0
    for declaration in declarations:
        start = max(start, declaration.gap)
        # A comment on the line where the code above ends belongs to that code.
        if start:
            start = min(_line_end(text, start), declaration.keyword)
        end = _line_end(text, declaration.span.end)
        hints = read(comment[1] for comment in _COMMENT.finditer(text, start, end))
        if hints != Hints():
            key = hashlib.sha256(f"{declaration.key} {hints}".encode()).hexdigest()[:32]
            found.append(replace(declaration, hints=hints, key=key))
        else:
            found.append(declaration)
        start = declaration.span.end
    return found


def read(directives: Iterable[str]) -> Hints:
    """Parse directives, each of which is the text after `lemmabot:`."""
    names: dict[str, list[str]] = {"use": [], "induct": []}
    unread = []
    for directive in directives:
        verb, *items = _ITEM.findall(directive.rstrip(".")) or [""]
        verb = verb.lower()
        if verb.startswith("skip"):
            continue
        if verb == "induct" and len(items) > 1 and items[0] == "on":
            del items[0]
        valid = verb in names and items and all(map(_NAME.fullmatch, items))
        if valid and len(names[verb]) + len(items) <= MAX_NAMES:
            names[verb] += items
        else:
            unread.append(directive)
    use, induct = (tuple(dict.fromkeys(names[verb])) for verb in ("use", "induct"))
    return Hints(use=use, induct=induct, unread=tuple(unread))


def of(declaration: Declaration, using: Mapping[str, str]) -> Hints:
    """The hints that `using` has for the declaration, followed by those in its comments."""
    given = read(f"use {text}" for name, text in using.items() if is_named(declaration.name, name))
    own = declaration.hints
    use = tuple(dict.fromkeys((*given.use, *own.use)))
    return replace(own, use=use, unread=(*given.unread, *own.unread))


async def answers(checker: Checker, declaration: Declaration, hints: Hints, text: str) -> list[str]:
    """A remark for each hint that could not be followed. `text` is the file's."""
    remarks = [
        f"`lemmabot: {directive[:80].replace('`', '')}` is no hint. Write `use` or `induct`, "
        f"and up to {MAX_NAMES} names."
        for directive in hints.unread
    ]
    goals = [hole.goal for hole in declaration.holes] or [declaration.statement or ""]
    written = words(text[declaration.keyword : declaration.span.end])
    for name in (*hints.use, *(name for name in hints.induct if name not in written)):
        errors = [(await mention(checker, goal, name)).error for goal in goals if goal]
        if errors and all(errors):
            remarks.append(f"The hint `{name}` was ignored: nothing of that name is in scope.")
    return remarks


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end
