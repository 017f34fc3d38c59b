"""Queries for the pages and the metrics. None reads more than one declaration's attempts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from prover.results import Status
from store.columns import now
from store.tables import Job, JobState, ModelVersion, Queue, Step, StepState, StoredAttempt, Verdict


@dataclass
class Load:
    """The state of one queue."""

    waiting: int = 0
    running: int = 0
    retried: int = 0
    """Of those, the steps that are not on their first try."""
    oldest_seconds: float = 0
    """How long the longest-waiting step has been due."""


def queues(db: Session) -> dict[Queue, Load]:
    loads = {queue: Load() for queue in Queue}
    live = select(
        Step.queue, Step.state, func.count(), func.count(Step.error), func.min(Step.due_at)
    )
    live = live.where(Step.state.in_([StepState.READY, StepState.RUNNING]))
    for queue, state, number, retried, due in db.execute(live.group_by(Step.queue, Step.state)):
        load = loads[queue]
        load.retried += retried
        if state is StepState.RUNNING:
            load.running = number
        else:
            load.waiting, load.oldest_seconds = number, max((now() - due).total_seconds(), 0)
    return loads


def job_states(db: Session) -> Counter[JobState]:
    rows = db.execute(select(Job.state, func.count()).group_by(Job.state))
    return Counter(dict(rows.all()))


def statuses(db: Session) -> Counter[Status]:
    rows = db.execute(select(Verdict.status, func.count()).group_by(Verdict.status))
    return Counter(dict(rows.all()))


def daily(db: Session, days: int) -> dict[date, Counter[Status]]:
    """Verdicts on each of the last `days` days in UTC, oldest first."""
    first = now().date() - timedelta(days=days - 1)
    counts = {first + timedelta(days=n): Counter[Status]() for n in range(days)}
    day = func.date(Verdict.created_at)
    query = select(day, Verdict.status, func.count()).group_by(day, Verdict.status)
    since = Verdict.created_at >= datetime.combine(first, time(), UTC)
    for when, status, number in db.execute(query.where(Verdict.status.in_(list(Status)), since)):
        if (found := counts.get(date.fromisoformat(str(when)))) is not None:
            found[status] = number
    return counts


def recent_jobs(
    db: Session, *, before: int | None, limit: int
) -> list[tuple[Job, Counter[Status]]]:
    query = select(Job).order_by(Job.id.desc()).limit(limit)
    found = db.scalars(query.where(Job.id < before) if before else query).all()
    counts: defaultdict[int, Counter[Status]] = defaultdict(Counter)
    tally = select(Verdict.job_id, Verdict.status, func.count())
    tally = tally.where(Verdict.job_id.in_([job.id for job in found]))
    for job_id, status, number in db.execute(tally.group_by(Verdict.job_id, Verdict.status)):
        counts[job_id][status] = number
    return [(job, counts[job.id]) for job in found]


def model_versions(db: Session, *, limit: int) -> Sequence[ModelVersion]:
    return db.scalars(select(ModelVersion).order_by(ModelVersion.id.desc()).limit(limit)).all()


def verdicts_in_brief(db: Session, job_id: int) -> Sequence[Verdict]:
    mine = select(Verdict).where(Verdict.job_id == job_id)
    return db.scalars(mine.order_by(Verdict.file, Verdict.line)).all()


def attempt_counts(db: Session, verdict_id: int, goals: Sequence[str] | None) -> Counter[int]:
    """By node. `goals` tells the trees of several holes apart, whose nodes share numbers."""
    query = select(StoredAttempt.node, func.count()).where(*_attempts_of(verdict_id, goals))
    return Counter(dict(db.execute(query.group_by(StoredAttempt.node)).all()))


def attempts_on(
    db: Session, verdict_id: int, goals: Sequence[str] | None, node: int, *, skip: int, limit: int
) -> Sequence[StoredAttempt]:
    """Those that Lean accepted come first."""
    query = select(StoredAttempt).where(
        *_attempts_of(verdict_id, goals), StoredAttempt.node == node
    )
    ranked = query.order_by(
        StoredAttempt.valid.desc(), StoredAttempt.score.desc(), StoredAttempt.id
    )
    return db.scalars(ranked.offset(skip).limit(limit)).all()


def _attempts_of(verdict_id: int, goals: Sequence[str] | None) -> list[ColumnElement[bool]]:
    mine = StoredAttempt.verdict_id == verdict_id
    return [mine] if goals is None else [mine, StoredAttempt.goal.in_(goals)]
