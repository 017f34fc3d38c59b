"""The ways to write a declaration's proofs into its file, the most readable first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from prover.document import splice
from prover.document.faults import unused_names
from prover.document.model import Declaration, Hole, Message
from prover.document.names import Names, distinct_helpers
from prover.document.text import Patch, shifted
from prover.results import Edit
from prover.search.proof import Proof

# How many of the proofs of a hole's goals are tried on all of them.
MAX_SHARED_SCRIPTS = 3


@dataclass(frozen=True)
class View:
    """A declaration as Lean sees it once some edits are made to the file."""

    own: Patch
    """Edits to the declaration itself."""
    shift: int
    """How much longer the edits to the commands above it made the text."""
    text: str
    declaration: Declaration
    is_whole: bool
    """Lean has read the file to its end."""


@dataclass(frozen=True)
class _Style:
    shared: int | None
    """Which goal's script serves all the goals of a hole. With None each has its own."""
    prepared: bool
    """Start by making Lean's goal the one that the search had."""
    guarded: bool


class Spelling:
    """Edits to the file as it was read, which put `proofs` in place of their holes."""

    def __init__(
        self,
        original: Declaration,
        view: View,
        proofs: Sequence[tuple[Hole, Sequence[Proof]]],
        names: Names,
        *,
        separate: bool = False,
    ) -> None:
        """With `separate`, no goal's proof is tried on the other goals of its hole."""
        self._original, self._view, self._proofs, self._names = original, view, proofs, names
        self._styles = self._all_styles(separate)
        self._style = next(self._styles)
        self._mentions: list[str] = []
        self._renamed = False
        self.edits = self._write()

    def try_another(self, faults: Sequence[Message]) -> bool:
        """Change `edits` in a way that may avoid these faults, if there is one."""
        mentions = [m for fault in faults for m in _mentions(fault) if m not in self._mentions]
        clash = any(re.search("already been declared|[Aa]mbiguous", f.text) for f in faults)
        if mentions:
            self._mentions += mentions
        elif clash and not self._renamed:
            self._renamed = True
            self._names.start_over()
        elif style := next(self._styles, None):
            self._style = style
        else:
            return False
        previous, self.edits = self.edits, self._write()
        return self.edits != previous or self.try_another(faults)

    def _all_styles(self, separate: bool) -> Iterator[_Style]:
        most = max((len(set(proofs)) for _, proofs in self._proofs), default=1)
        for shared in (*range(0 if separate else min(most, MAX_SHARED_SCRIPTS)), None):
            yield _Style(shared, prepared=False, guarded=False)
            yield _Style(shared, prepared=True, guarded=False)
        yield _Style(None, prepared=True, guarded=True)

    def _write(self) -> list[Edit]:
        scripts: list[tuple[Hole, str]] = []
        used: list[Proof] = []
        for hole, proofs in self._proofs:
            chosen = sorted(dict.fromkeys(proofs), key=lambda proof: -len(proof.script))
            if self._style.shared is not None:
                chosen = [chosen[self._style.shared % len(chosen)]]
            chosen = [self._names.adopt(proof) for proof in chosen]
            used += chosen
            steps = [] if scripts else list(self._mentions)
            if self._style.prepared and hole.spare:
                steps.append(f"clear {' '.join(hole.spare)}")
            if len(chosen) == 1:
                steps.append(chosen[0].script)
            else:
                steps += ["solve", *(splice.hang("| ", proof.script) for proof in chosen)]
            scripts.append((hole, "\n".join(steps)))
        own = self._view.own
        style = self._style
        fills = splice.fill(self._view.text, scripts, stated=style.prepared, guarded=style.guarded)
        helpers = splice.insert_helpers(own.before, self._original, distinct_helpers(used))
        edits = own.then(shifted(fills, -self._view.shift)) + helpers
        return Patch(own.before, edits).edits


def _mentions(fault: Message) -> list[str]:
    """Steps that use a hypothesis of the author's, where leaving it unused fails the build."""
    return [
        f"have _ : {name[1:-1]} := inferInstance" if name[0] == "[" else f"have _ := {name}"
        for name in unused_names(fault)
    ]
