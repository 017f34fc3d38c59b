"""Waking workers through Celery.

A message names a queue and nothing else. The worker that gets it asks the database for the next
step, so messages may be lost or repeated, and their order decides nothing.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa
from celery import Celery
from kombu.transport import sqlalchemy as sql_transport

from settings.server import Settings
from store import steps
from store.database import Store
from store.tables import Queue

log = logging.getLogger(__name__)

_SQL = "sqla+"


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.broker
        self.celery = Celery("lemmabot", broker=self._url, set_as_current=False)
        self.celery.conf.update(
            task_default_queue=Queue.QUICK.value,
            task_ignore_result=True,
            task_publish_retry=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            worker_enable_remote_control=False,
            worker_prefetch_multiplier=1,
            worker_redirect_stdouts=False,
        )
        if self._url.startswith(_SQL):
            # Its options go to SQLAlchemy, which knows nothing of polling. It keeps its engine
            # across a fork, so that must hold no connections.
            sql_transport.Transport.polling_interval = 0.1
            self.celery.conf.broker_transport_options = {"poolclass": sa.NullPool}
        else:
            # Acknowledging late keeps a busy worker from reserving what an idle one could take.
            self.celery.conf.task_acks_late = True
            timeouts = {"socket_connect_timeout": 5, "socket_timeout": 30}
            self.celery.conf.broker_transport_options = timeouts

    def create(self) -> None:
        """Make the SQL transport's tables and queues, before several processes race to."""
        if self._url.startswith(_SQL):
            with self.celery.connection_for_write() as connection:
                for queue in Queue:
                    connection.default_channel.queue_declare(queue.value)

    def wake(self, queue: Queue) -> None:
        """See that a message waits on `queue`. If that fails, the next sweep tries again."""
        try:
            with self.celery.producer_or_acquire() as producer:
                producer.connection.ensure_connection(max_retries=0)
                if not producer.channel.queue_declare(queue.value).message_count:
                    self.celery.send_task(
                        f"work.{queue}", queue=queue.value, producer=producer, ignore_result=True
                    )
        except Exception as error:  # Each transport has its own errors.
            log.warning("No worker of the %s queue was woken: %s", queue, error)

    def wake_for(self, store: Store) -> None:
        """Wake one worker for each queue with work. It wakes the next, if more is left."""
        with store.read() as db:
            due = [queue for queue in Queue if steps.waiting(db, queue, at_most=1)]
        for queue in due:
            self.wake(queue)

    def background_waker(self) -> Callable[[], None]:
        """A function that wakes the quick queue from another thread, and returns at once.

        So a slow broker holds up no webhook. Calls that come while one is waiting are dropped.
        """
        pool, idle = ThreadPoolExecutor(1), threading.Lock()

        def wake() -> None:
            idle.release()
            self.wake(Queue.QUICK)

        def submit() -> None:
            if idle.acquire(blocking=False):
                pool.submit(wake)

        return submit

    def trim(self) -> None:
        """Delete the delivered messages, which Celery's SQL transport would keep for ever."""
        if self._url.startswith(_SQL):
            engine = sa.create_engine(self._url.removeprefix(_SQL), poolclass=sa.NullPool)
            with engine.begin() as db:
                db.execute(sa.text("DELETE FROM kombu_message WHERE NOT visible"))
