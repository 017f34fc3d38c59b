"""Goals that need no lemma discovery: normal forms, library lemmas, arithmetic and witnesses."""

from pathlib import Path

import pytest

from prover.builtin.library import facts, forms, instances, stock
from prover.builtin.library.available import Library
from prover.builtin.policy import Builtin
from prover.document.elaborate import elaborate
from prover.search.engine import Search
from prover.search.policy import Proposal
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


def test_takes_theorems_from_automation_only():
    script = "simp only [f]\ngrind (splits := 20) [g]\nsimp_all"
    expected = "simp only [f]\ngrind (splits := 20) [-bad, g]\nsimp_all [-bad]"
    assert without(script, {"bad"}) == expected
    assert without("grind [bad]", {"bad"}) == "grind"
