"""An edited file, elaborated by a new `lean --json` and compared with the original."""

import dataclasses
from collections.abc import Hashable, Iterator, Sequence

from prover.lean.plain import commands, document
from prover.lean.plain.commands import COMMANDS, Piece
from prover.lean.plain.facts import FOOT, Questions
from prover.lean.plain.file import File
from prover.lean.plain.lean import Lean
from prover.lean.plain.messages import Message
from prover.lean.plain.tokens import Token, code, replace

# Words that run a metaprogram, or change how the rest is elaborated.
_FORBIDDEN = ("set_option", "run_tac", "run_conv", "by_elab", "include_str", "unsafe", "@[")


def check(
    lean: Lean, text: str, base: File, written: Sequence[range], seconds: float
) -> tuple[File, list[str]]:
    """Elaborate the edited `text`, and compare it with `base`.

    Returns the edited file, and the declarations of `base` that are gone or mean something else.
    """
    file = File(text, commands.split(text))
    added = {p for p in file.declarations if any(p.keyword.start in span for span in written)}
    kept = [piece for piece in file.declarations if piece not in added]
    if [piece.kind for piece in kept] != [piece.kind for piece in base.declarations]:
        return file, [next(filter(None, (p.name for p in base.declarations)), "example")]
    for old, new in zip(base.declarations, kept, strict=True):
        new.name = old.name
    named, edits = document.naming(kept, base.examples)
    changed, _ = replace(text, edits)
    questions = Questions(changed, named + [(piece, piece.name) for piece in added], base.first)
    said = lean.compile(questions.text, seconds)
    file.facts = questions.read(said)
    if edits:  # The messages must be those of the very text that is to be written.
        said = lean.compile(text + FOOT, seconds)
    spelling = {_identity(base, message): message.text for message in base.messages}
    file.messages = list(_trespasses(file, written))
    for message in said:
        if message.start <= len(text) + 2:
            known = spelling.get(_identity(file, message), message.text)
            file.messages.append(dataclasses.replace(message, text=known))
    pairs = zip(base.declarations, kept, strict=True)
    altered = [old for old, new in pairs if not base.about(old).is_kept_by(file.about(new))]
    return file, [piece.name or piece.kind for piece in altered]


def _identity(file: File, message: Message) -> Hashable:
    """A key that is the same for one message from the server and from `lean --json`.

    It uses only the first line of the message, since they lay out later lines differently.
    """
    start = file.text.rfind("\n", 0, message.start) + 1
    return file.text[start : message.start + 1], message.text.partition("\n")[0], message.kind


def _trespasses(file: File, written: Sequence[range]) -> Iterator[Message]:
    """Yield an error wherever the written text is more than proofs and private theorems."""

    def fault(token: Token, text: str) -> Message:
        return Message(token.start, token.end, "error", text)

    tokens = code(file.text)
    for span in written:
        helpers = [p for p in file.pieces if p.start in span and _is_helper(p, span)]
        allowed = {piece.keyword for piece in helpers}
        inside = [token for token in tokens if token.start in span]
        for piece in file.pieces:
            if piece.keyword.start in span and piece not in helpers:
                yield fault(piece.keyword, "only private theorems may be added to a file")
        for token, after in zip(inside, [*inside[1:], None], strict=False):
            if token in allowed or (after and after.text == "mvcgen.warning"):
                continue
            is_command = token.text in COMMANDS - {"open"} or token.text.startswith("#eval")
            if is_command or token.text in _FORBIDDEN or file.text.startswith("eval%", token.start):
                yield fault(token, f"a proof may not use `{token.text}`")
        if not inside or inside[-1].end != span.stop:
            yield Message(
                span.start, span.stop, "error", "a proof may not end inside a comment or a string"
            )


def _is_helper(piece: Piece, span: range) -> bool:
    *prefixes, last = piece.block
    harmless = all(p.kind == "omit" or p.words[:1] == ["mvcgen.warning"] for p in prefixes)
    whole = piece.command.start in span and last.kind == "theorem" and last.keyword.start in span
    return whole and harmless and last.modifiers == ["private"]
