"""Which declarations get a result, and which of those are left alone."""

import re
from collections import defaultdict
from collections.abc import Iterator

from prover.document.model import Declaration, Document
from prover.document.text import Span
from prover.options import Options

_SKIP = re.compile(r"(?:--|/-)\s*lemmabot:\s*skip\b")


def unfinished(document: Document, options: Options) -> Iterator[tuple[Declaration, str | None]]:
    """The selected declarations that have work left, each with any reason not to try it.

    With `options.repair`, one with no holes but errors is among them.
    """
    commands: dict[Span, list[Declaration]] = defaultdict(list)
    for declaration in document.declarations:
        commands[declaration.command].append(declaration)
    for block in commands.values():
        for declaration in block:
            errors = document.errors_in(declaration.span)
            # Lean merges the proofs of a `mutual` block, so all share the sorry of one.
            shared = any(other.holes for other in block) or document.errors_in(declaration.command)
            hidden = declaration.unfinished and not shared
            wanted = declaration.holes or hidden or (errors and options.repair)
            if not wanted or not _selected(declaration, options):
                continue
            if _marked(document.text, declaration, block):
                yield declaration, "It is marked `lemmabot: skip`."
            elif errors and not (options.repair and declaration.outline):
                yield declaration, not_compiling(document, declaration)
            elif hidden:
                yield declaration, "Its `sorry` comes from a macro or a default argument."
            else:
                yield declaration, data_hole(declaration)


def data_hole(declaration: Declaration) -> str | None:
    lines = [hole.line for hole in declaration.holes if hole.data]
    return f"The hole at line {lines[0]} is data, not a proof." if lines else None


def not_compiling(document: Document, declaration: Declaration) -> str:
    error = document.errors_in(declaration.span)[0]
    return f"It does not compile (line {error.line}: {error.headline})."


def _selected(declaration: Declaration, options: Options) -> bool:
    named = not options.only or any(f".{declaration.name}".endswith(f".{n}") for n in options.only)
    return named and (options.select is None or options.select(declaration))


def _marked(text: str, declaration: Declaration, block: list[Declaration]) -> bool:
    """Whether a skip comment stands above the command, or between the neighbour and the keyword."""
    ends = [other.span.end for other in block if other.keyword < declaration.keyword]
    return bool(
        _SKIP.search(text, declaration.gap, declaration.command.start)
        or _SKIP.search(text, max(ends, default=declaration.gap), declaration.keyword)
    )
