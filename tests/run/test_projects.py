import subprocess
from pathlib import Path

import pytest

from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.run import prove
from tests.projects import project

pytestmark = pytest.mark.usefixtures("runner")

LIBRARY = 'name = "p"\ndefaultTargets = ["P"]\n{}\n[[lean_lib]]\nname = "P"\n'
DOUBLE = """\
def double (n : Nat) : Nat := n + n

theorem double_eq (n : Nat) : double n = 2 * n := by
  sorry
"""
# Its goal mentions a definition that rests on `double_eq`, so it waits for that proof.
NEEDS_DOUBLE = """\
import P.A

def even (n : Nat) : { m : Nat // m = 2 * n } := ⟨double n, double_eq n⟩

theorem even_val (n : Nat) : (even n).val = double n := by
  sorry
"""


def statuses(report):
    assert report.failures == {}
    return {result.declaration: result.status for result in report.results}


def lake_build(folder):
    return subprocess.run(["lake", "build"], cwd=folder, capture_output=True, text=True)


def sources(folder):
    return {file: file.read_bytes() for file in folder.rglob("*.lean")}


async def test_a_proof_unlocks_one_in_another_module_without_writing(write_tree, tmp_path):
    """And what is already built is not built again."""
    log = tmp_path / "builds"
    counted = f'#eval do (← IO.FS.Handle.mk "{log}" .append).putStr "x"\n'
    folder = write_tree(
        {
            "sub/lakefile.toml": LIBRARY.format(""),
            "sub/P.lean": "import P.B\n",
            "sub/P/Base.lean": counted,
            "sub/P/A.lean": "import P.Base\n\n" + DOUBLE,
            "sub/P/B.lean": NEEDS_DOUBLE,
        }
    )
    before = sources(folder)
    alone = await prove([folder / "sub/P/B.lean"], Options(budget=5))
    assert statuses(alone) != {"even_val": "proved"}
    assert "double_eq" in alone.results[0].reason

    report = await prove([folder], Options(budget=10, jobs=2))
    assert statuses(report) == {"double_eq": "proved", "even_val": "proved"}
    assert sources(folder) == before
    assert log.read_text() == "x"


async def test_sorries_under_warning_as_error_block_nothing(write_tree, bwrap):
    lakefile = """\
import Lake
open Lake DSL
package p where
  leanOptions := #[⟨`warningAsError, true⟩]
  moreLeanArgs := #["-DautoImplicit=false"]
@[default_target] lean_lib P where
  srcDir := "src"
"""
    below = "import P.A\n\ntheorem easy (n : Nat) : double n ≥ n := sorry\n"
    folder = write_tree(
        {
            "lakefile.lean": lakefile,
            "src/P.lean": below + "\ndef unbound (x : α) := x\n",
            "src/P/A.lean": DOUBLE,
        }
    )
    sandbox = Sandbox(bwrap=bwrap, root=folder)
    report = await prove([folder / "src/P.lean"], Options(budget=10), sandbox=sandbox)
    assert statuses(report) == {"easy": "proved"}
    assert "α" in report.files[0].errors[0]
    assert "P/A.lean:3:8: declaration uses `sorry`" in lake_build(folder).stdout


async def test_dependencies_several_projects_and_the_module_system(write_tree):
    requires = '[[require]]\nname = "p"\npath = "../lib"\n[[require]]\nname = "g"\ngit = "{}"\n'
    exposed = "module\n\n@[expose] public section\n\n"
    folder = write_tree(
        {
            "remote/lakefile.toml": 'name = "g"\n[[lean_lib]]\nname = "G"\n',
            "remote/G.lean": exposed + "def three := 3\n\ntheorem theirs : three = 3 := sorry\n",
            "repo/lib/lakefile.toml": LIBRARY.format(""),
            "repo/lib/P.lean": "module\n\npublic import P.A\n",
            "repo/lib/P/A.lean": exposed + DOUBLE,
            "repo/app/App.lean": NEEDS_DOUBLE.replace("import P.A", "import P\nimport G"),
        }
    )
    app = 'name = "app"\ndefaultTargets = ["App"]\n[[lean_lib]]\nname = "App"\n'
    (folder / "repo/app/lakefile.toml").write_text(app + requires.format(folder / "remote"))
    git = ["git", "-C", folder / "remote", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for arguments in (["init", "-qb", "master"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)

    report = await prove([folder / "repo"], Options(budget=10, write=True))
    assert statuses(report) == {"double_eq": "proved", "even_val": "proved"}
    assert len(report.written) == 2
    built = lake_build(folder / "repo/app")
    assert built.returncode == 0
    assert built.stdout.count("uses `sorry`") == 1  # The git dependency's own.


async def test_a_proof_that_would_break_an_importer_is_held_back(write_tree):
    guard = (
        "/-- info: 'pinned' depends on axioms: [sorryAx] -/\n#guard_msgs in #print axioms pinned"
    )
    folder = write_tree(
        {
            "lakefile.toml": LIBRARY.format(""),
            "P.lean": f"import P.A\n\n{guard}\n",
            "P/A.lean": "theorem pinned : 1 < 2 := sorry\n\ntheorem free : 2 < 3 := sorry\n",
            "P/AlreadyBroken.lean": "import P.A\n\n#check nothing\n",
        }
    )
    report = await prove([folder / "P/A.lean"], Options(budget=5, write=True))
    assert statuses(report) == {"pinned": "open", "free": "proved"}
    assert "would break a module that imports it: P.lean:" in report.results[0].reason
    assert (folder / "P/A.lean").read_text().count("sorry") == 1
    assert lake_build(folder).returncode == 0


async def test_a_repair_unblocks_the_modules_below(write_tree):
    folder = write_tree(
        {
            "lakefile.toml": LIBRARY.format(""),
            "P.lean": "import P.A\n\ntheorem below : double 2 = 4 := sorry\n",
            "P/A.lean": "import P.Sound\n\n" + DOUBLE.replace("sorry", "rfl"),
            "P/Sound.lean": "theorem sound : True := trivial\n",
        }
    )
    blocked = await prove([folder], Options(budget=5))
    assert "imports do not build: P/A.lean:6" in blocked.failures[folder / "P.lean"]

    report = await prove([folder], Options(budget=5, repair=True, write=True))
    assert statuses(report) == {"double_eq": "proved", "below": "proved"}
    assert [file.path.name for file in report.files] == ["P.lean", "A.lean"]
    assert lake_build(folder).returncode == 0


async def test_trouble_with_one_project_leaves_the_rest_done(write_tree):
    hole = "theorem t : 1 < 2 := sorry\n"
    folder = write_tree(
        {
            "bad/lakefile.toml": "name = \n",
            "bad/A.lean": hole,
            "lost/lakefile.toml": LIBRARY.format(""),
            "lost/P.lean": "import P.Gone\n" + hole,
            "Lone.lean": hole,
            ".lake/packages/x/X.lean": hole,
        }
    )
    report = await prove([folder], Options(budget=5))
    assert [result.file.name for result in report.results] == ["Lone.lean"]
    assert "Lake cannot load" in report.failures[folder / "bad/A.lean"]
    assert "Gone" in report.failures[folder / "lost/P.lean"]
    assert all("\n" not in failure for failure in report.failures.values())
    assert report.exit_code == 2


async def test_an_included_file_is_found_from_any_folder(runner, write_tree, monkeypatch):
    spec = 'def words := include_str "words.txt"\ntheorem t : words = words := sorry\n'
    folder = write_tree(project("Shop", {"Spec": spec}) | {"Shop/words.txt": "a"})
    monkeypatch.chdir(folder / "Shop")
    report = await prove([Path("Spec.lean")], Options())
    assert ([result.status for result in report.results], report.gaps) == (["proved"], [])
