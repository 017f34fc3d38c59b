"""Queries for the pages and the metrics. None reads more than one declaration's attempts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from prover.results import FileReport, Status
from store import health
from store.columns import now
from store.tables import (
    Job,
    JobState,
    ModelVersion,
    Queue,
    Report,
    Step,
    StepState,
    StoredAttempt,
    Verdict,
)


@dataclass
class Load:
    """The state of one queue."""

    waiting: int = 0
    running: int = 0
    retried: int = 0
    """Of those, the steps that are not on their first try."""
    oldest_seconds: float = 0
    """The longest wait: since a step was due or, if it has failed before, since it was queued."""
    workers: int = 0
    abandoned: int = 0
    """Steps that were given up in the last 24 hours."""


@dataclass
class Tally:
    """What a job found."""

    counts: Counter[str] = field(default_factory=Counter)
    """Declarations by status, with the skipped ones that were `not examined` apart."""
    files: int = 0
    """How many files were not examined."""

    @property
    def gaps(self) -> int:
        return self.files + self.counts["not examined"]

    @property
    def text(self) -> str:
        order = ("refuted", "not examined", "open", "proved", "skipped")
        parts = [f"{self.counts[word]} {word}" for word in order if self.counts[word]]
        if self.files:
            parts.insert(0, f"{self.files} file{'' if self.files == 1 else 's'} not examined")
        return ", ".join(parts)


def queues(db: Session) -> dict[Queue, Load]:
    alive, abandoned = health.alive(db), health.abandoned_today(db)
    loads = {queue: Load(workers=alive[queue], abandoned=abandoned[queue]) for queue in Queue}
    since = case(
        (Step.error.is_not(None), Step.created_at), (Step.state == StepState.READY, Step.due_at)
    )
    live = select(Step.queue, Step.state, func.count(), func.count(Step.error), func.min(since))
    live = live.where(Step.state.in_([StepState.READY, StepState.RUNNING]))
    for queue, state, number, retried, start in db.execute(live.group_by(Step.queue, Step.state)):
        load = loads[queue]
        load.retried += retried
        if start:
            load.oldest_seconds = max(load.oldest_seconds, (now() - start).total_seconds())
        if state is StepState.RUNNING:
            load.running = number
        else:
            load.waiting = number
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


def recent_jobs(db: Session, *, before: int | None, limit: int) -> list[tuple[Job, Tally]]:
    query = select(Job).order_by(Job.id.desc()).limit(limit)
    found = db.scalars(query.where(Job.id < before) if before else query).all()
    counted = tallies(db, [job.id for job in found])
    return [(job, counted[job.id]) for job in found]


def tallies(db: Session, job_ids: Sequence[int]) -> dict[int, Tally]:
    found = {job_id: Tally() for job_id in job_ids}
    kinds = (Verdict.job_id, Verdict.status, Verdict.unexamined)
    verdicts = select(*kinds, func.count()).where(Verdict.job_id.in_(job_ids)).group_by(*kinds)
    for job_id, status, unexamined, number in db.execute(verdicts):
        found[job_id].counts["not examined" if unexamined else status] = number
    unread = select(Report.job_id, func.count()).where(
        Report.job_id.in_(job_ids), Report.unexamined
    )
    for job_id, number in db.execute(unread.group_by(Report.job_id)):
        found[job_id].files = number
    return found


def files_in_brief(db: Session, job_id: int) -> list[FileReport]:
    """A job's reports, with nothing but their errors."""
    mine = select(Report.path, Report.errors, Report.explained).where(Report.job_id == job_id)
    return [
        FileReport(path=Path(path), before="", after="", results=[], errors=errors, explained=known)
        for path, errors, known in db.execute(mine.order_by(Report.path))
    ]


def model_versions(db: Session, *, limit: int) -> Sequence[ModelVersion]:
    return db.scalars(select(ModelVersion).order_by(ModelVersion.id.desc()).limit(limit)).all()


def verdicts_in_brief(db: Session, job_id: int) -> Sequence[Verdict]:
    mine = select(Verdict).where(Verdict.job_id == job_id)
    return db.scalars(mine.order_by(Verdict.file, Verdict.line)).all()


def attempt_counts(db: Session, verdict_id: int, goals: Sequence[str] | None) -> Counter[int]:
    """Count the attempts on each node. `goals` picks one hole's tree: node numbers repeat."""
    query = select(StoredAttempt.node, func.count()).where(*_attempts_of(verdict_id, goals))
    return Counter(dict(db.execute(query.group_by(StoredAttempt.node)).all()))


def attempts_on(
    db: Session, verdict_id: int, goals: Sequence[str] | None, node: int, *, skip: int, limit: int
) -> Sequence[StoredAttempt]:
    """A page of the attempts on one node, with those that Lean accepted first."""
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
