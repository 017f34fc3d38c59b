"""Hybrid RL: GRPO on decompositions, with verified completions replayed beside it."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from accelerate.utils import DistributedType, gather_object
from datasets import Dataset
from transformers import TrainerCallback, TrainerControl, TrainerState
from trl import GRPOConfig

from model.client import Client
from model.policy import ModelPolicy
from model.prompts import Mode, Prompts
from prover.errors import InputError
from settings.model import ModelSettings
from settings.training import TrainSettings
from training import pairs, sft, teacher, weights
from training.dataset import Folder, TrainingGoal
from training.grpo import ReplayTrainer
from training.local import LocalSampler
from training.memory import Footprint
from training.pool import Pool
from training.reward import Judge

_WHOLE_MODEL_ON_EACH = (DistributedType.NO, DistributedType.MULTI_GPU, DistributedType.MULTI_CPU)


def train(
    data: Folder,
    out: Path,
    settings: TrainSettings,
    serving: ModelSettings,
    judge: Judge,
    adapter: Path | None = None,
) -> None:
    """Train into `out`. `serving` gives the templates and temperatures, so they match use."""
    model, tokenizer = weights.load(settings, adapter)
    config = configure(settings, serving, out, Footprint.of(model))
    completions = sft.pairs([data.completions], tokenizer, settings, cache=out)
    pool = Pool(data, completions, seed=settings.seed)
    if checkpoint := weights.last_checkpoint(out):
        pool.restore(out / f"pool-{checkpoint.name}.json")
    with asyncio.Runner() as loop:
        stack = AsyncExitStack()
        try:
            loop.run(stack.enter_async_context(judge.rebuilder))
            teachers = []
            if teacher_settings := settings.teacher(serving):
                client = loop.run(stack.enter_async_context(Client(teacher_settings)))
                teachers.append(ModelPolicy(client, teacher_settings))
            callback = RolloutCallback(loop, judge, pool, settings, serving, teachers, out)
            groups = Dataset.from_dict({"group": range(settings.rl_steps * settings.rl_prompts)})
            callback.trainer = ReplayTrainer(
                model,
                callback.score,
                config,
                train_dataset=groups.with_transform(callback.prompts),
                processing_class=tokenizer,
                callbacks=[callback],
                replay=pool.replay,
                replay_weight=settings.replay_weight,
            )
            if callback.trainer.accelerator.distributed_type not in _WHOLE_MODEL_ON_EACH:
                raise InputError("RL needs accelerate's multi_gpu mode, not FSDP or DeepSpeed.")
            weights.fit(callback.trainer, out)
        finally:
            loop.run(stack.aclose())


def configure(
    settings: TrainSettings, serving: ModelSettings, out: Path, size: Footprint
) -> GRPOConfig:
    """TRL's arguments. It counts updates as steps, where the settings count batches of rollouts."""
    rollouts = settings.rollouts
    if rollouts == "auto":
        rollouts = "colocate" if weights.on_gpu() else "transformers"
    if rollouts == "server":
        roots = {(url or "").removesuffix("/v1") for url in (None, serving.url)}
        if (settings.rollout_url or "").rstrip("/").removesuffix("/v1") in roots:
            raise InputError(
                "Set LEMMABOT_TRAIN_ROLLOUT_URL to a server other than the one that serves jobs: "
                "training overwrites its weights."
            )
    batch, updates = settings.rl_prompts * settings.rl_group, settings.rl_updates
    arguments = weights.arguments(settings, out, per_step=batch // updates)
    arguments["save_steps"] *= updates
    if rollouts == "colocate":
        share = size.vllm_share(weights.card(), longest(settings))
        arguments |= {"vllm_gpu_memory_utilization": share, "vllm_enable_sleep_mode": True}
    return GRPOConfig(
        **arguments,
        generation_batch_size=batch,
        max_steps=settings.rl_steps * updates,
        num_generations=settings.rl_group,
        max_completion_length=settings.rl_tokens,
        temperature=serving.decompose_temperature,
        learning_rate=settings.rl_learning_rate,
        lr_scheduler_type="cosine",
        epsilon=settings.rl_clip_low,
        epsilon_high=settings.rl_clip_high,
        use_vllm=rollouts != "transformers",
        vllm_mode="server" if rollouts == "server" else "colocate",
        vllm_server_base_url=settings.rollout_url,
        vllm_max_model_length=longest(settings),
        # The default multiplies the ratios of all a reply's tokens. vLLM's rounding differs from
        # the trainer's, so that product gives a long reply next to no weight.
        vllm_importance_sampling_mode="token_truncate",
    )


def longest(settings: TrainSettings) -> int:
    """The tokens of a prompt and its rollout."""
    return pairs.PROMPT_TOKENS + settings.rl_tokens


class RolloutCallback(TrainerCallback):
    """Writes the prompts, scores the rollouts, and after each step tries to prove their lemmas."""

    trainer: ReplayTrainer

    def __init__(
        self,
        loop: asyncio.Runner,
        judge: Judge,
        pool: Pool,
        settings: TrainSettings,
        serving: ModelSettings,
        teachers: Sequence[ModelPolicy],
        out: Path,
    ) -> None:
        self._loop, self._judge, self._pool, self._out = loop, judge, pool, out
        self._settings, self._teachers = settings, teachers
        once = {"decompose_rounds": 0, "complete_rounds": 1, "fixes": 0, "passes": 1, "samples": 1}
        self._student_settings = serving.model_copy(update=once)
        self._templates = Prompts(serving.templates)
        self._proposed: list[TrainingGoal] = []

    def prompts(self, batch: dict[str, list[int]]) -> dict[str, list[Any]]:
        problems = (self._pool.goal(group).problem for group in batch["group"])
        fitted = (self._templates.fit(pairs.PROMPT_TOKENS, Mode.DECOMPOSE, p) for p in problems)
        return {"group": batch["group"], "prompt": [messages for _, messages in fitted]}

    def score(
        self, completions: list[Any], group: list[int], log_metric: Any, **_: Any
    ) -> list[float]:
        goals = map(self._pool.goal, group)
        replies = (messages[0]["content"] or "" for messages in completions)
        judged = self._loop.run(self._judge.all(list(zip(goals, replies, strict=True))))
        self._proposed += [lemma for each in judged if each for lemma in each.lemmas]
        found = [each for each in judged if each]
        log_metric("valid", sum(each.attempt.valid for each in found) / len(judged))
        log_metric("score", sum(each.attempt.score for each in found) / len(judged))
        log_metric("proved", sum(each.proved for each in found) / len(judged))
        log_metric("lost_goals", judged.count(None) / len(judged))
        return [each.reward if each else 0.0 for each in judged]

    def on_step_end(
        self, args: Any, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        if state.global_step % self._settings.rl_updates:
            return
        proposed = gather_object(self._proposed) if self._settings.new_lemmas else []
        new = self._pool.add(proposed)[: self._settings.new_lemmas]
        self._proposed = []
        devices = self.trainer.accelerator
        mine = new[devices.process_index :: devices.num_processes]
        outcomes = gather_object(self._loop.run(self._follow_up(mine)))
        for _who, found in outcomes:
            for pair in found:
                encoded = sft.encode(pair.conversation, self.trainer.processing_class)
                fits = len(encoded["input_ids"]) <= self._settings.max_length
                if fits and self._pool.allows(pair.digests):
                    self._pool.learned.append(encoded)
        self.trainer.note("pool/goals", len(self._pool.goals))
        for who in ("student", "teacher"):
            self.trainer.note(f"pool/proved_by_{who}", sum(by == who for by, _ in outcomes))
        # Before the checkpoint, so that no checkpoint lacks its pool.
        if control.should_save and state.is_world_process_zero:
            self._pool.save(self._out / f"pool-checkpoint-{state.global_step}.json")

    async def _follow_up(
        self, lemmas: list[TrainingGoal]
    ) -> list[tuple[str | None, list[pairs.Pair]]]:
        model = self.trainer.accelerator.unwrap_model(self.trainer.model)
        window = longest(self._settings)
        batch = Footprint.of(model).samples(weights.card(), window) if weights.on_gpu() else 16
        tokenizer = self.trainer.processing_class
        sampler = LocalSampler(model, tokenizer, version="student", batch_size=batch, window=window)
        student = ModelPolicy(sampler, self._student_settings)
        return await asyncio.gather(
            *(
                teacher.completions(
                    self._judge.rebuilder,
                    lemma,
                    self._templates,
                    student=student,
                    teachers=self._teachers,
                    seconds=self._settings.teacher_seconds,
                )
                for lemma in lemmas
            )
        )
