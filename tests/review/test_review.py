"""`lemmabot review` on a local branch."""

import json
import os
import subprocess

import pytest

from tests.worker import specs
from tests.worker.deployment import LEMMABOT, ROOT

ENVIRON = {"PYTHONPATH": str(ROOT), "GIT_CONFIG_GLOBAL": os.devnull, "GITHUB_BASE_REF": ""}


def run(folder, *command):
    return subprocess.run(
        command, cwd=folder, env=os.environ | ENVIRON, capture_output=True, text=True
    )


@pytest.fixture
def clone(github, runner, tmp_path):
    repo = github.create_repo("acme/app", specs.base())
    repo.push(
        {"App/Old.lean": "theorem old : 1 = 1 := sorry\n", "App/Uses.lean": "import App.Specs\n"}
    )
    return repo.open_pull({"App/Specs.lean": specs.EASY}).clone(tmp_path / "clone")


def test_it_reviews_what_is_on_disk_and_changes_nothing(clone):
    (clone / "App/New.lean").write_text("theorem wrong (n : Nat) : n < 5 := sorry\n")
    done = run(clone / "App", *LEMMABOT, "review")
    assert done.returncode == 1, done.stderr
    assert "`easy`" in done.stdout and "`wrong` (`App/New.lean:1`)" in done.stdout
    assert "`old`" not in done.stdout
    assert "refuted  wrong  (App/New.lean:1)" in done.stderr.splitlines()
    assert run(clone, "git", "status", "--porcelain").stdout == "?? App/New.lean\n"
    assert "App/New.lean has changes" in run(clone, *LEMMABOT, "review", "--commit").stderr


def test_it_commits_the_proofs_and_nothing_else(clone):
    (clone / "notes.md").write_text("Staged by the user.")
    run(clone, "git", "add", "notes.md")
    done = run(clone, *LEMMABOT, "review", "--base", "origin/main", "--commit")
    assert done.returncode == 0, done.stderr
    shown = run(clone, "git", "show", "--name-only", "--format=%s").stdout
    assert "--- a/App/Specs.lean" in done.stderr.splitlines()
    assert shown == "Prove easy\n\nApp/Specs.lean\n"
    assert "sorry" not in (clone / "App/Specs.lean").read_text()


def test_a_wrong_place_base_or_budget_is_named(clone, tmp_path):
    assert "and a week" in run(clone, *LEMMABOT, "review", "--budget", "inf").stderr
    assert "not in a git repository" in run(tmp_path, *LEMMABOT, "review").stderr
    done = run(clone, *LEMMABOT, "review", "--base=--output=x")
    assert (done.returncode, "no branch or commit named --output=x" in done.stderr) == (2, True)


def test_only_takes_a_spec_that_the_branch_leaves_alone_and_json_has_the_check(clone):
    done = run(clone, *LEMMABOT, "review", "--only", "old", "--json")
    report = json.loads(done.stdout)
    assert [(r["file"], r["declaration"]) for r in report["results"]] == [("App/Old.lean", "old")]
    assert (done.returncode, report["conclusion"], report["unexamined"]) == (0, "neutral", [])
    done = run(clone, *LEMMABOT, "review", "--only", "nothing")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "lemmabot: No declaration named `nothing` has a hole.\n"
