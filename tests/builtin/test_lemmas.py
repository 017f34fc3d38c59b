"""Goals that need a lemma about a helper: found by testing, stated, and proved."""

from pathlib import Path

import pytest

from prover.builtin.lemmas import properties
from prover.builtin.policy import SURPRISE, Builtin
from prover.builtin.terms.term import var
from prover.document.elaborate import elaborate
from prover.refuter import Column
from prover.search.engine import Search

SPECS = Path(__file__).with_name("lemmas")


@pytest.fixture
def search(session, lean_file):
    async def run(text, *, seconds=60, decompose=True):
        document = await elaborate(session, lean_file(text), text)
        [hole] = [hole for declaration in document.declarations for hole in declaration.holes]
        found = Search(session, hole.goal, policies=[Builtin(decompose=decompose)], source=text)
        await found.run(seconds)
        await found.close()
        assert not [a.error for a in found.attempts if SURPRISE in (a.error or "")]
        return found

    return run


@pytest.mark.parametrize(
    ("name", "helper"),
    [
        ("own_reverse", "app_eq"),
        ("strip_character", "strip_go_"),
        ("tree_size", "T_flip_size"),
        ("run_length_forward", "go_flatMap"),
        ("dedup", "dd_mem"),
        ("palindrome", "mirrored_go_"),
        ("sum_of_cubes", "cubes_go_"),
        ("merge_sort", "halve_perm"),
        ("ordered_tree", "T_ins_"),
        ("weighted", "scale_go_spec"),
        ("quicksort", "qs_"),
        ("pop_least", "T_least_some_"),
        ("search_by_order", "drop_mem"),
    ],
)
async def test_finds_the_lemma_that_the_proof_needs(search, name, helper):
    found = await search((SPECS / f"{name}.lean").read_text())
    assert any(h.lemma.name.startswith(helper) for h in found.proof.helpers), found.proof
    assert all(h.script for h in found.proof.helpers)


@pytest.mark.parametrize("name", ["match_on_result", "intersection"])
async def test_proves_a_fold_by_the_librarys_rule(search, name):
    proof = (await search((SPECS / f"{name}.lean").read_text())).proof
    assert "Array.foldl_induction" in proof.script
    assert not proof.helpers


@pytest.mark.parametrize("name", ["even_odd", "adjacent_pairs"])
async def test_chooses_an_induction_that_fits(search, name):
    assert (await search((SPECS / f"{name}.lean").read_text())).proof


async def test_states_only_the_laws_that_it_uses(search):
    found = await search((SPECS / "dedup.lean").read_text())
    names = {helper.lemma.name for helper in found.proof.helpers}
    assert "dd_sublist" in found.tree.taken - names
    assert found.tree.killed > 0


async def test_conjectures_nothing_without_decomposition(search):
    found = await search((SPECS / "tree_size.lean").read_text(), seconds=2, decompose=False)
    assert not [attempt.lemmas for attempt in found.attempts if attempt.lemmas]


def test_keeps_the_fewest_hypotheses_that_exclude_every_failure():
    def column(bits):
        return Column(values=tuple(map(int, bits)))

    claim = column("111111000")
    pool = {"idle": "101010101", "left": "111110100", "right": "111110011", "rare": "100000000"}
    [first, *_] = properties.sufficient(claim, [(var(n), column(b)) for n, b in pool.items()])
    assert first == [var("left"), var("right")]
