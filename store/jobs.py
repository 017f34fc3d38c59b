"""A job's life: queued, running, and then done, failed or cancelled."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from store import steps
from store.columns import now
from store.tables import ACTIVE, Job, JobState, Queue


def add(db: Session, *, origin: str, **columns: Any) -> Job:
    """Queue a job, or return the one that `origin` has already asked for."""
    if job := db.scalar(select(Job).where(Job.origin == origin)):
        return job
    job = Job(origin=origin, **columns)
    db.add(job)
    db.flush()
    steps.add_for(db, job, "prove", Queue.SEARCH)
    return job


def get(db: Session, job_id: int) -> Job | None:
    return db.get(Job, job_id)


def lock(db: Session, job_id: int) -> Job | None:
    """Get a job, and keep other writers from it until the transaction ends."""
    return db.get(Job, job_id, with_for_update=True, populate_existing=True)


def of_pull(db: Session, repository_id: int, number: int) -> Sequence[Job]:
    """A pull request's jobs, oldest first."""
    mine = select(Job).where(Job.repository_id == repository_id, Job.number == number)
    return db.scalars(mine.order_by(Job.id)).all()


def of_group(db: Session, repository_id: int, head_sha: str) -> Sequence[Job]:
    """A merge group's jobs, oldest first."""
    same = select(Job).filter_by(repository_id=repository_id, head_sha=head_sha, merge_group=True)
    return db.scalars(same.order_by(Job.id)).all()


def latest(db: Session, repository_id: int, head_sha: str) -> Job | None:
    """The newest job that examined this commit, or made it."""
    made = Job.published["commit"].as_string() == head_sha
    same = select(Job).where(Job.repository_id == repository_id, (Job.head_sha == head_sha) | made)
    return db.scalar(same.order_by(Job.id.desc()).limit(1))


def any_of(db: Session, installation_id: int, repository_id: int) -> bool:
    """Whether the repository has a stored job."""
    theirs = select(Job.id).filter_by(installation_id=installation_id, repository_id=repository_id)
    return db.scalar(theirs.limit(1)) is not None


def start(db: Session, job_id: int) -> None:
    queued = update(Job).where(Job.id == job_id, Job.state == JobState.QUEUED)
    db.execute(queued.values(state=JobState.RUNNING, started_at=now()))


def end(db: Session, job_id: int, state: JobState, reason: str | None = None) -> bool:
    """End a job and stop its searches. False if it had ended already."""
    job = lock(db, job_id)
    if job is None or job.state not in ACTIVE:
        return False
    job.state, job.error, job.finished_at = state, reason, now()
    steps.drop(db, job_id, Queue.SEARCH)
    return True


def cancel(db: Session, job_id: int, reason: str) -> bool:
    return end(db, job_id, JobState.CANCELLED, reason)


def fail(db: Session, job_id: int, reason: str) -> None:
    """End a job as failed, and queue the step that says so."""
    if end(db, job_id, JobState.FAILED, reason):
        steps.add_for(db, db.get_one(Job, job_id), "fail", Queue.QUICK)


def mark_merged(db: Session, repository_id: int, number: int, head_sha: str) -> None:
    """Mark a pull request's jobs as merged. Of a fork's, only those of `head_sha` are."""
    pull = update(Job).where(Job.repository_id == repository_id, Job.number == number)
    db.execute(pull.where(~Job.fork | (Job.head_sha == head_sha)).values(merged=True))


def set_visibility(db: Session, repository_id: int, *, private: bool) -> None:
    db.execute(update(Job).where(Job.repository_id == repository_id).values(private=private))


def erase(db: Session, installation_id: int, repository_id: int | None = None) -> None:
    """Have an installation's data deleted, or only that of one of its repositories."""
    scope = {"installation_id": installation_id, "repository_id": repository_id}
    steps.add(db, "erase", Queue.QUICK, payload=scope)
