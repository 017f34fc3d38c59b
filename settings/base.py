"""How every group of settings is read."""

import os
from pathlib import Path
from typing import Any, Self

import platformdirs
from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from prover.errors import InputError


class SettingsError(InputError):
    """A setting is missing or wrong. The message names it."""


def settings_file() -> Path:
    """The file that `lemmabot setup` writes and every server command reads."""
    default = platformdirs.user_config_path("lemmabot") / "lemmabot.env"
    return Path(os.environ.get("LEMMABOT_ENV_FILE", default))


class Section(BaseSettings):
    """Settings whose variables share a prefix."""

    model_config = SettingsConfigDict(
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )

    @classmethod
    def load(cls, *, read_file: bool = True, **flags: Any) -> Self:
        """Take each value from `flags`, else the environment, else the settings file.

        A flag that is None counts as not given. Raises `SettingsError` for a wrong value.
        """
        given = {name: value for name, value in flags.items() if value is not None}
        try:
            return cls(**given | {"_env_file": settings_file() if read_file else None})
        except ValidationError as error:
            prefix = cls.model_config["env_prefix"]
            faults = (f"{prefix}{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
            raise SettingsError(" ".join(faults)) from None
