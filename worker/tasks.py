"""The Celery tasks, and the programs that run and schedule them.

The tasks have fixed names, since a message may stay queued across an upgrade.
"""

import socket

from celery import signals

from bot.context import Context
from settings.server import Settings
from settings.training import TrainSettings
from store import steps
from store.tables import Queue
from worker import runner, stopping
from worker.broker import Broker

CHORES = {
    "redeliver": Queue.QUICK,
    "trim": Queue.QUICK,
    "train": Queue.TRAINING,
    "replay": Queue.TRAINING,
}
"""The kinds of step that the scheduler asks for at intervals, each with its queue."""

_QUICK_SLOTS = 2
_QUICK_SECONDS = 1800
_RECYCLE_KIB = 2**20


def run_worker(ctx: Context, queue: Queue) -> None:
    """Work on one queue until told to stop. Each has its own pool, so none waits for another."""
    broker, settings = Broker(ctx.settings), ctx.settings

    def work() -> None:
        runner.work(ctx, broker, queue)

    def sweep() -> None:
        runner.sweep(ctx, broker)

    def chore(kind: str) -> None:
        with ctx.store.write() as db:
            steps.add_chore(db, kind, CHORES[kind])
        broker.wake_for(ctx.store)

    broker.celery.task(work, name=f"work.{queue}", time_limit=_time_limit(settings, queue))
    broker.celery.task(sweep, name="sweep")
    broker.celery.task(chore, name="chore")
    signals.worker_shutting_down.connect(stopping.ask)
    # What was queued while no worker ran need not wait for the first sweep.
    signals.worker_ready.connect(lambda **_: broker.wake(queue), weak=False)
    slots = {Queue.QUICK: _QUICK_SLOTS, Queue.SEARCH: settings.searches, Queue.TRAINING: 1}
    broker.celery.Worker(
        hostname=f"{queue}@{socket.gethostname()}",
        queues=[queue.value],
        concurrency=slots[queue],
        max_memory_per_child=_RECYCLE_KIB,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    ).start()


def run_beat(settings: Settings) -> None:
    """Send the sweep and the chores at their intervals, until told to stop.

    Two schedulers do no harm: a sweep can be repeated, and a chore is queued only once.
    """
    celery, training = Broker(settings).celery, TrainSettings.load()
    seconds = {
        "redeliver": 600,
        "trim": 3600,
        "train": training.cycle_interval,
        "replay": training.replay_interval,
    }
    celery.conf.beat_schedule = {
        "sweep": {"task": "sweep", "schedule": settings.lease_seconds / 4},
        **{kind: {"task": "chore", "args": [kind], "schedule": seconds[kind]} for kind in CHORES},
    }
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    celery.Beat(schedule=str(settings.data_dir / "schedule"), quiet=True).run()


def _time_limit(settings: Settings, queue: Queue) -> float | None:
    """The seconds after which Celery kills a step. Only one that hangs gets that far."""
    if queue is Queue.TRAINING:
        return None
    if queue is Queue.QUICK:
        return _QUICK_SECONDS
    return (
        4 * (settings.max_fetch_seconds + settings.max_build_seconds) + settings.max_search_seconds
    )
