"""Which symbols a goal leads to, when the user's definitions and predicates are opened."""

from collections.abc import Iterable, Set

from prover.builtin.description import Definition, Inductive

# A project's proofs stay within a layer or two of its notions, and what lies deeper only makes
# each tactic slow.
MAX_LAYERS = 1


def behind(symbols: Set[str], definitions: Iterable[Definition]) -> set[str]:
    """`symbols` and all that they unfold to. `definitions` has the nearest first."""
    found = set(symbols)
    for definition in definitions:
        if definition.name in found:
            found.update(definition.symbols)
    return found


def near(
    symbols: Set[str], notions: Iterable[Definition | Inductive], covered: Set[str]
) -> set[str]:
    """What `symbols` lead to through at most `MAX_LAYERS` of the notions that have theorems."""
    by_name = {notion.name: notion for notion in notions}
    layers = dict.fromkeys(symbols, 0)
    waiting = [name for name in layers if name in by_name]
    for name in waiting:
        layer = layers[name] + (1 if name in covered else 0)
        for symbol in by_name[name].symbols:
            if layer < layers.get(symbol, MAX_LAYERS + 1):
                layers[symbol] = layer
                if symbol in by_name:
                    waiting.append(symbol)
    return set(layers)
