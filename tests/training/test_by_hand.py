"""The commands that docs/training.md gives for training by hand, run in its order."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.fake_vllm import FakeVllm
from tests.training import tiny

ROOT = Path(__file__).parents[2]
PROVED = "".join(f"theorem t{n} (a b : Nat) : a ≤ b + a + {n} := by omega\n" for n in range(12))
SETTINGS = {
    "MODEL_TEMPLATES": tiny.TEMPLATES,
    "MODEL_DECOMPOSE_TOKENS": 4,
    "MODEL_COMPLETE_TOKENS": 4,
    "TRAIN_HELD_OUT": 0.4,
    "TRAIN_EVAL_GOALS": 2,
    "TRAIN_EVAL_ROUNDS": 1,
    "TRAIN_SFT_EPOCHS": 1,
    "TRAIN_RL_STEPS": 1,
    "TRAIN_RL_PROMPTS": 1,
    "TRAIN_RL_GROUP": 2,
    "TRAIN_RL_TOKENS": 4,
}


def test_from_finished_proofs_to_a_judged_version(runner, tiny_model, tmp_path):
    (tmp_path / "MyProject").mkdir()
    (tmp_path / "MyProject" / "Facts.lean").write_text(PROVED)
    shown = re.findall(r"^lemmabot (train .*)", (ROOT / "docs/training.md").read_text(), re.M)
    own = SETTINGS | {"DATA_DIR": tmp_path / "data", "TRAIN_BASE_MODEL": tiny_model}
    env = os.environ | {f"LEMMABOT_{name}": str(value) for name, value in own.items()}
    env |= {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    with FakeVllm(lambda call: "No idea.") as vllm:
        for line in [*shown, "models list --json"]:
            served = {} if "collect" in line else {"LEMMABOT_MODEL_URL": vllm.url}
            argv = [sys.executable, "-m", "cli", *shlex.split(line, comments=True)]
            done = subprocess.run(argv, cwd=tmp_path, env=env | served, capture_output=True)
            assert done.returncode == 0, (line, done.stderr.decode()[-2000:])
    [version] = json.loads(done.stdout)
    assert version["state"] == "rejected" and version["data"]["completions"] > 0
