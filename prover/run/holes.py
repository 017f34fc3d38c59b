"""Which files could have a hole, going by their text. Only those are shown to Lean."""

import re
from collections.abc import Iterable
from pathlib import Path

from prover import files
from prover.lean.modules import Modules

_STOP = re.compile(r"(?:^|\bby|[·;]|=>)[ \t]*stop\b", re.MULTILINE)
_SYNTAX = re.compile(r"\b(?:macro|macro_rules|notation|elab|elab_rules)\b")
# A tactic that is the default of an argument or a field is run where that is left out.
_DEFAULT = re.compile(r"(?:[({]|^[ \t]+)[\w' ]{1,80}:.{1,200}:= *by\b.{0,80}(?:sorry|admit)", re.M)


def may_have_holes(text: str) -> bool:
    return "sorry" in text or "admit" in text or bool(_STOP.search(text))


def borrowers(sources: Iterable[Path], modules: Modules) -> set[Path]:
    """Those of `sources` that import a file which could give them a hole without the word."""
    sources = set(sources)
    imported = modules.upstream(*sources)
    return sources & modules.downstream(each for each in imported if may_lend(files.glance(each)))


def may_lend(text: str) -> bool:
    """Whether the file could put a `sorry` into those that import it."""
    sorried = may_have_holes(text) or "Sorry" in text
    return sorried and bool(_SYNTAX.search(text) or _DEFAULT.search(text))
