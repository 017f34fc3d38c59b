"""The bot on loopback, with the test in the place of the worker."""

import hashlib
import re
from pathlib import Path

from bot.context import Context
from bot.publishing.outcome import Outcome
from bot.publishing.plan import Rules
from bot.publishing.publisher import SUMMARY, Publisher
from bot.web import create_app
from bot.webhooks import triage
from prover.results import Edit, FileReport, Result, Status
from prover.search.proof import Helper, Lemma, Proof
from settings.server import Settings
from store import jobs, steps
from store.tables import JobState, Queue
from tests.loopback import Server

TOKEN = "the-operators-token"


def specs(*names):
    return "".join(f"theorem {name} : True := by\n  sorry\n\n" for name in names)


def results_for(path, text, holds=lambda result: False):
    """A report on a file made by `specs`, in which each name says what its verdict is."""
    results = []
    for found in re.finditer(r"theorem (.+) : .* := by\r?\n  (sorry)", text):
        name, line = found[1], text.count("\n", 0, found.start()) + 1
        usual = {"file": Path(path), "line": line, "end_line": line + 1, "hole_lines": [line + 1]}
        key = hashlib.sha256(found[0].encode()).hexdigest()
        result = Result(declaration=name, key=key, **usual, **_verdict(name, found))
        result.held = result.status is Status.PROVED and holds(result)
        results.append(result)
    after = text
    for result in reversed(results):
        if result.status is Status.PROVED and not result.held:
            for edit in reversed(result.edits):
                after = after[: edit.start] + edit.replacement + after[edit.end :]
    return FileReport(path=Path(path), before=text, after=after, results=results)


def _verdict(name, found):
    def edits(helper, script):
        above = [Edit(found.start(), found.start(), helper)] if helper else []
        return [*above, Edit(*found.span(2), script)]

    kind = name.split("_")[0]
    if kind == "false":
        values = {"counterexample": {"n": "0"}, "observed": {"f 0": "1"}, "disproof": "by decide"}
        return {"status": Status.REFUTED, **values}
    if kind == "hard":
        helpers = Helper(Lemma("base", ": 0 = 0"), "rfl"), Helper(Lemma("step", ": P"), None)
        return {
            "status": Status.OPEN,
            "reason": "the budget ran out",
            "open_goals": ["theorem step : P"],
            "proofs": [Proof("exact step", helpers)],
            "edits": edits("private theorem step : P := sorry\n\n", "exact step"),
        }
    if kind == "leans":
        proofs = [Proof("exact hard", rests_on=frozenset({"hard"}))]
        return {"status": Status.OPEN, "proofs": proofs, "edits": edits("", "exact hard")}
    if kind == "data":
        return {"status": Status.SKIPPED, "reason": "the hole is data"}
    helper = f"private theorem aux_{name} : True := trivial\n\n" if kind == "long" else ""
    proved = {"edits": edits(helper, "trivial"), "axioms": ["propext"]}
    return {"status": Status.PROVED, "repaired": kind == "broken", **proved}


class Bot:
    def __init__(self, github, store, **settings):
        usual = {"operator_token": TOKEN, "public_url": "https://lemmabot.test"}
        self.settings = Settings(**github.settings | usual | settings)
        self.ctx, self.store = Context(self.settings, store), store
        self.app = create_app(self.settings, store, lambda: None)
        self.server = Server(self.app)
        github.webhook_url = f"{self.server.url}/webhook"

    def triage(self, times=1):
        """Handle all stored events, each as often as if its worker had died `times - 1` times."""
        while True:
            with self.store.write() as db:
                step = steps.claim(db, Queue.QUICK, seconds=60)
            if step is None:
                return
            for _ in range(times if step.kind == "event" else 0):
                triage.handle(self.ctx, step)
            with self.store.write() as db:
                steps.finish(db, step)

    def jobs(self, pull):
        with self.store.read() as db:
            return jobs.of_pull(db, pull.repo.id, pull.number)

    def start(self, pull):
        """Take the pull request's one queued job."""
        self.triage()
        [job] = [job for job in self.jobs(pull) if job.state is JobState.QUEUED]
        with self.store.write() as db:
            jobs.start(db, job.id)
        return job

    def search(self, pull, job):
        repo, sha = pull.repo, job.head_sha
        paths = repo.git("diff", "--name-only", "-z", f"main...{sha}").split("\0")[:-1]
        return Outcome(
            files=[results_for(path, repo.read(path, sha), Rules.of(job).holds) for path in paths],
            hunks={path: repo.hunks(sha, path) for path in paths},
            toolchain="4.33.0",
        )

    def publish(self, pull, job, outcome=None):
        sha = Publisher(self.ctx, job).publish(outcome or self.search(pull, job))
        with self.store.write() as db:
            jobs.end(db, job.id, JobState.DONE)
        self.triage()
        return sha

    def run(self, pull):
        return self.publish(pull, self.start(pull))


def summary(pull):
    [comment] = [comment for comment in pull.comments if comment.body.startswith(SUMMARY)]
    return comment.body


def authors(pull):
    return [author for author, _ in pull.commits()]


def unresolved(pull):
    return [comment for comment in pull.review_comments if not comment.resolved]
