"""The steps that delete data."""

import asyncio
from contextlib import suppress
from pathlib import Path

from sqlalchemy import delete, select

from bot.context import Context
from model.client import Client, Unavailable
from settings.model import ModelSettings
from store import retention
from store.tables import ModelVersion
from worker import disk
from worker.broker import Broker
from worker.lease import Lease
from workspace import folders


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
        versions = db.scalars(select(ModelVersion).where(theirs)).all()
    for version in versions:
        folders.remove(Path(version.path).parent)
    asyncio.run(_unload([version.name for version in versions]))
    with ctx.store.write() as db:
        db.execute(delete(ModelVersion).where(theirs))


async def _unload(names: list[str]) -> None:
    if (settings := ModelSettings.load()).url:
        async with Client(settings) as client:
            with suppress(Unavailable):  # A server that is down has forgotten them.
                for name in names:
                    await client.unload(name)
