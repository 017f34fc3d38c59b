"""Dividing a large pull request's files among workers."""

from collections.abc import Callable, Collection, Hashable, Set

_LARGEST_FAMILY = 4
"""A family, the files linked by imports, stays in one part up to this many times a part's size.

A larger one is cut up, and its proofs cannot use those of another part.
"""


def divide[T: Hashable](
    files: Collection[T], upstream: Callable[[T], Set[T]], *, size: int
) -> list[list[T]]:
    """Parts of about `size` files. Those that import each other stay together where they can."""
    above = {file: upstream(file) & set(files) for file in files}
    families: list[list[T]] = []
    for file in sorted(files, key=lambda file: len(above[file])):
        related = [family for family in families if not above[file].isdisjoint(family)]
        families = [family for family in families if family not in related]
        families.append([*(member for family in related for member in family), file])
    parts: list[list[T]] = [[]]
    for family in families:
        for start in range(0, len(family), size * _LARGEST_FAMILY):
            piece = family[start : start + size * _LARGEST_FAMILY]
            if parts[-1] and len(parts[-1]) + len(piece) > size:
                parts.append([])
            parts[-1] += piece
    return parts
