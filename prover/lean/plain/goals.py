"""A goal as a place in a declaration and the steps that lead to it, which each attempt repeats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from prover.lean.plain import document, tokens
from prover.lean.plain.commands import Piece
from prover.lean.plain.facts import axioms_in
from prover.lean.plain.file import File
from prover.lean.plain.holes import Hole
from prover.lean.plain.lean import Lean
from prover.lean.plain.messages import Message
from prover.lean.plain.states import State, separate

LATER = "_lemmabot_later"
"""An axiom that closes the goals an attempt is not about, so that any `sorryAx` is its own."""
SKIP = f"exact @{LATER} _"
_LEMMA = "_lemmabot_lemma"
_PREAMBLE = f"""axiom _root_.{LATER} {{p : Prop}} : p
set_option warningAsError false
set_option pp.all false
set_option linter.unusedVariables false
"""
_MARK = "\0"
_MAX_OVERHEAD = 200_000


class Failed(Exception):
    """An attempt failed. The message is Lean's error, `timeout`, or a reason of our own."""


@dataclass(eq=False)
class HeldGoal:
    file: File
    piece: Piece
    hole: Hole | None
    """The goal's hole, or None if the goal is stated as a theorem of its own, above `piece`."""
    signature: str = ""
    name: str = _LEMMA
    """The name of that theorem. Its namespace is open in it, as that of `piece` is in `piece`."""
    renamed: tuple[str, ...] = ()
    """The names that `signature` gives to hypotheses which are hidden at the hole."""
    otherwise: HeldGoal | None = None
    """The same goal in more detail, in case Lean cannot read `signature`."""
    steps: tuple[str, ...] = ()
    assumed: Mapping[str, str] = field(default_factory=dict)
    """The lemmas that `steps` use: signatures by name."""
    state: State | None = None
    axioms: frozenset[str] = frozenset()
    """The axioms that the declaration has before any script is run on the goal."""
    overhead: int = 400
    """The heartbeats allowed for reaching the goal. Raised when they turn out to be too few."""

    @property
    def above(self) -> str:
        return self.file.text[: self.piece.command.start] + _PREAMBLE

    def restating(self, shown: str) -> HeldGoal:
        """The goal that Lean printed, as a theorem of its own."""
        state = State.read(shown, self.file.names)
        written = self.piece.name.removeprefix(f"{self.piece.namespace}.")
        name = ".".join([*written.split(".")[:-1], _LEMMA])
        return replace(self.stating(state.signature()), name=name, renamed=state.renamed)

    def stating(self, signature: str) -> HeldGoal:
        return HeldGoal(self.file, self.piece, None, signature)


@dataclass(frozen=True)
class Answer:
    messages: list[Message]
    """The messages about the script, with offsets into it."""
    errors: list[Message]
    """All errors, inside the script or not."""
    left: list[str]
    axioms: frozenset[str]

    def checked(self) -> Answer:
        if self.errors:
            raise Failed("\n".join(error.text for error in self.errors))
        return self


def attempt(
    lean: Lean,
    goal: HeldGoal,
    script: str,
    *,
    heartbeats: int,
    seconds: float,
    lemmas: Mapping[str, str] | None = None,
) -> Answer:
    """Run `script` on the goal, assuming `lemmas`, which are signatures by name.

    Raises `Failed` if time runs out, or if the declaration is gone without an error.
    """
    lemmas = {**goal.assumed, **(lemmas or {})}
    assumed = "".join(f"private axiom {name} {text}\n" for name, text in lemmas.items())
    steps = [*goal.steps, f"{_MARK}{script}{_MARK}", f"all_goals {_MARK}trace_state"]
    command, name = _command(goal, [*steps, f"all_goals {SKIP}"])
    while True:
        limit = f"set_option maxHeartbeats {heartbeats + goal.overhead}\n"
        head, placed, between, rest = f"{assumed}{limit}{command}\n".split(_MARK)
        text = f"{head}{placed}{between}{rest}"
        said = lean.attempt(goal.above, f"{text}#print axioms _root_.{name}\n", seconds)
        if said is None:
            raise Failed("timeout")
        own = range(len(head), len(head + placed))
        errors = [message for message in said if message.is_error]
        starved = errors and all("heartbeats" in e.text and e.start < own.start for e in errors[:1])
        if not starved or goal.overhead > _MAX_OVERHEAD or heartbeats > 4 * goal.overhead:
            break
        goal.overhead *= 4
    margin = len(head) - head.rfind("\n") - 1

    def within(offset: int) -> int:
        before = placed[: max(offset - own.start, 0)]
        return len(before) - margin * before.count("\n")

    axioms = axioms_in("\n".join(m.text for m in said if m.start == len(text)))
    if axioms is None and not errors:
        raise Failed("the declaration is gone")
    return Answer(
        [replace(m, start=within(m.start), end=within(m.end)) for m in said if m.start in own],
        [replace(m, start=within(m.start), end=within(m.end)) for m in errors],
        separate("\n".join(m.text for m in said if m.start == own.stop + len(between))),
        axioms or frozenset(),
    )


def successors(goal: HeldGoal, script: str, answer: Answer) -> list[HeldGoal]:
    """The goals that a script left, each with all its hypotheses named."""
    found, count = [], len(answer.left)
    for index, shown in enumerate(answer.left):
        state = State.read(shown, goal.file.names)
        steps = [*goal.steps, script]
        if count > 1:
            steps += [f"rotate_left {index + 1}", *[SKIP] * (count - 1)]
        if state.renamed:
            steps.append(f"rename_i {' '.join(state.renamed)}")
        overhead = goal.overhead + 200
        found.append(
            replace(goal, steps=tuple(steps), state=state, axioms=answer.axioms, overhead=overhead)
        )
    return found


def _command(goal: HeldGoal, steps: Sequence[str]) -> tuple[str, str]:
    """The goal's command with `steps` in its hole and no other hole left, and the declared name."""
    if not goal.hole:
        script = "\n".join(steps).replace("\n", "\n  ")
        full = f"{goal.piece.namespace}.{goal.name}".lstrip(".")
        return f"private theorem {goal.name} {goal.signature} := by\n  {script}", full
    piece, text = goal.piece, goal.file.text
    [(_, name)], edits = document.naming([piece], {0} if piece.kind == "example" else set())
    edits += document.unguarded(piece.block)
    for member in piece.block:
        for hole in goal.file.holes.get(member, []):
            edits.append(hole.holding(steps if hole is goal.hole else [SKIP]))
    start = text.rfind("\n", 0, piece.command.start) + 1
    source = " " * (piece.command.start - start) + text[piece.command.start : piece.command.stop]
    return tokens.replace(source, [(a - start, b - start, new) for a, b, new in edits])[0], name
