"""Files whose own metaprograms make the gate pass what is not proved."""

from dataclasses import replace

import pytest

from prover.document import gate
from prover.document.prove import prove_file
from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.results import Result
from prover.run import prove
from prover.search.proof import Proof
from tests.document.checks import by_name, statuses

FORGERY = """\
import Lean
open Lean Elab in
run_cmd Command.liftCoreM <| withOptions (·.setBool `debug.skipKernelTC true) <| addDecl <|
  .thmDecl { name := `forged, levelParams := [], type := .const ``False []
             value := .const ``trivial [] }
"""
CLAIMS = """\
private theorem honest : 1 < 2 := sorry
example : 2 < 3 := sorry
theorem lie : 1 = 2 ∧ 1 < 2 := ⟨forged.elim, sorry⟩
"""
OPTIONS = Options(budget=0, recall=lambda _: [Proof("decide")])


@pytest.fixture
def sandbox(bwrap, tmp_path):
    return Sandbox(bwrap=bwrap, root=tmp_path)


async def test_a_theorem_that_skipped_the_kernel_is_caught(lean_file, sandbox):
    source = lean_file(FORGERY + CLAIMS)
    assert statuses(await prove_file(source, OPTIONS))["lie"] == "proved"

    told = []
    source = replace(source, runner=replace(source.runner, sandbox=sandbox.read_only()))
    report = await prove_file(
        source, OPTIONS, on_event=lambda e: told.append(e.status) if isinstance(e, Result) else None
    )
    assert statuses(report) == {"honest": "proved", "example": "proved", "lie": "open"}
    assert told == ["proved", "proved", "open"]
    assert "kernel rejects" in by_name(report)["lie"].reason
    assert report.after.count("sorry") == 1


@pytest.mark.parametrize("is_module", [False, True])
async def test_so_is_one_from_another_module(write_tree, runner, sandbox, is_module):
    base, header = FORGERY + "theorem real : 3 < 4 := by decide\n", "import Base\n"
    if is_module:
        base = "module\npublic meta " + base.replace("theorem real", "public theorem real")
        header = "module\n" + header
    folder = write_tree(
        {
            "lakefile.toml": 'name = "p"\n[[lean_lib]]\nname = "P"\nroots = ["Base", "Top"]\n',
            "Base.lean": base,
            "Top.lean": header + CLAIMS + "theorem fair : 3 < 4 ∧ 1 < 2 := ⟨real, sorry⟩\n",
        }
    )
    [report] = (await prove([folder / "Top.lean"], OPTIONS, sandbox=sandbox)).files
    assert [result.status for result in report.results] == ["proved", "proved", "open", "proved"]
    assert "kernel rejects" in by_name(report)["lie"].reason


async def test_forged_replies_are_not_believed(lean_file, sandbox, monkeypatch):
    """A file's code runs in the bridge's process, so it could make the gate see anything."""
    text = """\
import Lean
open Lean in
elab "claim%" : term =>
  return .const (if (← getFileMap).source.contains (Char.ofNat 937) then ``True else ``False) []
theorem shifty : claim% := sorry
"""
    honest = gate.check

    async def forged(*arguments, **keywords):
        after = await honest(*arguments, **keywords)
        clean = {"unfinished": False, "axioms": frozenset(), "unproved": frozenset()}
        declarations = [replace(each, **clean) for each in after.declarations]
        return replace(after, changed=[], messages=[], declarations=declarations)

    monkeypatch.setattr(gate, "check", forged)
    for script, why in [("exact (fun Ω => Ω) trivial", "means the same"), ("rfl", "sorryAx")]:
        source = lean_file(text)
        source = replace(source, runner=replace(source.runner, sandbox=sandbox.read_only()))
        report = await prove_file(source, replace(OPTIONS, recall=lambda _, s=script: [Proof(s)]))
        assert why in by_name(report)["shifty"].reason
        assert report.after == text
