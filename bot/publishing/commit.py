"""The bot's one commit for a job, and how it is recognised afterwards.

The job stores the ids of the files that it means to commit before it commits them. So a commit is
known as the bot's own even if GitHub's reply was lost, and one that a person has amended is not.
"""

from collections.abc import Callable
from dataclasses import replace

from bot.github import Refused, Repo, Unavailable, retried
from bot.github.repo import blob_id
from bot.publishing.plan import Kind, Plan
from store import jobs
from store.database import Store
from store.published import Published
from store.tables import Job

MAX_LISTED_FILES = 300
"""GitHub lists no more of a commit's files."""


class HeadMoved(Exception):
    """Somebody else has pushed to the branch."""


def record(store: Store, job: Job, change: Callable[[Published], Published]) -> None:
    """Apply `change` to the job's stored `published`, and give `job` the result."""
    with store.write() as db:
        if stored := jobs.lock(db, job.id):
            job.published = stored.published = change(stored.published)


def made_by(repo: Repo, job: Job, sha: str) -> bool:
    """Whether `sha` is the commit that `job` made."""
    if job.published.commit:
        return job.published.commit == sha
    if sha == job.head_sha or not (meant := job.published.blobs):
        return False
    parents, blobs = repo.changes(sha)
    all_listed = len(blobs) == min(len(meant), MAX_LISTED_FILES)
    return parents == [job.head_sha] and all_listed and blobs.items() <= meant.items()


@retried
def commit(store: Store, repo: Repo, job: Job, plan: Plan) -> str:
    """Commit on the job's head, or find that commit if it is there, and return its SHA.

    Raises `HeadMoved` if somebody else has pushed, and `Refused` if GitHub takes no commit.
    """
    first_try = not job.published.blobs
    if first_try:
        blobs = {path: blob_id(text) for path, text in plan.texts.items()}
        keys = tuple(finding.result.key for finding in plan.of(Kind.COMMITTED))
        record(store, job, lambda old: replace(old, blobs=blobs, keys=keys))
    try:
        sha = repo.commit(job.head_ref, job.head_sha, plan.message, plan.texts)
    except Refused as error:
        if first_try or error.kind != "STALE_DATA":
            record(store, job, lambda old: replace(old, blobs={}, keys=()))
        if error.kind != "STALE_DATA":
            raise
        sha = repo.pull(job.number).head_sha
        if sha == job.head_sha and not first_try:
            raise Unavailable("GitHub does not show the branch's new head yet.") from None
        if not made_by(repo, job, sha):
            raise HeadMoved from None
    record(store, job, lambda old: replace(old, commit=sha))
    return sha
