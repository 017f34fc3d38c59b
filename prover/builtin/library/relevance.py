"""Which of the user's theorems have most to do with a goal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from prover.builtin.description import Theorem

if TYPE_CHECKING:
    from prover.builtin.goal import Goal

# What nearly every goal has. A theorem may mention them freely.
_EVERYDAY = """Eq Ne Not And Or Iff Exists True False ite dite Bool.true Bool.false Bool.not
    Bool.and Bool.or Decidable.decide BEq.beq bne LE.le LT.lt GE.ge GT.gt HAdd.hAdd HSub.hSub Nat
    Int List Array Nat.cast List.cons List.nil List.length Array.size Array.toList Option.some
    Option.none Prod.mk Prod.fst Prod.snd Membership.mem GetElem.getElem GetElem?.getElem?
    GetElem?.getElem!"""
_COMMON = frozenset(_EVERYDAY.split())


def weights(goal: Goal) -> dict[str, float]:
    """How much it counts that a theorem shares each symbol with the goal."""
    behind = (goal.inductives[name].symbols for name in goal.distances if name in goal.inductives)
    found = dict.fromkeys(_COMMON, 0.02)
    for symbol in goal.symbols.union(*behind) - _COMMON:
        found[symbol] = 0.6 if symbol in goal.stated else 0.3
    for name, distance in goal.distances.items():
        found[name] = 2 / (1 + distance)
    for symbol in found:
        if symbol.partition("/")[0] in _COMMON and symbol.partition("/")[2] in _COMMON:
            found[symbol] = 0.05
    return found


def ranked(theorems: Sequence[Theorem], goal: Goal) -> list[Theorem]:
    """The theorems by how much of each is about the goal, less those that have nothing to say."""
    weight = weights(goal) if theorems else {}

    def relevance(theorem: Theorem) -> float:
        shared = sum(weight.get(symbol, 0) for symbol in theorem.symbols)
        foreign = sum(symbol not in weight and "/" not in symbol for symbol in theorem.symbols)
        return shared / (shared + foreign + 0.5)

    return sorted((t for t in theorems if relevance(t) > 0.08), key=relevance, reverse=True)
