"""Which fields a server takes in a chat request, as learned from what it refuses."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

# A server that refuses even this many tokens for a reply means something else.
FEWEST_TOKENS = 1024

_UNKNOWN = re.compile(r"max_completion_tokens|unsupported|unknown|unrecogni|extra", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    omitted: frozenset[str] = frozenset()
    """The fields not to send, among `n`, `temperature` and `cache_salt`."""
    limit: str = "max_tokens"
    """The name of the limit on a reply. Servers that predate the other name may ignore it."""
    most_tokens: int | None = None

    def fields(
        self, *, n: int, temperature: float, tokens: int, salt: str | None
    ) -> dict[str, Any]:
        wanted = {
            "n": n if n > 1 else None,
            "temperature": temperature,
            "cache_salt": salt,
            self.limit: min(tokens, self.most_tokens or tokens),
        }
        return {k: v for k, v in wanted.items() if v is not None and k not in self.omitted}

    def after(self, refusal: str, sent: dict[str, Any]) -> Self | None:
        """The dialect to try when the fields `sent` were refused, or None if they are not why."""
        named = sent.keys() & set(re.findall(r"\w+", refusal))
        if named == sent.keys() and not _UNKNOWN.search(refusal):
            named &= {self.limit}  # It only quotes the request.
        if unwanted := named - {self.limit}:
            return replace(self, omitted=self.omitted | unwanted)
        if "max_tokens" in named and _UNKNOWN.search(refusal):
            return replace(self, limit="max_completion_tokens")
        if named and sent[self.limit] > FEWEST_TOKENS:
            return replace(self, most_tokens=sent[self.limit] // 2)
        if "n" in sent:  # Some call it by another name, such as "candidates".
            return replace(self, omitted=self.omitted | {"n"})
        return None
