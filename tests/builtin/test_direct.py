"""Goals that need no lemma discovery: normal forms, library lemmas, arithmetic and witnesses."""

from pathlib import Path

import pytest

from prover.builtin.library import facts, forms, instances, stock
from prover.builtin.library.available import Library
from prover.builtin.policy import Builtin
from prover.document.elaborate import elaborate
from prover.search.attempt import Proposal
from prover.search.engine import Search
from prover.search.proof import Helper, Lemma
from prover.search.script import without, words
from prover.search.tree import Tree

SPECS = sorted((Path(__file__).parent / "direct").glob("*.lean"))


async def holes(session, source):
    text = source.path.read_text()
    document = await elaborate(session, source, text)
    return {d.name: d.holes[0].goal for d in document.declarations if d.holes}


async def prove(session, goal):
    search = Search(session, goal, policies=[Builtin(decompose=False)])
    await search.run(40)
    await search.close()
    return search.proof


@pytest.fixture
async def tree(lean_file):
    source = lean_file("import Std\nexample : True := sorry\n")
    async with source.session() as session:
        [goal] = (await holes(session, source)).values()
        yield await Tree.plant(session, goal)


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.stem)
async def test_proves_every_spec_in_a_plain_style(path, lean_file):
    source = lean_file(path.read_text(), path.name)
    async with source.session() as session:
        for name, goal in (await holes(session, source)).items():
            proof = await prove(session, goal)
            assert proof, name
            assert not words(proof.script) & {"first", "try", "sorry"}, proof.script


async def test_every_table_entry_exists(tree):
    library = await Library.of(tree.checker, tree.root.goal)
    entries = (*forms.ENTRIES, *facts.ENTRIES, *instances.ENTRIES)
    assert [entry for entry in entries if not library.has(entry)] == []
    assert not library.has("List.no_such_lemma")


async def test_grind_takes_every_fact(tree):
    refused = []
    for entry in facts.ENTRIES:
        if error := (await tree.checker.run(tree.root.goal, f"grind [{entry}]")).error:
            refused.append((entry, error))
    assert refused == []


async def test_stock_lemmas_hold(tree):
    entries = (*stock.NORMAL, *stock.NUMERIC, *stock.FACTS, *stock.HALVED.values())
    entries += (*stock.LOOKUPS, *stock.BY_INDEX, stock.FIRST, stock.DISJOINT_BITS)
    entries += (stock.SPLIT, stock.ASCII)
    for helper in {entry.helper for entry in entries}:
        node = await tree.state(helper.lemma)
        attempt = await tree.propose(node, Proposal(script=helper.script), policy=Builtin())
        assert attempt.valid, (helper.lemma.name, attempt.error)


async def test_avoids_an_unproved_simp_lemma(session, lean_file):
    source = lean_file(
        "def half (n : Nat) := n / 2\n"
        "@[simp, grind =] theorem half_eq (n : Nat) : half n = 0 := sorry\n"
        "theorem half_le (n : Nat) : half n ≤ n := sorry\n"
    )
    proof = await prove(session, (await holes(session, source))["half_le"])
    assert not proof.rests_on


async def test_goes_on_below_a_step_that_rests_on_a_sorry(session, lean_file):
    source = lean_file(
        "opaque cost : Nat → Nat\n"
        "theorem cost_base : ∀ n, cost n = n := sorry\n"
        "inductive Cheap : Nat → Prop\n"
        "  | one : Cheap 1\n"
        "  | more {n} : Cheap n → Cheap (cost n)\n"
        "theorem cost_eq (n : Nat) : cost n = n := cost_base n\n"
        "theorem cheap_pos {n : Nat} (h : Cheap n) : 0 < n := sorry\n"
    )
    search = Search(session, (await holes(session, source))["cheap_pos"], policies=[Builtin()])
    for _ in range(60):
        if not search.conditional:
            await search.run(0.5)
    await search.close()
    assert search.proof is None
    assert "induction h" in search.conditional.script
    assert search.conditional.rests_on & {"cost_eq", "cost_base"}


async def test_inducts_on_a_derivation_under_another_name(session, lean_file, monkeypatch):
    monkeypatch.setenv("LEMMABOT_SKIP_MOVES", "unfold,unfold_anyway")
    source = lean_file(
        "inductive Star (r : Nat → Nat → Prop) (a : Nat) : Nat → Prop\n"
        "  | stay : Star r a a\n"
        "  | go {b c} : Star r a b → r b c → Star r a c\n"
        "def Grows (a b : Nat) := Star (· < ·) a b\n"
        "theorem grows_self (a : Nat) : Grows a a := .stay\n"
        "theorem grows_le {a b : Nat} (h : Grows a b) : a ≤ b := sorry\n"
    )
    proof = await prove(session, (await holes(session, source))["grows_le"])
    assert proof.script.startswith("induction h")


async def test_checks_a_stock_lemma_only_once_a_step_uses_it(tree):
    name = await tree.offer(stock.NODUP.helper)
    [lemma] = tree.mentioned(name)
    await tree.propose(tree.root, Proposal(script=f"grind [!{name}]"), policy=Builtin())
    assert lemma.state == "open"
    user = await tree.state(Lemma("user", "(xs : List Nat) : xs.eraseDups.Nodup"))
    await tree.propose(user, Proposal(script=f"exact {name} xs"), policy=Builtin())
    assert (lemma.state, user.state) == ("proved", "proved")


async def test_an_offered_lemma_whose_proof_fails_proves_nothing(tree):
    name = await tree.offer(Helper(Lemma("wrong", "(n : Nat) : n < 5"), "omega"))
    user = await tree.state(Lemma("user", ": 7 < 5"))
    attempt = await tree.propose(user, Proposal(script=f"exact {name} 7"), policy=Builtin())
    assert not attempt.valid
    assert user.state != "proved"


async def test_says_which_opening_facts_a_proof_needs(tree):
    lemma = await tree.state(Lemma("bound", "(a b : Nat) : a.gcd b = b.gcd a"))
    facts = ["Nat.le_refl b", "Nat.gcd_comm a b", "Nat.zero_le a"]
    script = "\n".join([*(f"have := {fact}" for fact in facts), "grind"])
    assert (await tree.checker.run(lemma.goal, script)).facts == (False, True, False)


async def test_a_brief_error_keeps_its_words_and_drops_its_goal(tree):
    lemma = await tree.state(Lemma("far", "(distance : Nat) : distance < 5"))
    assert "distance" in (await tree.checker.run(lemma.goal, "skip")).error
    assert (await tree.checker.run(lemma.goal, "skip", brief=True)).error == "unsolved goals\n…"


def test_takes_theorems_from_automation_only():
    script = "simp only [f]\ngrind (splits := 20) [g]\nsimp_all"
    expected = "simp only [f]\ngrind (splits := 20) [-bad, g]\nsimp_all [-bad]"
    assert without(script, {"bad"}) == expected
    assert without("grind [bad]", {"bad"}) == "grind"
