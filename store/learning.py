"""Which stored work a model may learn from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from sqlalchemy import ColumnElement, and_, exists, func, or_, select
from sqlalchemy.orm import Session, undefer

from prover.results import FileReport, Status
from prover.search.attempt import Stage
from store import sources, verdicts
from store.columns import now
from store.tables import Job, JobState, SourceFile, StoredAttempt, StoredProof, Verdict

COLLECTED = 0
"""The installation of private files from disk that were given to no real one."""

_ACCEPTED = or_(~Job.fork, Job.merged)
_PRIVATE = or_(Job.private, Job.saw_private)


@dataclass(frozen=True)
class Audience:
    """Whom a model serves: everyone, or the private repositories of one installation."""

    installation: int | None = None

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(job.installation_id if job.private else None)

    def __str__(self) -> str:
        if self.installation is None:
            return "public"
        return "local" if self.installation == COLLECTED else f"installation-{self.installation}"

    @property
    def own(self) -> ColumnElement[bool]:
        """The jobs of its own repositories, less those from forks that were not merged."""
        if self.installation is None:
            return and_(_ACCEPTED, ~_PRIVATE)
        return and_(_ACCEPTED, _PRIVATE, Job.installation_id == self.installation)

    @property
    def trainable(self) -> ColumnElement[bool]:
        """The jobs that its model may be trained on."""
        return or_(self.own, Audience().own)


def audiences(db: Session) -> list[Audience]:
    """The public one, and that of each installation with private jobs."""
    private = select(Job.installation_id).where(Job.private, Job.installation_id != COLLECTED)
    return [
        Audience(),
        *map(Audience, db.scalars(private.distinct().order_by(Job.installation_id))),
    ]


def default_audience(db: Session) -> Audience:
    """The audience of `train export`: `local` if private files were collected, else `public`."""
    collected = db.scalar(select(exists().where(Audience(COLLECTED).own)))
    return Audience(COLLECTED if collected else None)


def has_job(db: Session, origin: str) -> bool:
    return bool(db.scalar(select(exists().where(Job.origin == origin))))


def add_finished(
    db: Session, report: FileReport, context: Mapping[str, bytes], **columns: Any
) -> None:
    """Store work on one file as a job that belongs to no pull request."""
    blanks = dict.fromkeys(("head_sha", "head_ref", "base_sha", "base_ref"), "")
    job = Job(state=JobState.DONE, finished_at=now(), number=0, fork=False, **blanks, **columns)
    db.add(job)
    db.flush()
    verdicts.save(db, job, report)
    sources.save(db, job.id, context)


def open_goals(db: Session, limit: int) -> list[tuple[Job, str, set[int]]]:
    """A random sample of the goals that no job proved: a job, a file, and their lines in it."""
    proved = exists().where(
        StoredProof.repository_id == Job.repository_id, StoredProof.key == Verdict.key
    )
    newest = (
        select(func.max(Verdict.id))
        .join(Job)
        .where(Verdict.status == Status.OPEN, _ACCEPTED, ~proved)
        .group_by(Job.repository_id, Verdict.key)
    )
    ids = db.scalars(newest.order_by(func.random()).limit(limit)).all()
    lines = defaultdict(set)
    for verdict, job in db.execute(select(Verdict, Job).join(Job).where(Verdict.id.in_(ids))):
        lines[job, verdict.file].add(verdict.line)
    return [(job, file, found) for (job, file), found in lines.items()]


def trainable_verdicts(db: Session, audience: Audience) -> Iterator[tuple[Verdict, Job]]:
    """Stream the proved and open verdicts that the audience may learn from, newest first."""
    query = (
        select(Verdict, Job)
        .join(Job)
        .where(audience.trainable, Verdict.status.in_([Status.PROVED, Status.OPEN]))
        .where(~Verdict.unaudited)
        .options(undefer(Verdict.detail))
        .order_by(Verdict.id.desc())
    )
    yield from db.execute(query.execution_options(yield_per=200))


def failures(db: Session, verdict_id: int) -> dict[str, tuple[str, str]]:
    """For each goal, the last whole script that Lean turned down, and its error."""
    attempt = StoredAttempt
    query = select(attempt.goal, attempt.script, attempt.error).where(
        attempt.verdict_id == verdict_id, attempt.stage == Stage.COMPLETE, attempt.script != ""
    )
    return {
        goal: (script, error)
        for goal, script, error in db.execute(query.order_by(attempt.id))
        if error and "sorry" not in script
    }


def snapshot(db: Session, job_id: int) -> list[tuple[str, str]]:
    """The path and digest of each of a job's files."""
    files = select(SourceFile.path, SourceFile.digest).where(SourceFile.job_id == job_id)
    return [(path, digest) for path, digest in db.execute(files.order_by(SourceFile.path))]


def new_attempts(db: Session, audience: Audience, since: datetime | None) -> int:
    """How many attempts the audience's own jobs have stored after `since`."""
    query = select(func.count()).select_from(StoredAttempt).join(Verdict).join(Job)
    recent = [Verdict.created_at > since] if since else []
    return db.scalars(query.where(audience.own, *recent)).one()
