"""Checks for a merge queue's commits. A required check that never comes would block the queue."""

import re
from dataclasses import replace

from sqlalchemy.orm import Session

from bot.context import Context
from bot.github import Repo
from bot.publishing.publisher import Publisher
from bot.webhooks.events import Event
from bot.webhooks.schedule import add_job, fetch_settings
from store import jobs

_PULL = re.compile(r"/pr-(\d{1,9})-[0-9a-f]+$")


def follow(ctx: Context, event: Event, origin: str) -> None:
    """Start a job for a new merge group, or cancel the jobs of one that has left the queue."""
    repo = ctx.github.repo(event.installation_id, event.repository)
    newest = _start(ctx, repo, event, origin) if event.kind == "group" else None
    reason = "A newer run took its place." if newest else "The commit has left the merge queue."
    with ctx.store.write() as db:
        for job in jobs.of_group(db, event.repository_id, event.head_sha):
            if newest is None or job.id < newest:
                jobs.cancel(db, job.id, reason)
            if newest is None:
                job.published = replace(job.published, left=True)
        history = jobs.of_group(db, event.repository_id, event.head_sha)
    for job in history:
        Publisher(ctx, job, repo=repo).catch_up()


def _start(ctx: Context, repo: Repo, event: Event, origin: str) -> int:
    settings, (_, private) = fetch_settings(repo, event.base_ref), repo.identity()
    with ctx.store.write() as db:
        return add_job(
            ctx,
            db,
            settings,
            origin=origin,
            installation_id=event.installation_id,
            repository_id=event.repository_id,
            repository=event.repository,
            private=private,
            # It may hold a fork's code, and may never be merged.
            fork=True,
            number=0,
            merge_group=True,
            people=_people(db, event),
            head_sha=event.head_sha,
            head_ref=event.head_ref,
            base_sha=event.base_sha,
            base_ref=event.base_ref,
        ).id


def _people(db: Session, event: Event) -> list[str]:
    """Whose code the group holds: its pull request's people, and those of the groups ahead."""
    named = _PULL.search(event.head_ref)
    own = jobs.of_pull(db, event.repository_id, int(named[1])) if named else []
    ahead = jobs.of_group(db, event.repository_id, event.base_sha)
    waiting = [job for job in ahead if not job.published.left]
    people = {login for job in (*own, *waiting) for login in job.people}
    return sorted(people or {event.sender})
