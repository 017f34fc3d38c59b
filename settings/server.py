"""How the server reaches GitHub, where it keeps its data, and what it allows a job."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    ByteSize,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)
from pydantic_settings import NoDecode, SettingsConfigDict

from settings.base import Section, SettingsError

MB = 1024**2
GB = 1024**3


class Settings(Section):
    """Each field is described in docs/settings.md."""

    model_config = SettingsConfigDict(env_prefix="LEMMABOT_")

    github_url: str = Field("https://github.com", pattern=r"^https?://[^/\s]+/?$")
    app_id: int | None = None
    private_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    github_write_interval: NonNegativeFloat = 1.0

    host: str = "127.0.0.1"
    port: int = Field(8000, gt=0, lt=65536)
    public_url: str | None = None
    operator_token: SecretStr | None = None

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("lemmabot"))
    adapter_dir: Path | None = None
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    searches: PositiveInt = 1
    lean_jobs: PositiveInt | None = None
    lease_seconds: PositiveFloat = 60
    retry_seconds: NonNegativeFloat = 15
    files_per_step: PositiveInt = 4

    allowed_hosts: Annotated[list[str], NoDecode] = Field(default_factory=list)
    mathlib_url: str = "https://github.com/leanprover-community/mathlib4"
    max_budget: PositiveFloat = 600
    max_search_seconds: PositiveFloat = 3600
    max_build_seconds: PositiveFloat = 3600
    max_fetch_seconds: PositiveFloat = 900
    max_memory_bytes: ByteSize = ByteSize(8 * GB)
    max_payload_bytes: ByteSize = ByteSize(25 * MB)
    max_file_bytes: ByteSize = ByteSize(2 * MB)
    max_checkout_bytes: ByteSize = ByteSize(2 * GB)
    max_files: PositiveInt = 300
    max_holes: PositiveInt = 1000

    max_cache_bytes: ByteSize = ByteSize(50 * GB)
    min_free_bytes: ByteSize = ByteSize(1 * GB)
    keep_days: PositiveInt = 30
    max_failed_attempts: PositiveInt = 2_000_000

    def require(self, *fields: str, advice: str) -> None:
        """Raise `SettingsError` unless all of `fields` are set."""
        if missing := [f"LEMMABOT_{f.upper()}" for f in fields if not getattr(self, f)]:
            raise SettingsError(f"Not set: {', '.join(missing)}. {advice}")

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, value: str | list[str]) -> list[str]:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, value: Path) -> Path:
        return value.expanduser().resolve()

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir / 'lemmabot.db'}"

    @property
    def adapters(self) -> Path:
        """The model server must see this folder under the same path."""
        return (self.adapter_dir or self.data_dir / "adapters").resolve()

    @property
    def broker(self) -> str:
        if self.broker_url:
            return self.broker_url.get_secret_value()
        return f"sqla+sqlite:///{self.data_dir / 'broker.db'}"

    @property
    def hosts(self) -> frozenset[str]:
        """Where submodules and dependencies may come from."""
        names = [urlsplit(self.github_url).netloc, *self.allowed_hosts]
        return frozenset(name.lower() for name in names)

    def secrets(self) -> list[str]:
        """The values that must never reach a log."""
        values = [v.get_secret_value() for _, v in self if isinstance(v, SecretStr)]
        passwords = [urlsplit(url).password for url in (self.database, self.broker)]
        return [secret for secret in (*values, *passwords) if secret]
