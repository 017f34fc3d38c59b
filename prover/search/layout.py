"""Lays out a tactic and the proofs of the goals that it leaves, as a person would."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from prover.search.node import Case
from prover.search.script import indent, words

WIDTH = 85
_INDUCTIONS = ("induction ", "fun_induction ")
# Tactics whose goals are named after the constructors or the fields of a type.
_BY_TYPE = ("constructor", "rcases ", "cases ")
_MADE_UP_TAG = re.compile(
    r"(?:case|h_|refine_)\d+|isTrue|isFalse|pos|neg|in[lr]|left|right|mpr?|[ah]"
)


@dataclass(frozen=True)
class Arm:
    """One of a tactic's goals, and its proof."""

    case: Case
    script: str

    @property
    def mentioned(self) -> list[str]:
        """The case's hidden names, with `_` for each that the proof does not mention."""
        used = words(self.script)
        return [name if name in used else "_" for name in self.case.hidden]

    @property
    def needs_names(self) -> bool:
        return any(name != "_" for name in self.mentioned)


def label(case: Case) -> str:
    """The case's name, unless a tactic made that up and it says nothing to a reader."""
    return case.tag if case.tag.isidentifier() and not _MADE_UP_TAG.fullmatch(case.tag) else ""


def is_induction(script: str) -> bool:
    """Whether the script's last line is an induction."""
    return script.rpartition("\n")[2].startswith(_INDUCTIONS)


def by_position(head: str, arms: Sequence[Arm]) -> str:
    """The tactic and a bullet for each goal, with `rename_i` for all its hidden names."""
    scripts = [_renaming(arm.case.hidden, arm.script) for arm in arms]
    if len(scripts) > 1:
        scripts = [indent(script, "· ") for script in scripts]
    return "\n".join([head, *scripts])


def with_hidden_names(arm: Arm) -> str:
    """The arm's proof, after a `rename_i` if it needs one."""
    return _renaming(_last_names(arm), arm.script)


def tidily(head: str, arms: Sequence[Arm]) -> str:
    """The tactic and its cases by name. The cases with the commonest proof share it."""
    if len(arms) <= 1 and not any(arm.needs_names for arm in arms):
        return "\n".join([head, *(arm.script for arm in arms)])
    shared = _commonest(arms)
    own = [arm for arm in arms if arm.needs_names or arm.script != shared]
    if not own:
        line = f"{head} <;> {shared}"
        is_simple = "\n" not in line and ";" not in head and "=>" not in head
        return line if is_simple and len(line) < WIDTH else f"{head}\n{_arm('all_goals', shared)}"
    last = head.rpartition("\n")[2]
    branches = last.startswith((*_INDUCTIONS, "cases ")) and "<;>" not in last
    tags = [arm.case.tag for arm in arms]
    has_tags = all(tags) and len(set(tags)) == len(tags)
    is_telling = last.startswith(_BY_TYPE) and all(label(arm.case) for arm in arms)
    if not has_tags or not (branches or is_telling or any(arm.needs_names for arm in arms)):
        return "\n".join([head, *map(_bullet, arms)])
    if branches and all(_is_positional(arm, last) for arm in own):
        head, others = f"{head} with", "| _ =>"
        lines = [_arm(f"| {' '.join([a.case.tag, *_first_names(a)])} =>", a.script) for a in own]
    else:
        others = "all_goals"
        lines = [_arm(f"case {' '.join([a.case.tag, *_last_names(a)])} =>", a.script) for a in own]
    if shared:
        lines.append(_arm(others, shared))
    return "\n".join([head, *lines])


def _commonest(arms: Sequence[Arm]) -> str:
    """The proof that saves the most lines by being written once. Empty if none is repeated.

    Open cases stay apart, since each needs a proof of its own.
    """
    counts = Counter(a.script for a in arms if not a.needs_names and "sorry" not in words(a.script))
    repeated = [script for script, count in counts.items() if count > 1]
    return max(repeated, key=lambda s: (counts[s] - 1) * len(s.split("\n")), default="")


def _is_positional(arm: Arm, tactic: str) -> bool:
    """Whether `| tag names` can give the names. `cases` drops the fields that it solves for."""
    if not arm.needs_names:
        return True
    return is_induction(tactic) and not set(arm.mentioned) & set(arm.case.implicit)


def _first_names(arm: Arm) -> list[str]:
    pairs = zip(arm.case.hidden, arm.mentioned, strict=True)
    names = [given for hidden, given in pairs if hidden not in arm.case.implicit]
    while names and names[-1] == "_":
        names.pop()
    return names


def _last_names(arm: Arm) -> list[str]:
    names = arm.mentioned
    while names and names[0] == "_":
        del names[0]
    return names


def _bullet(arm: Arm) -> str:
    if arm.needs_names:
        return _arm(f"next {' '.join(_last_names(arm))} =>", arm.script)
    return indent(arm.script, "· ")


def _arm(opening: str, script: str) -> str:
    if "\n" in script or len(opening + script) > WIDTH:
        return f"{opening}\n{indent(script)}"
    return f"{opening} {script}"


def _renaming(names: Sequence[str], script: str) -> str:
    return f"rename_i {' '.join(names)}\n{script}" if names else script
