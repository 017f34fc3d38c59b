"""A declaration's holes, and how a proof is laid out in their place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from prover.lean.plain.commands import HOLES, THEOREMS, Piece, is_quoted
from prover.lean.plain.lean import Lean
from prover.lean.plain.states import State
from prover.lean.plain.tokens import CLOSING, Positions, Token
from prover.lean.session import Json

_BEFORE_TACTICS = ("by", "·", ".", "=>", "decreasing_by")
_BEFORE_BARE_TERMS = (":=", "=>", "(", "⟨", ",", "from")


@dataclass(eq=False)
class Hole:
    start: int
    end: int
    tactic: bool
    whole: bool
    """Whether the hole is all of a theorem's proof."""
    layout: Json
    states: list[str] = field(default_factory=list)
    """The printed goal for each time that the hole is run. Not asked for if it is `whole`."""
    explicit: list[str] = field(default_factory=list)
    """The same goals with their implicit arguments."""
    data: bool = False

    def holding(self, steps: Sequence[str]) -> tuple[int, int, str]:
        """The edit that runs `steps` on its goal, in the form that `tokens.replace` takes."""
        opening = "(· " if self.tactic else "(by "
        steps = [f"show {self.layout['shown']}", *steps] if self.layout["shown"] else steps
        script = "\n".join(steps).replace("\n", "\n" + " " * len(opening))
        return self.start, self.end, f"{opening}{script})"


def find(lean: Lean, piece: Piece, positions: Positions) -> Iterator[Hole]:
    """Yield the holes of `piece`, including any that are never run.

    `piece` must be from the text that Lean elaborated last.
    """
    tokens = piece.tokens
    for index, token in enumerate(tokens):
        if token.text not in HOLES or is_quoted(tokens, index):
            continue
        first = index - (tokens[index - 1].text == "exact")
        position = positions.protocol(token.start + 1)
        term = lean.ask("$/lean/plainTermGoal", position=position)
        is_term = bool(term) and positions.from_protocol(term["range"]["start"]) == token.start
        tactic = first < index or token.text == "admit" or not is_term
        after = lean.ask("$/lean/plainGoal", position=position) if tactic else None
        if tactic and after is None:
            continue
        rest = [t.text for t in piece.body if not tokens[first].start <= t.start <= token.start]
        whole = rest in ([":="], [":=", "by"]) and token.start > piece.body[0].start
        anchor = piece.start if whole else _anchor(tokens, first)
        layout = _layout(tokens, first, index, tactic) | {
            "span": positions.span(tokens[first].start, token.end),
            "anchor": positions.lean(anchor),
            "shown": _applied_to(lean, tokens[index - 1], positions),
            "crowded": bool(after and after["goals"]),
        }
        yield Hole(tokens[first].start, token.end, tactic, whole and piece.kind in THEOREMS, layout)


def _applied_to(lean: Lean, before: Token, positions: Positions) -> str | None:
    """The target of the goal if the hole is in `apply sorry`, or else None.

    A proof in the hole's place would not be told that target.
    """
    if before.text != "apply":
        return None
    shown = lean.ask("$/lean/plainGoal", position=positions.protocol(before.start))
    return State.read(shown["goals"][0]).target if shown and shown["goals"] else None


def _layout(tokens: Sequence[Token], first: int, last: int, tactic: bool) -> Json:
    """Guess from the tokens around a hole how a proof can be written in its place.

    If the guess is wrong, the gate goes on to a spelling in brackets.
    """
    before, after = tokens[first - 1].text, tokens[last + 1] if tokens[last + 1 :] else None
    closed = after is None or after.text in CLOSING or after.text == ","
    if not tactic:
        ends = closed or bool(after and after.opens_line)
        return {"tactic": False, "alone": False, "bare": ends and before in _BEFORE_BARE_TERMS}
    ends = closed or bool(after and after.opens_line and after.column < tokens[first].column)
    bare = before in (*_BEFORE_TACTICS, ";") or (tokens[first].opens_line and before != "<;>")
    return {"tactic": True, "alone": ends and before in _BEFORE_TACTICS, "bare": bare}


def _anchor(tokens: Sequence[Token], index: int) -> int:
    """The offset of the first step on the line of the token at `index`."""
    first = index
    while first and not tokens[first].opens_line:
        first -= 1
    while tokens[first].text == "·" and first + 1 < index:
        first += 1
    return tokens[first].start
