"""How a model is trained and judged, from `LEMMABOT_TRAIN_*` variables."""

import itertools
import math
from typing import Any, Literal

from pydantic import (
    Field,
    FilePath,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
)
from pydantic_settings import SettingsConfigDict

from settings.base import Section
from settings.model import DEFAULT_MODEL, MAX_LORA_RANK, ModelSettings


class TrainSettings(Section):
    """Each field is described in docs/training.md."""

    model_config = SettingsConfigDict(env_prefix="LEMMABOT_TRAIN_")

    base_model: str = DEFAULT_MODEL
    lora_rank: int = Field(default=16, gt=0, le=MAX_LORA_RANK)
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    batch_size: PositiveInt = 1
    max_length: PositiveInt = 16_384
    save_steps: PositiveInt = 20
    accelerate_config: FilePath | None = None
    seed: int = 0

    sft_epochs: PositiveFloat = 2
    sft_examples: PositiveInt = 32
    sft_learning_rate: NonNegativeFloat = 1e-4

    rl_steps: NonNegativeInt = 100
    rl_prompts: PositiveInt = 64
    rl_group: int = Field(default=8, ge=2)
    rl_minibatch: PositiveInt = 256
    rl_learning_rate: NonNegativeFloat = 5e-5
    rl_clip_low: PositiveFloat = 0.2
    rl_clip_high: PositiveFloat = 0.28
    rl_tokens: PositiveInt = 8192
    proof_credit: float = Field(default=0.5, ge=0, le=1)
    proof_seconds: PositiveFloat = 5
    replay_weight: NonNegativeFloat = 0.08
    rollouts: Literal["auto", "transformers", "colocate", "server"] = "auto"
    rollout_url: str | None = None

    new_lemmas: NonNegativeInt = 16
    teacher_seconds: PositiveFloat = 30
    teacher_url: str | None = None
    teacher_name: str | None = None
    teacher_api_key: SecretStr | None = None
    lean_jobs: PositiveInt = 4

    held_out: float = Field(default=0.15, gt=0, lt=1)
    eval_goals: PositiveInt = 200
    eval_seconds: PositiveFloat = 600
    eval_rounds: PositiveInt = 4
    significance: float = Field(default=0.05, gt=0, lt=0.5)

    cycle_interval: PositiveFloat = 3600
    replay_interval: PositiveFloat = 86400
    new_attempts: PositiveInt = 5000
    replay_goals: NonNegativeInt = 50
    replay_seconds: PositiveFloat = 120

    @property
    def rl_updates(self) -> int:
        """The fewest equal mini-batches, of at most `rl_minibatch`, in a step's rollouts."""
        rollouts = self.rl_prompts * self.rl_group
        fewest = math.ceil(rollouts / self.rl_minibatch)
        return next(n for n in itertools.count(fewest) if rollouts % n == 0)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"teacher_api_key", "teacher_url"})

    def teacher(self, serving: ModelSettings) -> ModelSettings | None:
        """The stronger model, if one is set. It gets neither the served one's key nor its name."""
        if not self.teacher_url:
            return None
        own = {"url": self.teacher_url, "name": self.teacher_name, "api_key": self.teacher_api_key}
        return ModelSettings.model_validate(
            serving.model_dump() | own | {"window": None, "templates": None}
        )
