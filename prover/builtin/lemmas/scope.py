"""A place where conjectures are run: some variables, and none of a goal's hypotheses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from prover.builtin.goal import Goal
from prover.builtin.terms import build, types
from prover.builtin.terms.term import Term, unique, unused
from prover.builtin.terms.wire import Binder, binders_for
from prover.refuter import Column
from prover.search.node import Node
from prover.search.proof import Lemma

INPUTS = 80
TRIALS = 250


@dataclass(frozen=True, eq=False)
class Law:
    """A conjecture that has survived testing, and its node in the tree."""

    node: Node
    claim: Term
    variables: list[Term]
    hypotheses: Sequence[Term]

    @property
    def simplifies(self) -> bool:
        """Whether it is an equation that `simp` can use without going round in circles."""
        if self.hypotheses or not self.claim.calls("Eq", "Iff"):
            return False
        left, right = self.claim.args
        return not any(part.calls(left.name) and part.size >= left.size for part in right.walk())

    def is_about(self, outcome: Term) -> bool:
        """Whether it first assumes an equation like `outcome`, such as `f x = some y`."""
        assumed = self.hypotheses[0] if self.hypotheses else None
        if not assumed or not assumed.calls("Eq"):
            return False
        return [side.head for side in assumed.args] == [side.head for side in outcome.args]

    @property
    def lemma(self) -> Lemma:
        return Lemma(self.node.name, self.node.signature)


@dataclass
class Scope:
    goal: Goal
    variables: list[Term]
    held: str
    given: tuple[Term, ...] = ()
    """Hypotheses that its inputs meet, and that each of its laws has first."""
    _spare: dict[Term, Term] = field(default_factory=dict)
    _stated: dict[tuple[Term, ...], Law | None] = field(default_factory=dict)

    @classmethod
    async def of(
        cls, goal: Goal, variables: Sequence[Term], given: Sequence[Term] = ()
    ) -> Scope | None:
        """A scope with nothing of the goal's context but its types and instances."""
        held = await goal.hold(_binders(variables, given), build.TRIVIAL, alone=True)
        return cls(goal, list(variables), held, tuple(given)) if held else None

    @classmethod
    async def within(cls, goal: Goal, variables: Sequence[Term]) -> Scope | None:
        """The goal's context with further variables."""
        held = await goal.hold(binders_for(variables), build.TRIVIAL)
        return cls(goal, list(variables), held) if held else None

    async def spare(self, type: Term) -> Term:
        """A further variable of this type, the same one each time."""
        if type not in self._spare:
            self._spare[type] = types.fresh(type, {v.name for v in self.variables})
            if wider := await Scope.of(self.goal, [*self.variables, self._spare[type]], self.given):
                self.variables, self.held = wider.variables, wider.held
        return self._spare[type]

    async def run(self, terms: Iterable[Term], *, inputs: int = INPUTS) -> dict[Term, Column]:
        """Each term's values on the same inputs. Those that Lean rejects have none."""
        distinct = unique(terms)
        if not distinct:
            return {}
        columns = await self.goal.evaluate(distinct, inputs=inputs, held=self.held)
        return dict(zip(distinct, columns, strict=True))

    async def plausible(self, claims: Sequence[Term]) -> list[Term]:
        """The claims that Lean accepts and no input refutes, though none may confirm them."""
        return [
            c for c, found in (await self.run(claims)).items() if not (found.error or found.fails)
        ]

    async def true(self, claims: Sequence[Term]) -> list[Term]:
        """The claims that no input refutes."""
        columns = await self.run(claims)
        kept = [claim for claim, column in columns.items() if column.holds and not column.fails]
        self.goal.tree.killed += len(columns) - len(kept)
        return kept

    async def state(self, name: str, claim: Term, hypotheses: Sequence[Term] = ()) -> Law | None:
        """The claim as a helper theorem, unless a closer test refutes it."""
        key = (claim, *hypotheses)
        if key not in self._stated:
            self._stated[key] = await self._state(name, claim, [*self.given, *hypotheses])
        return self._stated[key]

    async def _state(self, name: str, claim: Term, hypotheses: Sequence[Term]) -> Law | None:
        tree = self.goal.tree
        mentioned = claim.free.union(*(hypothesis.free for hypothesis in hypotheses))
        variables = [v for v in self.variables if v.name in mentioned]
        held = await self.goal.hold(_binders(variables, hypotheses), claim, alone=True)
        if held is None:
            return None
        [trial] = await tree.checker.test([held], trials=TRIALS, milliseconds=120)
        if trial.counterexample is not None or trial.suspect or not trial.passed:
            tree.killed += 1
            return None
        signature = (await tree.checker.ask("show", goal=held, without=[])).get("signature")
        node = await tree.state(Lemma(name, signature)) if signature else None
        return Law(node, claim, variables, hypotheses) if isinstance(node, Node) else None


def _binders(variables: Sequence[Term], hypotheses: Sequence[Term]) -> list[Binder]:
    binders = binders_for(variables)
    for hypothesis in hypotheses:
        binders.append(Binder(unused("h", {binder.name for binder in binders}), hypothesis))
    return binders


def agree(one: Column, other: Column) -> bool:
    """Equal wherever both are known, which is on a good part of the inputs."""
    pairs = [(a, b) for a, b in zip(one.values, other.values, strict=False) if None not in (a, b)]
    return 3 * len(pairs) > len(one.values) and all(a == b for a, b in pairs)
