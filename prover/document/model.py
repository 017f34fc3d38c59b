"""What Lean found in a file. Offsets count code points of the text as it was read."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from prover.document.text import Lines, Span


@dataclass(frozen=True, kw_only=True)
class Message:
    span: Span
    line: int
    severity: str
    """`error`, `warning` or `information`."""
    kind: str
    """For a linter, the name of its option."""
    text: str

    @property
    def is_about_sorry(self) -> bool:
        return self.kind == "hasSorry"

    @property
    def is_error(self) -> bool:
        """Code did not compile. `warningAsError` does not make a sorry or a lint count as that."""
        return self.severity == "error" and not self.is_about_sorry and "linter." not in self.kind

    @property
    def headline(self) -> str:
        return " ".join(self.text.partition("\n\n")[0].split())[:200]


@dataclass(frozen=True, kw_only=True)
class Hole:
    """A `sorry`, `admit` or `exact sorry`."""

    span: Span
    line: int
    goals: tuple[str, ...]
    """Held goals: several if the text is run several times, as after `<;>`."""
    tactic: bool
    data: bool
    bare: bool
    """It is a step of a tactic sequence, or a term where `by` needs no parentheses."""
    alone: bool
    """It is the only step of its sequence."""
    crowded: bool
    """Other goals wait behind its own."""
    anchor: int
    """Where the step, arm, field or declaration around it starts."""
    spare: tuple[str, ...]
    """Section hypotheses in scope, which would enter the signature if a proof used them."""
    waits: bool
    """Its goal mentions another `sorry` of the declaration."""
    needs: frozenset[str]
    """The unfinished declarations that its goal mentions."""

    @property
    def goal(self) -> str:
        return self.goals[0]


class Use(NamedTuple):
    """Where a definition stands in the source."""

    module: str
    line: int
    end_line: int


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """A top-level declaration, with its `where` and `let rec` parts.

    The fields with defaults are known only for those that are unfinished, in a held document.
    """

    file: Path
    name: str
    span: Span
    line: int
    """The line of its keyword."""
    end_line: int
    keyword: int
    command: Span
    """With any `mutual`, `open ... in` or `#guard_msgs in` around it."""
    gap: int
    """Where the command before it ends."""
    exists: bool
    unfinished: bool
    """It has a `sorry` of its own: written, from a macro, or left by an error."""
    axioms: frozenset[str]
    unproved: frozenset[str]
    """The other unfinished declarations that it depends on."""
    holes: tuple[Hole, ...] = ()
    statement: str | None = None
    """If it is a proposition, a held goal that states it at the end of the file."""
    key: str = ""
    uses: tuple[Use, ...] = ()
    """The project's definitions that its statement and goals depend on."""
    omit: tuple[str, ...] = ()
    """Section variables that would enter a helper theorem stated above it."""


@dataclass(frozen=True, kw_only=True)
class Document:
    id: str
    text: str
    lines: Lines
    declarations: list[Declaration]
    messages: list[Message]
    commands: int
    changed: list[str]
    """After a check, the declarations that are gone or mean something else."""
    seconds: float

    def errors_in(self, span: Span) -> list[Message]:
        return [m for m in self.messages if m.is_error and m.span.start in span]
