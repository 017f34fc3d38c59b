"""A text that Lean has elaborated, and how its declarations depend on each other."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from prover.lean.plain.commands import DECLARING, HOLES, NOTATIONS, THEOREMS, Piece
from prover.lean.plain.facts import Facts
from prover.lean.plain.holes import Hole
from prover.lean.plain.messages import Message
from prover.lean.plain.tokens import Positions, words

IMPORTED = "an imported declaration"
_UNKNOWN = Facts(None)


@dataclass(eq=False)
class File:
    text: str
    pieces: list[Piece]
    messages: list[Message] = field(default_factory=list)
    facts: dict[Piece, Facts] = field(default_factory=dict)
    holes: dict[Piece, list[Hole]] = field(default_factory=dict)
    first: int = 0
    """How many declarations stand above the first that may be edited."""
    examples: set[int] = field(default_factory=set)
    """The declarations, by their index, that are examples and may be edited."""
    _uses: dict[Piece, list[Piece]] = field(default_factory=dict)

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.text)

    @cached_property
    def declarations(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind in DECLARING]

    @cached_property
    def names(self) -> frozenset[str]:
        """The last part of each declaration's name."""
        return frozenset(self._by_last_part)

    @cached_property
    def protected(self) -> frozenset[str]:
        return frozenset(p.name for p in self.declarations if "protected" in p.modifiers)

    @property
    def imports(self) -> list[str]:
        return [p.words[-1] for p in self.pieces if p.kind == "import" and p.words]

    def about(self, piece: Piece) -> Facts:
        return self.facts.get(piece, _UNKNOWN)

    def said_of(self, piece: Piece) -> list[Message]:
        return [message for message in self.messages if piece.start <= message.start <= piece.end]

    def is_broken(self, piece: Piece) -> bool:
        return any(message.is_error for message in self.said_of(piece))

    def is_unfinished(self, piece: Piece) -> bool:
        """Whether it has a `sorry` of its own: written, from a macro, or left by an error."""
        if self.holes.get(piece) or any(m.kind == "hasSorry" for m in self.said_of(piece)):
            return True
        suspect = not HOLES.isdisjoint(piece.words) or self.is_broken(piece)
        return suspect and self.about(piece).has_sorry

    def mentioned(self, text: str, *, above: Piece) -> list[Piece]:
        """The declarations that `text` may name, directly or by a notation."""
        names = words(text)
        for symbols, notation in self._notations:
            if any(symbol in text for symbol in symbols):
                names += notation.words
        found = (p for name in names for part in name.split(".") for p in self._named(part))
        return [piece for piece in dict.fromkeys(found) if piece.start < above.command.stop]

    def reach(self, roots: Iterable[Piece], limit: float = math.inf) -> list[Piece]:
        """`roots` and the definitions and types that they lead to, callers first."""
        found = [piece for piece in dict.fromkeys(roots) if piece.kind not in THEOREMS]
        for piece in found:
            found += [p for p in self.uses(piece) if p not in found and p.kind not in THEOREMS]
            if len(found) > limit:
                return found[: int(limit)]
        return found

    def uses(self, piece: Piece) -> list[Piece]:
        """What a definition or the statement of a theorem may name."""
        if piece not in self._uses:
            text = self.statement(piece) if piece.kind in THEOREMS else self.source(piece)
            self._uses[piece] = self.mentioned(text, above=piece)
        return self._uses[piece]

    def statement(self, piece: Piece) -> str:
        end = piece.body[0].start if piece.body else piece.end
        return self.text[piece.keyword.start : end].strip()

    def blame(self, proof: str, piece: Piece, *, guess: bool = True) -> list[Piece]:
        """The declarations that may have passed a `sorry` on to a `proof` in `piece`.

        These are the ones that it names. If it names none and `guess` is set, they are those that
        tactics can find by themselves.
        """
        tainted = [p for p in self._tainted if p.start < piece.command.stop and p is not piece]
        named = set(self.mentioned(proof, above=piece))
        automatic = [p for p in tainted if "@[" in p.modifiers or p.kind == "instance"]
        return [p for p in tainted if p in named] or (automatic if guess else [])

    def unproved(self, piece: Piece) -> set[str]:
        """The other unfinished declarations that it depends on, as far as names show that."""
        if not self.about(piece).has_sorry:
            return set()
        names = {p.name for p in self._tainted_below[piece] if p in self._unfinished}
        return names if names or self.is_unfinished(piece) else {IMPORTED}

    def source(self, piece: Piece) -> str:
        return self.text[piece.keyword.start : piece.end]

    def _named(self, part: str) -> list[Piece]:
        return self._by_last_part.get(part, [])

    @cached_property
    def _tainted(self) -> list[Piece]:
        return [piece for piece in self.declarations if self.about(piece).has_sorry]

    @cached_property
    def _unfinished(self) -> set[Piece]:
        return set(filter(self.is_unfinished, self._tainted))

    @cached_property
    def _tainted_below(self) -> dict[Piece, set[Piece]]:
        """For each declaration that rests on a `sorry`, the others that passed one on to it."""
        below: dict[Piece, set[Piece]] = defaultdict(set)
        for piece in self._tainted:
            text = f"{self.source(piece)}\n{self.about(piece).type}"
            for other in self.blame(text, piece, guess=not self.is_unfinished(piece)):
                below[piece] |= {other, *below[other]} - {piece}
        return below

    @cached_property
    def _by_last_part(self) -> dict[str, list[Piece]]:
        table = defaultdict(list)
        for piece in self.declarations:
            if piece.name:
                table[piece.name.rpartition(".")[2]].append(piece)
        return dict(table)

    @cached_property
    def _notations(self) -> list[tuple[list[str], Piece]]:
        return [
            (
                [token.text[1:-1].strip() for token in piece.rest if token.kind == "string"][:1],
                piece,
            )
            for piece in self.pieces
            if piece.kind in NOTATIONS
        ]
