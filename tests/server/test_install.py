"""lemmabot as users install it: outside the checkout, with only what the package carries."""

import os
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.worker.deployment import ROOT, Deployment


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files as they are now, committed to a new repository."""
    folder = tmp_path_factory.mktemp("source")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=no")
    for command in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Start"]):
        run(*git, *command, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_proves_and_serves(source, repository, runner, github, tmp_path):
    pip, home = (sys.executable, "-m", "pip", "--quiet"), tmp_path / "venv"
    wanted = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (wanted,) = tmp_path.glob("*.whl")
    venv.create(home, symlinks=True)
    run(*pip, "--python", home / "bin/python", "install", "--no-deps", wanted, env=clean())
    # It borrows our libraries. A folder added this way does not bring our own editable install.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))

    (tmp_path / "A.lean").write_text("theorem t (n : Nat) : n < n + 1 := sorry\n")
    run(home / "bin/lemmabot", "prove", "--write", "A.lean", cwd=tmp_path, env=clean())
    assert "sorry" not in (tmp_path / "A.lean").read_text()

    with Deployment(github, tmp_path, program=[home / "bin/lemmabot"]) as deployment:
        deployment.start("serve", PYTHONPATH="")
        pull = github.create_repo("acme/app", {"README.md": ""}).open_pull({"README.md": "More."})
        assert deployment.settle(pull).state == "done"


def clean():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
