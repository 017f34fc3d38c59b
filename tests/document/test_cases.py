"""Small files in the shapes that people write, with model-labelled outcomes."""

import json
from pathlib import Path

import pytest

from prover.document.prove import prove_file
from prover.options import Options
from tests.document.checks import by_name, lean, only_holes_changed

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "cases/expected.json").read_text())
"""For each case, `STATUS NAME` of every declaration with a hole, in the file's order."""


@pytest.mark.parametrize("name", EXPECTED)
async def test_case(name, lean_file):
    text, wanted = (HERE / f"cases/{name}.lean").read_bytes().decode(), EXPECTED[name]["verdicts"]
    statuses = [verdict.split()[0] for verdict in wanted]
    # A search that cannot succeed may use up its budget.
    budget = 3 if "open" in statuses else 60
    report = await prove_file(lean_file(text), Options(budget=budget))
    assert [f"{result.status} {result.declaration}" for result in report.results] == wanted
    if "proved" not in statuses:
        assert report.after == text
        return
    assert only_holes_changed(text, report.after)
    if name not in ("eval_output_noise", "exit_command"):
        said = lean(report.after)
        assert "error" not in said
        assert said.count("warning") <= len(statuses) - statuses.count("proved")


async def test_holes_in_every_position(lean_file):
    text = (HERE / "Shapes.lean").read_text()
    report = await prove_file(lean_file(text), Options())
    left = {n: (r.status, r.reason) for n, r in by_name(report).items() if r.status != "proved"}
    assert left == {}
    assert "sorry" not in report.after
    assert only_holes_changed(text, report.after)
    assert lean(report.after) == ""
