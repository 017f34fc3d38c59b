"""Keeping a worker's disk within its caps."""

import shutil
from pathlib import Path

from bot.context import Context
from prover.errors import LemmabotError
from settings.server import Settings
from store import jobs
from store.tables import Job
from workspace.folders import LockedFolders


class DiskFull(LemmabotError):
    """The disk is nearly full. The step's results are dropped, since they may be due to that."""


def caches(settings: Settings) -> LockedFolders:
    return LockedFolders(settings.data_dir / "cache")


def checkouts(settings: Settings) -> LockedFolders:
    return LockedFolders(settings.data_dir / "work")


def cache_prefix(job: Job) -> str:
    """How the names of a repository's cache entries begin."""
    return f"{job.installation_id}.{job.repository_id}"


def tidy(ctx: Context) -> None:
    """Remove dead workers' checkouts, erased repositories' caches, and what is over the cap."""

    def erased(entry: Path) -> bool:
        installation, dot, repository = entry.name.partition("-")[0].partition(".")
        with ctx.store.read() as db:
            return bool(dot) and not jobs.any_of(db, int(installation), int(repository))

    checkouts(ctx.settings).discard(lambda _: True)
    caches(ctx.settings).discard(erased)
    caches(ctx.settings).shrink(ctx.settings.max_cache_bytes)


def make_room(ctx: Context) -> bool:
    """Remove caches until the disk has room for a job. False if it still has none."""

    def short(_: object = None) -> bool:
        return _free(ctx.settings) < ctx.settings.min_free_bytes

    if short():
        checkouts(ctx.settings).discard(lambda _: True)
        caches(ctx.settings).discard(short)
    return not short()


def check(settings: Settings) -> None:
    """Raise `DiskFull` before a running job takes the room that the database needs."""
    if _free(settings) < settings.min_free_bytes / 2:
        raise DiskFull("The worker's disk filled up.")


def _free(settings: Settings) -> int:
    folder = checkouts(settings).folder
    return shutil.disk_usage(folder if folder.exists() else settings.data_dir).free
