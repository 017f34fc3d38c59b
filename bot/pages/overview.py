"""The operator's page: health, queues, recent jobs and model versions."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from flask import render_template

from bot import links
from bot.context import Context
from bot.markdown import count
from bot.pages.query import PAGE_SIZE, query_number
from prover.results import Status
from store import health, stats
from store.columns import now
from store.stats import Load
from store.tables import Queue

DAYS = 30
REFRESH_SECONDS = 60
MAX_TROUBLES = 20
MAX_IDLE_SECONDS = 300


def render(ctx: Context) -> str:
    """The page's HTML. The query's `before` is the job at which the list of older ones starts."""
    with ctx.store.read() as db:
        days = stats.daily(db, DAYS)
        recent = stats.recent_jobs(db, before=query_number("before"), limit=PAGE_SIZE + 1)
        queues = stats.queues(db)
        return render_template(
            "overview.html",
            refresh=REFRESH_SECONDS,
            now=now(),
            troubles=list(_troubles(queues, scheduled=health.SCHEDULER in health.alive(db))),
            stuck=health.stuck(db, limit=MAX_TROUBLES),
            abandoned=health.abandoned(db, limit=MAX_TROUBLES),
            queues=queues,
            days=days,
            total=sum(days.values(), Counter[Status]()),
            jobs=recent[:PAGE_SIZE],
            older=recent[PAGE_SIZE - 1][0].id if len(recent) > PAGE_SIZE else None,
            models=stats.model_versions(db, limit=20),
            key=partial(links.job_key, ctx.settings),
        )


def _troubles(queues: dict[Queue, Load], *, scheduled: bool) -> Iterator[str]:
    """A sentence for each thing that the operator must see to."""
    # Training is optional, and its chores are queued whether or not anyone trains.
    for queue in (Queue.QUICK, Queue.SEARCH):
        load = queues[queue]
        idle = not (load.running or load.retried) and load.oldest_seconds > MAX_IDLE_SECONDS
        if not load.workers:
            yield f"No worker is running for the {queue} queue."
        elif idle:
            yield f"The {queue} queue's workers take no work. Check the broker and their disks."
    if not scheduled:
        yield "The scheduler is not running, so lost work is not recovered."
    if stuck := sum(load.retried for load in queues.values()):
        yield f"{count(stuck, 'step')} stuck."
    if abandoned := sum(load.abandoned for load in queues.values()):
        yield f"{count(abandoned, 'step')} abandoned in the last 24 hours."
