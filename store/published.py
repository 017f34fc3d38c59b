"""The type of `Job.published`."""

from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter


@dataclass(frozen=True, kw_only=True)
class Published:
    """What a job needs to know when it publishes, and how far it has got.

    The commit has three states, so that a job that dies while committing can find out whether it
    did: none (`blobs` is empty), attempted (`blobs` and `keys` are set) and confirmed (`commit` is
    set too). A commit that GitHub refuses goes back from attempted to none.

    The fields' names are the keys of the stored JSON, so renaming one needs a migration.
    """

    # Set when the job is queued.
    asked: bool = False
    """A person asked for the job, with a command or the Re-run button."""
    using: str = ""
    """The hint of `/lemmabot prove NAME using ...`."""
    on_own_commit: bool = False
    """The head is the bot's commit, so the job may not add another."""
    earlier: tuple[str, ...] = ()
    """The `keys` of the pull request's earlier jobs. Those goals are not committed again."""

    # Set while it commits.
    blobs: dict[str, str] = field(default_factory=dict)
    """By path, git's id of each text in the commit."""
    keys: tuple[str, ...] = ()
    """The `Result.key` of each goal that the commit proves."""
    commit: str | None = None
    """The commit's SHA."""

    # Set when it ends.
    conclusion: str | None = None
    """That of the check, if the job ran to its end."""
    withheld: dict[str, str | None] = field(default_factory=dict)
    """By `path:line`, why a proof was offered and not committed."""
    closed: bool = False
    """The check shows that the job failed or was cancelled."""
    left: bool = False
    """The job's merge group has left the merge queue."""


_PUBLISHED = TypeAdapter(Published)


class PublishedColumn(sa.TypeDecorator[Published]):
    """Stores a `Published` as a JSON object of the fields that differ from their defaults."""

    impl = sa.JSON
    cache_ok = True

    def process_bind_param(self, value: Published | None, dialect: sa.Dialect) -> Any:
        return _PUBLISHED.dump_python(value or Published(), mode="json", exclude_defaults=True)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Published | None:
        return None if value is None else _PUBLISHED.validate_python(value)
