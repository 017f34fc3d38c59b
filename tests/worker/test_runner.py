"""What becomes of a step and its job when the step fails. The database and broker are real."""

import asyncio
from datetime import timedelta

import pytest
import sqlalchemy as sa

from bot.context import Context
from bot.github import Gone, RateLimited, Refused, Unavailable
from settings.server import Settings
from store import jobs, models, steps
from store.columns import now
from store.learning import Audience
from store.steps import MAX_TRIES
from store.tables import Queue, Step
from tests.store.rows import add_job
from worker import disk, runner
from worker.broker import Broker
from worker.stopping import Stopping
from workspace.errors import FetchError


class Worker:
    """Runs steps in the test's own process, beginning with one job's `prove` step."""

    def __init__(self, store, folder, monkeypatch):
        settings = Settings(data_dir=folder, retry_seconds=0, lease_seconds=0.4, min_free_bytes=0)
        self.ctx, self.broker = Context(settings, store), Broker(settings)
        self.store, self._monkeypatch = store, monkeypatch
        self.broker.create()
        with store.write() as db:
            self._job_id = add_job(db).id

    def prove_by(self, handler):
        """Run the step now, even if it was put off, with `handler` in place of the search."""
        self._monkeypatch.setitem(runner.HANDLERS, "prove", handler)
        self.change_step(due_at=now())
        runner.work(self.ctx, self.broker, Queue.SEARCH)

    def fail_with(self, error, *, times=1):
        def handler(ctx, lease):
            raise error

        for _ in range(times):
            self.prove_by(handler)

    def run_quick_step(self):
        runner.work(self.ctx, self.broker, Queue.QUICK)

    def change_step(self, **values):
        with self.store.write() as db:
            db.execute(sa.update(Step).filter_by(kind="prove").values(**values))

    def step(self, kind="prove"):
        with self.store.read() as db:
            return db.scalar(sa.select(Step).filter_by(kind=kind))

    def job(self):
        with self.store.read() as db:
            return jobs.get(db, self._job_id)


@pytest.fixture
def worker(store, tmp_path, monkeypatch):
    monkeypatch.setenv("LEMMABOT_ENV_FILE", str(tmp_path / "none"))
    monkeypatch.delenv("LEMMABOT_MODEL_URL", raising=False)
    return Worker(store, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (FetchError("Cannot fetch a/b."), "Cannot fetch a/b."),
        (Refused("No.", status=403), "GitHub answered 403: No."),
        # The check is public, and the message of a crash may not be.
        (OSError("/srv/private"), "The worker crashed (OSError); the server's log has more."),
    ],
)
def test_a_failing_step_is_tried_again_and_then_fails_its_job(worker, error, said):
    worker.fail_with(error, times=MAX_TRIES - 1)
    assert (worker.step().state, worker.job().state, worker.step("fail")) == (
        "ready",
        "queued",
        None,
    )
    worker.fail_with(error)
    assert (worker.job().state, worker.job().error) == ("failed", f"Gave up after 3 tries. {said}")
    assert (worker.step().state, worker.step("fail").state) == ("done", "ready")


@pytest.mark.parametrize("error", [RateLimited(None), Unavailable("Down."), Stopping()])
def test_what_is_not_the_steps_fault_costs_no_try(worker, error):
    worker.fail_with(error, times=MAX_TRIES + 1)
    assert (worker.step().state, worker.step().tries, worker.job().state) == ("ready", 0, "queued")


def test_a_rate_limit_is_waited_out(worker):
    before = now()
    worker.fail_with(RateLimited(900))
    assert worker.step().due_at >= before + timedelta(seconds=900)


def test_an_outage_of_more_than_a_day_fails_the_job(worker):
    worker.change_step(created_at=now() - timedelta(hours=25))
    worker.fail_with(Unavailable("Down."), times=MAX_TRIES)
    assert worker.job().state == "failed"


def test_a_pull_request_that_is_gone_cancels_its_job(worker):
    worker.fail_with(Gone("Not Found"))
    assert (worker.step().state, worker.job().state) == ("done", "cancelled")


def test_a_step_that_has_killed_its_worker_each_time_is_not_run_again(worker):
    for _ in range(MAX_TRIES):
        with worker.store.write() as db:
            steps.claim(db, Queue.SEARCH, seconds=-1)
        runner.sweep(worker.ctx, worker.broker)
    worker.prove_by(lambda ctx, lease: pytest.fail("It ran."))
    assert worker.job().error == "Gave up after 3 tries. Its worker stopped answering."


def test_cancelling_a_job_stops_its_search(worker):
    stopped = []

    async def search(ctx, lease):
        with ctx.store.write() as db:
            jobs.cancel(db, lease.step.job_id, "A newer commit was pushed.")
        try:
            await asyncio.sleep(120)
        except asyncio.CancelledError:
            stopped.append(True)
            raise

    worker.prove_by(lambda ctx, lease: lease.run(search(ctx, lease)))
    assert stopped and (worker.job().state, worker.step("fail")) == ("cancelled", None)


def test_a_full_disk_gives_up_its_caches_and_takes_no_job(worker):
    settings = worker.ctx.settings
    (cache := disk.caches(settings).folder / "1.10-build").mkdir(parents=True)
    settings.min_free_bytes = 2**62
    worker.prove_by(lambda ctx, lease: pytest.fail("It ran."))
    assert not cache.exists() and (worker.step().state, worker.step().tries) == ("ready", 0)
    with pytest.raises(disk.DiskFull):
        disk.check(settings)


def test_uninstalling_deletes_that_installations_adapters_and_no_others(worker):
    adapters = worker.ctx.settings.adapters
    with worker.store.write() as db:
        audiences = (Audience(1), Audience(2), Audience())
        theirs, *others = (models.add(db, a, adapters, base_model="m").name for a in audiences)
        jobs.erase(db, 1)
    for name in (theirs, *others):
        (adapters / name / "adapter").mkdir(parents=True)
    worker.run_quick_step()
    with worker.store.read() as db:
        assert {version.name for version in models.versions(db)} == set(others)
    assert {folder.name for folder in adapters.iterdir()} == set(others)
    assert worker.job() is None


def test_trimming_deletes_only_the_delivered_messages_of_the_built_in_broker(worker):
    worker.broker.wake(Queue.QUICK)
    with worker.broker.celery.connection_for_read() as connection:
        assert connection.default_channel.basic_get(Queue.QUICK.value, no_ack=True)
    with worker.store.write() as db:
        steps.add_chore(db, "trim", Queue.QUICK)
    worker.run_quick_step()
    engine = sa.create_engine(worker.ctx.settings.broker.removeprefix("sqla+"))
    with engine.connect() as db:
        # The one that is left wakes a worker for the job.
        assert db.scalars(sa.text("SELECT visible FROM kombu_message")).all() == [True]
    engine.dispose()
    assert (worker.step("trim").state, worker.step("trim").error) == ("done", None)
