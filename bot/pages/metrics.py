"""Prometheus metrics. They are read from the database, so one scrape covers every worker."""

from collections.abc import Iterator

from prometheus_client.metrics_core import GaugeMetricFamily
from prometheus_client.registry import Collector

from prover.results import Status
from store import stats
from store.database import Store
from store.tables import JobState

QUEUE_GAUGES = {
    "waiting": "Steps that wait for a worker.",
    "running": "Steps that a worker holds.",
    "retried": "Waiting or running steps that have failed or been put off before.",
    "oldest_seconds": "The longest wait of a step, its failed tries included.",
    "workers": "Workers that were heard from in the last minute.",
    "abandoned": "Steps that were given up in the last 24 hours.",
}


class Metrics(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with self._store.read() as db:
            loads, states, statuses = stats.queues(db), stats.job_states(db), stats.statuses(db)
        for name, meaning in QUEUE_GAUGES.items():
            values = {queue.value: getattr(load, name) for queue, load in loads.items()}
            yield _gauge(f"queue_{name}", meaning, "queue", values)
        yield _gauge("jobs", "Stored jobs.", "state", {s.value: states[s] for s in JobState})
        yield _gauge(
            "verdicts", "Stored verdicts.", "status", {s.value: statuses[s] for s in Status}
        )


def _gauge(name: str, meaning: str, label: str, values: dict[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"lemmabot_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
