"""`action.yml`: linted, and its commands run as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest
import yaml

from prover.lean import cache, conda
from tests.fake_github.access import Token

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
EASY = "theorem easy (a b : Nat) : a + b = b + a := by\n  sorry\n"


async def test_actionlint_accepts_the_steps_our_workflows_and_the_one_in_the_manual(tmp_path):
    """It reads no steps of an action, so they are given to it as a workflow's."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    shown = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/action.md").read_text(), re.S)[1]
    workflows = shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
    (workflows / "steps.yml").write_text(yaml.safe_dump(steps))
    (workflows / "shown.yml").write_text(shown.replace("OWNER/lemmabot@main", "./"))
    (tmp_path / "action.yml").write_text((ROOT / "action.yml").read_text())
    (tmp_path / ".git").mkdir()
    linter = await conda.install("actionlint") / "bin" / "actionlint"
    done = subprocess.run([linter], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


class Run:
    """A workflow run on a shallow checkout of the pull request's merge with its base."""

    def __init__(self, pull, folder, *, event="pull_request", **inputs):
        repo, hub = pull.repo, pull.repo.hub
        self.folder, self.work, self.log = folder, folder / "work", ""
        hub.tokens["ghs_workflow"] = Token(
            installation=repo.installation,
            permissions={"contents": "read"},
            repository_ids=None,
            expires=time.time() + 3600,
        )
        group = repo.enqueue(pull)
        self.merge = group["head_sha"]
        self.git("init", "-q", self.work, cwd=folder)
        self.git("fetch", "-q", "--depth=1", f"file://{repo.path}", self.merge)
        self.git("checkout", "-q", self.merge)
        self.git("remote", "add", "origin", repo.url)
        # The fake serves only fetches over HTTP.
        self.git("remote", "set-url", "--push", "origin", repo.path)
        facts = {event: group} if event == "merge_group" else {"pull_request": pull.facts()}
        (folder / "event.json").write_text(json.dumps(facts))
        given = {name: each["default"] for name, each in ACTION["inputs"].items()}
        given |= {"token": "ghs_workflow", **inputs}
        self.values = {f"inputs.{name}": value for name, value in given.items()}
        self.values["runner.temp"] = str(folder)
        self.env = {
            **os.environ,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_SERVER_URL": hub.url,
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "RUNNER_TEMP": str(folder),
        }
        self._install()
        commands = (s for s in ACTION["runs"]["steps"] if "run" in s and s["id"] != "install")
        self.passed = all(map(self._step, commands))

    def git(self, *arguments, cwd=None):
        command = ["git", *map(str, arguments)]
        return subprocess.check_output(command, cwd=cwd or self.work, text=True).strip()

    @property
    def summary(self):
        return (self.folder / "summary").read_text()

    @property
    def commands(self):
        """The lines that the runner would obey."""
        heard = re.sub(r"::stop-commands::(\w+)\n.*?\n::\1::\n", "", self.log, flags=re.S)
        return heard.splitlines()

    def _install(self):
        """In place of pip and the cache: this checkout's code, and the bridge that tests use."""
        venv = self.folder / "lemmabot"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        [packages] = venv.glob("lib/*/site-packages")
        (packages / "here.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}\n")
        (self.folder / "lemmabot-cache").symlink_to(cache.folder())

    def _step(self, step):
        output = self.folder / f"output-{step['id']}"
        output.touch()
        own = {
            name: re.sub(r"\$\{\{ (\S+) }}", lambda found: self.values[found[1]], value)
            for name, value in step["env"].items()
        }
        if "LEMMABOT_CACHE_DIR" in own:
            own["LEMMABOT_CACHE_DIR"] = os.path.realpath(own["LEMMABOT_CACHE_DIR"])
        env = self.env | own | {"GITHUB_OUTPUT": str(output)}
        bash = ["bash", "-eo", "pipefail", "-c", step["run"]]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(bash, cwd=self.work, env=env, **streams)
        self.log += done.stdout
        for name, _, value in (line.partition("=") for line in output.read_text().splitlines()):
            self.values[f"steps.{step['id']}.outputs.{name}"] = value
        return done.returncode == 0


@pytest.fixture
def repo(github, runner):
    return github.create_repo("acme/specs", {"README.md": "Specs\n"}, private=True)


def test_it_commits_proofs_when_asked_and_leaves_the_checkout_as_it_was(repo, tmp_path):
    pull = repo.open_pull({"A.lean": EASY, "cli/__init__.py": "raise SystemExit('theirs')\n"})
    repo.push({"README.md": "The base has moved on.\n"})
    run = Run(pull, tmp_path, commit="true")
    assert run.passed, run.log
    branch = f"refs/heads/{pull.branch}"
    assert "sorry" not in repo.read("A.lean", branch)
    assert repo.git("rev-parse", f"{branch}^").strip() == pull.head
    assert "**Proved** and committed" in run.summary
    assert "\nproved   easy  (A.lean:1)\n" in run.log
    assert (run.git("rev-parse", "HEAD"), run.git("status", "--porcelain")) == (run.merge, "")


def test_a_forks_false_spec_fails_the_job_and_its_text_stays_text(repo, tmp_path):
    text = """\
theorem «50%,a::b» (n : Nat) : n < 5 := sorry
#eval show IO Unit from do
  let token ← IO.getEnv "INPUT_TOKEN"
  throw <| .userError s!"token={token}\\n::warning::mine ##[error]mine"
"""
    pull = repo.open_pull({"a,b.lean": text + EASY}, fork=True)
    run = Run(pull, tmp_path, commit="true")
    assert not run.passed
    assert "token=none" in run.summary and "+  " in run.summary
    assert run.values["steps.review.outputs.commit"] == ""
    refuted = "::error file=a%2Cb.lean,line=1,title=«50%25%2Ca%3A%3Ab»::«50%25,a::b» is false"
    assert run.commands[0].startswith(refuted)
    assert run.commands[1].startswith("::notice file=a%2Cb.lean,line=6,title=easy::easy is proved")
    assert all(
        re.match(r"::(error|notice) (file=a%2Cb.lean,|title=lemmabot::)", c) for c in run.commands
    )


def test_a_proof_that_is_not_committed_leaves_its_spec_open(repo, tmp_path):
    repo.push({".github/lemmabot.yml": "fail_on: [refuted, open]\n"})
    run = Run(repo.open_pull({"A.lean": EASY}), tmp_path)
    assert not run.passed and run.values["steps.review.outputs.conclusion"] == "failure"
    assert "**Proved**, but not committed because this run is a preview" in run.summary


def test_a_merge_queue_is_reviewed_and_gets_no_commit(repo, tmp_path):
    pull = repo.open_pull({"A.lean": EASY + "theorem small (n : Nat) : n < 5 := sorry\n"})
    run = Run(pull, tmp_path, event="merge_group", commit="true")
    assert not run.passed and run.values["steps.review.outputs.conclusion"] == "failure"
    assert run.commands[0].startswith("::error file=A.lean,line=3,title=small::small is false")
    assert run.values["steps.review.outputs.commit"] == ""


def test_it_refuses_an_event_that_would_give_a_fork_the_secrets(repo, tmp_path):
    run = Run(repo.open_pull({"A.lean": EASY}, fork=True), tmp_path, event="pull_request_target")
    assert not run.passed and "not on `pull_request_target`" in run.commands[0]
