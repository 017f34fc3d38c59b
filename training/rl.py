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
from model.settings import ModelSettings
from prover.errors import InputError
from training import pairs, reward, sft, teacher, weights
from training.dataset import Folder, Goal
from training.grpo import ReplayTrainer
from training.lab import Lab
from training.local import LocalSampler
from training.pool import Pool
from training.settings import TrainSettings

_WHOLE_MODEL_ON_EACH = (DistributedType.NO, DistributedType.MULTI_GPU, DistributedType.MULTI_CPU)


def train(
    data: Folder,
    out: Path,
    settings: TrainSettings,
    serving: ModelSettings,
    lab: Lab,
    adapter: Path | None = None,
) -> None:
    """`serving` gives the templates and the temperatures, so that training matches use."""
    config = _config(settings, serving, out)
    model, tokenizer = weights.load(settings, adapter)
    completions = sft.pairs([data.completions], tokenizer, settings, cache=out)
    pool = Pool(data, completions, seed=settings.seed)
    if checkpoint := weights.last_checkpoint(out):
        pool.restore(out / f"pool-{checkpoint.name}.json")
    with asyncio.Runner() as loop:
        stack = AsyncExitStack()
        try:
            loop.run(stack.enter_async_context(lab))
            teachers = []
            if taught := settings.teacher(serving):
                client = loop.run(stack.enter_async_context(Client(taught)))
                teachers.append(ModelPolicy(client, taught))
            coach = Coach(loop, lab, pool, settings, serving, teachers, out)
            tickets = Dataset.from_dict({"ticket": range(settings.rl_steps * settings.rl_prompts)})
            coach.trainer = ReplayTrainer(
                model,
                coach.score,
                config,
                train_dataset=tickets.with_transform(coach.prompts),
                processing_class=tokenizer,
                callbacks=[coach],
                replay=pool.replay,
                replay_weight=settings.replay_weight,
            )
            if coach.trainer.accelerator.distributed_type not in _WHOLE_MODEL_ON_EACH:
                raise InputError("RL needs accelerate's multi_gpu mode, not FSDP or DeepSpeed.")
            weights.fit(coach.trainer, out)
        finally:
            loop.run(stack.aclose())


def _config(settings: TrainSettings, serving: ModelSettings, out: Path) -> GRPOConfig:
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
    return GRPOConfig(
        **weights.arguments(settings, out, per_step=settings.rl_prompts * settings.rl_group),
        max_steps=settings.rl_steps,
        num_generations=settings.rl_group,
        max_completion_length=settings.rl_tokens,
        temperature=serving.decompose_temperature,
        learning_rate=settings.rl_learning_rate,
        lr_scheduler_type="constant",
        epsilon=settings.rl_clip_low,
        epsilon_high=settings.rl_clip_high,
        use_vllm=rollouts != "transformers",
        vllm_mode="server" if rollouts == "server" else "colocate",
        vllm_server_base_url=settings.rollout_url,
        vllm_max_model_length=pairs.PROMPT_TOKENS + settings.rl_tokens,
    )


class Coach(TrainerCallback):
    """Sets the goals, scores the rollouts, and after each step follows up on their lemmas."""

    trainer: ReplayTrainer

    def __init__(
        self,
        loop: asyncio.Runner,
        lab: Lab,
        pool: Pool,
        settings: TrainSettings,
        serving: ModelSettings,
        teachers: Sequence[ModelPolicy],
        out: Path,
    ) -> None:
        self._loop, self._lab, self._pool, self._out = loop, lab, pool, out
        self._settings, self._teachers = settings, teachers
        once = {"decompose_rounds": 0, "complete_rounds": 1, "fixes": 0, "passes": 1, "samples": 1}
        self._student_settings = serving.model_copy(update=once)
        self._templates = Prompts(serving.templates)
        self._proposed: list[Goal] = []

    def prompts(self, batch: dict[str, list[int]]) -> dict[str, list[Any]]:
        problems = (self._pool.goal(ticket).problem for ticket in batch["ticket"])
        fitted = (self._templates.fit(pairs.PROMPT_TOKENS, Mode.DECOMPOSE, p) for p in problems)
        return {"ticket": batch["ticket"], "prompt": [messages for _, messages in fitted]}

    def score(
        self, completions: list[Any], ticket: list[int], log_metric: Any, **_: Any
    ) -> list[float]:
        goals = map(self._pool.goal, ticket)
        replies = (messages[0]["content"] or "" for messages in completions)
        judged = self._loop.run(reward.judge_all(self._lab, list(zip(goals, replies, strict=True))))
        self._proposed += [lemma for each in judged if each for lemma in each.lemmas]
        log_metric("valid", sum(bool(each and each.attempt.valid) for each in judged) / len(judged))
        log_metric("lost_goals", judged.count(None) / len(judged))
        return [each.attempt.score if each else 0.0 for each in judged]

    def on_step_end(
        self, args: Any, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        new = self._pool.add(gather_object(self._proposed))[: self._settings.new_lemmas]
        self._proposed = []
        devices = self.trainer.accelerator
        mine = new[devices.process_index :: devices.num_processes]
        outcomes = gather_object(self._loop.run(self._follow_up(mine)))
        for _who, found in outcomes:
            for pair in found:
                encoded = sft.encode(pair.as_json(), self.trainer.processing_class)
                fits = len(encoded["input_ids"]) <= self._settings.max_length
                if fits and self._pool.allows(pair.digests):
                    self._pool.learned.append(encoded)
        self.trainer.note("pool/goals", len(self._pool.goals))
        for who in ("student", "teacher"):
            self.trainer.note(f"pool/proved_by_{who}", sum(by == who for by, _ in outcomes))
        # Before the checkpoint, so that no checkpoint lacks its pool.
        if control.should_save and state.is_world_process_zero:
            self._pool.save(self._out / f"pool-checkpoint-{state.global_step}.json")

    async def _follow_up(self, lemmas: list[Goal]) -> list[tuple[str | None, list[pairs.Pair]]]:
        model = self.trainer.accelerator.unwrap_model(self.trainer.model)
        sampler = LocalSampler(model, self.trainer.processing_class, version="student")
        student = ModelPolicy(sampler, self._student_settings)
        return await asyncio.gather(
            *(
                teacher.completions(
                    self._lab,
                    lemma,
                    self._templates,
                    student=student,
                    teachers=self._teachers,
                    seconds=self._settings.teacher_seconds,
                )
                for lemma in lemmas
            )
        )
