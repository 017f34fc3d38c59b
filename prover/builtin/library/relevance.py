"""Lemmas from the whole library, for the functions that our tables do not know."""

from collections.abc import Set

from prover.search.checker import Checker

MAX_LEMMAS = 30

# What nearly every goal has. `grind` knows these well, and a lemma may mention them freely.
_EVERYDAY = """Eq Ne Not And Or Iff Exists True False ite dite Bool.true Bool.false Bool.not
    Bool.and Bool.or Decidable.decide BEq.beq bne LE.le LT.lt GE.ge GT.gt HAdd.hAdd HSub.hSub Nat
    Int List Array Nat.cast List.cons List.nil List.length Array.size Array.toList Option.some
    Option.none Prod.mk Prod.fst Prod.snd Membership.mem GetElem.getElem GetElem?.getElem?
    GetElem?.getElem!"""
_COMMON = frozenset(_EVERYDAY.split())


async def lemmas(checker: Checker, goal: str, symbols: Set[str]) -> list[str]:
    """Arguments for `grind`. It may refuse some, for want of a pattern."""
    functions = sorted(s for s in symbols - _COMMON if "." in s and "/" not in s)
    reply = await checker.ask(
        "relevant",
        goal=goal,
        functions=functions,
        symbols=sorted(symbols | _COMMON),
        limit=MAX_LEMMAS,
    )
    return [f"= {name}" if rewrites else name for name, rewrites in reply.get("lemmas", ())]
