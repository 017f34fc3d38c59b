from pathlib import Path

import pytest

from prover.document.prove import prove_file
from prover.lean.project import Source
from prover.options import Options
from tests.document.checks import by_name, lean, statuses

BROKEN = Path(__file__).with_name("Broken.lean")


@pytest.fixture(scope="module")
async def report(runner):
    return await prove_file(Source(path=BROKEN, runner=runner), Options(repair=True))


def test_every_true_proof_is_repaired(report):
    left = {name: status for name, status in statuses(report).items() if status != "proved"}
    assert left == {"nowFalse": "refuted"}
    assert len(report.results) == 14
    assert all(result.repaired for result in report.results)


def test_what_is_not_a_proof_stays_broken(report):
    lines = report.after.splitlines()
    said = [line.split(":") for line in lean(report.after).splitlines() if line.startswith("<")]
    broken = {lines[int(parts[1]) - 1].split()[1] for parts in said}
    assert broken == {"s", "brokenProgram", "brokenStatement"}
    assert (
        "theorem nowFalse (s : Shape) : s.area = s.size := by\n  cases s <;> rfl\n" in report.after
    )


@pytest.mark.parametrize(
    ("name", "removed"),
    [
        ("newArm", ""),
        ("newCase", ""),
        ("short", ""),
        ("goneArm", "| ring r => simp"),
        ("goneLemma", "old_lemma h"),
        ("extraStep", "rfl"),
        ("noProgress", "rw [Nat.add_comm]"),
        ("field", "Nat.lt_succ_self n"),
        ("calcStep", "Nat.mul_comm a b"),
    ],
)
def test_steps_that_work_are_kept(report, name, removed):
    edits = by_name(report)[name].edits
    assert "".join(report.before[edit.start : edit.end] for edit in edits).strip() == removed


def test_a_step_that_became_false_is_not_kept(report):
    assert "n < 2 * n" not in report.after


async def test_repairs_can_be_replayed(report, runner):
    stored = {result.key: result.proofs for result in report.results if result.status == "proved"}
    options = Options(repair=True, budget=0, recall=stored.get)
    assert (await prove_file(Source(path=BROKEN, runner=runner), options)).after == report.after


async def test_without_repair_errors_are_only_reported(runner):
    report = await prove_file(Source(path=BROKEN, runner=runner), Options())
    assert statuses(report) == {"mixed": "skipped"}
    assert report.after == report.before
    assert any("old_lemma" in error for error in report.errors)
