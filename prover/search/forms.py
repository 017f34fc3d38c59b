"""The forms in which a search's proof is offered to the gate, the most readable first."""

from collections.abc import Iterator

from prover.search import skeleton, tidy
from prover.search.node import State
from prover.search.proof import Proof
from prover.search.skeleton import Choices, Style
from prover.search.tree import Tree


class Forms:
    def __init__(self) -> None:
        self._tidied: dict[Proof, Proof] = {}
        self._refused: set[Proof] = set()

    def finished(self, tree: Tree) -> Proof | None:
        """The first form of the root's proof that the gate has not refused."""
        if tree.root.state != State.PROVED:
            return None
        return next((form for form in self._all(tree, {}) if form not in self._refused), None)

    def conditional(self, tree: Tree) -> Proof | None:
        """A proof that is complete but for theorems of the user's that are not."""
        choices = skeleton.conditional_choices(tree.root)
        return next(self._all(tree, choices)) if choices else None

    async def tidy(self, tree: Tree, seconds: float) -> None:
        """Tidy the finished or conditional proof, if there is one and it is new."""
        choices = skeleton.conditional_choices(tree.root)
        if tree.root.state != State.PROVED and not choices:
            return
        found = skeleton.written(tree.root, choices, renamed=tree.renamed)
        if found not in self._tidied:
            root = await tidy.tidied(tree, choices, seconds)
            self._tidied[found] = skeleton.written(root, {}, renamed=tree.renamed)

    def refuse(self, tree: Tree, proof: Proof) -> bool:
        """Go on to the proof's next form. False if it has none."""
        self._refused.add(proof)
        if self.finished(tree):
            return True
        self._refused.clear()
        return False

    def _all(self, tree: Tree, choices: Choices) -> Iterator[Proof]:
        found = skeleton.written(tree.root, choices, renamed=tree.renamed)
        yield self._tidied.get(found, found)
        for style in (Style.NAMED, Style.AS_RUN):
            yield skeleton.written(tree.root, choices, renamed=tree.renamed, style=style)
