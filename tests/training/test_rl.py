"""The trainer: its loss, its pool, its teacher and its checkpoints."""

import asyncio
import json

import pytest
import torch
from datasets import Dataset
from transformers import TrainerCallback
from trl import GRPOConfig

from model import prompts
from prover.search.proof import Lemma
from tests.training.conftest import SPECS
from training import rl, weights
from training.grpo import ReplayTrainer
from training.lab import Lab
from training.pool import Pool

PAIR = {"input_ids": [5, 6, 7, 8, 9], "labels": [-100, -100, 7, 8, 9]}


def gradient(model):
    return torch.cat([p.grad.flatten() for p in model.parameters() if p.requires_grad])


def first_gradient(settings, out, weight, rewards):
    """That of one step, accumulated over several batches."""
    model, tokenizer = weights.load(settings)
    seen = []

    class Watch(TrainerCallback):
        def on_pre_optimizer_step(self, *_, **__):
            seen.append(gradient(model))

    shared = weights.arguments(settings, out, per_step=len(rewards)) | {"report_to": "none"}
    config = GRPOConfig(
        **shared, max_steps=1, num_generations=2, max_completion_length=4, max_grad_norm=0
    )

    def reward(**_):
        return rewards

    prompts = Dataset.from_dict({"prompt": ["a"] * (len(rewards) // 2)})
    trainer = ReplayTrainer(
        model, reward, config, prompts, processing_class=tokenizer, callbacks=[Watch()],
        replay=lambda: PAIR, replay_weight=weight,
    )  # fmt: skip
    trainer.train()
    return seen[0], trainer.state.log_history[0]


def test_replay_changes_the_gradient_by_its_weight(school, tmp_path):
    model, _ = weights.load(school.train)
    model(**{key: torch.tensor([row]) for key, row in PAIR.items()}).loss.backward()
    rewards = [0.0, 1.0, 0.2, 0.6]
    plain, _ = first_gradient(school.train, tmp_path, 0, rewards)
    assert plain.norm() > 0 and gradient(model).norm() > 0
    for weight in (0.08, 0.5):
        hybrid, _ = first_gradient(school.train, tmp_path, weight, rewards)
        torch.testing.assert_close(hybrid - plain, weight * gradient(model), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("same", [0.0, 1.0])
def test_a_dropped_group_does_not_dilute_the_others(school, tmp_path, same):
    dropped, log = first_gradient(school.train, tmp_path, 0, [0.0, 1.0, same, same])
    kept, _ = first_gradient(school.train, tmp_path, 0, [0.0, 1.0, 0.5, 0.5])
    assert log["groups_dropped"] == 0.5
    torch.testing.assert_close(dropped, 2 * kept, atol=1e-4, rtol=1e-3)


async def test_the_pool_grows_the_teacher_helps_and_a_crash_is_resumed(
    school, data, tmp_path, monkeypatch
):
    spec = SPECS[0]
    goal = next(g for g in Pool(data, [], seed=0).goals if g.declaration == f"{spec.name}_spec")
    # New to the pool, and within the built-in policy's reach.
    lemmas = [Lemma(name, signature) for name, (signature, _) in spec.lemmas.items()]
    lemmas.append(Lemma("r", "(n : Nat) : n ≤ 2 * n"))
    good = prompts.decomposition(goal.problem, lemmas, f"have := r 1\n{spec.script}")
    steps = []

    def scripted(trainer, prompt_ids, *_):
        steps.append(trainer.state.global_step)
        if steps == [0, 1]:
            raise RuntimeError("out of memory")
        return [trainer.processing_class(text).input_ids for text in (good, "no")], None, None

    monkeypatch.setattr(ReplayTrainer, "_generate_single_turn", scripted)
    monkeypatch.setattr(Pool, "goal", lambda *_: goal)
    few = {"rl_steps": 2, "rl_prompts": 1, "rl_group": 2, "save_steps": 1}
    settings = school.train.model_copy(update=few)

    def train():
        rl.train(data, tmp_path, settings, school.model, Lab(data, school.settings, jobs=1))

    with pytest.raises(RuntimeError, match="out of memory"):
        await asyncio.to_thread(train)
    assert not (tmp_path / "adapter").exists()
    await asyncio.to_thread(train)
    assert steps == [0, 1, 1] and (tmp_path / "adapter" / "adapter_model.safetensors").exists()
    first, second, _ = json.loads((tmp_path / "history.json").read_text())["log_history"]
    assert (first["valid"], first["pool/proved_by_teacher"]) == (0.5, 1) and first["reward"] > 0
    assert second["pool/proved_by_teacher"] == 0
    pool = json.loads((tmp_path / "pool-checkpoint-2.json").read_text())
    assert [each["stated"]["lemma"]["name"] for each in pool["goals"]] == ["r"]
    assert len(pool["learned"]) == 1 and list((tmp_path / "tensorboard").iterdir())
