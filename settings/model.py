"""How a model is reached and how much it may spend, from `LEMMABOT_MODEL_*` variables."""

from pydantic import (
    DirectoryPath,
    Field,
    HttpUrl,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import SettingsConfigDict

from settings.base import Section

DEFAULT_MODEL = "Goedel-LM/Goedel-Code-Prover-8B"
MAX_LORA_RANK = 64
"""The largest adapter that `models serve` lets vLLM load."""


class ModelSettings(Section):
    """Each field is described in docs/models.md."""

    model_config = SettingsConfigDict(env_prefix="LEMMABOT_MODEL_")

    url: str | None = None
    name: str | None = None
    api_key: SecretStr | None = None
    window: int | None = Field(default=None, ge=256)
    templates: DirectoryPath | None = None

    samples: PositiveInt = 2
    passes: PositiveInt = 2
    requests: PositiveInt = 64
    timeout: PositiveFloat = 900
    retries: NonNegativeInt = 3

    decompose_temperature: PositiveFloat = 0.9
    decompose_tokens: PositiveInt = 16_000
    decompose_rounds: NonNegativeInt = 128
    complete_temperature: PositiveFloat = 0.7
    complete_tokens: PositiveInt = 8192
    complete_rounds: NonNegativeInt = 128
    subgoal_rounds: NonNegativeInt = 16
    fixes: NonNegativeInt = 4

    goal_tokens: PositiveInt = 2_000_000
    job_tokens: PositiveInt = 20_000_000

    @field_validator("url")
    @classmethod
    def _api_root(cls, url: str | None) -> str | None:
        if url is None:
            return None
        try:
            path = HttpUrl(url := url.strip().rstrip("/")).path
        except ValidationError:
            raise ValueError("the model's URL must look like http://HOST:PORT/v1") from None
        return f"{url}/v1" if path == "/" else url
