"""GitHub's failures, sorted by what the caller should do next."""

import time
from collections.abc import Callable

import tenacity
from github import GithubException, RateLimitExceededException

from prover.errors import LemmabotError


class GitHubError(LemmabotError):
    """A request to GitHub failed."""


class Unavailable(GitHubError):
    """GitHub gave no usable answer. It may still have done what was asked."""


class RateLimited(GitHubError):
    """Nothing was done. Try again after `seconds`, which is None if GitHub did not say."""

    def __init__(self, seconds: float | None) -> None:
        span = "" if seconds is None else f" for the next {seconds:.0f} s"
        super().__init__(f"GitHub's rate limit is spent{span}.")
        self.seconds = seconds

    def pause(self, waited: float) -> float:
        """Seconds to wait, after `waited` so far. If GitHub named none, each wait doubles."""
        return min(60 + waited, 3600) if self.seconds is None else self.seconds


class Gone(GitHubError):
    """What was asked for does not exist, or the App can no longer see it."""


class Refused(GitHubError):
    """GitHub turned the request down, and would again. `kind` is GraphQL's type of error."""

    def __init__(self, message: str, *, status: int, kind: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


def classify(error: GithubException) -> GitHubError:
    """The one of our four errors that PyGithub's stands for."""
    data = error.data if isinstance(error.data, dict) else {}
    # `errors` holds strings or objects, depending on the endpoint.
    details = [e if isinstance(e, dict) else {"message": e} for e in data.get("errors") or []]
    kind = details[0].get("type") if details else None
    message = ": ".join(str(part["message"]) for part in (data, *details) if part.get("message"))
    limited = kind in ("RATE_LIMITED", "RATE_LIMIT") or error.status == 429
    if limited or isinstance(error, RateLimitExceededException):
        return RateLimited(_wait(error.headers or {}))
    # GraphQL reports its own time-outs as an error with no type and no `message` beside it.
    timed_out = error.status == 400 and kind is None and "Something went wrong" in message
    if error.status >= 500 or timed_out:
        return Unavailable(f"GitHub answered {error.status}.")
    if error.status in (404, 410):
        return Gone(message)
    return Refused(message, status=error.status, kind=kind)


def _wait(headers: dict[str, str]) -> float | None:
    if "retry-after" in headers:
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0":
        return max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return None


def retried[**P, T](step: Callable[P, T]) -> Callable[P, T]:
    """Try `step` up to three times while it raises `Unavailable`.

    A write that failed may have been done, so `step` must read what is there before it writes.
    """
    return tenacity.retry(
        retry=tenacity.retry_if_exception_type(Unavailable),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_exponential(multiplier=0.5),
        reraise=True,
    )(step)
