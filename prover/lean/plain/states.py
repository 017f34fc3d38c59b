"""A goal as Lean prints it."""

import hashlib
import itertools
import re
from collections.abc import Set
from dataclasses import dataclass

from prover.lean.plain.tokens import NAME, code, outermost

_HIDDEN = re.compile(rf"({NAME.pattern})✝[⁰¹²³⁴⁵⁶⁷⁸⁹]*")
_CLAIM = re.compile(r"[=≠<>≤≥∈∉∧∨¬↔∀∃∣⊆]|\b(?:True|False)\b")


@dataclass(frozen=True)
class Local:
    name: str
    type: str
    value: str | None
    is_instance: bool = False


@dataclass(frozen=True)
class State:
    text: str
    """The printed goal, without its `case` line and with the names that `renamed` gives."""
    locals: tuple[Local, ...]
    target: str
    renamed: tuple[str, ...]
    """What `rename_i` is to call the hypotheses that a script could not otherwise mention."""

    @classmethod
    def read(cls, shown: str, taken: Set[str] = frozenset()) -> State:
        """Parse a printed goal, and give its hidden hypotheses new names that are not `taken`."""
        shown = re.sub(r"\Acase .*\n", "", shown.strip())
        used, names = {*taken, *NAME.findall(_HIDDEN.sub("", shown))}, {}
        for name, rest in _entries(shown)[0]:
            if hidden := _HIDDEN.fullmatch(name):
                stem = _stem(hidden[1], rest)
                choices = itertools.chain([stem], (f"{stem}{n}" for n in itertools.count(1)))
                names[name] = next(choice for choice in choices if choice not in used)
                used.add(names[name])
        text = _HIDDEN.sub(lambda hidden: names.get(hidden[0], hidden[0]), shown)
        entries, target = _entries(text)
        return cls(text, tuple(_local(*entry) for entry in entries), target, tuple(names.values()))

    @property
    def digest(self) -> str:
        return hashlib.sha256(" ".join(self.text.split()).encode()).hexdigest()[:16]

    @property
    def size(self) -> int:
        return len(code(self.target)) // 2 + sum(len(code(x.type)) // 2 for x in self.locals)

    @property
    def arguments(self) -> list[str]:
        return [local.name for local in self.locals if not (local.value or local.is_instance)]

    def signature(self) -> str:
        """The goal as the binders and type that follow a theorem's name.

        Lean may read that text as another statement, or fail to read it.
        """
        binders, lets = [], []
        for local in self.locals:
            if local.value:
                lets.append(f"let {local.name} : {local.type} := {local.value}; ")
                continue
            binder = f"{local.name} : {''.join(lets)}{local.type}"
            binders.append(f"[{binder}] " if local.is_instance else f"({binder}) ")
        signature = f"{''.join(binders)}: {''.join(lets)}{self.target}"
        return re.sub(r"\b(Type|Sort) u_\d+", r"\1 _", signature)


def separate(shown: str) -> list[str]:
    """Split a message into its goals. Lean joins all that `trace_state` prints at one place."""
    return re.findall(r"(?:^(?!⊢).+\n)*^⊢.*(?:\n .*)*", shown, re.MULTILINE)


def _entries(text: str) -> tuple[list[tuple[str, str]], str]:
    """Split a goal into its locals, each with what follows its colon, and its target.

    Only locals and the target start in column 0.
    """
    *lines, target = re.split(r"\n(?=\S)", text)
    split = (re.split(r"\s:\s", line, maxsplit=1) for line in lines)
    entries = [(name, parts[-1]) for parts in split for name in parts[0].split()]
    return entries, _on_one_line(target.removeprefix("⊢"))


def _local(name: str, rest: str) -> Local:
    is_instance = bool(re.fullmatch(r"inst\d*", name))
    for token in outermost(code(rest)):
        if token.text in ("let", "have"):
            break
        if token.text == ":=":
            type, value = _on_one_line(rest[: token.start]), _on_one_line(rest[token.end :])
            return Local(name, type, value, is_instance)
    return Local(name, _on_one_line(rest), None, is_instance)


def _on_one_line(term: str) -> str:
    """Join the lines of `term`, or only indent them if its layout may have a meaning."""
    if "\n" in term.strip() and re.search(r'\b(?:match|do)\b|"', term):
        return "\n  " + term.strip("\n").replace("\n", "\n  ")
    return re.sub(r"\s*\n\s*", " ", term.strip())


def _stem(written: str, type: str) -> str:
    if written.startswith("ih") or written.endswith("_ih"):
        return "ih"
    if _CLAIM.search(type):
        return "h"
    return written if re.fullmatch(r"[^\W\d_]\w*", written) else "x"
