"""Which declarations get a result, and which of those are left alone."""

import re
from collections import defaultdict
from collections.abc import Iterator

from prover.document import verdict
from prover.document.model import Declaration, Document
from prover.document.text import Span
from prover.options import Options
from prover.results import Result, is_named

MARKED = "It is marked `lemmabot: skip`."
_SKIP = re.compile(r"(?:--|/-)\s*lemmabot:\s*skip\b")


def unfinished(document: Document, options: Options) -> Iterator[tuple[Declaration, Result | None]]:
    """The selected declarations that have work left, each with its result if it is not tried.

    With `options.repair`, one with no holes but errors is among them.
    """
    commands: dict[Span, list[Declaration]] = defaultdict(list)
    for declaration in document.declarations:
        commands[declaration.command].append(declaration)
    for block in commands.values():
        for declaration in block:
            # Lean merges the proofs of a `mutual` block, so all share the sorry of one.
            shared = any(other.holes for other in block) or document.errors_in(declaration.command)
            hidden = declaration.unfinished and not shared
            wanted = declaration.holes or hidden or (declaration.broken and options.repair)
            if wanted and _selected(declaration, options):
                yield declaration, _left_alone(document, declaration, block, repair=options.repair)


def _left_alone(
    document: Document, declaration: Declaration, block: list[Declaration], *, repair: bool
) -> Result | None:
    result = verdict.blank(declaration)
    data = [hole.line for hole in declaration.holes if hole.data]
    if _marked(document.text, declaration, block):
        result.reason = MARKED
    elif declaration.broken and (data or not (repair and declaration.outline)):
        return not_compiling(document, declaration)
    elif data:
        result.reason, result.data = f"The hole at line {data[0]} is data, not a proof.", True
    elif declaration.holes or declaration.broken:
        return None
    elif _expects_messages(document.text, declaration):
        result.reason = "It is a test under `#guard_msgs`."
    else:
        verdict.waiting(
            result, declaration, "Its `sorry` comes from a macro or a default argument."
        )
    return result


def not_compiling(document: Document, declaration: Declaration) -> Result:
    error = document.errors_in(declaration.span)[0]
    result = verdict.blank(declaration)
    result.reason = f"It does not compile (line {error.line}: {error.headline})."
    result.unexamined = True
    return result


def _selected(declaration: Declaration, options: Options) -> bool:
    lines = options.lines and options.lines.get(declaration.file.resolve())
    if lines and not any(declaration.line <= line <= declaration.end_line for line in lines):
        return False
    named = not options.only or any(is_named(declaration.name, name) for name in options.only)
    return named and (options.select is None or options.select(declaration))


def _expects_messages(text: str, declaration: Declaration) -> bool:
    """Whether it is under `#guard_msgs`, where an expected error also leaves a `sorry`."""
    return "#guard_msgs" in text[declaration.command.start : declaration.span.start]


def _marked(text: str, declaration: Declaration, block: list[Declaration]) -> bool:
    """Whether a skip comment stands above the command, or between the neighbour and the keyword."""
    ends = [other.span.end for other in block if other.keyword < declaration.keyword]
    return bool(
        _SKIP.search(text, declaration.gap, declaration.command.start)
        or _SKIP.search(text, max(ends, default=declaration.gap), declaration.keyword)
    )
