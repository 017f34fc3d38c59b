"""Starts and stops the jobs of one pull request."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy.orm import Session

from bot import config
from bot.config import ConfigError, RepoSettings
from bot.context import Context
from bot.github import Repo
from bot.publishing.commit import made_by
from bot.publishing.publisher import SUPERSEDED, Publisher, reason_to_stop
from bot.webhooks.events import Event
from store import jobs, steps
from store.published import Published
from store.tables import ACTIVE, Job, JobState

STOPPED = "Stopped by `/lemmabot stop`."
RETRY_FACTOR = 4


class Schedule:
    """Acts on one event of a pull request.

    It asks GitHub how the pull request stands now, so the order of deliveries does not matter.
    `origin` names the event: handling it again finds the job that it made before.
    """

    def __init__(self, ctx: Context, event: Event, origin: str) -> None:
        assert event.number is not None
        self.ctx = ctx
        self.event = event
        self.origin = origin
        self.repo = ctx.github.repo(event.installation_id, event.repository)
        self.pull = self.repo.pull(event.number)

    def history(self) -> Sequence[Job]:
        with self.ctx.store.read() as db:
            return jobs.of_pull(db, self.event.repository_id, self.pull.number)

    def follow(self) -> None:
        """Start a job if the head has none. Stop all if it is closed, skipped or a draft."""
        pull, history = self.pull, self.history()
        with self.ctx.store.write() as db:
            jobs.set_visibility(db, self.event.repository_id, private=pull.private)
            if pull.merged:
                jobs.mark_merged(db, self.event.repository_id, pull.number, self._searched(history))
        if reason := reason_to_stop(pull):
            self.stop(reason)
            return
        last = history[-1] if history else None
        settings = self._settings()
        unwanted = pull.draft and not (isinstance(settings, RepoSettings) and settings.drafts)
        if last and self._covers(last) and (not unwanted or last.published.asked):
            self._update_checks()
        elif unwanted:
            self.stop("The pull request is a draft.")
        else:
            self._start(settings, on_own_commit=self._on_own_commit(history))

    def request(self, *, only: str | None = None, using: str = "", larger: bool = False) -> None:
        """Start the job that a person has asked for."""
        settings = self._settings()
        if larger and isinstance(settings, RepoSettings):
            same = [
                job for job in self.history() if job.origin != self.origin and self._is_at_head(job)
            ]
            budget = max([settings.budget, *(job.settings["budget"] for job in same)])
            settings = settings.model_copy(update={"budget": budget * RETRY_FACTOR})
        self._start(settings, only=only, using=using, asked=True)

    def stop(self, reason: str) -> None:
        """Cancel the jobs that are queued or running."""
        active = [job for job in self.history() if job.state in ACTIVE]
        with self.ctx.store.write() as db:
            for job in active:
                jobs.cancel(db, job.id, reason)
        self._update_checks()

    def _settings(self) -> RepoSettings | ConfigError:
        return fetch_settings(self.repo, self.pull.base_ref)

    def _is_at_head(self, job: Job) -> bool:
        """Whether the head is the job's commit or, if it made none, the one that it examined."""
        if job.head_sha == self.pull.head_sha:
            return not job.published.commit
        return made_by(self.repo, job, self.pull.head_sha)

    def _people(self) -> set[str]:
        """Whose code the branch may hold. A later push or a Re-run takes nobody off the list."""
        with self.ctx.store.read() as db:
            pushers = steps.pushers(db, self.event.repository_id, self.pull.number)
        earlier = (login for job in self.history() for login in job.people)
        return {self.pull.author, *pushers, *earlier} - {self.ctx.github.login}

    def _covers(self, job: Job) -> bool:
        """Whether `job` still answers for the pull request, so that no new one is needed."""
        dropped = job.state is JobState.CANCELLED and job.error != STOPPED
        same = job.base_ref == self.pull.base_ref and self._people() == set(job.people)
        return not dropped and same and self._is_at_head(job)

    def _on_own_commit(self, history: Sequence[Job]) -> bool:
        return any(made_by(self.repo, job, self.pull.head_sha) for job in history)

    def _searched(self, history: Sequence[Job]) -> str:
        """The head or, if that is the bot's commit, the commit before it."""
        ours = (job for job in history if job.published.commit == self.pull.head_sha)
        return next((job.head_sha for job in ours), self.pull.head_sha)

    def _start(
        self,
        settings: RepoSettings | ConfigError,
        *,
        only: str | None = None,
        using: str = "",
        asked: bool = False,
        on_own_commit: bool = False,
    ) -> None:
        pull, history = self.pull, self.history()
        earlier = sorted({key for job in history for key in job.published.keys})
        people = sorted(self._people())
        with self.ctx.store.write() as db:
            job = add_job(
                self.ctx,
                db,
                settings,
                # An event that is handled again after a push is about another commit.
                origin=f"{self.origin}:{pull.head_sha}" if not asked else self.origin,
                installation_id=self.event.installation_id,
                repository_id=self.event.repository_id,
                repository=pull.repository,
                private=pull.private,
                fork=pull.fork,
                number=pull.number,
                people=people,
                head_sha=pull.head_sha,
                head_ref=pull.head_ref,
                base_sha=pull.base_sha,
                base_ref=pull.base_ref,
                only=only,
                fresh=asked,
                published=Published(
                    earlier=tuple(earlier), asked=asked, using=using, on_own_commit=on_own_commit
                ),
            )
            for old in history:
                if old.id < job.id and old.state in ACTIVE:
                    moved = old.head_sha != pull.head_sha
                    jobs.cancel(db, old.id, SUPERSEDED if moved else "A newer run took its place.")
        self._update_checks()

    def _update_checks(self) -> None:
        for job in self.history():
            Publisher(self.ctx, job, repo=self.repo).catch_up()


def fetch_settings(repo: Repo, ref: str) -> RepoSettings | ConfigError:
    """The settings on `ref`. A mistake in them is returned, since it gets a failed job."""
    try:
        return config.fetch(repo, ref)
    except ConfigError as error:
        return error


def add_job(ctx: Context, db: Session, settings: RepoSettings | ConfigError, **columns: Any) -> Job:
    """Queue a job within the server's limits. With a mistake in the settings it fails at once."""
    usable = settings if isinstance(settings, RepoSettings) else RepoSettings()
    budget = min(usable.budget, ctx.settings.max_budget)
    capped = f"The budget is {budget:g} seconds a declaration, the most that this server allows."
    job = jobs.add(
        db,
        settings=usable.model_dump() | {"budget": budget},
        notes=[capped] if budget < usable.budget else [],
        **columns,
    )
    if isinstance(settings, ConfigError):
        jobs.end(db, job.id, JobState.FAILED, f"{settings} {config.MEND}")
    return job
