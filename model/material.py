"""What is kept of a search, so that its prompts can be written later without Lean."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from model.context import Background
from model.history import History, Turn
from prover.errors import BridgeError, Interrupted
from prover.search.checker import Checker
from prover.search.proof import Lemma
from prover.search.tree import Tree

RANKING_SECONDS = 20


@dataclass(frozen=True)
class Stated:
    """A goal of the search."""

    lemma: Lemma
    state: str
    """As Lean shows it. Empty if no policy worked on it."""
    digest: str
    """Equal for statements that differ only in the names of their variables."""


@dataclass(frozen=True)
class Written:
    """A step that the model wrote."""

    turn: Turn
    """With an empty context, which the material holds once."""
    goal: str
    """The digest of its goal."""
    lemmas: tuple[str, ...]
    """The digests of the lemmas that its prompt or its reply states as true."""


@dataclass(frozen=True)
class Material:
    context: Background
    root: Stated
    lemmas: tuple[Stated, ...]
    renames: bool
    """The hole had hidden hypotheses, which the root's signature names."""
    turns: tuple[Written, ...] = ()
    """The model's replies that are steps of the proof."""


MATERIAL = TypeAdapter(Material)


async def gather(tree: Tree) -> dict[str, Any] | None:
    """The tree's `Material` as JSON, or None if its goal cannot be shown as a theorem."""
    if not tree.root.signature:
        return None
    # One tactic closed it before any model was asked. That is not worth loading an index for.
    easy = tree.root.solution is not None and len(tree.nodes) == 1 and not History.of(tree).turns
    try:
        # A public repository may depend on a private one, whose code must not be trained on.
        context = await Background.of(tree, dependencies=False, ranked=False)
        context = context if easy else await _ranked(context, tree)
    except BridgeError, Interrupted:
        return None
    used = [node for node in tree.nodes.values() if node.is_lemma and node.parents]
    root, *lemmas = (
        Stated(Lemma(node.name, node.signature), node.text, node.statement)
        for node in [tree.root, *used]
    )
    material = Material(context, root, tuple(lemmas), bool(tree.renamed), tuple(_written(tree)))
    return dict(MATERIAL.dump_python(material, mode="json"))


async def _ranked(context: Background, tree: Tree) -> Background:
    """Add premises and examples, with a new checker: the search's own has been stopped."""
    checker = Checker(tree.session)
    try:
        async with asyncio.timeout(RANKING_SECONDS):
            return await context.ranked(tree, checker, dependencies=False)
    except TimeoutError:
        return context
    finally:
        await checker.close()


def _written(tree: Tree) -> Iterator[Written]:
    turns, nodes = History.of(tree).turns, [tree.root]
    for node in nodes:
        if not (step := node.solution):
            continue
        nodes += [child for child in step.children if child not in nodes]
        if turn := turns.get(step):
            shown = {lemma.name for lemma in turn.problem.proved}
            lemmas = [*step.lemmas, *(n for n in tree.nodes.values() if n.name in shown)]
            # Its premises may come from a private dependency.
            bare = replace(turn, problem=replace(turn.problem, context=Background(), premises=()))
            yield Written(bare, node.statement, tuple(lemma.statement for lemma in lemmas))
