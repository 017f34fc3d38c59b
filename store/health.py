"""Which workers are running, and which steps are stuck or were given up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, and_, delete, func, or_, select
from sqlalchemy.orm import Session

from store.columns import now
from store.steps import MAX_TRIES
from store.tables import Heartbeat, Queue, Step, StepState

SCHEDULER = "beat"
BEAT_SECONDS = 15
_SILENT_SECONDS = 4 * BEAT_SECONDS


def beat(db: Session, process: str, parts: Iterable[str]) -> None:
    """Record that `process` runs just these parts: queues, or the scheduler."""
    gone = Heartbeat.seen_at < now() - timedelta(days=1)
    db.execute(delete(Heartbeat).where(or_(Heartbeat.process == process, gone)))
    db.add_all(Heartbeat(part=part, process=process) for part in parts)


def alive(db: Session) -> Counter[str]:
    """For each queue and for the scheduler, how many processes were heard from lately."""
    recent = Heartbeat.seen_at > now() - timedelta(seconds=_SILENT_SECONDS)
    return Counter(db.scalars(select(Heartbeat.part).where(recent)))


def _is_abandoned() -> ColumnElement[bool]:
    """A step that ended in an error. A refused or cancelled search is not one: it has said why."""
    final = or_(Step.queue != Queue.SEARCH, Step.tries >= MAX_TRIES)
    return and_(Step.state == StepState.DONE, Step.error.is_not(None), final)


def stuck(db: Session, *, limit: int, job_id: int | None = None) -> Sequence[Step]:
    """The steps that have failed or been put off and are to be tried again, oldest first."""
    live = select(Step).where(Step.state != StepState.DONE, Step.error.is_not(None))
    live = live if job_id is None else live.where(Step.job_id == job_id)
    return db.scalars(live.order_by(Step.id).limit(limit)).all()


def abandoned(db: Session, *, limit: int) -> Sequence[Step]:
    """The steps that were given up, newest first."""
    query = select(Step).where(_is_abandoned()).order_by(Step.finished_at.desc())
    return db.scalars(query.limit(limit)).all()


def abandoned_today(db: Session) -> Counter[Queue]:
    """How many steps of each queue were given up in the last 24 hours."""
    recent = Step.finished_at > now() - timedelta(days=1)
    query = select(Step.queue, func.count()).where(_is_abandoned(), recent).group_by(Step.queue)
    return Counter(dict(db.execute(query).all()))
