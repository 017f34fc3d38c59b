"""Runs guesses on states of a loop: those it reaches, and near misses that it does not."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from prover.builtin.goal import Goal
from prover.builtin.invariants.layout import parts_of, tuple_of
from prover.builtin.invariants.loops import Loop
from prover.builtin.terms import build, types
from prover.builtin.terms.build import call, compare, number
from prover.builtin.terms.term import Term, var
from prover.builtin.terms.types import NAT
from prover.builtin.terms.wire import Binder, binders_for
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

    def gaps(self) -> int:
        """The states that meet all the facts, but end wrong or step out of them."""
        bad = reduce(or_, (fact.fails_next for fact in self.facts), self.wrong)
        return bad & ~reduce(or_, (fact.fails for fact in self.facts), 0)


@dataclass
class _Context:
    """Values to draw at random, and the definitions that make a loop's state of them."""

    binders: list[Binder] = field(default_factory=list)
    definitions: list[Binder] = field(default_factory=list)

    def draw(self, name: str, type: Term) -> Term:
        self.binders.append(Binder(name, type))
        return var(name, type)

    def pick(self, name: str, count: int) -> Term:
        """A number below `count`."""
        return call("Fin.val", self.draw(name, types.of("Fin", number(count))), type=NAT)

    def define(self, values: Mapping[Term, Term], suffix: str = "") -> None:
        self.definitions += [Binder(v.name + suffix, v.type, value) for v, value in values.items()]

    async def hold(self, goal: Goal) -> str | None:
        return await goal.hold([*self.binders, *self.definitions], build.TRIVIAL, run=True)


class Samples:
    def __init__(self, goal: Goal, loop: Loop) -> None:
        self.goal = goal
        self.loop = loop
        self._next = {v: var(f"{v.name}'next", v.type) for v in [*loop.state, *loop.ghosts]}
        # The claim may repeat the loop under quantifiers, so its result is computed beforehand.
        self._result = var("loop'result", loop.result.type)
        self._ending = goal.target.swap({loop.result: self._result})
        self._reaching: str | None = None
        self._type = tuple_of(loop.state).type

    async def sift(self, guesses: Mapping[Term, float]) -> list[Fact]:
        """The guesses, given with their costs, that hold on all reached states.

        One that fails only while a variable has its first value, or only after, is weakened.
        """
        pairs = zip(self.loop.state, self.loop.start, strict=True)
        firsts = [(v, s) for v, s in pairs if v not in self.loop.steady and not s.free]
        guards = [compare(v, "=", s) for v, s in firsts]
        guards += [compare(v, "≠", s) for v, s in firsts if v.type != NAT]
        columns = await self.on_reached([*guards, *guesses])
        kept = {}
        for (guess, cost), column in zip(guesses.items(), columns[len(guards) :], strict=True):
            if column.holds and not column.fails:
                kept[guess] = cost
                continue
            for guard, where in zip(guards, columns, strict=False):
                about = guard.args[0] in guess.walk() and guess.size > 3
                if about and where.fails.bit_count() > 5 and not where.fails & ~column.holds:
                    kept[call("Or", guard, guess)] = cost + 1.5
                    break
        self.goal.tree.killed += len(guesses) - len(kept)
        return [Fact(guess, cost) for guess, cost in kept.items() if not _weaker(guess, kept)]

    async def on_reached(self, terms: Sequence[Term]) -> list[Column]:
        """The values of terms about the state, on states that the loop reaches."""
        if not self._reaching:
            context = self._reached()
            context.define(self._parts("loop'now"))
            context.define(self.loop.ghosts)
            self._reaching = await context.hold(self.goal)
        return await self._evaluate(self._reaching, terms, REACHED_STATES)

    async def measure(self, table: Table) -> None:
        """Add states that mix the parts of reached ones with each other and with random values."""
        context = self._reached()
        later = self._repeat(self.loop.onward, context.pick("loop'other", 5))
        context.define({var("loop'then", self._type): later})
        is_past = compare(context.pick("loop'past", 4), "=", number(3))
        now, then = self._parts("loop'now"), self._parts("loop'then")
        for v in self.loop.state:
            choices = [now[v], then[v]]
            if v not in self.loop.steady:
                choices += [context.draw(f"{v.name}'any", v.type), *_nudges(v, now[v], context)]
            picked, value = context.pick(f"{v.name}'pick", len(choices) + 1), now[v]
            for place, chosen in enumerate(choices):
                value = build.choice(compare(picked, "=", number(place)), chosen, value)
            context.define({v: build.choice(is_past, then[v], value)})
        context.define({**self.loop.ghosts, self._result: self.loop.resumed})
        await self._extend(table, await self._with_next(context), MIXED_STATES)

    async def challenge(self, table: Table, invariant: Sequence[Fact]) -> bool:
        """Look among states made to meet `invariant` for ones that break it, and add them."""
        context = self._meeting([fact.term for fact in invariant])
        context.define({self._result: self.loop.resumed})
        held = await self._with_next(context)
        trial = Table([Fact(fact.term, fact.cost) for fact in invariant])
        await self._extend(trial, held, CHALLENGE_STATES)
        # A quantified hypothesis is only sampled, so a state may have met it by chance.
        if broken := bool(trial.gaps()):
            await self._extend(table, held, CHALLENGE_STATES)
        return broken

    async def decreasing(self, invariant: Sequence[Term], measures: Sequence[Term]) -> list[Term]:
        """The first of `measures`, if any, that each step from within `invariant` makes smaller."""
        held = await self._with_next(self._meeting(invariant))
        now = tuple_of(self.loop.state)
        stays = compare(now, "=", now.swap(self._next))
        claims = [call("Or", stays, compare(m.swap(self._next), "<", m)) for m in measures]
        columns = await self._evaluate(held, claims, CHALLENGE_STATES)
        return [m for m, c in zip(measures, columns, strict=True) if c.holds and not c.fails][:1]

    def _meeting(self, invariant: Sequence[Term]) -> _Context:
        claims = [*self.loop.given, *self.loop.promises.values(), *invariant]
        premises = [Binder(f"loop'inv{n}", claim) for n, claim in enumerate(claims)]
        return _Context(binders_for([*self.loop.ghosts, *self.loop.state]) + premises)

    async def _with_next(self, context: _Context) -> str | None:
        """The context as a held goal, with the state after one more step."""
        context.define({var("loop'next", self._type): self.loop.step})
        following = self._parts("loop'next")
        context.define(following, "'next")
        context.define({g: value.swap(following) for g, value in self.loop.ghosts.items()}, "'next")
        return await context.hold(self.goal)

    async def _extend(self, table: Table, held: str | None, states: int) -> None:
        terms = [form for fact in table.facts for form in (fact.term, fact.term.swap(self._next))]
        promised = build.conjunction(list(self.loop.promises.values()))
        ending, kept, *columns = await self._evaluate(
            held, [self._ending, promised, *terms], states
        )
        table.wrong |= (ending.fails & ~kept.fails) << table.states
        for fact, now, later in zip(table.facts, columns[::2], columns[1::2], strict=True):
            fact.fails |= now.fails << table.states
            fact.fails_next |= (later.fails & ~kept.fails) << table.states
        table.states += states

    async def _evaluate(self, held: str | None, terms: Sequence[Term], states: int) -> list[Column]:
        if not held:
            return [Column() for _ in terms]
        return await self.goal.evaluate(terms, inputs=states, held=held)

    def _reached(self) -> _Context:
        """The state after 0, 1, 2, 3 or 13 steps."""
        context = _Context()
        time = context.pick("loop'time", 5)
        times = build.choice(compare(time, "=", number(4)), number(13), time)
        context.define({var("loop'now", self._type): self._repeat(self.loop.step, times)})
        return context

    def _repeat(self, step: Term, times: Term) -> Term:
        state = var("loop'state", self._type)
        function = build.function([state], step.swap(self._parts(state.name)))
        return call("Nat.repeat", function, times, tuple_of(self.loop.start), type=self._type)

    def _parts(self, name: str) -> dict[Term, Term]:
        state = self.loop.state
        return dict(zip(state, parts_of(var(name, self._type), len(state)), strict=True))


def _weaker(guess: Term, others: Container[Term]) -> bool:
    """Whether it is a comparison whose sharper form is among the `others`."""
    sharper = {"LE.le": ("LT.lt", "Eq"), "GE.ge": ("Eq",)}.get(guess.head, ())
    return any(call(name, *guess.args) in others for name in sharper)


def _nudges(variable: Term, value: Term, context: _Context) -> list[Term]:
    """Values that differ only a little from a reached one."""
    if variable.type in types.NUMBERS:
        return [value, build.successor(value), build.predecessor(value)]
    if variable.type.head in types.SEQUENCES:
        write = "List.set" if variable.type.head == "List" else "Array.setIfInBounds"
        place = context.pick(f"{variable.name}'at", 3)
        new = context.draw(f"{variable.name}'new", types.element(variable.type))
        return [call(write, value, place, new, type=variable.type)] * 2
    return []
