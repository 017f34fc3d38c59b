"""The bot's one commit for a job, and how it is recognised afterwards.

`Job.published` holds what the job means to commit before it does so: `blobs`, the files' ids, and
`keys`, the goals that they prove. It gains `commit` once GitHub has confirmed it. So a commit is
known as the bot's own even if the reply was lost, and one that a person has amended is not.
"""

from typing import Any

from bot.github import Refused, Repo, Unavailable, retried
from bot.github.repo import blob_id
from bot.publishing.plan import Kind, Plan
from store import jobs
from store.database import Store
from store.tables import Job


class HeadMoved(Exception):
    """Somebody else has pushed to the branch."""


def record(store: Store, job: Job, **facts: Any) -> None:
    with store.write() as db:
        if stored := jobs.lock(db, job.id):
            job.published = stored.published = stored.published | facts


def made_by(repo: Repo, job: Job, sha: str) -> bool:
    if known := job.published.get("commit"):
        return bool(known == sha)
    if sha == job.head_sha or not (meant := job.published.get("blobs")):
        return False
    parents, blobs = repo.changes(sha)
    all_listed = len(blobs) == min(len(meant), 300)
    return parents == [job.head_sha] and all_listed and blobs.items() <= meant.items()


@retried
def commit(store: Store, repo: Repo, job: Job, plan: Plan) -> str:
    """Commit on the job's head, or find that commit if it is there. May raise `Refused`."""
    first_try = not job.published.get("blobs")
    if first_try:
        blobs = {path: blob_id(text) for path, text in plan.texts.items()}
        record(store, job, blobs=blobs, keys=[f.result.key for f in plan.of(Kind.COMMITTED)])
    try:
        sha = repo.commit(job.head_ref, job.head_sha, plan.message, plan.texts)
    except Refused as error:
        if first_try or error.kind != "STALE_DATA":
            record(store, job, blobs={}, keys=[])
        if error.kind != "STALE_DATA":
            raise
        sha = repo.pull(job.number).head_sha
        if sha == job.head_sha and not first_try:
            raise Unavailable("GitHub does not show the branch's new head yet.") from None
        if not made_by(repo, job, sha):
            raise HeadMoved from None
    record(store, job, commit=sha)
    return sha
