"""Webhook latency under a steady stream of deliveries."""

import hmac
import json
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import func, select

from benchmarks.timing import Bench, Row
from benchmarks.web_server import DATABASES, SECRET, web_server
from store.tables import Step
from tests.fake_github import FakeGitHub

PAYLOAD_BYTES = 25_000
RATE = 100


def payloads(count: int) -> list[bytes]:
    """`pull_request` events that fit GitHub's schema, each for another pull request."""
    with tempfile.TemporaryDirectory() as folder, FakeGitHub(Path(folder)) as github:
        github.create_repo("acme/specs", {}).open_pull({"A.lean": ""})
        event = github.deliveries[0].payload
    event["pull_request"]["body"] = "x" * (PAYLOAD_BYTES - len(json.dumps(event)))
    bodies = []
    for number in range(1, count + 1):
        event["number"] = event["pull_request"]["number"] = number
        bodies.append(json.dumps(event).encode())
    return bodies


def deliver(url: str, body: bytes, due: float) -> tuple[int, float]:
    """The status, and the seconds since it was due: a backlog in the sender counts too."""
    headers = {
        "Content-Type": "application/json",
        "X-GitHub-Event": "pull_request",
        "X-GitHub-Delivery": str(uuid.uuid4()),
        "X-Hub-Signature-256": f"sha256={hmac.new(SECRET.encode(), body, 'sha256').hexdigest()}",
    }
    connection = HTTPConnection(urlsplit(url).netloc, timeout=10)
    try:
        connection.request("POST", "/webhook", body, headers)
        return connection.getresponse().status, time.perf_counter() - due
    except OSError:
        return 0, time.perf_counter() - due
    finally:
        connection.close()


def stream(bench: Bench) -> Iterator[Row]:
    bodies = payloads(count := bench.size(2000))
    for database in DATABASES:
        with web_server(database) as (url, store), ThreadPoolExecutor(200) as pool:
            start, sent = time.perf_counter(), []
            for index, body in enumerate(bodies):
                due = start + index / RATE
                time.sleep(max(due - time.perf_counter(), 0))
                sent.append(pool.submit(deliver, url, body, due))
            statuses, seconds = zip(*(each.result() for each in sent), strict=True)
            with store.read() as db:
                stored = db.scalar(select(func.count(Step.lane.distinct())))
        cuts = statistics.quantiles(seconds, n=100, method="inclusive")
        yield Row(
            f"{count} deliveries, {RATE} a second, {database}",
            f"{stored} stored; p50 {1000 * cuts[49]:.0f} ms, p99 {1000 * cuts[98]:.0f} ms",
            "none lost, p99 under 100 ms",
            statuses.count(202) == stored == count and cuts[98] < 0.1,
        )
