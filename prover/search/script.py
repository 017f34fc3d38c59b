"""Word-level edits of tactic scripts. Whatever comes out is checked by Lean again."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

# The first component of a name: `h` in `h.1`, but not in `List.h`.
_WORD = re.compile(r"(?<![\w.'])(?<![\w'][!?])[^\W\d][\w'!?]*")
LIST = r"(?: \[(?P<arguments>(?:[^\[\]]|\[[^\]]*\])*)\])?"
"""The pattern of a tactic's arguments, if it has any."""
_AUTOMATION = re.compile(rf"^(?P<head>(?:simp_all|simp|grind)\b(?: \([^)]*\)| only)*){LIST}", re.M)
# What follows one of these must stay to the right of where it starts.
_OPENS_BLOCK = re.compile(r" by |\| |\b(?:case|next) ")


def words(script: str) -> set[str]:
    return set(_WORD.findall(script))


def rename(script: str, names: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: names.get(word[0], word[0]), script)


def apply_edits(script: str, edits: Iterable[Mapping[str, Any]]) -> str:
    """Apply the bridge's edits, which count bytes. Of two that overlap, the later one wins."""
    data = script.encode()
    limit = len(data)
    for edit in sorted(edits, key=lambda edit: edit["start"], reverse=True):
        if edit["stop"] <= limit:
            data = data[: edit["start"]] + edit["text"].encode() + data[edit["stop"] :]
            limit = edit["start"]
    return data.decode()


def call(tactic: str, arguments: Iterable[str]) -> str:
    """`tactic [a, b]`, or the bare tactic."""
    listed = ", ".join(dict.fromkeys(arguments))
    return f"{tactic} [{listed}]" if listed else tactic


def split_call(script: str) -> tuple[str, list[str]]:
    """The reverse of `call`, for arguments that have no comma in them."""
    tactic, _, listed = script.partition(" [")
    return tactic, listed[:-1].split(", ") if listed else []


def items(listed: str | None) -> tuple[str, ...]:
    """The items of a list, parted at the commas that are in no bracket."""
    found, depth = [""], 0
    for character in listed or "":
        if character in "([{⟨":
            depth += 1
        elif character in ")]}⟩":
            depth -= 1
        if character == "," and not depth:
            found.append("")
        else:
            found[-1] += character
    return tuple(item.strip() for item in found if item.strip())


def at(tactic: str, places: Sequence[str]) -> str:
    """`tactic at h ⊢`, or the bare tactic if the target is its only place."""
    return tactic if list(places) == ["⊢"] else f"{tactic} at {' '.join(places)}"


def argument(text: str) -> str:
    """A term's text as an argument: on one line, and in parentheses if it needs them."""
    text = " ".join(text.split())
    return f"({text})" if " " in text or text[0] in "-↑!¬~" else text


def bare(text: str) -> str:
    """An `argument` without the parentheses that were put around it."""
    return text[1:-1] if text.startswith("(") and " " in text else text


def without(script: str, theorems: Set[str]) -> str | None:
    """The script with `theorems` kept from its `simp` and `grind`.

    None if that changes nothing, or if it names one of them anywhere but in a list of arguments.
    """
    names = {name.rpartition(".")[2] for name in theorems}

    def named(argument: str) -> str:
        last = argument.split()[-1].lstrip("!←")
        return "" if last.startswith("-") else last.rpartition(".")[2]

    def avoiding(found: re.Match[str]) -> str:
        given = items(found["arguments"])
        kept = [argument for argument in given if named(argument) not in names]
        # One that was given is just left out, since `grind` refuses to erase what it does not have.
        unnamed = (t for t in sorted(theorems) if t.rpartition(".")[2] not in map(named, given))
        erased = [] if found["head"].endswith("only") else [f"-{name}" for name in unnamed]
        return call(found["head"], [*erased, *kept])

    changed = _AUTOMATION.sub(avoiding, script)
    unerased = re.sub(r"-[^\s,\]]+", "", changed)
    is_named = any(name in words(unerased.replace(".", " ")) for name in names)
    return None if changed == script or is_named else changed


def wrap(script: str, width: int = 92) -> str:
    """Break each over-long line before its motives, or after the commas of its list."""
    lines = []
    for line in script.split("\n"):
        margin = " " * (len(line) - len(line.lstrip(" ·")) + 2)
        if len(line) > width and line.lstrip(" ·").startswith("induction "):
            line = line.replace(" (motive", f"\n{margin}  (motive")
        while len(line) > width and "]" in line and not _OPENS_BLOCK.search(line):
            head, comma, _ = line[:width].rpartition(", ")
            if not comma or not ("[" in head or head.startswith(margin)):
                break
            lines.append(head + ",")
            line = margin + line[len(head) + 2 :]
        lines.append(line)
    return "\n".join(lines)


def indent(script: str, first: str = "  ") -> str:
    """Indent by two columns, which on the first line hold `first`."""
    return first + script.replace("\n", "\n  ")
