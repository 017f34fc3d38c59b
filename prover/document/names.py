"""Names for helper theorems that collide with nothing else in their file."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

from prover.search.proof import Helper, Lemma, Proof

_WORD = re.compile(r"[\w'!?]+")
_NAME = re.compile(r"(?<![\w'!?.])[\w'!?]+")


def words(text: str) -> set[str]:
    """The text's words, which include every part of each name that it declares or mentions."""
    return set(_WORD.findall(text))


class Names:
    """One declaration's helpers, named out of a pool that the whole file shares."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._by_signature: dict[str, str] = {}

    def claim(self, lemma: Lemma) -> Lemma:
        if lemma.signature not in self._by_signature:
            stem = "_".join(_WORD.findall(lemma.name))
            choices = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
            name = next(choice for choice in choices if choice not in self._taken)
            self._taken.add(name)
            self._by_signature[lemma.signature] = name
        return replace(lemma, name=self._by_signature[lemma.signature])

    def start_over(self) -> None:
        """Make each lemma claim a new name. The old names stay taken."""
        self._by_signature = {}

    def adopt(self, proof: Proof) -> Proof:
        """`proof`, with its helpers under the names that they get in the file."""
        new = {helper.lemma.name: self.claim(helper.lemma).name for helper in proof.helpers}
        dotted = [re.escape(name) for name in new if not _WORD.fullmatch(name)]
        pattern = re.compile("|".join([*dotted, _NAME.pattern]))

        def rename(script: str) -> str:
            return pattern.sub(lambda match: new.get(match[0], match[0]), script)

        helpers = (
            Helper(self.claim(h.lemma), h.script and rename(h.script)) for h in proof.helpers
        )
        return replace(proof, script=rename(proof.script), helpers=tuple(helpers))


def distinct_helpers(proofs: Iterable[Proof]) -> list[Helper]:
    """The helpers of adopted proofs, each once, and after those that it uses."""
    helpers: dict[str, Helper] = {}
    for proof in proofs:
        for helper in proof.helpers:
            helpers.setdefault(helper.lemma.name, helper)
    return list(helpers.values())
