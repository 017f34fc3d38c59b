"""The webhook: check the signature, store what is asked, answer. It never calls GitHub."""

import hmac
import json
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from urllib.parse import parse_qs

from flask import request
from sqlalchemy.orm import Session

from bot.webhooks import events
from bot.webhooks.events import Event
from settings.server import Settings
from store import deliveries, jobs
from store.database import Store
from store.tables import Job


def signed(body: bytes, signature: str, secret: str) -> bool:
    """Whether `signature`, an `X-Hub-Signature-256` header, is that of `body`."""
    digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(f"sha256={digest}".encode(), signature.encode())


class Inbox:
    """Stores deliveries. Those that arrive during a commit share the next one.

    A commit waits for the disk, and on SQLite holds up all others meanwhile.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: deque[tuple[Future[bool], Callable[[Session], bool]]] = deque()
        self._lock = threading.Lock()

    def put(self, guid: str, name: str, asked: list[Event]) -> bool:
        """Store a delivery and its events, and wait for the commit. False if it is a repeat."""
        mine: Future[bool] = Future()
        self._waiting.append((mine, lambda db: _store(db, guid, name, asked)))
        with self._lock:
            if not mine.done():
                self._commit()
        return mine.result()

    def _commit(self) -> None:
        batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
        try:
            with self._store.write() as db:
                answers = [write(db) for _, write in batch]
        except Exception as error:
            for future, _ in batch:
                future.set_exception(error)
        else:
            for (future, _), answer in zip(batch, answers, strict=True):
                future.set_result(answer)


def receive(settings: Settings, inbox: Inbox, enqueue: Callable[[], object]) -> tuple[str, int]:
    """Handle the present Flask request, and return the answer's text and status."""
    assert settings.webhook_secret
    body, secret = request.get_data(), settings.webhook_secret.get_secret_value()
    if not signed(body, request.headers.get("X-Hub-Signature-256", ""), secret):
        return "The signature is missing or wrong. Check the App's webhook secret.\n", 401
    guid, name = request.headers.get("X-GitHub-Delivery"), request.headers.get("X-GitHub-Event")
    if not guid or not name or len(guid) > 100:
        return "The X-GitHub-Delivery and X-GitHub-Event headers are required.\n", 400
    try:
        form = request.mimetype == "application/x-www-form-urlencoded"
        asked = events.read(name, json.loads(parse_qs(body)[b"payload"][0] if form else body))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        return f"The body is not a webhook payload in JSON ({type(error).__name__}).\n", 400
    if not asked:
        return "Nothing to do.\n", 200
    if not inbox.put(guid, name, asked):
        return "Already received.\n", 200
    enqueue()
    return "Queued.\n", 202


def _store(db: Session, guid: str, name: str, asked: list[Event]) -> bool:
    if new := deliveries.receive(db, guid, name):
        for event in asked:
            _queue(db, event)
    return new


def _queue(db: Session, event: Event) -> None:
    """Queue a step for the event, or act at once on one that needs nothing from GitHub."""
    if event.kind == "erase":
        jobs.erase(db, event.installation_id, event.repository_id or None)
        return
    if event.kind == "privatized":
        jobs.set_visibility(db, event.repository_id, private=True)
        return
    if event.kind == "rerun":
        if (job := _rerun_job(db, event)) is None:
            return
        event.number = job.number
        if job.merge_group:
            facts = {n: getattr(job, n) for n in ("head_sha", "head_ref", "base_sha", "base_ref")}
            event = event.model_copy(update={"kind": "group", **facts})
    deliveries.add_event(
        db,
        event.model_dump(),
        installation_id=event.installation_id,
        repository_id=event.repository_id,
        number=event.number,
    )


def _rerun_job(db: Session, event: Event) -> Job | None:
    job = jobs.get(db, event.job_id) if event.job_id else None
    if job and job.repository_id == event.repository_id:
        return job
    return jobs.latest(db, event.repository_id, event.head_sha)
