"""Whole files in the styles that users write, proved with no model and past the gate."""

from pathlib import Path

import pytest

from prover.builtin.policy import SURPRISE
from prover.document.prove import prove_file
from prover.options import Options
from prover.results import Status

HERE = Path(__file__).parent
FILES = sorted([*HERE.glob("classics/*.lean"), *HERE.glob("styles/*.lean")])


async def proved(lean_file, text):
    report = await prove_file(lean_file(text), Options(budget=90, jobs=1))
    errors = [attempt.error or "" for result in report.results for attempt in result.attempts]
    assert not [error for error in errors if SURPRISE in error]
    assert {r.declaration: r.reason for r in report.results if r.status != Status.PROVED} == {}
    assert "sorry" not in report.after
    return report


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
async def test_every_spec_is_proved(path, lean_file):
    await proved(lean_file, path.read_text())


@pytest.mark.parametrize(
    "header", ['notation "ℕ" => Nat\nnotation "ℤ" => Int\n', "set_option pp.all true\n"]
)
@pytest.mark.parametrize("name", ["maximum_for_loop", "reverse_accumulator"])
async def test_how_terms_print_does_not_matter(header, name, lean_file):
    report = await proved(lean_file, header + (HERE / "classics" / f"{name}.lean").read_text())
    assert "@Eq" not in report.after


@pytest.mark.parametrize("path", sorted(HERE.glob("moves/*.lean")), ids=lambda path: path.stem)
async def test_a_spec_is_proved_with_the_move_that_it_is_named_after(path, lean_file):
    [result] = (await proved(lean_file, path.read_text())).results
    assert path.stem in result.trees[0]["proof_moves"]


async def test_one_proof_takes_the_fold_rule_twice(lean_file):
    text = """\
def extremes (w : String) (ws : List String) : String × String :=
  (ws.foldl (fun b s => if s.length < b.length then s else b) w,
   ws.foldl (fun b s => if b.length < s.length then s else b) w)

theorem extremes_bound (w : String) (ws : List String) :
    (∀ s ∈ ws, (extremes w ws).1.length ≤ s.length) ∧
    (∀ s ∈ ws, s.length ≤ (extremes w ws).2.length) := by
  sorry
"""
    report = await proved(lean_file, text)
    assert report.after.count("Array.foldl_induction") == 2
