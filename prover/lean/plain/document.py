"""The `elaborate` request: a file's messages, declarations and holes."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from prover.lean.plain import commands, holes
from prover.lean.plain.commands import DECLARING, HOLES, THEOREMS, Piece
from prover.lean.plain.facts import FOOT, Questions
from prover.lean.plain.file import File
from prover.lean.plain.holes import Hole
from prover.lean.plain.lean import Lean
from prover.lean.plain.messages import Message
from prover.lean.plain.states import separate
from prover.lean.plain.tokens import Positions, code, replace, words
from prover.lean.session import Json

EXAMPLE = "_lemmabot_example"
EXPLICITLY = "set_option pp.explicit true in set_option pp.fieldNotation false in "
# The last step fails unless the goal is a proposition.
_SHOW_GOAL = ("trace_state", f"{EXPLICITLY}trace_state", "exact @id.{0} _ sorry")

Edit = tuple[int, int, str]


def shortened(text: str, last_line: int | None = None) -> str:
    """`text` up to its `#exit`, or to the first command that starts below `last_line`."""
    positions = Positions(text)
    for piece in commands.split(text):
        beyond = last_line is not None and positions.lean(piece.command.start)[0] > last_line
        if piece.kind == "#exit" or beyond:
            return text[: piece.command.start]
    return text


def elaborate(lean: Lean, text: str, first_line: int, seconds: float) -> File:
    """Elaborate `text` as it is, and then with questions about its holes from `first_line` on."""
    said = [m for m in lean.elaborate(text + FOOT, seconds) if m.start <= len(text) + 2]
    file = File(text, commands.split(text, _command_starts(lean, text)), said)
    for piece in file.declarations:
        if piece.kind == "instance" and not piece.name:
            piece.name = _generated_name(lean, file, piece)
        if file.positions.lean(piece.end)[0] >= first_line:
            file.holes[piece] = list(holes.find(lean, piece, file.positions))
    editable = [
        index
        for index, piece in enumerate(file.declarations)
        if file.is_broken(piece) or file.is_unfinished(piece) or HOLES.intersection(piece.words)
    ]
    file.first = min(editable, default=len(file.declarations))
    file.examples = {index for index in editable if file.declarations[index].kind == "example"}
    named, edits = naming(file.declarations, file.examples)
    asked = [hole for found in file.holes.values() for hole in found if not hole.whole]
    edits += [hole.holding(_SHOW_GOAL) for hole in asked]
    edits += unguarded(member for p in file.holes if file.holes[p] for member in p.block)
    changed, places = replace(text, set(edits))
    questions = Questions(changed, named, file.first)
    answers = lean.elaborate(questions.text, seconds)
    file.facts = questions.read(answers)
    for hole in asked:
        _read_hole(hole, [m for m in answers if m.start in places[hole.start]])
    for found in file.holes.values():
        found[:] = [hole for hole in found if hole.whole or hole.states]
    return file


def naming(
    declarations: list[Piece], examples: set[int]
) -> tuple[list[tuple[Piece, str]], list[Edit]]:
    """Pair each declaration with the name by which to ask Lean about it.

    Also returns the edits that give names to the `examples`, which are indices of `declarations`.
    """
    named, edits = [], []
    for index, piece in enumerate(declarations):
        name = f"{EXAMPLE}_{index}" if index in examples else piece.name
        named.append((piece, name))
        if index in examples:
            edits.append((piece.keyword.start, piece.keyword.end, f"def _root_.{name}"))
    return named, edits


def unguarded(pieces: Iterable[Piece]) -> Iterator[Edit]:
    """Edits that take out each `#guard_msgs in`, which would swallow the answers."""
    return ((piece.start, piece.end, "") for piece in pieces if piece.kind == "#guard_msgs")


def fatal(file: File) -> list[Message]:
    """The errors of a header that does not load, after which Lean answers nothing."""
    header = [piece.end for piece in file.pieces if piece.kind == "import"]
    loaded = any(facts.axioms is not None for facts in file.facts.values())
    return [
        m for m in file.messages if m.is_error and header and m.start <= header[-1] and not loaded
    ]


def reported(file: File) -> list[Piece]:
    """The declarations, and any command of a kind unknown to us that has a `sorry`."""
    return [p for p in file.pieces if p.kind in DECLARING or (p.name and file.is_unfinished(p))]


def describe(file: File, piece: Piece) -> Json:
    positions, facts = file.positions, file.about(piece)
    proof = piece.body and piece.kind in THEOREMS
    exists = facts.axioms is not None or (piece.kind == "example" and not file.is_broken(piece))
    return {
        "name": piece.name or piece.kind,
        "span": positions.span(piece.start, piece.end),
        "keyword": positions.lean(piece.keyword.start),
        "command": positions.span(piece.command.start, piece.command.stop),
        "gap": positions.lean(piece.gap),
        "proof": positions.span(piece.body[0].start, piece.end) if proof else None,
        "exists": exists,
        "axioms": sorted(facts.axioms or ()),
        "unfinished": file.is_unfinished(piece),
        "unproved": sorted(file.unproved(piece)),
    }


def describe_work(file: File, piece: Piece, goals: list[list[str]], module: str) -> Json:
    """The fields that the search needs of an unfinished declaration.

    `goals` has the names of each hole's held goals.
    """
    stated = set(words(file.about(piece).type))
    roots = [other for other in file.declarations if other.name in stated and other is not piece]
    described, below = [], file.reach(roots)
    for hole, held in zip(file.holes.get(piece, []), goals, strict=True):
        shown = "\n".join(hole.states)
        used = file.reach([*file.mentioned(shown, above=piece)] if shown else roots)
        below += [other for other in used if other not in below and other is not piece]
        needs = [other.name for other in used if other is not piece and file.is_unfinished(other)]
        unknown: Json = {"spare": [], "waits": False}
        described.append(hole.layout | unknown | {"goals": held, "data": hole.data, "needs": needs})
    states = [state for hole in file.holes.get(piece, []) for state in hole.states]
    meaning = [file.about(piece).type, *states, *map(file.source, below)]
    needed = [p for p in below if p is not piece and file.is_unfinished(p)]
    body = file.positions.span(piece.body[0].start, piece.end) if piece.body else None
    parts: Json = {"blocks": [], "arms": [], "values": [], "arguments": [], "body": body}
    return {
        "holes": described,
        "digest": hashlib.sha256(repr([_code_of(text) for text in meaning]).encode()).hexdigest(),
        "origins": {other.name: module for other in needed},
        "onData": any(hole.data for other in needed for hole in file.holes.get(other, [])),
        "outline": parts if file.is_broken(piece) else None,
    }


def _code_of(text: str) -> list[str]:
    return [token.text for token in code(text)]


def _command_starts(lean: Lean, text: str) -> set[int]:
    """The offsets at which each command of several lines, and the command after it, start."""
    regions = [r for r in lean.ask("textDocument/foldingRange") or () if r["kind"] == "region"]
    edges = sorted({line for r in regions for line in (r["startLine"] + 1, r["endLine"] + 2)})
    positions, starts = Positions(text), set()
    for token in code(text):
        if token.opens_line and edges and edges[0] <= (line := positions.lean(token.start)[0]):
            starts.add(token.start)
            edges = [edge for edge in edges if edge > line]
    return starts


def _generated_name(lean: Lean, file: File, piece: Piece) -> str:
    position = file.positions.protocol(piece.keyword.start)
    hover = lean.ask("textDocument/hover", position=position)
    shown = hover and re.match(r"```lean\n@?(\S+?)(?:\.\{.*?\})?\s", hover["contents"]["value"])
    return shown[1] if shown else ""


def _read_hole(hole: Hole, said: list[Message]) -> None:
    shown = [message for message in said if message.severity == "information"]
    first = min((message.start for message in shown), default=0)
    plain = separate("\n".join(message.text for message in shown if message.start == first))
    explicit = separate("\n".join(message.text for message in shown if message.start > first))
    distinct = dict(zip(explicit, plain, strict=False))
    hole.states, hole.explicit = list(distinct.values()), list(distinct)
    hole.data = any(message.is_error for message in said)
