"""Holding a step: renewing its lease, and stopping when the lease is gone."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, Self

import tenacity
from sqlalchemy.exc import OperationalError, SQLAlchemyError
from sqlalchemy.orm import Session

from store import jobs, steps
from store.database import Store
from store.steps import LeaseLost
from store.tables import Job, Step

log = logging.getLogger(__name__)

# A renewal is also how a worker learns that its job was cancelled.
_RENEW_SECONDS = 2.0
_WATCH_SECONDS = 0.25


class Lease:
    """A claimed step. Inside `with`, a thread renews its lease."""

    def __init__(self, store: Store, step: Step, *, seconds: float) -> None:
        self.store, self.step, self._seconds = store, step, seconds
        self.finished = False
        self._lost = False
        self._over = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._renewer.join()

    def job(self) -> Job:
        """The step's job as it is now."""
        if self.step.job_id is None or not (job := self.read(jobs.get, self.step.job_id)):
            raise LeaseLost
        return job

    def read[**P, T](
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kw: P.kwargs
    ) -> T:
        """Call `query` with a read session and the other arguments."""

        def once() -> T:
            with self.store.read() as db:
                return query(db, *args, **kw)

        return self._retrying()(once)

    def confirm(self) -> None:
        """Renew now, or raise `LeaseLost`. Call it before an act that cannot be taken back."""
        with self.store.write() as db:
            steps.renew(db, self.step, seconds=self._seconds)

    def commit(self, change: Callable[[Session], object]) -> None:
        """Make `change` in one transaction. Raises `LeaseLost` if the step is no longer ours."""
        for attempt in self._retrying():
            with attempt, self.store.write() as db:
                # The job before its step, which is the order in which cancelling locks them.
                if self.step.job_id is not None:
                    jobs.lock(db, self.step.job_id)
                steps.renew(db, self.step, seconds=self._seconds)
                change(db)

    def finish(
        self, change: Callable[[Session], object] = lambda _: None, *, error: str | None = None
    ) -> None:
        """End the step and make `change`: both or neither."""

        def both(db: Session) -> None:
            steps.finish(db, self.step, error=error)
            change(db)

        self.commit(both)
        self.finished = True

    def run[T](
        self, work: Coroutine[Any, Any, T], *, check: Callable[[], None] = lambda: None
    ) -> T:
        """Run `work`, and cancel it as soon as the lease is lost or `check` raises."""

        async def watched() -> T:
            task = asyncio.ensure_future(work)
            while not (await asyncio.wait([task], timeout=_WATCH_SECONDS))[0]:
                if self._lost:
                    raise LeaseLost
                check()
            return task.result()

        return asyncio.run(watched())

    def _retrying(self) -> tenacity.Retrying:
        """Retry while the database is down, for as long as the lease lasts."""
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(OperationalError),
            stop=tenacity.stop_after_delay(self._seconds),
            wait=tenacity.wait_exponential(multiplier=0.1, max=2),
            reraise=True,
        )

    def _keep_renewing(self) -> None:
        while not self._lost and not self._over.wait(min(_RENEW_SECONDS, self._seconds / 4)):
            try:
                self.confirm()
            except LeaseLost:
                self._lost = True
            except SQLAlchemyError as error:
                log.warning("The lease of step %d was not renewed: %s", self.step.id, error)
