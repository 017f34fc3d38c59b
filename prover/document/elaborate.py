"""Asking the bridge to elaborate a file."""

import hashlib
from pathlib import Path
from typing import Any

from prover.document import hints
from prover.document.model import Declaration, Document, Hole, Message, Outline
from prover.document.text import BOM, Lines, Patch
from prover.errors import InputError
from prover.lean.project import Source
from prover.lean.session import Json, Session

LIMIT_SECONDS = 1800


async def elaborate(
    session: Session,
    source: Source,
    text: str,
    *,
    base: Document | None = None,
    lines: tuple[int, int | None] = (0, None),
) -> Document:
    """Elaborate `text`, and have the bridge hold it and the goals of its holes.

    What it shares with `base` at its beginning is not elaborated again. With `lines`, Lean stops
    after the last of them, and only the declarations there get goals.
    """
    first, last = lines
    return await _ask(session, source, text, base, LIMIT_SECONDS, firstLine=first, lastLine=last)


async def check(
    session: Session, source: Source, patch: Patch, *, base: Document, to_end: bool = True
) -> Document:
    """Elaborate an edited `base` as a build would, and compare the two. Nothing is held.

    Whatever the edits write that is neither a proof nor a private theorem comes back as an error.
    Without `to_end`, Lean stops where it stopped in `base`.
    """
    text, lines, written = patch.text, Lines(patch.text), []
    for edit, span in zip(patch.edits, patch.written, strict=True):
        start = span.end - len(edit.replacement.lstrip())
        if core := edit.replacement.strip():
            written.append([lines.position(start), lines.position(start + len(core))])
    seconds = 10 * base.seconds + 120 + sum(len(edit.replacement) for edit in patch.edits) / 50
    last = None
    if base.rest is not None and to_end:
        seconds = max(seconds, LIMIT_SECONDS)
    elif base.rest is not None:
        last = lines.line(patch.forward(base.rest)) - 1
    fields: Json = {"hold": False, "written": written, "lastLine": last}
    return await _ask(session, source, text, base, seconds, **fields)


async def compile_to(
    session: Session, source: Source, text: str, olean: Path, *, base: Document
) -> None:
    """Write the constants that `text` declares to `olean`, even if some of it does not compile."""
    fields = _request(source, text, base)
    await session.ask("elaborate", seconds=LIMIT_SECONDS, hold=False, olean=str(olean), **fields)


def _request(source: Source, text: str, base: Document | None) -> Json:
    return {
        "text": text.removeprefix(BOM),
        # Lean runs in the project's root, and looks for an `include_str` beside this path.
        "path": str(source.path.absolute()),
        "module": source.module,
        "setup": source.setup,
        "base": base and base.id,
    }


async def _ask(
    session: Session, source: Source, text: str, base: Document | None, seconds: float, **more: Any
) -> Document:
    busy = session.busy
    reply = await session.ask("elaborate", seconds=seconds, **_request(source, text, base), **more)
    lines = Lines(text)
    if fatal := reply.get("fatal"):
        problem = _message(fatal[0], lines)
        raise InputError(f"{source.path}:{problem.line}: {problem.headline}")
    messages = [_message(message, lines) for message in reply["messages"]]
    errors = [message.span.start for message in messages if message.is_error]
    declarations = [_declaration(d, lines, source.path, errors) for d in reply["declarations"]]
    return Document(
        id=reply["id"],
        text=text,
        lines=lines,
        declarations=hints.attach(declarations, text),
        messages=messages,
        changed=reply["changed"],
        seconds=session.busy - busy,
        command_seconds=reply.get("milliseconds", 0) / 1000,
        rest=lines.offset(reply["rest"]) if reply.get("rest") else None,
    )


def _message(reply: Json, lines: Lines) -> Message:
    fields: Json = reply | {"span": lines.span(reply["span"]), "line": reply["span"][0][0]}
    return Message(**fields)


def _hole(reply: Json, lines: Lines) -> Hole:
    return Hole(
        span=lines.span(reply["span"]),
        line=reply["span"][0][0],
        goals=tuple(reply["goals"]),
        anchor=lines.offset(reply["anchor"]),
        spare=tuple(dict.fromkeys(reply["spare"])),
        shown=reply["shown"],
        needs=frozenset(reply["needs"]),
        **{key: reply[key] for key in ("tactic", "data", "bare", "alone", "crowded", "waits")},
    )


def _declaration(reply: Json, lines: Lines, file: Path, errors: list[int]) -> Declaration:
    span = lines.span(reply["span"])
    return Declaration(
        file=file,
        name=reply["name"],
        span=span,
        line=reply["keyword"][0],
        end_line=reply["span"][1][0],
        keyword=lines.offset(reply["keyword"]),
        command=lines.span(reply["command"]),
        gap=lines.offset(reply["gap"]),
        proof=reply["proof"] and lines.span(reply["proof"]),
        exists=reply["exists"],
        unfinished=reply["unfinished"],
        axioms=frozenset(reply["axioms"]),
        broken=any(error in span for error in errors),
        unproved=frozenset(reply["unproved"]),
        holes=tuple(_hole(hole, lines) for hole in reply.get("holes", ())),
        statement=reply.get("statement"),
        key=hashlib.sha256(f"{reply['name']} {reply.get('digest')}".encode()).hexdigest()[:32],
        sealed=reply.get("sealed"),
        origins=reply.get("origins", {}),
        on_data=reply.get("onData", False),
        omit=tuple(reply.get("omit", ())),
        outline=_outline(reply["outline"], lines) if reply.get("outline") else None,
    )


def _outline(reply: Json, lines: Lines) -> Outline:
    return Outline(
        blocks=[[lines.span(step) for step in block] for block in reply["blocks"]],
        arms=[[lines.span(arm) for arm in arms] for arms in reply["arms"]],
        values=[lines.span(value) for value in reply["values"]],
        arguments=[lines.span(argument) for argument in reply["arguments"]],
        body=reply["body"] and lines.span(reply["body"]),
    )
