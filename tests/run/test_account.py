"""What counts as not examined, and so keeps a run from passing."""

import pytest

from prover import files
from prover.options import Options
from prover.run import prove
from tests.projects import project
from tests.run.test_files import EASY

pytestmark = pytest.mark.usefixtures("runner")

PCT = """\
structure Pct where
  value : Nat
  le : value ≤ 100
instance : Coe Nat Pct where coe n := ⟨min n 100, sorry⟩
def clamp (n : Nat) : Pct := n
theorem clamp_id (n : Nat) : (clamp n).value = n := sorry
"""


def statuses(report):
    return {result.declaration: result.status for result in report.results}


async def test_an_error_that_may_hide_a_spec_is_a_gap(write_tree):
    lemma = "\nlemma wrong (n : Nat) : n < 5 := by\n  sorry\n"
    folder = write_tree(
        {
            "Lemma.lean": EASY + lemma,
            "Comment.lean": EASY + "/- Unclosed.\ntheorem wrong : 1 = 2 := sorry\n",
            "Tight.lean": "theorem a : 1 = 1 := sorry\nlemma wrong: 1 = 2 := sorry\n",
        }
    )
    report = await prove([folder], Options(budget=5, repair=True))
    hiding = {gap.file.name for gap in report.gaps if not gap.declaration}
    assert (hiding, report.exit_code) == ({"Lemma.lean", "Comment.lean", "Tight.lean"}, 1)


async def test_only_data_and_the_authors_wish_excuse_a_hole(write_tree):
    neutral = """\
macro "later" : term => `(sorry)
def price : Nat := sorry
def cost : Nat := later
def total := price + cost
theorem about : price = price := sorry
def guess : Fin 3 := ⟨sorry, sorry⟩
-- lemmabot: skip
theorem marked : 1 = 2 := sorry
#guard_msgs (drop error) in
example : 1 = 2 := rfl
"""
    untried = """\
theorem by_macro : 1 = 2 := later
theorem stopped : 1 = 2 := by
  stop rfl
opaque secret : Nat
def index : Fin 3 := ⟨secret, sorry⟩
theorem waits : index.val = 7 := sorry
"""
    folder = write_tree({"A.lean": neutral, "B.lean": neutral + untried})
    report = await prove([folder / "A.lean"], Options(budget=1))
    assert (set(statuses(report).values()), report.exit_code) == ({"skipped"}, 0)
    report = await prove([folder / "B.lean"], Options(budget=1))
    assert [gap.declaration for gap in report.gaps] == ["by_macro", "stopped", "waits"]


async def test_a_spec_is_searched_if_data_is_missing_only_below_what_it_mentions(write_tree):
    base = """\
def Extra : Nat → Prop := sorry
def Good (n : Nat) : Prop := 0 < n ∧ Extra n
@[irreducible] def Fine (n : Nat) : Prop := Good n
theorem Fine.pos {n : Nat} (h : Fine n) : 0 < n := by unfold Fine at h; exact h.1
def price : Nat := sorry
def total : Nat := price + 1
"""
    specs = """\
import App.Base
theorem nonzero (n : Nat) (h : Fine n) : n ≠ 0 := sorry
theorem depends : total = 7 := sorry
"""
    folder = write_tree(project("App", {"Base": base, "Specs": specs}))
    report = await prove([folder / "App/Specs.lean"], Options(budget=10, write=True))
    found, depends = report.results
    assert (found.status, depends.status, report.exit_code) == ("open", "open", 0)
    assert found.reason.startswith("A proof was found, but the statement rests on the `sorry` in")
    assert "`Extra`" in found.reason and "Fine" in found.proofs[0].rests_on
    assert depends.reason.endswith("A result would rest on the `sorry` in `price`.")
    assert depends.counterexample is None
    assert (folder / "App/Specs.lean").read_text() == specs


async def test_a_hole_that_gets_no_time_is_a_gap(write_tree):
    report = await prove([write_tree({"A.lean": EASY})], Options(budget=0))
    assert ([gap.declaration for gap in report.gaps], report.exit_code) == (["easy"], 1)


async def test_a_sorry_that_a_coercion_copies_goes_with_its_hole(write_tree):
    report = await prove([write_tree({"A.lean": PCT})], Options(budget=30))
    assert statuses(report) == {"instCoeNatPct": "proved", "clamp_id": "refuted"}


async def test_holes_and_data_are_followed_across_modules(write_tree):
    modules = {
        "Base": 'macro "later" : tactic => `(tactic| sorry)\ndef price : Nat := sorry\n',
        "Priced": "import App.Base\ntheorem priced : price = price := sorry\n",
        "Wordless": "import App.Base\ntheorem wrong : 1 = 2 := by later\n",
    }
    folder = write_tree(project("App", modules))
    assert (await prove([folder / "App/Priced.lean"], Options())).exit_code == 0
    assert [gap.declaration for gap in (await prove([folder], Options())).gaps] == ["wrong"]


async def test_a_linked_folder_is_proved_as_lake_builds_it(write_tree):
    specs = "import App.K\ndef low : Fin 2 := ⟨k, k_lt⟩\ntheorem t : low.val = 1 := sorry\n"
    folder = write_tree(
        {f"p/{name}": text for name, text in project("App", {}).items()}
        | {"far/K.lean": "def k := 1\ntheorem k_lt : k < 2 := sorry\n", "far/S.lean": specs}
    )
    (folder / "p/App").symlink_to("../far")
    report = await prove([folder / "p"], Options(budget=30, write=True))
    assert (statuses(report), report.exit_code) == ({"k_lt": "proved", "t": "proved"}, 0)
    assert "sorry" not in (folder / "far/S.lean").read_text()


def test_links_that_go_round_are_followed_once(write_tree):
    folder = write_tree({"a/A.lean": "", "b/B.lean": ""})
    for link, target in {"a/b": "../b", "b/a": "../a", "a/up": "..", "a/self": "self"}.items():
        (folder / link).symlink_to(target)
    assert sorted(file.name for file in files.find([folder])) == ["A.lean", "B.lean"]
