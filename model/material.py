"""What is kept of a search, so that its prompts can be written later without Lean."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from model.context import Context
from prover.errors import BridgeError, Interrupted
from prover.search.proof import Lemma
from prover.search.tree import Tree


@dataclass(frozen=True)
class Stated:
    """A goal of the search."""

    lemma: Lemma
    state: str
    """As Lean shows it. Empty if no policy worked on it."""
    digest: str
    """Equal for statements that differ only in the names of their variables."""


@dataclass(frozen=True)
class Material:
    context: Context
    root: Stated
    lemmas: tuple[Stated, ...]
    renames: bool
    """The hole had hidden hypotheses, which the root's signature names."""


MATERIAL = TypeAdapter(Material)


async def gather(tree: Tree) -> dict[str, Any] | None:
    """The tree's `Material` as JSON, or None if its goal cannot be shown as a theorem."""
    if not tree.root.signature:
        return None
    try:
        # A public repository may depend on a private one, whose code must not be trained on.
        context = await Context.of(tree, dependencies=False)
    except (BridgeError, Interrupted):
        return None
    used = [node for node in tree.nodes.values() if node.is_lemma and node.parents]
    root, *lemmas = (
        Stated(Lemma(node.name, node.signature), node.text, node.statement)
        for node in [tree.root, *used]
    )
    material = Material(context, root, tuple(lemmas), bool(tree.renamed))
    return dict(MATERIAL.dump_python(material, mode="json"))
