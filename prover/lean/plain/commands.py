"""A file's commands and declarations, found from its tokens and the server's folding ranges.

This only says where to ask. Whether a declaration exists, and what it says and rests on, is Lean's
answer, so a mistake here can lose a proof but cannot pass a wrong one.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from prover.lean.plain.tokens import CLOSING, OPENING, Token, code, outermost


def _set(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


THEOREMS = _set("theorem lemma")
DEFINITIONS = _set("def abbrev")
TYPES = _set("structure class inductive coinductive")
NOTATIONS = _set("notation infix infixl infixr prefix postfix")
DECLARING = THEOREMS | DEFINITIONS | TYPES | _set("instance example opaque axiom")
_SCOPING = _set("namespace section end mutual open export variable universe include omit import")
COMMANDS = DECLARING.union(
    _SCOPING,
    NOTATIONS,
    _set(
        "set_option attribute macro macro_rules syntax elab elab_rules declare_syntax_cat alias",
        "initialize builtin_initialize simproc dsimproc grind_pattern seal unseal unif_hint",
        "run_cmd run_elab run_meta add_decl_doc",
    ),
)
_MODIFIERS = _set("private protected public noncomputable partial unsafe nonrec meta local scoped")
HOLES = _set("sorry admit")


@dataclass(eq=False)
class Piece:
    """A command, counting each `... in` and each member of a `mutual` block by itself."""

    tokens: list[Token]
    keyword: Token
    namespace: str = ""
    name: str = ""
    """The full name that it declares, if one is written."""
    command: range = range(0)
    """The offsets of the whole command, with any `mutual` block or `... in` around it."""
    gap: int = 0
    """Where the command before it ends."""
    block: list[Piece] = field(default_factory=list)
    """All the pieces of the whole command, this one included."""

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def kind(self) -> str:
        return self.keyword.text

    @cached_property
    def rest(self) -> list[Token]:
        return [token for token in self.tokens if token.start > self.keyword.start]

    @cached_property
    def modifiers(self) -> list[str]:
        return [token.text for token in self.tokens if token.start < self.keyword.start]

    @cached_property
    def words(self) -> list[str]:
        return [token.text for token in self.rest if token.kind == "word"]

    @cached_property
    def body(self) -> list[Token]:
        """All that follows its statement."""
        binders, matching = 0, False
        for token in outermost(self.rest):
            if token.text in ("let", "have", "letI", "haveI"):
                binders += 1
            elif token.text in ("match", "fun"):
                matching = True
            elif token.text == ":=" and binders:
                binders -= 1
            elif token.text in (":=", "where") or (_opens_arm(token) and not matching):
                return self.rest[self.rest.index(token) :]
        return []

    @cached_property
    def locals(self) -> dict[str, list[Token]]:
        """Its `let rec` and `where` definitions, each with the tokens indented under it."""
        found: dict[str, list[Token]] = {}
        margin = None
        for index, (before, token) in enumerate(pairwise(self.body), 1):
            if before.text == "where" and index > 1:
                margin = token.column
            listed = token.column == margin and (token.opens_line or before.text == "where")
            if token.kind == "word" and (listed or before.text == "rec"):
                left = token.column if listed else self.body[index - 2].column
                later = self.body[index + 1 :]
                ends = (n for n, t in enumerate(later) if _ends_local(t, left))
                found[token.text] = later[: next(ends, len(later))]
        return {name: found[name] for name in found if not name.endswith("_by")}


def split(text: str, starts: Set[int] = frozenset()) -> list[Piece]:
    """Split `text` into pieces, up to and including any `#exit`.

    `starts` has the offsets at which Lean says that commands begin.
    """
    tokens = code(text)
    heads = [(_first_modifier(tokens, index), index) for index in _keywords(tokens, starts)]
    pieces = []
    for (first, keyword), (end, _) in pairwise([*heads, (len(tokens), 0)]):
        pieces.append(Piece(tokens[first:end], tokens[keyword]))
        if tokens[keyword].text == "#exit":
            break
    _name(pieces)
    _group(pieces, tokens[heads[0][0] - 1].end if heads and heads[0][0] else 0)
    return pieces


def is_quoted(tokens: Sequence[Token], index: int) -> bool:
    """Whether a word is only a name, as in `.sorry`."""
    before = tokens[index - 1]
    return before.text in (".", "`") and before.end == tokens[index].start


def _keywords(tokens: Sequence[Token], starts: Set[int]) -> Iterator[int]:
    """The index of each command's keyword."""
    depth, margin, line_margin, current, due = 0, 0, 0, "", False
    for index, token in enumerate(tokens):
        before = tokens[index - 1].text if index else ""
        line_margin = token.column if token.opens_line else line_margin
        known = token.kind == "word" and (token.text in COMMANDS or token.text[0] == "#")
        # A bracket that a syntax error left open must not swallow the rest of the file.
        if token.start in starts or (token.text in DECLARING and not token.column):
            depth = 0
        due = due or token.start in starts
        if depth or token.text in _MODIFIERS or token.text == "@[" or token.text[:3] == "/--":
            begins = False
        elif token.text in DECLARING:
            begins = before not in ("deriving", "class") and not is_quoted(tokens, index)
        else:
            leads = token.opens_line or before in _MODIFIERS or tokens[index - 1].kind == "doc"
            outside = current not in DECLARING or line_margin <= margin
            follows_in = before == "in" and current not in DECLARING
            is_command = known and ((leads and outside) or follows_in)
            begins = due or token.text[:3] == "/-!" or is_command
            if current in DECLARING and not due and _is_tactic_prefix(tokens, index):
                begins = False
        if begins:
            yield index
            margin, current, due = line_margin, token.text, False
        elif token.text in DECLARING:
            due = False
        depth = max(depth + (token.text in OPENING) - (token.text in CLOSING), 0)


def _is_tactic_prefix(tokens: Sequence[Token], index: int) -> bool:
    """Whether the token starts an `open ... in` or `set_option ... in` that no command follows."""
    if tokens[index].text not in ("open", "set_option"):
        return False
    for later in range(index + 1, len(tokens) - 1):
        if tokens[later].opens_line:
            break
        if tokens[later].text == "in":
            after = tokens[later + 1]
            known = after.text in COMMANDS | _MODIFIERS or after.text[0] in "#@"
            return not known and after.kind != "doc"
    return False


def _first_modifier(tokens: Sequence[Token], index: int) -> int:
    while index:
        before = tokens[index - 1]
        if before.text in _MODIFIERS or before.text.startswith("/--"):
            index -= 1
        elif before.text == "]" and tokens[opening := _opening(tokens, index - 1)].text == "@[":
            index = opening
        else:
            break
    return index


def _opening(tokens: Sequence[Token], index: int) -> int:
    depth = 0
    while index and (depth := depth + _closes(tokens[index])):
        index -= 1
    return index


def _closes(token: Token) -> int:
    return (token.text in CLOSING) - (token.text in OPENING)


def _opens_arm(token: Token) -> bool:
    return token.text == "|" and token.opens_line


def _ends_local(token: Token, margin: int) -> bool:
    return token.opens_line and token.column <= margin and token.text != "|"


def _name(pieces: Sequence[Piece]) -> None:
    scopes: list[str] = []
    for piece in pieces:
        piece.namespace = ".".join(filter(None, scopes))
        rest = [token for token in piece.rest if token.text not in DECLARING]
        if [token.text for token in rest[:2]] == ["(", "priority"]:
            rest = list(outermost(rest))[2:]
        written = rest[0].text if rest and rest[0].kind == "word" else ""
        parts = written.split(".")
        if piece.kind == "namespace":
            scopes += parts
        elif piece.kind in ("section", "mutual"):
            scopes += [""] * len(parts)
        elif piece.kind == "import":
            scopes.clear()
        elif piece.kind == "end":
            del scopes[-len(parts) :]
        elif written and piece.kind != "example":
            full = ".".join(filter(None, [piece.namespace, written]))
            piece.name = full.rpartition("_root_.")[2]


def _group(pieces: Sequence[Piece], gap: int) -> None:
    block: list[Piece] = []
    mutual = False
    for piece in pieces:
        block.append(piece)
        mutual = piece.kind == "mutual" or (mutual and piece.kind != "end")
        if (mutual or piece.tokens[-1].text == "in") and piece is not pieces[-1]:
            continue
        for member in block:
            member.command, member.gap, member.block = range(block[0].start, piece.end), gap, block
        block, gap = [], piece.end
