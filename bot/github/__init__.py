"""The GitHub client. It fails only with the four errors exported here."""

from bot.github.app import App
from bot.github.errors import GitHubError, Gone, RateLimited, Refused, Unavailable, retried
from bot.github.repo import Pull, Repo

__all__ = [
    "App",
    "GitHubError",
    "Gone",
    "Pull",
    "RateLimited",
    "Refused",
    "Repo",
    "Unavailable",
    "retried",
]
