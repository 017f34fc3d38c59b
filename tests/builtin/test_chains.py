"""Chains of lemmas. The predicates are opaque, so nothing but their lemmas can prove the specs."""

import pytest

from prover.builtin.move import MOVES
from prover.builtin.policy import Builtin
from prover.document.elaborate import elaborate
from prover.search.engine import Search

PRELUDE = """\
class Net where
  link : Nat → Nat → Prop
  reach : Nat → Nat → Prop
  live : Nat → Prop
  secure : Prop
  sealed : secure
  reach_of_link {a b} : secure → live a → link a b → reach a b
  reach_trans {a b c} : reach a b → reach b c → reach a c
  live_ends {a b} : reach a b → live a ∧ live b
  patched : Prop
  secure_of_patched : patched → secure
  has_relay {a} : secure → link a a → ∃ b, reach b b ∧ live b
  live_below {a b} : live b → a < b → reach a b
  has_exit {a} : live a → ∃ b, link a b ∧ link b b
open Net
variable [Net]
def Loops (a : Nat) : Prop := reach a a
def Leaves (a : Nat) : Prop := ∃ b, reach a b
inductive Route : List Nat → Prop
  | stop {a} : live a → Route [a]
  | hop {a b rest} : reach a b → Route (b :: rest) → Route (a :: b :: rest)
"""
CHAINS = {
    "a middle term": (
        "(h : reach a b) (k : link b c) (s : secure) : reach a c",
        "exact reach_trans h (reach_of_link s (live_ends h).2 k)",
    ),
    "a witness from a lemma": (
        "(h : live a) (s : secure) : Leaves a",
        "have ⟨_, h1, _⟩ := has_exit h\nexact ⟨_, reach_of_link s h h1⟩",
    ),
    "a side condition": (
        "(h : link a a) (p : patched) : ∃ b, live b",
        "have ⟨_, _, h1⟩ := has_relay (secure_of_patched p) h\nexact ⟨_, h1⟩",
    ),
    "a predicate under another name": (
        "(h : reach a b) (k : reach b a) : Loops a",
        "exact reach_trans h k",
    ),
    "constructors": (
        "(h : reach a b) : Route [a, b]",
        "exact Route.hop h (Route.stop (live_ends h).2)",
    ),
    "arithmetic": (
        "(h : live c) (k : a < b) (l : b + 1 < c) : live a",
        "exact (live_ends (live_below h (by omega))).1",
    ),
    "premises of the claim": (
        "(h : reach a b) : ∀ c, reach b c → reach a c",
        "exact fun _ h1 => reach_trans h h1",
    ),
}


@pytest.fixture
def chained(session, lean_file, monkeypatch):
    """The search for the text's last hole, with no move but the chain."""
    monkeypatch.setenv("LEMMABOT_SKIP_MOVES", ",".join(MOVES.keys() - {"chain"}))

    async def run(text):
        document = await elaborate(session, lean_file(text), text)
        goal = [hole for d in document.declarations for hole in d.holes][-1].goals[0]
        search = Search(session, goal, policies=[Builtin()])
        await search.run(60)
        await search.close()
        return search

    return run


@pytest.mark.parametrize("name", CHAINS)
async def test_finds_the_chain(chained, name):
    statement, script = CHAINS[name]
    search = await chained(f"{PRELUDE}theorem spec {statement} := sorry\n")
    assert search.proof.script == script


async def test_ends_where_the_rules_lead_on_without_end(chained):
    search = await chained(f"{PRELUDE}theorem spec (h : live a) : reach a 7 := sorry\n")
    assert search.exhausted and search.proof is None


async def test_passes_over_a_deprecated_lemma(chained):
    search = await chained(
        f'{PRELUDE}@[deprecated reach_trans (since := "2020-01-01")]\n'
        "theorem jump (h : reach a b) (k : reach b c) (l : reach c d) : reach a d :=\n"
        "  reach_trans h (reach_trans k l)\n"
        "theorem spec (h : reach a b) (k : reach b c) (l : reach c d) : reach a d := sorry\n"
    )
    assert "jump" not in search.proof.script


async def test_goes_round_a_lemma_that_rests_on_a_sorry(chained):
    search = await chained(
        f"{PRELUDE}theorem guess : reach a b → reach b c → reach c d → reach a d := sorry\n"
        "theorem jump (h : reach a b) (k : reach b c) (l : reach c d) : reach a d := guess h k l\n"
        "theorem spec (h : reach a b) (k : reach b c) (l : reach c d) : reach a d := sorry\n"
    )
    assert not search.proof.rests_on and "reach_trans" in search.proof.script
