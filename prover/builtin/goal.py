"""A goal as the built-in policy's moves see it, and what they can do with it."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import Any

from prover.builtin import reach
from prover.builtin.description import (
    Body,
    Catalogue,
    Definition,
    Description,
    Inductive,
    Local,
    Theorem,
)
from prover.builtin.library import facts
from prover.builtin.library.available import Library
from prover.builtin.library.stock import Stock
from prover.builtin.move import MOVES, Move, Phase
from prover.builtin.terms import wire
from prover.builtin.terms.term import Kind, Term, unique, unused
from prover.refuter import Column
from prover.search.attempt import Author, Proposal
from prover.search.checker import Json, Outcome
from prover.search.node import Node, State, Step
from prover.search.proof import Lemma
from prover.search.script import argument, call, split_call, without
from prover.search.tree import Tree

# How many definitions one tactic is told to unfold, the nearest first.
MAX_UNFOLDED = 24
MAX_THEOREMS = 24
# The heartbeats of a first call of `grind`.
SHORT = 900


class Goal:
    move: Move
    """The move whose round is running. The policy sets it, and proposals are credited to it."""

    def __init__(
        self, node: Node, tree: Tree, author: Author, described: Description, library: Library
    ) -> None:
        self.node = node
        self.tree = tree
        self.author = author
        self.library = library
        self.target = described.target
        self.target_symbols = described.target_symbols
        self.locals = described.locals
        self.definitions = described.definitions
        self.blocking = described.blocking
        self.distances = described.distances
        self.inductives = Catalogue.of(tree).inductives
        self.theorems: list[Theorem] = []
        """The user's theorems that have to do with the search, the best first."""
        self.waits: dict[Step, float] = {}
        """For each step made here, what the other rounds cost more while it is alive."""
        self.ran_out = False
        """The last script that was run failed for want of time, and not of ideas."""
        self.memory: dict[str, Any] = {}
        """What the moves of one module work out once for this goal."""

    # What it says

    @cached_property
    def hypotheses(self) -> list[Local]:
        proofs = (local for local in self.locals if local.is_proof and not local.is_instance)
        return [proof for proof in proofs if proof not in self.copied]

    @cached_property
    def copied(self) -> list[Local]:
        """The hypotheses of which the goal also has a normalised copy. Moves pass them over.

        `simp` cannot replace a hypothesis that the target mentions, so it adds a copy.
        """
        claims: set[Term] = self.tree.memory.setdefault(__name__, set())
        if self.follows(Phase.NORMALISE) and self.node.origin and self.node.origin.cases:
            shadowed = self.target.free.intersection(self.node.origin.cases[0].hidden)
            claims.update(h.type for h in self.locals if h.is_proof and h.name in shadowed)
        found = [h for h in self.locals if h.is_proof and h.type in claims]
        return found if self.node.parents else []

    @cached_property
    def variables(self) -> list[Local]:
        """The locals that stand for values: no proofs, types, instances or definitions."""
        plain = (v for v in self.locals if not (v.is_proof or v.is_instance or v.value))
        return [v for v in plain if not _is_sort(v.type)]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(local.name for local in self.locals)

    @cached_property
    def stated(self) -> frozenset[str]:
        """The constants of the goal itself."""
        live = (local for local in self.locals if local not in self.copied)
        return self.target_symbols.union(*(local.symbols for local in live))

    @cached_property
    def symbols(self) -> frozenset[str]:
        """The constants of the goal and of the definitions behind it."""
        return self.stated.union(*(d.symbols for d in self.definitions.values()))

    def subterms(self) -> Iterator[Term]:
        """Those of the target, then those of the hypotheses."""
        yield from self.target.walk()
        for hypothesis in self.hypotheses:
            yield from hypothesis.type.walk()

    @cached_property
    def ground(self) -> list[Term]:
        """The subterms that mention no bound variable, each once."""
        return [t for t in unique(self.subterms()) if t.free <= self.names]

    def own_calls(self, within: Iterable[Term], *, recursive: bool) -> list[Term]:
        """Calls of the user's definitions, each once."""
        names = {d.name for d in self.definitions.values() if d.recursive == recursive}
        return unique(t for t in within if t.kind == Kind.CALL and t.name in names)

    def inductive(self, type: Term) -> Inductive | None:
        """The inductive type or predicate at the head of `type`, which may be a claim."""
        return self.inductives.get(type.head)

    def is_constructed(self, term: Term) -> bool:
        """Whether a constructor is at its head, counting numerals and `n + 1`."""
        if term.calls("HAdd.hAdd") and term.type.head == "Nat":
            return bool(term.args[-1].number)
        data = self.inductive(term.type)
        return term.kind == Kind.LITERAL or bool(data and term.head in data.constructors)

    @cached_property
    def relations(self) -> list[Inductive]:
        """The user's inductive predicates and `Prop` structures that the goal leads to."""
        found = (self.inductives.get(name) for name in self.distances)
        return [data for data in found if data and data.is_claim and not data.is_class]

    def has_theorems(self, definition: Definition | Inductive) -> bool:
        """Whether the user has proved something about it, which may serve better than its body."""
        return definition.name in self._covered

    @cached_property
    def _covered(self) -> set[str]:
        return {symbol for t in self.theorems if t.proved for symbol in t.symbols}

    @cached_property
    def proved_theorems(self) -> list[Theorem]:
        """The best proved theorems, less fields of `Prop` structures, which cases bring out."""
        fields = {f"{r.spelling}.{field}" for r in self.relations for field in r.fields}
        usable = [t for t in self.theorems if t.proved and t.name not in fields]
        return usable[
            : MAX_THEOREMS // 2 if self.below(Phase.INDUCT, Phase.CASES) else MAX_THEOREMS
        ]

    @cached_property
    def grind_theorems(self) -> list[str]:
        """The proved theorems that `grind` has to be given."""
        return [theorem.name for theorem in self.proved_theorems if not theorem.is_grind]

    # How it was reached

    @cached_property
    def path(self) -> list[Move]:
        """The moves that led here from the nearest lemma or the root, the last first."""
        moves, node = [], self.node
        while node.origin and not node.is_lemma and node.origin.move in MOVES:
            moves.append(MOVES[node.origin.move])
            node = node.origin.node
        return moves

    def follows(self, *phases: Phase) -> bool:
        """Whether the step that left this goal is of one of `phases`."""
        return bool(self.path) and self.path[0].phase in phases

    def below(self, *phases: Phase) -> int:
        """How many steps of `phases` led here."""
        return sum(move.phase in phases for move in self.path)

    @cached_property
    def proves_invariant(self) -> bool:
        """Whether it is part of the proof that an invariant holds, or gives what is claimed."""
        node = self.node
        while node.parent and not node.is_lemma:
            node = node.parent
        stating = [MOVES[step.move] for step in node.parents if step.move in MOVES]
        return any(move.phase == Phase.INVARIANT for move in [*self.path, *stating])

    @property
    def repeats(self) -> bool:
        """Whether the running move is the one that left this goal."""
        return self.path[:1] == [self.move]

    @cached_property
    def depth(self) -> int:
        """How many lemmas wait for this goal."""
        depth, node = 0, self.node
        while node.parent:
            depth, node = depth + node.is_lemma, node.parent
        return depth

    @cached_property
    def delay(self) -> float:
        """What the dearer closers pay where the goal most likely needs induction."""
        recurs = self.own_calls(self.target.walk(), recursive=True)
        return 0.6 if recurs and not self.below(Phase.INDUCT, Phase.LAW, Phase.CASES) else 0

    @property
    def open(self) -> bool:
        return self.node.state == State.OPEN

    # Writing scripts

    def spell(self, name: str) -> str:
        """How a script names one of the user's definitions."""
        return self.definitions[name].spelling

    @cached_property
    def unfoldable(self) -> list[Definition]:
        """What `grind` and `simp` are told to unfold: nothing that would go on for ever."""
        found = (d for d in self.definitions.values() if d.guarded and d.name in self._near)
        return [d for d in found if not (d.is_method and self.has_theorems(d))][:MAX_UNFOLDED]

    @cached_property
    def _near(self) -> set[str]:
        notions: list[Definition | Inductive] = [*self.relations, *self.definitions.values()]
        return reach.near(self.stated, notions, self._covered)

    def grind(self, extra: Sequence[str] = (), options: str = "", *, folded: bool = False) -> str:
        """`grind` with the user's definitions, the library lemmas that it lacks, and `extra`.

        If `folded`, it is without the definitions that the user has theorems about.
        """
        opened = (d for d in self.unfoldable if not (folded and self.has_theorems(d)))
        unfold = [d.spelling for d in opened if not d.reducible]
        # Cases on a recursive predicate never end, so those are left to a move of their own.
        for relation in (r for r in self.relations if r.name in self._near & self.symbols):
            if not relation.recursive:
                unfold.append(relation.spelling)
            elif relation.name in self._behind(self.target_symbols) or self._denies(relation):
                unfold.append(f"intro {relation.spelling}")
        lemmas = [*unfold, *self.library.facts(facts.BASIC, self.symbols), *extra]
        return call(f"grind {options}".strip(), lemmas)

    def _behind(self, symbols: Set[str]) -> set[str]:
        return reach.behind(symbols, self.definitions.values())

    def _denies(self, relation: Inductive) -> bool:
        """Whether some hypothesis has the relation anywhere but as its own head."""
        others = (h for h in self.hypotheses if not h.type.calls(relation.name))
        return any(relation.name in self._behind(set(h.symbols)) for h in others)

    def fresh(self, stem: str) -> str:
        """A name for a new hypothesis or variable."""
        return unused(stem, self.names)

    def lemma_name(self, subject: Term, suffix: str) -> str:
        """A name such as `reverse_loop_spec`, for a lemma about what `subject` calls."""
        name = self.spell(subject.name) if subject.name in self.definitions else subject.name
        parts = name.replace("«", "").replace("»", "").split(".")[-2:]
        return "_".join([*parts, suffix])

    async def print(self, found: Sequence[Term], *, held: str | None = None) -> list[str | None]:
        """Terms as a person would write them, in this goal's context or in a `held` goal's."""
        if all(term.is_var for term in found):
            return [term.name for term in found]
        tables = [wire.write(term) for term in found]
        reply = await self.tree.checker.ask("print", goal=held or self.node.goal, terms=tables)
        return list(reply.get("texts", [None] * len(found)))

    async def arguments(self, *found: Term) -> list[str]:
        """Terms as a script's arguments, each on one line. `_` stands for one that has no text."""
        return [argument(text or "_") for text in await self.print(found)]

    # Asking Lean

    async def ask(self, command: str, **fields: Any) -> Json:
        return await self.tree.checker.ask(command, goal=self.node.goal, **fields)

    async def hold(
        self, binders: Sequence[wire.Binder], claim: Term, *, alone: bool = False, run: bool = False
    ) -> str | None:
        """A new goal in this one's context, or `alone`. One that is only `run` needs no proofs."""
        table = wire.write(claim, binders, unchecked=run)
        held: str | None = (await self.ask("claim", claim=table, alone=alone)).get("goal")
        return held

    async def evaluate(
        self, terms: Sequence[Term], *, inputs: int, held: str | None = None
    ) -> list[Column]:
        """Each term's values on the same inputs, which meet this goal's or `held`'s hypotheses."""
        tables = [wire.write(term, unchecked=True) for term in terms]
        return await self.tree.checker.evaluate(held or self.node.goal, tables, inputs=inputs)

    async def body(self, call: Term, *, held: str | None = None) -> Body | None:
        """The body of one of the user's functions, at a call in this context or in `held`'s."""
        table = wire.write(call)
        reply = await self.tree.checker.ask("body", goal=held or self.node.goal, call=table)
        if "error" in reply:
            return None
        terms = wire.read(reply["nodes"])
        return Body(
            call=call,
            parameters=tuple(index and terms[index] for index in reply["parameters"]),
            term=terms[reply["body"]],
            promises=tuple(terms[index] for index in reply["promises"]),
        )

    async def check(self, script: str, *, heartbeats: int, closes: bool = True) -> Outcome:
        """Run a script without proposing it. It may name the tree's lemmas."""
        lemmas = {node.name: node.goal for node in self.tree.mentioned(script)}
        outcome = await self.tree.checker.run(
            self.node.goal,
            script,
            lemmas=lemmas,
            closes=closes,
            heartbeats=heartbeats,
            brief=True,
        )
        self.ran_out = _is_timeout(outcome.error)
        return outcome

    async def stocked(self, stock: Iterable[Stock], symbols: Set[str]) -> list[str]:
        """Those of our stock lemmas that `symbols` call for, as arguments of `simp` or `grind`."""
        due = [entry for entry in stock if entry.needs <= symbols]
        return [e.modifier + name for e in due if (name := await self.tree.offer(e.helper))]

    # Proposing

    async def close(
        self, script: str, *, heartbeats: int, lemmas: Sequence[Lemma] = (), **options: Any
    ) -> bool:
        """Propose a script that leaves nothing but `lemmas`. True if Lean accepts it."""
        if not self.open:
            return False
        given = dict(options)
        options.setdefault("cost", self.move.step_cost)
        wait = options.pop("wait", self.move.wait)
        proposal = Proposal(
            script=script,
            lemmas=tuple(lemmas),
            heartbeats=heartbeats,
            move=self.move.name,
            # Training learns to mend the failures on theorems and lemmas, from their errors.
            brief=bool(self.node.parents) and not self.node.is_lemma,
            **options,
        )
        known = len(self.node.steps)
        attempt = await self.tree.propose(self.node, proposal, policy=self.author)
        self.ran_out = _is_timeout(attempt.error)
        self.waits |= dict.fromkeys(self.node.steps[known:], wait)
        unproved = {name for step in self.node.steps[known:] for name in step.rests_on}
        if unproved and (avoiding := without(script, unproved)):
            await self.close(avoiding, heartbeats=heartbeats, lemmas=lemmas, **given)
        return len(self.node.steps) > known

    async def close_leniently(self, script: str, *, heartbeats: int) -> bool:
        """As `close`, for a `grind` that may refuse some arguments for want of a pattern."""
        if not self.open:
            return False
        found = await self.check(script.replace("grind", "grind +lax", 1), heartbeats=heartbeats)
        if found.error:
            return False
        if await self.close(found.short.replace(" +lax", ""), heartbeats=2 * heartbeats):
            return True
        head, arguments = split_call(found.short)
        kept = []
        for given in arguments:
            probe = f"have : True := by {call('grind', [given])}"
            if not (await self.check(probe, heartbeats=SHORT, closes=False)).error:
                kept.append(given)
        for text in (call(head.replace(" +lax", ""), kept), found.script):
            if await self.close(text, heartbeats=2 * heartbeats):
                return True
        return False

    async def step(self, script: str, *, safe: bool = True, **options: Any) -> bool:
        """Propose a script that may leave goals. True if it joined the tree."""
        options.setdefault("heartbeats", 10_000)
        return await self.close(script, closes=False, safe=safe, **options)


def _is_timeout(error: str | None) -> bool:
    return "timeout" in (error or "")


def _is_sort(type: Term) -> bool:
    """Whether a variable of this type stands for a type, or for a function that gives types."""
    while type.kind == Kind.FORALL:
        type = type.body
    return type.kind == Kind.LITERAL
