"""Asks GitHub again for the deliveries that failed, since it never retries by itself."""

import uuid
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from bot.context import Context
from bot.github import Gone, Refused
from store import deliveries

ROUND = "redelivery round"
"""The event name of a stored delivery that marks when all missed ones had been asked for."""
OVERLAP = timedelta(hours=1)
MAX_CRASHES = 3
MAX_RESENT = 200
"""In one round, to stay within GitHub's limit on writes. The next round takes the rest."""


def redeliver(ctx: Context) -> int:
    """Have each delivery sent again that has not arrived, and count them."""
    with ctx.store.read() as db:
        last_round = deliveries.last_received(db, ROUND)
    since = last_round - OVERLAP if last_round else datetime.min.replace(tzinfo=UTC)
    api = ctx.github.api()
    # The list's own filter for failures leaves out time-outs.
    listed = api.each("/app/hook/deliveries")
    recent = list(takewhile(lambda d: datetime.fromisoformat(d["delivered_at"]) > since, listed))
    # Repeating a malformed or oversized one would not help.
    settled = {d["guid"] for d in recent if d["status"] == "OK" or d["status_code"] in (400, 413)}
    crashes = Counter(d["guid"] for d in recent if d["status_code"] == 500)
    missed = {d["guid"]: d["id"] for d in reversed(recent) if d["guid"] not in settled}
    with ctx.store.read() as db:
        due = [
            attempt
            for guid, attempt in missed.items()
            if crashes[guid] < MAX_CRASHES and not deliveries.seen(db, guid)
        ]
    for attempt in due[:MAX_RESENT]:
        with suppress(Gone, Refused):  # It has just become too old.
            api.post(f"/app/hook/deliveries/{attempt}/attempts")
    if len(due) <= MAX_RESENT:
        with ctx.store.write() as db:
            deliveries.receive(db, str(uuid.uuid4()), ROUND)
    return min(len(due), MAX_RESENT)
