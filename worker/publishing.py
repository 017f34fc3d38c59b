"""The steps that end a job by telling GitHub."""

from bot.context import Context
from bot.publishing.outcome import Outcome
from bot.publishing.publisher import Publisher
from store import jobs, verdicts
from store.tables import Job, JobState
from worker.lease import Lease


def publish(ctx: Context, lease: Lease) -> None:
    job = lease.job()
    with ctx.store.read() as db:
        files, hunks = verdicts.load(db, job.id)
        built = db.get_one(Job, job.id).built
    outcome = Outcome(
        files=files, built=built, hunks=hunks, toolchain=job.toolchain, notes=job.notes
    )
    _publisher(ctx, job, lease).publish(outcome)
    lease.finish(lambda db: jobs.end(db, job.id, JobState.DONE))


def fail(ctx: Context, lease: Lease) -> None:
    job = lease.job()
    _publisher(ctx, job, lease).fail(job.error or "")


def _publisher(ctx: Context, job: Job, lease: Lease) -> Publisher:
    return Publisher(ctx, job, guard=lease.confirm)
