import pytest

from prover import refuter
from tests.refuter.held import declarations

GOAL = """
def total : List Nat → Nat → Nat
  | [], acc => acc
  | x :: xs, acc => total xs (acc + x)
opaque secret : Nat
theorem t {α} (xs : List Nat) (ys : List α) (acc i : Nat) (h : i < xs.length) : False := sorry
"""


@pytest.fixture
async def evaluate(session, lean_file):
    goal = (await declarations(session, lean_file(GOAL)))["t"].holes[0].goal
    return lambda *terms: refuter.evaluate(session, goal, terms, milliseconds=20_000)


async def test_equal_terms_have_the_same_values(evaluate):
    helper, library, other, twice, plain = await evaluate(
        "total xs acc", "acc + xs.sum", "xs.sum", "ys.reverse.reverse", "ys"
    )
    assert helper.values == library.values != other.values
    assert twice.values == plain.values
    assert len(helper.values) == 64


async def test_numbers_come_as_themselves_on_the_same_inputs_in_each_call(evaluate):
    acc, items = await evaluate("acc", "xs")
    [shifted] = await evaluate("(acc : Int) - 1000")
    assert (acc.numbers, shifted.numbers, items.numbers) == (True, True, False)
    assert shifted.values == tuple(value - 1000 for value in acc.values)


async def test_truth_values_show_implications_under_the_hypotheses(evaluate):
    given, strong, weak = await evaluate("xs[i] ∈ xs", "∀ x ∈ xs, x = 0", "xs[i] == 0")
    assert given.holds == 2**64 - 1
    assert strong.holds
    assert not strong.holds & weak.fails
    assert weak.holds & strong.fails


async def test_a_value_under_a_quantifier_is_computed_once(evaluate):
    # One evaluation has the fuel for the sum, but not for a hundred of them.
    [column] = await evaluate("∀ k < 100, k ≤ total (List.range 2000) acc")
    assert column.holds == 2**64 - 1


async def test_a_claim_about_members_is_tried_at_each_of_them(evaluate):
    every, one = await evaluate("∀ k, k ∈ xs ++ [acc + 1000] → k ∈ xs", "acc + 1000 ∈ xs")
    assert every.fails == one.fails != 0


async def test_a_bad_term_costs_only_its_own_column(evaluate):
    ill_typed, unparsed, unknown, fine = await evaluate("xs + 1", "(xs", "secret", "acc")
    assert "instance" in ill_typed.error
    assert unparsed.error is not None
    assert set(unknown.values) == {None}
    assert fine.error is None
    assert None not in fine.values
