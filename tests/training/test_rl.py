"""The trainer: its loss, its pool, its teacher and its checkpoints."""

import asyncio
import json

import pytest
import torch
from datasets import Dataset
from transformers import TrainerCallback
from trl import GRPOConfig

from benchmarks import card
from model import prompts
from prover.errors import InputError
from prover.search.proof import Lemma
from tests.training.conftest import SPECS
from training import rl, weights
from training.grpo import ReplayTrainer
from training.memory import GIB, Footprint
from training.pool import Pool
from training.rebuild import Rebuilder
from training.reward import Judge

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


def test_replay_changes_the_gradient_by_its_weight(retrainer, tmp_path):
    model, _ = weights.load(retrainer.train)
    model(**{key: torch.tensor([row]) for key, row in PAIR.items()}).loss.backward()
    rewards = [0.0, 1.0, 0.2, 0.6]
    plain, _ = first_gradient(retrainer.train, tmp_path, 0, rewards)
    assert plain.norm() > 0 and gradient(model).norm() > 0
    for weight in (0.08, 0.5):
        hybrid, _ = first_gradient(retrainer.train, tmp_path, weight, rewards)
        torch.testing.assert_close(hybrid - plain, weight * gradient(model), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("same", [0.0, 1.0])
def test_a_dropped_group_does_not_dilute_the_others(retrainer, tmp_path, same):
    dropped, log = first_gradient(retrainer.train, tmp_path, 0, [0.0, 1.0, same, same])
    kept, _ = first_gradient(retrainer.train, tmp_path, 0, [0.0, 1.0, 0.5, 0.5])
    assert log["groups_dropped"] == 0.5
    torch.testing.assert_close(dropped, 2 * kept, atol=1e-4, rtol=1e-3)


def test_a_step_has_mini_batches_so_that_the_clip_acts(retrainer, tmp_path):
    few = {"rl_steps": 2, "rl_prompts": 2, "rl_group": 4, "rl_minibatch": 4, "rl_tokens": 8}
    settings = retrainer.train.model_copy(update=few | {"rl_learning_rate": 0.05})
    model, tokenizer = weights.load(settings)
    batches = []

    def reward(completions, **_):
        batches.append(len(completions))
        return [n / 8 for n in range(8)]

    config = rl.configure(settings, retrainer.model, tmp_path, Footprint.of(model))
    prompts = Dataset.from_dict({"prompt": ["a", "a b c d", "b", "c d"]})
    trainer = ReplayTrainer(
        model, reward, config, prompts, processing_class=tokenizer, replay=None, replay_weight=0
    )
    trainer.train()
    updates = trainer.state.log_history[:-1]
    assert batches == [8, 8]
    # With no padding left, a step's first update must still see the policy that sampled.
    assert [update["clip_ratio/region_mean"] > 0 for update in updates] == [False, True] * 2
    rates = [update["learning_rate"] / 0.05 for update in updates]
    assert rates == pytest.approx([1, 0.854, 0.5, 0.146], abs=1e-3)


def test_a_long_reply_keeps_its_weight_when_vllm_rounds_otherwise(retrainer, tmp_path):
    model, tokenizer = weights.load(retrainer.train)
    config = rl.configure(retrainer.train, retrainer.model, tmp_path, Footprint.of(model))
    prompts = Dataset.from_dict({"prompt": ["a"]})
    trainer = ReplayTrainer(
        model, print, config, prompts, processing_class=tokenizer, replay=None, replay_weight=0
    )
    trainer.use_vllm, trainer.current_gradient_accumulation_steps = True, 1
    ids, length = torch.full((1, 1001), 7), 1000
    mask = torch.ones_like(ids)
    ours = trainer._get_per_token_logps_and_entropies(model, ids, mask, length)[0].detach()

    def loss(drift):
        batch = {
            "prompt_ids": ids[:, :1],
            "prompt_mask": mask[:, :1],
            "advantages": torch.ones(1),
            "completion_ids": ids[:, 1:],
            "completion_mask": mask[:, 1:],
            "num_items_in_batch": torch.tensor(length),
            "sampling_per_token_logps": ours + drift,
        }
        return trainer.compute_loss(model, batch).item()

    assert loss(0.005) / loss(0) > 0.99
    trainer.vllm_importance_sampling_mode = GRPOConfig.vllm_importance_sampling_mode
    assert loss(0.005) / loss(0) < 0.01


@pytest.mark.parametrize(("gib", "rollouts"), [(24, 0), (39.4, 0), (44.4, 3), (79.6, 18)])
def test_vllm_gets_what_the_trainer_leaves_of_a_card(
    gib, rollouts, retrainer, tmp_path, monkeypatch
):
    with torch.device("meta"):
        size = Footprint.of(weights.adapted(card.base_model(), retrainer.train))
    assert (round(size.weights / GIB, 1), size.token) == (15.3, 144 * 1024)
    monkeypatch.setattr(weights, "card", lambda: int(gib * GIB))
    settings = retrainer.train.model_copy(update={"rollouts": "colocate"})
    if not rollouts:
        with pytest.raises(InputError, match="needs 40 GiB"):
            rl.configure(settings, retrainer.model, tmp_path, size)
        return
    config = rl.configure(settings, retrainer.model, tmp_path, size)
    assert config.vllm_enable_sleep_mode
    assert 18 < (1 - config.vllm_gpu_memory_utilization) * gib < 20
    assert size.rollouts(int(gib * GIB), config.vllm_max_model_length) == rollouts


async def test_the_pool_grows_the_teacher_helps_and_a_crash_is_resumed(
    retrainer, data, tmp_path, monkeypatch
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
    settings = retrainer.train.model_copy(update=few)

    def train():
        judge = Judge(Rebuilder(data, retrainer.settings, jobs=1), credit=0, seconds=1)
        rl.train(data, tmp_path, settings, retrainer.model, judge)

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
