"""What a script may use on a held goal, and `grind` with the patterns that the bridge keeps."""

import pytest

from prover.search.tree import Tree

PRELUDE = """\
def twice (n : Nat) : Nat := n + n
theorem twice_eq (n : Nat) : twice n = 2 * n := by unfold twice; omega
theorem no_pattern (n : Nat) : n = n := rfl
"""


@pytest.fixture
def run(session, hole):
    async def on_last_hole(text, *scripts):
        tree = await Tree.plant(session, await hole(PRELUDE + text))
        return [await tree.checker.run(tree.root.goal, script) for script in scripts]

    return on_last_hole


@pytest.mark.parametrize(
    "declaration",
    [
        "theorem Twice.zero : twice n = 0 ↔ n = 0",
        "theorem zero : twice n = (match n with | 0 => 0 | k + 1 => 2 * k + 2)",
    ],
    ids=["in a namespace of its own", "with a match of its own"],
)
async def test_a_theorem_is_no_simp_or_grind_lemma_in_its_own_proof(run, declaration):
    text = f"@[simp, grind =] {declaration} := sorry\n"
    simp, grind = await run(text, "simp", "grind [twice]")
    assert "made no progress" in simp.error
    assert grind.error is None


async def test_a_theorem_has_the_scoped_lemmas_of_its_namespace(run):
    text = (
        "namespace Twice\nattribute [scoped simp] twice_eq\nend Twice\n"
        "theorem Twice.same : twice n = 2 * n := sorry\n"
    )
    [simp] = await run(text, "simp")
    assert simp.error is None


@pytest.mark.parametrize("argument", ["twice", "twice_eq", "= twice_eq"])
async def test_an_argument_serves_each_call_that_names_it_and_no_other(run, argument):
    given = f"grind [{argument}]"
    outcomes = await run("example : n ≤ twice n := sorry\n", given, "grind", given)
    assert [outcome.error is None for outcome in outcomes] == [True, False, True]


async def test_an_argument_without_a_pattern_is_refused_unless_grind_is_lax(run):
    lax, strict = "grind +lax [no_pattern, twice]", "grind [no_pattern, twice]"
    outcomes = await run("example : n ≤ twice n := sorry\n", lax, strict, lax)
    assert [outcome.error is None for outcome in outcomes] == [True, False, True]


async def test_a_lemma_that_is_stated_anew_gets_new_patterns(run):
    for factor in (3, 4):
        text = (
            f"def times (n : Nat) := {factor} * n\n"
            f"theorem times_eq (n : Nat) : times n = {factor} * n := rfl\n"
            f"example : times 5 + n = n + {5 * factor} := sorry\n"
        )
        outcomes = await run(text, "grind [times_eq]", "grind [times]")
        assert [outcome.error for outcome in outcomes] == [None, None]
