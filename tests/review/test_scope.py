"""What a change affects, on local branches with real git and Lake."""

import os
import subprocess

import pytest

from bot.config import ConfigError
from bot.publishing.plan import plan
from bot.publishing.summary import markdown
from prover.options import Options
from review.branch import Branch
from review.pipeline import Pipeline, Share
from tests.fake_github.repos import Symlink
from tests.projects import from_path, project

pytestmark = pytest.mark.usefixtures("runner")

FALSE = "theorem old (n : Nat) : n < 5 := sorry\n"
"""False on the base already, so it must be reported only if the change affects it."""
K = "import App.K\n\ntheorem t : k = 1 := by\n  sorry\n"


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.fixture
def scope(tmp_path):
    """Commit `base`, make `change` on disk, and return the scope of that."""

    def write(files):
        for name, text in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(text, Symlink):
                path.symlink_to(text)
            elif text is not None:
                path.write_text(text)

    def git(*arguments):
        who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(["git", *who, *arguments], cwd=tmp_path, env=env, check=True)

    def make(base, change):
        write(base)
        git("init", "-qb", "main")
        git("add", ".")
        git("commit", "-qm", "Base")
        write(change)
        git("add", ".")
        return Branch.at(tmp_path, "main").scope()

    return make


async def review(scope, **options):
    async with Pipeline.open(scope) as pipeline:
        share = Share(files=pipeline.files, importers=False)
        outcome, report = await pipeline.run(share, Options(**{"budget": 30} | options))
    # The exit status and the check tell the same story.
    failed = plan(outcome, scope.settings).conclusion == "failure"
    assert failed == bool(report.gaps or "refuted" in statuses(report).values())
    assert not failed or report.exit_code
    assert all(
        gap.file.as_posix() in markdown(plan(outcome, scope.settings)) for gap in report.gaps
    )
    return report


def statuses(report):
    return {result.declaration: result.status for result in report.results}


def causes(report):
    return {gap.file.as_posix(): gap.cause for gap in report.gaps}


async def test_a_spec_is_affected_by_what_it_says_and_not_by_its_lines(scope):
    text = """\
section
variable (a b : Int)
notation "limit" => 7
namespace A
def k := 1
end A
namespace B
def k := 2
end B
open A
instance : Inhabited (Fin 2) := ⟨0⟩
def huge := 340282366920938463463374607431768211456


theorem by_variable : a - b + b = a := by sorry
theorem by_notation : limit < 8 := by sorry
theorem by_open : k = 1 := by sorry
theorem by_instance : (default : Fin 2) = 0 := by sorry
theorem by_high_bits : huge < 2 ^ 129 := by sorry
/-- Known. -/
theorem old (n : Nat) : n < 5 := sorry
-- lemmabot: skip
theorem unmarked : 1 = 2 := sorry
theorem reopened : 1 = 1 := rfl
end
"""
    edits = {
        ": Int": ": Nat",
        "=> 7": "=> 9",
        "open A": "open B",
        "⟨0⟩": "⟨1⟩",
        str(2**128): str(2**130),
        "Known": "Well known",
        "n < 5 :=": "n < 5 := -- Still.\n ",
        "-- lemmabot: skip\n": "",
        ":= rfl": ":= sorry",
    }
    changed = text
    for old, new in edits.items():
        changed = changed.replace(old, new)
    found = statuses(await review(scope({"A.lean": text}, {"A.lean": changed})))
    refuted = ("by_variable", "by_notation", "by_open", "by_instance", "by_high_bits", "unmarked")
    assert found == dict.fromkeys(refuted, "refuted") | {"reopened": "proved"}


async def test_imports_notations_and_included_files_carry_a_change(scope):
    modules = {
        "V1": "def k := 1\n",
        "V2": "def k := 2\n",
        "Swapped": K.replace("App.K", "App.V1") + FALSE,
        "Syntax": 'notation "limit" => 7\n',
        "Uses": "import App.Syntax\ntheorem noted : limit < 8 := sorry\n",
        "Was": "theorem moved (n : Nat) : n < 5 := sorry\n",
    }
    base = project("App", modules) | {
        "Text.lean": 'theorem included : (include_str "text.txt") = "a" := sorry\n',
        "text.txt": "a",
        "scripts/Check.lean": "import App.Syntax\ntheorem script : limit < 8 := sorry\n",
        "scripts/Fails.lean": "import App.Syntax\n#check nothing\n",
    }
    change = {
        "App/Swapped.lean": modules["Swapped"].replace("V1", "V2"),
        "App/Syntax.lean": modules["Syntax"].replace("7", "9"),
        "App/Was.lean": None,
        "App/Is.lean": modules["Was"],
        "text.txt": "b",
    }
    report = await review(scope(base, change))
    assert statuses(report) == dict.fromkeys(["t", "noted", "script", "included"], "refuted")
    assert report.gaps == []


async def test_a_change_reaches_through_path_dependencies_and_no_further(scope):
    specs = K.replace("App.K", "Lib.K") + FALSE
    base = {
        **under("lib", project("Lib", {"K": "def k := 1\n"})),
        **under("app", project("App", {"Specs": specs}, requires=[from_path("lib", "../lib")])),
        "other/lakefile.toml": "name = \n",
        "other/Other.lean": FALSE,
    }
    report = await review(scope(base, {"lib/Lib/K.lean": "def k := 2\n"}))
    assert (statuses(report), report.gaps) == ({"t": "refuted"}, [])


async def test_a_definition_that_a_module_does_not_expose_still_counts(scope):
    specs = "module\nimport App.K\ntheorem t : k = 1 := sorry\n"
    base = project("App", {"K": "module\npublic def k := 1\n", "Specs": specs + FALSE})
    report = await review(scope(base, {"App/K.lean": "module\npublic def k := 2\n"}), budget=1)
    assert statuses(report) == {"t": "open"}


@pytest.mark.parametrize(
    ("change", "file", "cause"),
    [
        ({"App/K.lean": None}, "App/Plain.lean", "App/K.lean"),
        ({"App/K.lean": None, "App/L.lean": "def k := 1\n"}, "App/Plain.lean", "App/K.lean"),
        ({"lakefile.toml": "name = \n"}, "lakefile.toml", "Lake cannot load"),
        ({"lakefile.toml": 'name = "app"\ndefaultTargets = ["Ap"]\n'}, "lakefile.toml", "'Ap'"),
        ({"lakefile.toml": None}, "App/Plain.lean", "App"),
        ({"lake-manifest.json": "{"}, "lakefile.toml", "manifest"),
        ({"App/Link.lean": Symlink("Nowhere.lean")}, "App/Link.lean", "link"),
    ],
    ids=["deleted", "renamed", "lakefile", "target", "no lakefile", "manifest", "dangling"],
)
async def test_a_broken_build_is_a_failure_with_its_cause(scope, change, file, cause):
    base = project("App", {"K": "def k := 1\n", "Plain": "import App.K\n"})
    assert cause in causes(await review(scope(base, change)))[file]


async def test_a_lakefile_affects_the_specs_whose_meaning_it_changes(scope):
    lakefile = 'name = "p"\n[[lean_lib]]\nname = "App"\n[[lean_lib]]\nname = "K"\nsrcDir = "one"\n'
    base = project("App", {"Specs": K.replace("App.K", "K") + FALSE}) | {
        "lakefile.toml": lakefile,
        "one/K.lean": "def k := 1\n",
        "two/K.lean": "def k := 2\n",
    }
    report = await review(scope(base, {"lakefile.toml": lakefile.replace("one", "two")}))
    assert (statuses(report), report.gaps) == ({"t": "refuted"}, [])


@pytest.mark.parametrize(
    "change", [{"v1/K.lean": "def k := 2\n"}, {"App": Symlink("v2")}], ids=["edited", "relinked"]
)
async def test_a_linked_source_folder_is_examined_as_lake_builds_it(scope, change):
    base = project("App", {}) | {"App": Symlink("v1"), ".github/lemmabot.yml": "paths: App/\n"}
    base |= {
        "v1/K.lean": "def k := 1\n",
        "v1/S.lean": K,
        "v2/K.lean": "def k := 2\n",
        "v2/S.lean": K,
    }
    report = await review(scope(base, change))
    assert (statuses(report), report.gaps) == ({"t": "refuted"}, [])


async def test_old_holes_are_tried_if_a_new_spec_waits_for_them(scope):
    pct = """\
structure Pct where
  value : Nat
  le : value ≤ 100
instance : Coe Nat Pct where coe n := ⟨min n 100, sorry⟩
def price : Nat := sorry
"""
    specs = """\
import App.Pct
def clamp (n : Nat) : Pct := n
theorem clamp_id (n : Nat) : (clamp n).value = n := sorry
theorem priced : price = price := sorry
"""
    report = await review(scope(project("App", {"Pct": pct + FALSE}), {"App/Specs.lean": specs}))
    found = {"instCoeNatPct": "proved", "clamp_id": "refuted", "priced": "skipped"}
    assert (statuses(report), report.gaps) == (found, [])


async def test_a_build_that_outlasts_the_search_is_a_failure(scope):
    base = project("App", {"K": "def k := 1\n", "Specs": K})
    change = {"App/K.lean": "def k := 2\n#eval IO.sleep 600000\n"}
    report = await review(scope(base, change), deadline=1)
    assert causes(report).keys() == {"App/K.lean", "App/Specs.lean"}


@pytest.mark.parametrize(
    ("paths", "advice"),
    [
        ("App/, Test/", '["App/", "Test/"]'),
        ("App.Specs", '["App/Specs.lean"]'),
        ("[Test/, App.Specs]", '["App/Specs.lean"]'),
        ("App\\Specs.lean", '["App/Specs.lean"]'),
        ("app/", "`App/Specs.lean`"),
        ("[]", "matches no Lean file"),
        ('["!*.lean"]', "matches no Lean file"),
    ],
)
def test_paths_that_match_no_file_are_a_named_mistake(scope, paths, advice):
    base = {".github/lemmabot.yml": f"paths: {paths}\n", "App/Specs.lean": "", "Test/T.lean": ""}
    with pytest.raises(ConfigError, match="paths") as error:
        scope(base, {}).check_paths()
    assert advice in str(error.value)


def test_a_pattern_for_files_to_come_gets_a_note(scope):
    base = {".github/lemmabot.yml": "paths: [App/, Later/]\n", "App/Specs.lean": ""}
    assert "`Later/`" in scope(base, {}).check_paths()[0]


async def test_a_manifest_that_lake_wrote_by_itself_is_no_change(scope, tmp_path):
    base = project("App", {"Old": FALSE})
    del base["lake-manifest.json"]
    first = await review(scope(base, {"App/New.lean": "def k := 1\n"}))
    assert (tmp_path / "lake-manifest.json").exists()
    second = await review(Branch.at(tmp_path, "main").scope())
    assert (first.exit_code, second.exit_code) == (0, 0)
