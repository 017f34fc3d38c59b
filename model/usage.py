"""The tokens that requests to a model have cost."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    """Those that were answered."""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    """With any reasoning that the server counts and does not show."""
    estimated: bool = False
    """Some were counted from the text's length, since the server gave no count."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.requests + other.requests,
            self.prompt_tokens + other.prompt_tokens,
            self.reply_tokens + other.reply_tokens,
            self.estimated or other.estimated,
        )

    def __str__(self) -> str:
        requests = "1 request" if self.requests == 1 else f"{self.requests:,} requests"
        about = "about " if self.estimated else ""
        return (
            f"The model took {requests}: {about}{self.prompt_tokens:,} prompt tokens and "
            f"{self.reply_tokens:,} reply tokens."
        )

    def as_json(self) -> dict[str, Any]:
        return asdict(self)
