"""The whole loop, with a real worker, scheduler, trainer and Lean, on a tiny model."""

import pytest

from store import models
from store.tables import ModelState
from tests import projects
from tests.fake_vllm import FakeVllm
from tests.model.specs import SQUARE
from tests.services import eventually
from tests.training import tiny
from tests.worker.deployment import Deployment

SPECS = "\n".join(f"theorem t{n} (a b : Nat) : a ≤ b + a + {n} := by\n  sorry\n" for n in range(24))
SETTINGS = {
    "model_templates": tiny.TEMPLATES,
    "model_decompose_tokens": 4,
    "model_complete_tokens": 40,
    "model_decompose_rounds": 1,
    "model_complete_rounds": 1,
    "model_fixes": 0,
    "model_passes": 1,
    "train_cycle_interval": 2,
    "train_new_attempts": 2,
    "train_held_out": 0.5,
    "train_eval_goals": 8,
    "train_eval_rounds": 1,
    "train_sft_examples": 2,
    "train_batch_size": 2,
    "train_rl_prompts": 1,
    "train_rl_group": 2,
    "train_rl_tokens": 8,
}


@pytest.fixture
def vllm(tiny_model):
    with FakeVllm() as server:
        tiny.serve(server, tiny_model)
        yield server


def test_a_better_model_is_promoted_and_a_worse_one_is_not(github, vllm, tiny_model, tmp_path):
    def train_with(**settings):
        lines = (f"LEMMABOT_TRAIN_{name.upper()}={value}\n" for name, value in settings.items())
        (tmp_path / "settings.env").write_text("".join(lines))

    def decided(count):
        with bot.store.read() as db:
            found = models.versions(db)
        return len(found) == count and found[0].state not in ("training", "candidate") and found

    repo = github.create_repo("acme/specs", projects.project("Shop", {"Basic": ""}))
    own = {"model_url": vllm.url, "train_base_model": tiny_model, "max_budget": 30}
    with Deployment(github, tmp_path, env_file=tmp_path / "settings.env", **SETTINGS, **own) as bot:
        train_with(sft_epochs=25, sft_learning_rate=5e-3, rl_steps=1)
        bot.start("serve")
        bot.start("worker", "--queue", "training", OMP_NUM_THREADS="1")
        bot.settle(repo.open_pull({"Shop/Specs.lean": SPECS}))
        [better] = eventually(lambda: decided(1), 900, every=1)
        assert better.state is ModelState.SERVING, (better.scores, bot.log.read_text()[-3000:])
        assert better.scores["serving"] == 0 < better.scores["candidate"]
        assert better.data["repositories"] == ["acme/specs"] and better.settings["rl_steps"] == 1
        assert (bot.data / "adapters" / better.name / "rl" / "history.json").exists()

        train_with(sft_epochs=0.1, sft_learning_rate=0, rl_steps=0)
        vllm.restart()
        bot.settle(repo.open_pull({"Shop/Square.lean": SQUARE}, branch="next"))
        asked = {call.body["model"] for call in vllm.calls if call.body["cache_salt"] == "public"
                 if "1369" in call.prompt}  # fmt: skip
        assert asked == {better.name} and better.name in vllm.adapters

        worse, kept = eventually(lambda: decided(2), 900, every=1)
        assert (worse.state, kept.state) == (ModelState.REJECTED, ModelState.SERVING)
        assert worse.scores["against"] == better.name and worse.scores["losses"] > 0
        assert worse.name not in vllm.adapters
