"""Taking one step off a queue, and deciding what its failure means."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy.orm import Session
from structlog.contextvars import bound_contextvars

from bot.context import Context
from bot.github import Gone, RateLimited, Refused, Unavailable
from bot.webhooks import triage
from bot.webhooks.redeliver import redeliver
from prover.errors import LemmabotError
from store import jobs, steps
from store.columns import now
from store.steps import MAX_TRIES, LeaseLost
from store.tables import Queue
from worker import disk, housekeeping, proving, publishing, retraining, stopping
from worker.broker import Broker
from worker.lease import Lease

log = logging.getLogger(__name__)

MAX_OUTAGE = timedelta(days=1)

HANDLERS: dict[str, Callable[[Context, Lease], object]] = {
    "event": lambda ctx, lease: triage.handle(ctx, lease.step),
    "prove": proving.prove,
    "join": proving.join,
    "publish": publishing.publish,
    "fail": publishing.fail,
    "redeliver": lambda ctx, _: redeliver(ctx),
    "trim": housekeeping.trim,
    "erase": housekeeping.erase,
    "train": retraining.train,
    "replay": retraining.retry_open_goals,
}
"""By `Step.kind`. Any of them may be killed at any point and run again."""


def work(ctx: Context, broker: Broker, queue: Queue) -> None:
    """Claim the next step of `queue`, if there is one, and run it."""
    if queue is Queue.SEARCH and not disk.make_room(ctx):
        log.error("The disk is too full to take a job; see LEMMABOT_MIN_FREE_BYTES.")
        return
    with ctx.store.write() as db:
        step = steps.claim(db, queue, seconds=ctx.settings.lease_seconds)
    if step is None:
        return
    broker.wake_for(ctx.store)
    started = time.monotonic()
    with (
        bound_contextvars(step=step.id, kind=step.kind, job=step.job_id, tries=step.tries),
        Lease(ctx.store, step, seconds=ctx.settings.lease_seconds) as lease,
    ):
        try:
            _try(ctx, lease)
        except LeaseLost:
            log.info("The step was cancelled, or given to another worker.")
        log.info("The step ended.", extra={"seconds": round(time.monotonic() - started, 3)})
    broker.wake_for(ctx.store)


def sweep(ctx: Context, broker: Broker) -> None:
    """Take back the steps of dead workers, and wake workers in case a message was lost."""
    with ctx.store.write() as db:
        if expired := steps.expire(db):
            log.warning("%d leases ran out.", expired)
    broker.wake_for(ctx.store)


def _try(ctx: Context, lease: Lease) -> None:
    """Run the step's handler, and then finish the step, put it off or give it up."""
    step, pause = lease.step, ctx.settings.retry_seconds

    def put_off(seconds: float, error: str, *, counts: bool) -> None:
        if counts and step.tries >= MAX_TRIES:
            _give_up(lease, error)
            return
        log.warning("The step is put off for %.0f s: %s", seconds, error)
        lease.commit(
            lambda db: steps.put_off(db, step, seconds=seconds, error=error, counts=counts)
        )

    if step.tries > MAX_TRIES:
        _give_up(lease, step.error or "")
        return
    try:
        HANDLERS[step.kind](ctx, lease)
        if not lease.finished:
            lease.finish()
    except LeaseLost:
        raise
    except stopping.Stopping:
        put_off(0, "The worker was shut down.", counts=False)
    except RateLimited as error:
        age = now() - step.created_at
        put_off(error.pause(age.total_seconds()), str(error), counts=False)
    except Unavailable as error:
        age = now() - step.created_at
        put_off(pause + min(age.total_seconds() / 4, 600), str(error), counts=age > MAX_OUTAGE)
    except Gone as error:
        _cancel(lease, f"The App can no longer see the pull request ({error}).")
    except Refused as error:
        put_off(pause * step.tries**2, f"GitHub answered {error.status}: {error}", counts=True)
    except LemmabotError as error:
        put_off(pause * step.tries**2, str(error), counts=True)
    except Exception as error:
        log.exception("The step crashed.")
        # Its message could name the server's paths and addresses, and the check is public.
        cause = f"The worker crashed ({type(error).__name__}); the server's log has more."
        put_off(pause * step.tries**2, cause, counts=True)


def _cancel(lease: Lease, reason: str) -> None:
    def cancel_job(db: Session) -> None:
        if lease.step.job_id is not None:
            jobs.cancel(db, lease.step.job_id, reason)

    lease.finish(cancel_job, error=reason)


def _give_up(lease: Lease, error: str) -> None:
    log.error("The step failed %d times: %s", MAX_TRIES, error)

    def fail_job(db: Session) -> None:
        if lease.step.job_id is not None:
            jobs.fail(db, lease.step.job_id, f"Gave up after {MAX_TRIES} tries. {error}")

    lease.finish(fail_job, error=error)
