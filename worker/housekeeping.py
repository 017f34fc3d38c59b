"""The steps that delete data."""

from pathlib import Path

from sqlalchemy import delete, select

from bot.context import Context
from store import retention
from store.tables import ModelVersion
from worker import disk
from worker.broker import Broker
from worker.lease import Lease
from workspace import shelf


def trim(ctx: Context, _: Lease) -> None:
    settings = ctx.settings
    retention.trim(
        ctx.store, keep_days=settings.keep_days, max_failed_attempts=settings.max_failed_attempts
    )
    Broker(settings).trim()


def erase(ctx: Context, lease: Lease) -> None:
    """Forget an installation, or one repository. Other machines drop its caches when they tidy."""
    installation_id = lease.step.payload["installation_id"]
    repository_id = lease.step.payload["repository_id"]
    if repository_id is None:
        _erase_adapters(ctx, installation_id)
    retention.erase(ctx.store, installation_id, repository_id)
    disk.tidy(ctx)


def _erase_adapters(ctx: Context, installation_id: int) -> None:
    theirs = ModelVersion.installation_id == installation_id
    with ctx.store.read() as db:
        folders = db.scalars(select(ModelVersion.path).where(theirs)).all()
    for folder in folders:
        shelf.remove(Path(folder))
    with ctx.store.write() as db:
        db.execute(delete(ModelVersion).where(theirs))
