"""How fast the pages are served from a large database."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import requests
from sqlalchemy import insert, literal, select, text, true

from benchmarks.timing import Bench, Row
from benchmarks.web_server import DATABASES, SECRET, web_server
from prover.results import Status
from store import verdicts
from store.columns import now
from store.database import Store
from store.tables import Job, JobState, StoredAttempt, Verdict
from tests.store.rows import add_job, attempt, report

ATTEMPTS_EACH = 20
VERDICTS_EACH = 10
GOAL = "(xs : List Nat) (acc : Nat) : List.foldl (· + ·) acc xs = acc + xs.sum"


def tree(id: int, size: int) -> dict[str, Any]:
    children = [tree(child, size) for child in range(4 * id + 1, min(4 * id + 5, size))]
    step = {"script": "induction xs", "policy": "builtin", "score": 0.3, "finished": False}
    steps = [step | {"children": children[start : start + 2]} for start in (0, 2) if children]
    facts = {"id": id, "name": f"goal_{id}", "goal": GOAL, "footprint": 9}
    return facts | {"state": "open", "steps": steps}


def fill(store: Store, attempts: int) -> int:
    """Many usual jobs within 30 days, and one at the server's limits, whose id is returned."""
    failed = attempt(goal=GOAL, valid=False, error="`grind` failed\n" + GOAL * 3)
    with store.write() as db:
        first = add_job(db, state=JobState.DONE)
        verdicts.save(db, first, report(trees=[tree(0, 10)]))
        job = _columns(first, "id", "origin")
        verdict = _columns(db.scalars(select(Verdict)).one(), "id")
        jobs = max(attempts // ATTEMPTS_EACH // VERDICTS_EACH, 1)
        db.execute(insert(Job), [job] * jobs)
        rows = [
            verdict
            | {"job_id": 2 + n // VERDICTS_EACH, "status": list(Status)[n % 3]}
            | {"created_at": now() - timedelta(days=29 * (1 - n / jobs / VERDICTS_EACH))}
            for n in range(jobs * VERDICTS_EACH)
        ]
        db.execute(insert(Verdict), rows)

        # The database multiplies the attempts, which is far quicker than sending them.
        template = [
            asdict(failed) | {"verdict_id": 1, "node": n % 10} for n in range(ATTEMPTS_EACH)
        ]
        db.execute(insert(StoredAttempt), template)
        copied = [c for c in StoredAttempt.__table__.columns if c.name not in ("id", "verdict_id")]
        pairs = select(Verdict.id, *copied).join(StoredAttempt, true()).order_by(Verdict.id)
        pairs = pairs.where(Verdict.id > literal(1))
        db.execute(
            insert(StoredAttempt).from_select(["verdict_id", *(c.name for c in copied)], pairs)
        )

        large = add_job(db, state=JobState.DONE)
        search = {"trees": [tree(0, 2000)], "attempts": [failed] * 10_000}
        verdicts.save(db, large, report(status=Status.OPEN, **search))
        db.execute(insert(Verdict), [verdict | {"job_id": large.id}] * 999)
        db.execute(text("ANALYZE"))
    return int(large.id)


def _columns(row: Any, *but: str) -> dict[str, Any]:
    return {c.name: getattr(row, c.name) for c in row.__table__.columns if c.name not in but}


def milliseconds(url: str) -> float:
    start = time.perf_counter()
    requests.get(url, auth=("operator", SECRET), timeout=60).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def pages(bench: Bench) -> Iterator[Row]:
    attempts = bench.size(1_000_000)
    for database in DATABASES:
        with web_server(database) as (url, store):
            large = fill(store, attempts)
            paths = {
                "operator's": "/",
                "usual job": "/jobs/2",
                "large job": f"/jobs/{large}",
                "metrics": "/metrics",
            }
            medians = {
                name: statistics.median(milliseconds(url + path) for _ in range(21))
                for name, path in paths.items()
            }
        measured = ", ".join(f"{name} {each:.0f} ms" for name, each in medians.items())
        what = f"Pages with {attempts:,} attempts, {database}"
        yield Row(what, measured, "under 200 ms", max(medians.values()) < 200)
