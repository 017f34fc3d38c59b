"""Tells GitHub about a job. Every method may be repeated, from any point at which it died."""

import logging
import time
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from bot import links
from bot.config import SKIP_LABEL
from bot.context import Context
from bot.github import GitHubError, Gone, Pull, Refused, Repo, retried
from bot.markdown import block, code, count, prose
from bot.publishing import checks, summary, threads
from bot.publishing.commit import HeadMoved, commit, made_by, record
from bot.publishing.outcome import Outcome
from bot.publishing.plan import Kind, Plan, Rules, plan
from prover.results import is_named
from store import jobs
from store.tables import Job, JobState

log = logging.getLogger(__name__)

SUMMARY = "<!-- lemmabot:summary -->"
SUPERSEDED = "A newer commit was pushed."
IN_QUEUE = "this is a merge queue's commit"
PROGRESS_SECONDS = 30


def reason_to_stop(pull: Pull) -> str | None:
    """Why the bot must leave the pull request alone, or None."""
    if not pull.open:
        return "The pull request is closed."
    if SKIP_LABEL in pull.labels:
        return f"The pull request has the `{SKIP_LABEL}` label."
    return None


class Publisher:
    """Publishes one job.

    `guard` is called before each write to GitHub, and raises if another worker has taken the job.
    """

    def __init__(
        self,
        ctx: Context,
        job: Job,
        *,
        guard: Callable[[], object] = lambda: None,
        repo: Repo | None = None,
    ) -> None:
        self.ctx = ctx
        self.job = job
        self.repo = repo or ctx.github.repo(job.installation_id, job.repository, guard)
        self.url = links.job_url(ctx.settings, job.id)
        self._quiet_until = 0.0

    def queued(self) -> None:
        self._check().queue()

    def progress(self, done: int, total: int, note: str = "") -> None:
        """Show how far the search is. Calls that come too often, or that fail, are dropped."""
        if time.monotonic() < self._quiet_until:
            return
        self._quiet_until = time.monotonic() + (PROGRESS_SECONDS if total else 0)
        title = f"Searching: {done} of {total} done" if total else "Building"
        advice = (
            "For the merge queue." if self.job.merge_group else "Comment `/lemmabot stop` to stop."
        )
        try:
            self._check().show(title, prose(note) or advice)
        except GitHubError as error:
            log.warning("Progress of job %d was not shown: %s", self.job.id, error)

    def fail(self, message: str) -> None:
        """Fail the check. The first line is a sentence, and any others are a program's output."""
        sentence, _, output = message.strip().partition("\n")
        parts = [prose(sentence)]
        if output:
            parts.append(block(output[-8000:], "text", 8000))
        parts.append("Push a fix, or press Re-run to try again.")
        self._close("Could not finish", "\n\n".join(parts), "failure")

    def catch_up(self) -> None:
        """Make the check show that the job is queued, failed or cancelled, if it does not yet."""
        if self.job.published.closed:
            return
        if self.job.state is JobState.CANCELLED:
            self.cancel(self.job.error or "")
        elif self.job.state is JobState.FAILED:
            self.fail(self.job.error or "")
        elif self.job.state is JobState.QUEUED:
            self.queued()

    def cancel(self, reason: str) -> None:
        self._close("Stopped", prose(reason), "cancelled")

    def publish(self, outcome: Outcome) -> str | None:
        """Commit, review, check and summarise. Returns the commit, if one was made.

        If the pull request has moved on meanwhile, the job is cancelled and nothing is said.
        """
        with self.ctx.store.read() as db:
            job = jobs.get(db, self.job.id)
        if job is None or job.state is JobState.CANCELLED:
            return None
        self.job = job
        if job.merge_group:
            self._conclude(plan(outcome, Rules.of(job).settings, obstacle=IN_QUEUE))
            return None
        try:
            decided, sha = self._commit(outcome)
        except _NoLongerWanted as cause:
            with self.ctx.store.write() as db:
                jobs.cancel(db, job.id, str(cause))
            self.cancel(str(cause))
            return None
        commented: set[str] = set()
        with _unless_refused("review"):
            commented = threads.sync(self.repo, job.number, job.head_sha, decided)
        title, text = self._conclude(decided, sha, commented)
        worth_saying = outcome.gaps or len(decided.findings) > len(decided.of(Kind.SKIPPED))
        comment = f"### lemmabot: {title}\n\n{text}\n\n{self._footer(decided)}"
        with _unless_refused("summary"):
            self._summarise(comment, create=bool(worth_saying))
        with _unless_refused("answer"):
            self._answer_name(decided)
        return sha

    def _conclude(
        self, decided: Plan, sha: str | None = None, commented: Set[str] = frozenset()
    ) -> tuple[str, str]:
        """Complete the check, and return its title and summary."""
        job = self.job
        files_url = f"{self.ctx.github.web_url}/{job.repository}/blob/{job.head_sha}"
        placement = summary.Placement(files_url=files_url, commit=sha, commented=commented)
        title, text = summary.title(decided), summary.summary(decided, placement)
        # A check belongs to one commit, so the bot's own needs one too. The head comes first.
        for checked in filter(None, (sha, job.head_sha)):
            notes = checks.annotations(decided, commented, committed=checked == sha)
            self._check(checked).complete(title, text, decided.conclusion, notes)
        offered = decided.of(Kind.OFFERED)
        withheld = {f"{f.path}:{f.result.line}": f.why or decided.obstacle for f in offered}
        record(
            self.ctx.store,
            job,
            lambda old: replace(old, conclusion=decided.conclusion, withheld=withheld),
        )
        return title, text

    @retried
    def _answer_name(self, decided: Plan) -> None:
        """Reply to a command that named a declaration, if there was none to work on."""
        job, marker = self.job, f"<!-- lemmabot:unknown:{self.job.id} -->"
        if not job.only or any(is_named(f.result.declaration, job.only) for f in decided.findings):
            return
        where = "that could be examined" if decided.outcome.gaps else "within `paths`"
        text = f"No declaration named {code(job.only)} has a `sorry` in the files {where}."
        if self.repo.comment_by(self.ctx.github.login, job.number, marker) is None:
            self.repo.add_comment(job.number, f"{marker}\n{text}")

    def _commit(self, outcome: Outcome) -> tuple[Plan, str | None]:
        """Commit what may be committed. Returns the plan as it was carried out, and the commit."""
        job, rules = self.job, Rules.of(self.job)
        decide = partial(plan, outcome, rules.settings, reverted=rules.reverted)
        pull = self.repo.pull(job.number)
        if reason := reason_to_stop(pull):
            raise _NoLongerWanted(reason)
        if made_by(self.repo, job, pull.head_sha):
            record(self.ctx.store, job, lambda old: replace(old, commit=pull.head_sha))
        elif pull.head_sha != job.head_sha:
            raise _NoLongerWanted(SUPERSEDED)
        if made := job.published.commit:
            return decide(), made
        decided = decide(obstacle=_obstacle(job))
        if not decided.texts:
            return decided, None
        try:
            return decided, commit(self.ctx.store, self.repo, job, decided)
        except HeadMoved:
            raise _NoLongerWanted(SUPERSEDED) from None
        except (Refused, Gone) as error:
            return decide(obstacle=f"GitHub refused the commit ({prose(str(error), 300)})"), None

    def _check(self, sha: str | None = None) -> checks.Check:
        return checks.Check(self.repo, self.job.id, sha or self.job.head_sha, url=self.url)

    def _close(self, title: str, text: str, conclusion: str) -> None:
        """Complete the checks of a job that ends without results."""
        for sha in filter(None, (self.job.published.commit, self.job.head_sha)):
            try:
                self._check(sha).complete(title, text, conclusion)
            except Refused as error:
                if error.status != 422:  # A force-push can leave no such commit.
                    raise
        record(self.ctx.store, self.job, lambda old: replace(old, closed=True))

    def _footer(self, decided: Plan) -> str:
        parts = [f"For {self.job.head_sha[:7]}"]
        if kept := Rules.of(self.job).reverted - {f.result.key for f in decided.findings}:
            parts.append(f"{count(len(kept), 'proof')} committed earlier")
        if self.url:
            parts.append(f"[Proof trees and attempts]({self.url})")
        parts.append("`/lemmabot help` lists the commands")
        return f"<sub>{' · '.join(parts)}</sub>"

    @retried
    def _summarise(self, text: str, *, create: bool) -> None:
        """Edit the summary comment. If there is none, post one only with `create`."""
        job, repo, body = self.job, self.repo, f"{SUMMARY}\n{text}"
        existing = repo.comment_by(self.ctx.github.login, job.number, SUMMARY)
        if existing is None and create:
            repo.add_comment(job.number, body)
        elif existing and existing["body"] != body:
            repo.api.patch(f"{repo.path}/issues/comments/{existing['id']}", body=body)


class _NoLongerWanted(Exception):
    """The results are no longer wanted. The message says why."""


@contextmanager
def _unless_refused(what: str) -> Iterator[None]:
    """Log a refusal and go on: a locked conversation takes no comments, but needs its check."""
    try:
        yield
    except (Refused, Gone) as error:
        log.warning("GitHub refused the %s: %s", what, error)


def _obstacle(job: Job) -> str | None:
    """Why the job may commit nothing, or None."""
    if job.fork:
        return "the branch is in a fork"
    if job.published.on_own_commit:
        return "the last commit is already lemmabot's"
    return None
