"""How much a decomposition shrinks its goal. Ranks the search, and rewards training."""

import math
from collections.abc import Sequence

TEMPERATURE = 5.0


def soft_maximum(footprints: Sequence[float]) -> float:
    """T·log Σ exp(d/T): the largest footprint, raised a little for each further one."""
    top = max(footprints)
    return top + TEMPERATURE * math.log(sum(math.exp((d - top) / TEMPERATURE) for d in footprints))


def score(footprint: int, lemma_footprints: Sequence[int], *, valid: bool) -> float:
    """S in [0, 1]: 0 for an invalid decomposition, 1 for a proof that needs no lemma."""
    if not valid:
        return 0.0
    if not lemma_footprints:
        return 1.0
    return max(1 - soft_maximum(lemma_footprints) / max(footprint, 1), 0.0)
