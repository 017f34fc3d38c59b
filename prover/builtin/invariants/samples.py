"""Runs guesses on states of a loop: those it reaches, and near misses that it does not."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from prover.builtin.goal import Goal
from prover.builtin.invariants.loops import Loop, element_type, parts_of, tuple_of
from prover.builtin.terms import Kind, Term, make, var
from prover.refuter import Column

REACHED_STATES = 120
MIXED_STATES = 600


@dataclass(frozen=True, eq=False)
class Fact:
    """A guess that held on every reached state. Its masks are over the mixed states."""

    term: Term
    fails: int
    fails_next: int
    """Where it fails after one more step."""
    cost: float


class Samples:
    """Two held goals whose local definitions are the loop's state variables."""

    def __init__(self, goal: Goal, loop: Loop, reached: str, mixed: str) -> None:
        self.goal = goal
        self.loop = loop
        self.reached = reached
        self.mixed = mixed
        self._next = {v: var(f"{v.name}'next", v.type) for v in [*loop.state, *loop.ghosts]}

    @classmethod
    async def of(cls, goal: Goal, loop: Loop) -> Samples | None:
        held = []
        for mixed in (False, True):
            binders, definitions = _context(loop, mixed=mixed)
            lets = "".join(f"let {name} := {value}; " for name, value in definitions)
            claim = f"∀ {' '.join(binders)}, {lets}True"
            reply = await goal.ask("claim", claim=claim, intros=len(binders) + len(definitions))
            if "error" in reply:
                return None
            held.append(reply["goal"])
        return cls(goal, loop, *held)

    async def sift(self, guesses: Mapping[Term, float]) -> dict[Term, float]:
        """The guesses that hold on all reached states, each with its cost.

        One that fails only while a variable has its first value, or only after, is weakened.
        """
        pairs = zip(self.loop.state, self.loop.start, strict=True)
        firsts = [(v, s) for v, s in pairs if v not in self.loop.steady and not s.free]
        guards = [make("{0} = {1}", *pair) for pair in firsts]
        guards += [make("{0} ≠ {1}", v, s) for v, s in firsts if v.type != "Nat"]
        columns = await self._run(self.reached, [*guards, *guesses], REACHED_STATES)
        kept = {}
        for (guess, cost), column in zip(guesses.items(), columns[len(guards) :], strict=True):
            if column.holds and not column.fails:
                kept[guess] = cost
                continue
            for guard, where in zip(guards, columns, strict=False):
                about = guard.args[0] in guess.walk() and guess.size > 3
                if about and where.fails.bit_count() > 5 and not where.fails & ~column.holds:
                    kept[make("{0} ∨ {1}", guard, guess)] = cost + 1.5
                    break
        self.goal.tree.killed += len(guesses) - len(kept)
        return {guess: cost for guess, cost in kept.items() if not _weaker(guess, kept)}

    async def measure(self, guesses: Mapping[Term, float], claim: Term) -> tuple[list[Fact], int]:
        """The guesses that exclude some mixed state; and the states that end with `claim` false."""
        resumed = claim.swap({self.loop.result: self.loop.resumed})
        terms = [form for guess in guesses for form in (guess, guess.swap(self._next))]
        ending, *columns = await self._run(self.mixed, [resumed, *terms], MIXED_STATES)
        facts = [
            Fact(guess, now.fails, later.fails, cost)
            for (guess, cost), now, later in zip(
                guesses.items(), columns[::2], columns[1::2], strict=True
            )
            if now.fails and not later.error
        ]
        return facts, ending.fails

    async def _run(self, held: str, terms: Sequence[Term], inputs: int) -> list[Column]:
        return await self.goal.tree.checker.evaluate(held, [t.text for t in terms], inputs=inputs)


def _weaker(guess: Term, others: Container[Term]) -> bool:
    """It is a comparison whose sharper form is among the `others`."""
    sharper = [("≤", "<"), ("≤", "="), ("≥", "=")] if guess.kind == Kind.TEXT else []
    return any(
        weak in guess.name and make(guess.name.replace(weak, strong), *guess.args) in others
        for weak, strong in sharper
    )


def _context(loop: Loop, *, mixed: bool) -> tuple[list[str], list[tuple[str, str]]]:
    """Binders to draw at random, and the definitions that make a state of them."""
    whole = tuple_of(loop.state)
    packed = var("loop'state", whole.type)
    unpack = dict(zip(loop.state, parts_of(packed, loop.state), strict=True))
    start = tuple_of(loop.start).text

    def function(step: Term) -> str:
        return f"fun ({packed.name} : {whole.type}) => ({step.swap(unpack).text} : {whole.type})"

    binders = ["(loop'time : Fin 5)"]
    definitions = [
        ("loop'step", function(loop.step)),
        ("loop'now", f"Nat.repeat loop'step (loop'time.val + loop'time.val / 4 * 9) {start}"),
    ]
    now = parts_of(var("loop'now", whole.type), loop.state)
    if not mixed:
        definitions += [(v.name, value.text) for v, value in zip(loop.state, now, strict=True)]
        return binders, definitions + [(g.name, value.text) for g, value in loop.ghosts.items()]
    binders += ["(loop'other : Fin 5)", "(loop'past : Fin 4)"]
    definitions.append(
        ("loop'then", f"Nat.repeat ({function(loop.onward)}) loop'other.val {start}")
    )
    then = parts_of(var("loop'then", whole.type), loop.state)
    for v, here, there in zip(loop.state, now, then, strict=True):
        choices = [here.text, here.text, there.text]
        if v not in loop.steady:
            binders.append(f"({v.name}'any : {v.type})")
            choices += [f"{v.name}'any", *_nudges(v, here.text, binders)]
        binders.append(f"({v.name}'pick : Fin {len(choices)})")
        tests = "".join(
            f"if {v.name}'pick.val = {n} then {c} else " for n, c in enumerate(choices[1:])
        )
        tests = f"if loop'past.val = 3 then {there.text} else {tests}"
        definitions.append((v.name, f"({tests}{choices[0]} : {v.type})"))
    definitions += [(ghost.name, value.text) for ghost, value in loop.ghosts.items()]
    definitions.append(("loop'next", f"loop'step {whole.text}"))
    following = dict(
        zip(loop.state, parts_of(var("loop'next", whole.type), loop.state), strict=True)
    )
    definitions += [(f"{v.name}'next", value.text) for v, value in following.items()]
    definitions += [
        (f"{g.name}'next", value.swap(following).text) for g, value in loop.ghosts.items()
    ]
    return binders, definitions


def _nudges(variable: Term, value: str, binders: list[str]) -> list[str]:
    """Values that differ only a little from a reached one."""
    if variable.type in ("Nat", "Int"):
        return [value, f"{value} + 1", f"{value} - 1"]
    if variable.head_type in ("List", "Array"):
        name, write = variable.name, "set" if variable.head_type == "List" else "setIfInBounds"
        binders += [f"({name}'at : Fin 3)", f"({name}'new : {element_type(variable)})"]
        return [f"{value}.{write} {name}'at.val {name}'new"] * 2
    return []
