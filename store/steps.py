"""The work queue, which is the table `steps`. The broker holds no work, and only wakes workers.

A worker claims a step, and holds it under a lease that it must renew. Each function that changes a
claimed step raises `LeaseLost` if the lease has passed to another worker or the step has ended.
"""

import secrets
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, exists, func, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, aliased

from store.columns import now
from store.tables import Job, Queue, Step, StepState

MAX_TRIES = 3


class LeaseLost(Exception):
    """The step was cancelled, or given to another worker."""


def add(db: Session, kind: str, queue: Queue, **columns: Any) -> Step:
    step = Step(kind=kind, queue=queue, **columns)
    db.add(step)
    db.flush()
    return step


def add_for(db: Session, job: Job, kind: str, queue: Queue, **payload: Any) -> Step:
    """Add a step of `job`. Quick steps write to GitHub, so a pull request runs one at a time."""
    return add(
        db,
        kind,
        queue,
        job_id=job.id,
        installation_id=job.installation_id,
        repository_id=job.repository_id,
        lane=pull_lane(job.repository_id, job.number) if queue is Queue.QUICK else None,
        payload=payload,
    )


def add_chore(db: Session, kind: str, queue: Queue) -> None:
    """Add a step of periodic work, unless it is waiting or running already."""
    if not db.scalar(select(exists().where(Step.state != StepState.DONE, Step.lane == kind))):
        add(db, kind, queue, lane=kind)


def pull_lane(repository_id: int, number: int) -> str:
    """The `Step.lane` of a pull request's events and publishing."""
    return f"{repository_id}#{number}"


def pushers(db: Session, repository_id: int, number: int) -> set[str]:
    """Who pushed to a pull request, by the events that are kept, handled or not."""
    pushes = select(Step.payload["sender"].as_string()).where(
        Step.repository_id == repository_id,
        Step.lane == pull_lane(repository_id, number),
        Step.payload["pushed"].as_boolean(),
    )
    return set(db.scalars(pushes))


def _startable(queue: Queue) -> ColumnElement[bool]:
    other = aliased(Step)
    return and_(
        Step.state == StepState.READY,
        Step.queue == queue,
        Step.due_at <= now(),
        ~exists().where(other.lane == Step.lane, other.state == StepState.RUNNING),
    )


def waiting(db: Session, queue: Queue, *, at_most: int) -> int:
    """How many steps of `queue` could start now."""
    return len(db.scalars(select(Step.id).where(_startable(queue)).limit(at_most)).all())


def claim(db: Session, queue: Queue, *, seconds: float) -> Step | None:
    """Lease the oldest step of the repository that has fewest running, or has waited longest."""
    for step_id in _fairest_first(db, queue):
        take = (
            update(Step)
            .where(Step.id == step_id, _startable(queue))
            .values(state=StepState.RUNNING, tries=Step.tries + 1, lease=secrets.token_hex(16))
            .values(started_at=now(), due_at=now() + timedelta(seconds=seconds))
        )
        try:
            with db.begin_nested():
                step: Step | None = db.scalar(take.returning(Step))
        except IntegrityError:  # Another worker has just entered its lane.
            continue
        if step:
            return step
    return None


def _fairest_first(db: Session, queue: Queue) -> list[int]:
    """The id of each repository's oldest step that can start, in the order that `claim` tries."""
    heads = (
        select(Step.repository_id, func.min(Step.id).label("id"))
        .where(_startable(queue))
        .group_by(Step.repository_id)
        .subquery()
    )
    alike = and_(Step.repository_id == heads.c.repository_id, Step.queue == queue)
    running = select(func.count()).where(alike, Step.state == StepState.RUNNING).scalar_subquery()
    served = select(func.max(Step.started_at)).where(alike).scalar_subquery()
    turn = select(heads.c.id).order_by(running, served.asc().nulls_first(), heads.c.id)
    return list(db.scalars(turn.limit(32)))


def _change(db: Session, step: Step, **values: Any) -> None:
    mine = update(Step).where(Step.id == step.id, Step.lease == step.lease)
    if db.connection().execute(mine.values(**values)).rowcount == 0:
        raise LeaseLost


def renew(db: Session, step: Step, *, seconds: float) -> None:
    _change(db, step, due_at=now() + timedelta(seconds=seconds))


def set_payload(db: Session, step: Step, payload: dict[str, Any]) -> None:
    _change(db, step, payload=payload)


def finish(db: Session, step: Step, *, error: str | None = None) -> None:
    """End `step`. Store its results in the same transaction, so that they are stored once."""
    _change(db, step, state=StepState.DONE, lease=None, finished_at=now(), error=error)


def put_off(db: Session, step: Step, *, seconds: float, error: str, counts: bool) -> None:
    """Make `step` ready again in `seconds`. With `counts`, this try is one of its `MAX_TRIES`."""
    due = now() + timedelta(seconds=seconds)
    tries = step.tries if counts else step.tries - 1
    _change(db, step, state=StepState.READY, lease=None, due_at=due, tries=tries, error=error)


def expire(db: Session) -> int:
    """Take back the steps whose lease has run out, and count them."""
    overdue = update(Step).where(Step.state == StepState.RUNNING, Step.due_at < now())
    back = overdue.values(state=StepState.READY, lease=None, error="Its worker stopped answering.")
    return db.connection().execute(back).rowcount


def drop(db: Session, job_id: int, queue: Queue) -> None:
    """End a job's steps on `queue`. Workers that hold one find out when they renew."""
    live = update(Step).where(Step.job_id == job_id, Step.queue == queue)
    db.execute(
        live.where(Step.state != StepState.DONE).values(
            state=StepState.DONE, lease=None, finished_at=now()
        )
    )


def unfinished(db: Session, job_id: int) -> int:
    """How many of the job's steps are ready or running."""
    live = select(func.count()).where(Step.job_id == job_id, Step.state != StepState.DONE)
    return db.scalars(live).one()
