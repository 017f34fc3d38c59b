"""The server's parts as processes: starting them together, and stopping them together."""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from multiprocessing.connection import wait

from celery.platforms import set_pdeathsig
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from bot.context import Context
from prover.errors import InputError, LemmabotError
from prover.lean.sandbox import bubblewrap
from server import logs, web
from settings.server import Settings
from store import health
from store.database import Store
from store.tables import Queue
from worker import disk, tasks
from worker.broker import Broker

log = logging.getLogger(__name__)

Parts = Mapping[str, Callable[[], None]]

SETUP = "Run `lemmabot setup` to register the App."
_TIDY_SECONDS = 600
_GRACE_SECONDS = 20


def open_context(settings: Settings) -> Context:
    """Start logging, and bring the database up to date."""
    logs.configure(settings)
    store = Store(settings.database)
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        store.migrate()
        Broker(settings).create()
    except OperationalError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise InputError(f"Cannot use the database at {store.engine.url}: {cause}") from None
    except OSError as error:
        raise InputError(f"Cannot use LEMMABOT_DATA_DIR: {error}") from None
    store.close()
    return Context(settings, store)


def web_part(ctx: Context) -> Parts:
    return {"web": web.Server(ctx).run}


def beat_part(settings: Settings) -> Parts:
    heartbeat = partial(_send_heartbeats, settings, [health.SCHEDULER])
    return {health.SCHEDULER: partial(tasks.run_beat, settings), "beat heartbeat": heartbeat}


def worker_parts(ctx: Context, queues: Iterable[Queue]) -> Parts:
    """A worker for each queue, and the processes that tidy its disk and send its heartbeats.

    Raises `SandboxError` if they would run untrusted code and cannot confine it.
    """
    parts = {queue.value: partial(tasks.run_worker, ctx, queue) for queue in queues}
    if parts.keys() - {Queue.TRAINING.value}:
        ctx.settings.require("app_id", "private_key", advice=SETUP)
    if parts.keys() - {Queue.QUICK.value}:
        asyncio.run(bubblewrap())
    heartbeat = partial(_send_heartbeats, ctx.settings, list(parts))
    return {**parts, "tidy": partial(_keep_tidy, ctx), "heartbeat": heartbeat}


def supervise(parts: Parts) -> None:
    """Run each part in a process until we are told to stop, or one of them ends."""
    forking = multiprocessing.get_context("fork")
    children = [
        forking.Process(target=_enter, args=[run], name=name) for name, run in parts.items()
    ]
    for child in children:
        child.start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.info("Started: %s.", ", ".join(parts))
    try:
        ended = wait([child.sentinel for child in children])
        names = ", ".join(child.name for child in children if child.sentinel in ended)
        raise LemmabotError(f"Stopped, because the {names} process ended; the log says why.")
    except KeyboardInterrupt:
        log.info("Stopping.")
    finally:
        for child in children:
            child.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in children:
            child.join(max(0, deadline - time.monotonic()))
            child.kill()


def _enter(run: Callable[[], None]) -> None:
    """Run a part so that it ends with its parent, and leaves Ctrl-C to the parent."""
    set_pdeathsig("SIGTERM")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    run()


def _keep_tidy(ctx: Context) -> None:
    while True:
        try:
            disk.tidy(ctx)
        except Exception:
            log.exception("The disk was not tidied.")
        time.sleep(_TIDY_SECONDS)


def _send_heartbeats(settings: Settings, parts: list[str]) -> None:
    """Tell the operator's page that these parts run. They all end when one of them does."""
    store, name = Store(settings.database), f"{socket.gethostname()}:{os.getpid()}"
    while True:
        try:
            with store.write() as db:
                health.beat(db, name, parts)
        except SQLAlchemyError as error:
            log.warning("The heartbeat was not stored: %s", error)
        time.sleep(health.BEAT_SECONDS)
