"""Deleting old rows, and those of an installation or repository that has removed the App."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import InstrumentedAttribute

from store.columns import now
from store.database import Store
from store.tables import Blob, Delivery, Job, Report, SourceFile, Step, StoredAttempt, Verdict

# GitHub can send a delivery again for up to seven days.
DELIVERY_DAYS = 8
_BATCH = 2000


def trim(store: Store, *, keep_days: int, max_failed_attempts: int) -> None:
    """Delete old deliveries, steps, reports and failed attempts.

    Verdicts, proofs, valid attempts and their sources stay, since training uses them.
    """
    last_week, old = now() - timedelta(days=DELIVERY_DAYS), now() - timedelta(days=keep_days)
    _delete(store, Delivery.guid, Delivery.received_at < last_week)
    _delete(store, Step.id, Step.finished_at < last_week)
    aged = Report.job_id.in_(select(Job.id).where(Job.finished_at < old))
    _delete(store, Report.job_id, aged, ~Report.unexamined)
    failed = StoredAttempt.valid.is_(False)
    with store.read() as db:
        newest_first = select(StoredAttempt.id).where(failed).order_by(StoredAttempt.id.desc())
        excess = db.scalar(newest_first.offset(max_failed_attempts).limit(1)) or 0
        stale = db.scalar(newest_first.where(StoredAttempt.created_at < old).limit(1)) or 0
    _delete(store, StoredAttempt.id, failed, StoredAttempt.id <= max(excess, stale))


def erase(store: Store, installation_id: int, repository_id: int | None) -> None:
    """Delete the jobs and events of an installation, or of one of its repositories."""

    def owned(table: type[Job] | type[Step]) -> ColumnElement[bool]:
        theirs = table.installation_id == installation_id
        return theirs if repository_id is None else theirs & (table.repository_id == repository_id)

    _delete(store, Step.id, owned(Step))
    verdicts = select(Verdict.id).join(Job).where(owned(Job))
    _delete(store, StoredAttempt.id, StoredAttempt.verdict_id.in_(verdicts))
    _delete(store, Job.id, owned(Job))
    _delete(store, Blob.digest, ~exists().where(SourceFile.digest == Blob.digest))


def _delete(
    store: Store, key: InstrumentedAttribute[Any], *conditions: ColumnElement[bool]
) -> None:
    """Delete the matching rows in short transactions, since on SQLite the webhook waits."""
    while True:
        with store.read() as db:
            doomed = db.scalars(select(key).where(*conditions).limit(_BATCH)).all()
        if not doomed:
            return
        with store.write() as db:
            db.connection().execute(delete(key.class_).where(key.in_(doomed), *conditions))
