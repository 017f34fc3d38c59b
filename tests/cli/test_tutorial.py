"""Follows docs/tutorial.md as a user would, and checks the verdicts that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.S | re.M)
# The parts of the output that depend neither on the clock nor on which proof was found.
VERDICT = re.compile(r"^(?:proved|refuted|open) +\w+|Fails for .*|^### .*|\*\*Proved\*\*", re.M)


def run(commands, folder):
    """Run a block in bash. Returns its status, its output and the folder that it ends in."""
    env = {**os.environ, "PYTHONPATH": str(ROOT), "GIT_CONFIG_GLOBAL": os.devnull}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "reader", f"GIT_{role}_EMAIL": "reader@example.com"}
    script = f'trap pwd EXIT\nlemmabot() {{ "$0" -m cli "$@"; }}\n{commands}'
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(["bash", "-ec", script, sys.executable], cwd=folder, env=env, **streams)
    output, _, last = done.stdout.rstrip("\n").rpartition("\n")
    return done.returncode, output, Path(last)


def edited(text, diff):
    lines = diff.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if line[0] != "+")
    after = "".join(line[1:] for line in lines if line[0] != "-")
    assert before in text
    return text.replace(before, after)


def test_the_tutorial_leads_to_merged_proofs(runner, tmp_path):
    folder, statuses, outputs = tmp_path, [], []
    for kind, block in BLOCKS:
        file = folder / "Packing/Basic.lean"
        if kind == "sh":
            status, output, folder = run(block, folder)
            statuses.append(status)
            outputs.append(output)
        elif kind == "text":
            shown = set(VERDICT.findall(block))
            assert shown and shown <= set(VERDICT.findall(outputs[-1])), outputs[-1]
        elif kind == "diff":
            file.write_text(edited(file.read_text(), block))
        elif "def boxes" in block:
            file.write_text(block)
        else:
            file.write_text(f"{file.read_text()}\n{block}")
    assert statuses == [0, 1, 0, 1, 0, 0], outputs
    _, merged, _ = run("git show main:Packing/Basic.lean", folder)
    assert "theorem boxes_full" in merged and "sorry" not in merged
