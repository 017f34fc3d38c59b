"""Runs guesses on states of a loop: those it reaches, and near misses that it does not."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

from prover.builtin.goal import Goal
from prover.builtin.invariants.loops import Loop, element_type, parts_of, tuple_of
from prover.builtin.terms import Kind, Term, call, make, var
from prover.refuter import Column

REACHED_STATES = 200
MIXED_STATES = 600
CHALLENGE_STATES = 200


@dataclass(eq=False)
class Fact:
    """A guess that held on every reached state. Its masks have a bit for each sampled state."""

    term: Term
    cost: float
    fails: int = 0
    fails_next: int = 0
    """Where it fails after one more step."""


@dataclass
class Table:
    facts: list[Fact]
    wrong: int = 0
    """The states from which the loop ends with the claim false."""
    states: int = 0


@dataclass
class _Context:
    """Values to draw at random, and the definitions that make a loop's state of them."""

    binders: list[str] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)

    def define(self, values: Mapping[Term, Term], suffix: str = "") -> None:
        self.definitions |= {v.name + suffix: value.text for v, value in values.items()}

    async def hold(self, goal: Goal) -> str | None:
        lets = "".join(f"let {name} := {value}; " for name, value in self.definitions.items())
        intros = len(self.binders) + len(self.definitions)
        reply = await goal.ask(
            "claim", claim=f"∀ {' '.join(self.binders)}, {lets}True", intros=intros
        )
        return reply.get("goal")


class Samples:
    def __init__(self, goal: Goal, loop: Loop) -> None:
        self.goal = goal
        self.loop = loop
        self._next = {v: var(f"{v.name}'next", v.type) for v in [*loop.state, *loop.ghosts]}
        self._ending = self._unchecked(goal.target.swap({loop.result: loop.resumed}))
        self._step, self._onward = self._unchecked(loop.step), self._unchecked(loop.onward)

    async def sift(self, guesses: Mapping[Term, float]) -> list[Fact]:
        """The guesses, given with their costs, that hold on all reached states.

        One that fails only while a variable has its first value, or only after, is weakened.
        """
        pairs = zip(self.loop.state, self.loop.start, strict=True)
        firsts = [(v, s) for v, s in pairs if v not in self.loop.steady and not s.free]
        guards = [make("{0} = {1}", *pair) for pair in firsts]
        guards += [make("{0} ≠ {1}", v, s) for v, s in firsts if v.type != "Nat"]
        context = self._reached()
        context.define(self._parts("loop'now"))
        context.define(self.loop.ghosts)
        columns = await self._run(context, [*guards, *guesses], REACHED_STATES)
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
        return [Fact(guess, cost) for guess, cost in kept.items() if not _weaker(guess, kept)]

    async def measure(self, table: Table) -> None:
        """Add states that mix the parts of reached ones with each other and with random values."""
        context = self._reached()
        context.binders += ["(loop'other : Fin 5)", "(loop'past : Fin 4)"]
        context.definitions["loop'then"] = self._repeat(self._onward, "loop'other.val")
        now, then = self._parts("loop'now"), self._parts("loop'then")
        for v in self.loop.state:
            choices = [now[v].text, now[v].text, then[v].text]
            if v not in self.loop.steady:
                context.binders.append(f"({v.name}'any : {v.type})")
                choices += [f"{v.name}'any", *_nudges(v, now[v].text, context.binders)]
            context.binders.append(f"({v.name}'pick : Fin {len(choices)})")
            tests = [f"if {v.name}'pick.val = {n} then {c} else" for n, c in enumerate(choices[1:])]
            value = " ".join([f"if loop'past.val = 3 then {then[v].text} else", *tests, choices[0]])
            context.definitions[v.name] = f"({value} : {v.type})"
        context.define(self.loop.ghosts)
        await self._extend(table, context, MIXED_STATES)

    async def challenge(self, table: Table, invariant: Sequence[Fact]) -> bool:
        """Look among states made to meet `invariant` for ones that break it, and add them."""
        context = self._meeting([fact.term for fact in invariant])
        trial = Table([Fact(fact.term, fact.cost) for fact in invariant])
        await self._extend(trial, context, CHALLENGE_STATES)
        broken = bool(trial.wrong) or any(fact.fails_next for fact in trial.facts)
        if broken:
            await self._extend(table, context, CHALLENGE_STATES)
        return broken

    async def decreasing(self, invariant: Sequence[Term], measures: Sequence[Term]) -> list[Term]:
        """The first of `measures`, if any, that each step from within `invariant` makes smaller."""
        context = self._meeting(invariant)
        self._add_next(context)
        now = tuple_of(self.loop.state)
        template = "{0} = {1} ∨ {2} < {3}"
        claims = [
            make(template, now, now.swap(self._next), m.swap(self._next), m) for m in measures
        ]
        columns = await self._run(context, claims, CHALLENGE_STATES)
        return [m for m, c in zip(measures, columns, strict=True) if c.holds and not c.fails][:1]

    def _meeting(self, invariant: Sequence[Term]) -> _Context:
        claims = [*self.loop.given, *self.loop.promises.values(), *invariant]
        binders = [f"({v.name} : {v.type})" for v in [*self.loop.ghosts, *self.loop.state]]
        return _Context(binders + [f"(loop'inv{n} : {c.text})" for n, c in enumerate(claims)])

    def _add_next(self, context: _Context) -> None:
        context.definitions["loop'next"] = f"({self._step.text} : {tuple_of(self.loop.state).type})"
        following = self._parts("loop'next")
        context.define(following, "'next")
        context.define({g: value.swap(following) for g, value in self.loop.ghosts.items()}, "'next")

    async def _extend(self, table: Table, context: _Context, states: int) -> None:
        self._add_next(context)
        terms = [form for fact in table.facts for form in (fact.term, fact.term.swap(self._next))]
        promised = reduce(partial(call, "And"), self.loop.promises.values(), make("True"))
        ending, kept, *columns = await self._run(context, [self._ending, promised, *terms], states)
        table.wrong |= (ending.fails & ~kept.fails) << table.states
        for fact, now, later in zip(table.facts, columns[::2], columns[1::2], strict=True):
            fact.fails |= now.fails << table.states
            fact.fails_next |= (later.fails & ~kept.fails) << table.states
        table.states += states

    async def _run(self, context: _Context, terms: Sequence[Term], states: int) -> list[Column]:
        if not (held := await context.hold(self.goal)):
            return [Column() for _ in terms]
        return await self.goal.tree.checker.evaluate(held, [t.text for t in terms], inputs=states)

    def _unchecked(self, term: Term) -> Term:
        """`term` for any state, with a stand-in for each proof: these are run, not checked."""
        promises = self.loop.promises
        return term.rewrite(
            lambda t: make("lcProof") if t.kind == Kind.PROOF or t in promises else None
        )

    def _reached(self) -> _Context:
        time = "(loop'time.val + loop'time.val / 4 * 9)"
        return _Context(["(loop'time : Fin 5)"], {"loop'now": self._repeat(self._step, time)})

    def _repeat(self, step: Term, times: str) -> str:
        type = tuple_of(self.loop.state).type
        unpacked = step.swap(self._parts("loop'state"))
        function = f"fun (loop'state : {type}) => ({unpacked.text} : {type})"
        return f"Nat.repeat ({function}) {times} {tuple_of(self.loop.start).text}"

    def _parts(self, name: str) -> dict[Term, Term]:
        state = self.loop.state
        return dict(zip(state, parts_of(var(name, tuple_of(state).type), state), strict=True))


def _weaker(guess: Term, others: Container[Term]) -> bool:
    """It is a comparison whose sharper form is among the `others`."""
    sharper = [("≤", "<"), ("≤", "="), ("≥", "=")] if guess.kind == Kind.TEXT else []
    return any(
        weak in guess.name and make(guess.name.replace(weak, strong), *guess.args) in others
        for weak, strong in sharper
    )


def _nudges(variable: Term, value: str, binders: list[str]) -> list[str]:
    """Values that differ only a little from a reached one."""
    if variable.type in ("Nat", "Int"):
        return [value, f"{value} + 1", f"{value} - 1"]
    if variable.head_type in ("List", "Array"):
        name, write = variable.name, "set" if variable.head_type == "List" else "setIfInBounds"
        binders += [f"({name}'at : Fin 3)", f"({name}'new : {element_type(variable)})"]
        return [f"{value}.{write} {name}'at.val {name}'new"] * 2
    return []
