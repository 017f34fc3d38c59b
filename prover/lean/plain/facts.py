"""What a declaration says and rests on, asked with `#print` and `#check` below the file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from prover.lean.plain.commands import DEFINITIONS, TYPES, Piece
from prover.lean.plain.messages import Message

SORRY = "sorryAx"
FOOT = "\n\nsection\n"
"""Appended to every text, so that its last command parses the same with and without questions."""
# One command each, since a Lean that lacks an option must still take the others.
_PRINT_IN_FULL = "".join(
    f"set_option pp.{setting}\n"
    for setting in (
        *("all true", "proofs false", "proofs.withType false", "proofs.threshold 0"),
        *("deepTerms true", "maxSteps 10000000"),
    )
)
_PRIVATE = re.compile(r"\b_private\.\S*?\.0\.")
# Lean names these after whichever declaration needed them first.
_AUXILIARY = re.compile(r"[^\s(@]*\.(?:match|_?proof|_sparseCasesOn)(?:_\d+)+")
_PROOF = "⋯"


@dataclass(frozen=True)
class Facts:
    axioms: frozenset[str] | None
    """The axioms that it rests on, or None if there is no such declaration."""
    type: str = ""
    value: str = ""

    @property
    def has_sorry(self) -> bool:
        return SORRY in (self.axioms or ())

    def is_kept_by(self, now: Facts) -> bool:
        """Whether `now` has this type and, if this was a finished definition, this value."""
        if self.axioms is None:
            return True
        # Data that is missing from a statement is printed with its place in the file.
        same_type = bool(re.search(r"\bsorry(?:Ax)?\b", self.type)) or _same(self.type, now.type)
        same_value = self.has_sorry or _same(self.value, now.value)
        return now.axioms is not None and same_type and same_value


class Questions:
    """The `#print` and `#check` commands that ask for the `Facts` of the `named` pieces.

    `self.text` is the file with the questions. Types are asked for from the piece `first` on.
    """

    def __init__(self, text: str, named: Sequence[tuple[Piece, str]], first: int) -> None:
        lines, size = [text, FOOT, _PRINT_IN_FULL], len(text + FOOT + _PRINT_IN_FULL)
        self._named = named
        self._asked: dict[int, tuple[Piece, str]] = {}
        for index, (piece, name) in enumerate(named):
            if not name:
                continue
            questions = [("axioms", f"#print axioms _root_.{name}")]
            if index >= first:
                questions += [("type", f"#check @_root_.{name}")]
                questions += [("part", f"#print axioms _root_.{name}.{n}") for n in piece.locals]
                if piece.kind in DEFINITIONS | TYPES | {"instance"}:
                    questions += [("value", f"#print _root_.{name}")]
            for subject, question in questions:
                self._asked[size] = piece, subject
                lines.append(f"{question}\n")
                size += len(lines[-1])
        self.text = "".join(lines)

    def read(self, messages: Iterable[Message]) -> dict[Piece, Facts]:
        answers: dict[tuple[Piece, str], str] = {}
        for message in messages:
            if message.severity == "information" and (asked := self._asked.get(message.start)):
                answers[asked] = f"{answers.get(asked, '')} {_PRIVATE.sub('', message.text)}"
        facts = {}
        for piece, _ in self._named:
            own, parts, type, value = (
                answers.get((piece, subject), "") for subject in ("axioms", "part", "type", "value")
            )
            found = axioms_in(own)
            facts[piece] = Facts(
                found if found is None else found | (axioms_in(parts) or set()), type, value
            )
        return facts


def axioms_in(answer: str) -> frozenset[str] | None:
    """The axioms that an answer of `#print axioms` lists, or None if `answer` is no such answer."""
    lists = re.findall(r"depends on axioms: \[(.*?)\]", _PRIVATE.sub("", answer), re.DOTALL)
    if not lists and "does not depend on any axioms" not in answer:
        return None
    return frozenset(re.sub(r"\.\{.*", "", name.strip()) for name in ",".join(lists).split(",")) - {
        ""
    }


def _same(old: str, new: str) -> bool:
    """Whether two printed terms are the same apart from layout and proofs.

    Lean prints a proof that is one name, and elides a longer one.
    """
    before, after = (re.findall(r"[()]|[^\s()]+", _AUXILIARY.sub("_", t)) for t in (old, new))
    return len(before) == len(after) and all(
        was in (now, _PROOF) for was, now in zip(before, after, strict=True)
    )
