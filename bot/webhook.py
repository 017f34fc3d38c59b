"""The webhook: check the signature, store what is asked, answer. It never calls GitHub."""

import hmac
import json
from collections.abc import Callable
from urllib.parse import parse_qs

from flask import request
from sqlalchemy.orm import Session

from bot import events
from bot.context import Context
from bot.events import Event
from store import deliveries, jobs
from store.tables import Job


def signed(body: bytes, signature: str, secret: str) -> bool:
    digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(f"sha256={digest}".encode(), signature.encode())


def receive(ctx: Context, enqueue: Callable[[], object]) -> tuple[str, int]:
    assert ctx.settings.webhook_secret
    body, secret = request.get_data(), ctx.settings.webhook_secret.get_secret_value()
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
    with ctx.store.write() as db:
        if not deliveries.receive(db, guid, name):
            return "Already received.\n", 200
        for event in asked:
            _store(db, event)
    enqueue()
    return "Queued.\n", 202


def _store(db: Session, event: Event) -> None:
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
