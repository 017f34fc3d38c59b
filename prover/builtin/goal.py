"""A goal as the built-in policy's moves see it, and what they can do with it."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prover.builtin import terms
from prover.builtin.library import facts
from prover.builtin.library.shelf import Shelf
from prover.builtin.library.stock import Stock
from prover.builtin.terms import Kind, Term
from prover.search.checker import Json, Outcome
from prover.search.node import Node, State
from prover.search.policy import Policy, Proposal
from prover.search.proof import Helper, Lemma
from prover.search.script import call, without, words
from prover.search.tree import Tree

Rounds = AsyncGenerator[float, None]
"""Yields the cost of its next round, then runs it when resumed."""
Move = Callable[["Goal"], Rounds]


@dataclass(frozen=True, kw_only=True)
class Local:
    name: str
    type: Term
    """For a hypothesis, what it says."""
    value: Term | None
    is_proof: bool
    constructors: int
    """Of its type; 0 unless that is inductive."""
    recursive: bool
    is_own: bool
    """Its type is one of the project's."""
    symbols: list[str]

    @property
    def term(self) -> Term:
        return terms.var(self.name, "proof" if self.is_proof else self.type.name)


@dataclass(frozen=True, kw_only=True)
class Definition:
    name: str
    spelling: str
    recursive: bool
    guarded: bool
    """False for a recursive definition that `grind` or `simp` would unfold without end."""
    reducible: bool
    is_instance: bool
    is_claim: bool
    symbols: list[str]


@dataclass(frozen=True, kw_only=True)
class Theorem:
    name: str
    mentions: list[str]
    proved: bool


@dataclass(frozen=True, kw_only=True)
class Body:
    """A function's body at one call: fixed parameters are the call's, the others variables."""

    call: Term
    parameters: tuple[Term | None, ...]
    """One for each of the call's arguments; None where recursion never changes it."""
    term: Term
    promises: tuple[Term, ...] = ()
    """What the changing parameters that are proofs say."""

    @property
    def general(self) -> Term:
        """The call with a variable for each parameter that changes."""
        pairs = zip(self.parameters, self.call.args, strict=True)
        return self.call.having(*(parameter or argument for parameter, argument in pairs))


class Goal:
    def __init__(
        self, node: Node, tree: Tree, policy: Policy, described: Json, shelf: Shelf
    ) -> None:
        self.node = node
        self.tree = tree
        self.policy = policy
        self.shelf = shelf
        self.target_symbols = frozenset[str](described["symbols"])
        self.target = terms.read(described["target"])
        self.locals = [_read_local(local) for local in described["locals"]]
        found = (Definition(**definition) for definition in described["definitions"])
        self.definitions = {d.name: d for d in found if not d.is_instance}
        """The project's definitions that the goal depends on, callers first."""
        self.theorems = [Theorem(**theorem) for theorem in described["theorems"]]

    @property
    def open(self) -> bool:
        return self.node.state == State.OPEN

    @cached_property
    def hypotheses(self) -> list[Local]:
        return [local for local in self.locals if local.is_proof]

    @cached_property
    def variables(self) -> list[Local]:
        return [local for local in self.locals if not local.is_proof and local.value is None]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(local.name for local in self.locals)

    @cached_property
    def stated(self) -> frozenset[str]:
        """The constants of the goal itself."""
        return self.target_symbols.union(*(local.symbols for local in self.locals))

    @cached_property
    def symbols(self) -> frozenset[str]:
        """The constants of the goal and of the definitions behind it."""
        return self.stated.union(*(d.symbols for d in self.definitions.values()))

    @cached_property
    def history(self) -> list[str]:
        """The kinds of the moves that led here from the nearest lemma or the root, last first."""
        kinds, node = [], self.node
        while node.origin and not node.is_lemma:
            kinds.append(node.origin.kind)
            node = node.origin.node
        return kinds

    @cached_property
    def depth(self) -> int:
        """How many lemmas wait for this goal."""
        depth, node = 0, self.node
        while node.parent:
            depth, node = depth + node.is_lemma, node.parent
        return depth

    def subterms(self) -> Iterator[Term]:
        """Those of the target, then those of the hypotheses."""
        yield from self.target.walk()
        for hypothesis in self.hypotheses:
            yield from hypothesis.type.walk()

    @cached_property
    def delay(self) -> float:
        """What the dearer closers pay where the goal most likely needs induction."""
        recurs = self.own_calls(self.target.walk(), recursive=True)
        untried = bool(recurs) and not {"induction", "laws", "split"} & set(self.history)
        return 0.6 * untried

    @cached_property
    def ground(self) -> list[Term]:
        """The subterms that mention no bound variable, each once."""
        return [t for t in dict.fromkeys(self.subterms()) if t.free <= self.names]

    def own_calls(self, within: Iterable[Term], *, recursive: bool) -> list[Term]:
        """Calls of the project's definitions, each once."""
        names = [d.name for d in self.definitions.values() if d.recursive == recursive]
        return list(dict.fromkeys(t for t in within if t.kind == Kind.CALL and t.name in names))

    def grind(self, extra: Sequence[str] = (), options: str = "") -> str:
        """`grind` with the project's definitions, the library lemmas that it lacks, and `extra`."""
        unfold = [d.spelling for d in self.definitions.values() if d.guarded and not d.reducible]
        return call(
            f"grind {options}".strip(),
            [*unfold, *self.shelf.facts(facts.BASIC, self.symbols), *extra],
        )

    def lemma_name(self, subject: Term, suffix: str) -> str:
        """A name such as `reverse_loop_spec`, for a lemma about what `subject` calls."""
        parts = subject.spelling.replace("«", "").replace("»", "").split(".")[-2:]
        return "_".join([*parts, suffix])

    async def close(
        self, script: str, *, heartbeats: int, lemmas: Sequence[Lemma] = (), **options: Any
    ) -> bool:
        """Propose a script that leaves nothing but `lemmas`. True if Lean accepts it."""
        if not self.open:
            return False
        proposal = Proposal(script=script, lemmas=tuple(lemmas), heartbeats=heartbeats, **options)
        known = len(self.node.steps)
        attempt = await self.tree.propose(self.node, proposal, policy=self.policy)
        unproved = {name for step in self.node.steps[known:] for name in step.rests_on}
        if unproved and (avoiding := without(script, unproved)):
            return await self.close(avoiding, heartbeats=heartbeats, lemmas=lemmas, **options)
        return attempt.valid

    async def check(self, script: str, *, heartbeats: int, closes: bool = True) -> Outcome:
        """Run a script without proposing it. It may name the tree's proved lemmas."""
        proved = (n for n in self.tree.nodes.values() if n.is_lemma and n.state == State.PROVED)
        lemmas = {node.name: node.goal for node in proved if node.name in words(script)}
        return await self.tree.checker.run(
            self.node.goal, script, lemmas=lemmas, closes=closes, heartbeats=heartbeats
        )

    async def step(
        self, script: str, *, kind: str, cost: float, safe: bool = True, **options: Any
    ) -> bool:
        """Propose a script that may leave goals. True if it joined the tree."""
        options.setdefault("heartbeats", 10_000)
        return await self.close(script, closes=False, kind=kind, cost=cost, safe=safe, **options)

    async def provide(self, helper: Helper) -> str | None:
        """Prove one of our own stock lemmas, once for each tree. Scripts can then use its name."""
        node = await self.tree.state(helper.lemma)
        if isinstance(node, str):
            return None
        if helper.script and not any(attempt.node == node.id for attempt in self.tree.attempts):
            await self.tree.propose(node, Proposal(script=helper.script), policy=self.policy)
        return node.name if node.state == State.PROVED else None

    async def stocked(self, stock: Iterable[Stock], symbols: Set[str]) -> list[str]:
        """Those of our stock lemmas that `symbols` call for, as arguments of `simp` or `grind`."""
        due = [entry for entry in stock if entry.needs <= symbols]
        return [e.modifier + name for e in due if (name := await self.provide(e.helper))]

    async def ask(self, command: str, **fields: Any) -> Json:
        return await self.tree.checker.ask(command, goal=self.node.goal, **fields)

    async def body(self, call: Term, *, goal: str | None = None) -> Body | None:
        """The body of a project function at a call in this goal's context or a held `goal`'s."""
        reply = await self.tree.checker.ask("body", goal=goal or self.node.goal, call=call.text)
        if "error" in reply:
            return None
        parameters = tuple(tree and terms.read(tree) for tree in reply["parameters"])
        promises = tuple(map(terms.read, reply["promises"]))
        return Body(
            call=call, parameters=parameters, term=terms.read(reply["body"]), promises=promises
        )

    async def print(self, found: Sequence[Term], *, goal: str | None = None) -> list[str | None]:
        """Terms as a person would write them, in this goal's context or in a held `goal`'s."""
        texts = [term.text for term in found]
        reply = await self.tree.checker.ask("print", goal=goal or self.node.goal, terms=texts)
        return list(reply.get("texts", [None] * len(texts)))


def _read_local(local: Json) -> Local:
    value = local["value"] and terms.read(local["value"])
    return Local(**{**local, "type": terms.read(local["type"]), "value": value})
