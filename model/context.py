"""What a model is shown of a project: the Lean file around one goal."""

import itertools
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from prover import premises
from prover.errors import BridgeError
from prover.search.checker import Checker
from prover.search.proof import Lemma
from prover.search.script import indent
from prover.search.tree import Tree

START = "-- EVOLVE-BLOCK-START"
END = "-- EVOLVE-BLOCK-END"

PREMISES = 16
EXAMPLES = 3
# Most of the theorems that are like a goal are a library's, or not yet proved.
EXAMPLES_READ = 48
MAX_QUOTE_LENGTH = 2000


@dataclass(frozen=True)
class Definition:
    text: str
    scope: str
    """The namespace that it is written in."""
    depth: int
    """How many definitions lie between it and the goal."""


@dataclass(frozen=True, kw_only=True)
class Background:
    """The definitions and theorems that a prompt shows.

    It is the same for every goal of one search, so that the server's prefix cache hits.
    """

    definitions: tuple[Definition, ...] = ()
    """In the order of the source."""
    lemmas: tuple[str, ...] = ()
    """The statements of the project's proved theorems about them, nearest first."""
    premises: tuple[str, ...] = ()
    """The statements of the other theorems that a proof is likeliest to need, best first."""
    examples: tuple[str, ...] = ()
    """The project's theorems that are most like the goal, with their proofs."""
    imports: tuple[str, ...] = ()
    scope: str = ""
    version: str = ""
    mathlib: bool = False
    tactics: tuple[str, ...] = ()

    @classmethod
    async def of(cls, tree: Tree, *, dependencies: bool = True, ranked: bool = True) -> Background:
        """Gather the root's context. Raises `BridgeError` and `Interrupted`.

        With `dependencies` it also draws on the packages that Lake fetched, and with `ranked` on
        premise selection.
        """
        shown = await tree.session.ask(
            "context", goal=tree.root.goal, source=tree.source, dependencies=dependencies
        )
        if "error" in shown:
            raise BridgeError(shown["error"])
        context = CONTEXT.validate_python(shown)
        if not ranked:
            return context
        return await context.ranked(tree, tree.checker, dependencies=dependencies)

    async def ranked(self, tree: Tree, checker: Checker, *, dependencies: bool) -> Background:
        """A copy with the root's best premises, and the proofs of the theorems most like it."""
        quote = partial(_quote, checker, tree.root.goal, tree.source, dependencies=dependencies)
        similar = await premises.similar(checker, tree.root.goal, count=EXAMPLES_READ)
        examples = await quote([example.name for example in similar], proofs=True)
        best = await premises.select(checker, tree.root.goal, count=PREMISES)
        stated = await quote([premise.name for premise in best])
        return replace(self, premises=self._new(stated), examples=examples[:EXAMPLES])

    async def premises_for(self, tree: Tree, goal: str) -> tuple[str, ...]:
        """The statements of another held goal's best premises."""
        best = await premises.select(tree.checker, goal, count=PREMISES)
        return self._new(await _quote(tree.checker, goal, tree.source, [p.name for p in best]))

    def _new(self, statements: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(text for text in statements if text not in self.lemmas)

    def cut(self, size: int) -> Background:
        """What fits in `size` bytes: definitions from the goal outwards, then the rest."""

        def fits(text: str) -> bool:
            nonlocal size
            if (needed := len(text.encode()) + 4) > size:
                return False
            size -= needed
            return True

        near = {d for d in sorted(self.definitions, key=lambda d: d.depth) if fits(d.text)}
        definitions = tuple(d for d in self.definitions if d in near)
        return replace(
            self,
            definitions=definitions,
            lemmas=tuple(filter(fits, self.lemmas)),
            premises=tuple(filter(fits, self.premises)),
            examples=tuple(filter(fits, self.examples)),
        )


CONTEXT = TypeAdapter(Background)


async def _quote(
    checker: Checker, goal: str, source: str, names: list[str], **how: bool
) -> tuple[str, ...]:
    """The texts of those of `names` that are proved theorems, and may be shown."""
    if not names:
        return ()
    fields: dict[str, Any] = {"goal": goal, "names": names, "source": source, **how}
    reply = await checker.ask("quote", heartbeats=200_000, **fields)
    return tuple(text for text in reply.get("texts", ()) if len(text) <= MAX_QUOTE_LENGTH)


@dataclass(frozen=True)
class Problem:
    """One goal, as a theorem at the end of a small file."""

    context: Background
    target: Lemma
    proved: tuple[Lemma, ...] = ()
    """Lemmas that the search has proved so far."""
    refuted: tuple[str, ...] = ()
    """The model's earlier lemmas that are false, with their counterexamples."""
    refusals: tuple[str, ...] = ()
    """Why its earlier replies about this goal were turned down."""
    premises: tuple[str, ...] = ()
    """This goal's best premises, if it is not the goal that the context was made for."""
    loops: tuple[str, ...] = ()
    """A description of each loop that the model may offer invariants for."""

    def theorem(self, script: str = "sorry") -> str:
        return f"theorem {self.target.name} {self.target.signature} := by\n{indent(script)}"

    @property
    def head(self) -> str:
        """All that stands above the theorem, with what changes least first."""
        context = self.context
        parts = ["\n".join(f"import {module}" for module in context.imports)]
        known = [*context.lemmas, *(f"theorem {p.name} {p.signature}" for p in self.proved)]
        comment = "\n".join(["/- Already proved, and free to use:", *known, "-/"]) if known else ""
        pieces = [*context.definitions, Definition(comment, context.scope, 0)]
        for scope, run in itertools.groupby(pieces, key=lambda piece: piece.scope):
            texts = [piece.text for piece in run]
            parts += [f"namespace {scope}", *texts, f"end {scope}"] if scope else texts
        above = parts[:-1] if context.scope else parts
        return "".join(f"{part}\n\n" for part in above if part)

    @property
    def tail(self) -> str:
        return f"\n\nend {self.context.scope}" if self.context.scope else ""

    def file(self, draft: str) -> str:
        """The file with `draft` as the part that a model may edit."""
        return f"{self.head}{START}\n{draft}\n{END}{self.tail}"
