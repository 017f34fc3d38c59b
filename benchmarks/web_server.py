"""`lemmabot web` on an empty database of either kind, for the benchmarks that load it."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests

from prover.lean import conda
from store.database import Store
from tests.services import Postgres, Redis, eventually, free_port

DATABASES = ("sqlite", "postgresql")
SECRET = "the benchmark's secret"


@contextmanager
def web_server(database: str) -> Iterator[tuple[str, Store]]:
    """Its loopback URL and its store. `SECRET` is both webhook secret and operator's token."""
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        settings = {
            "ENV_FILE": folder / "none",
            "DATA_DIR": folder,
            "DATABASE_URL": f"sqlite:///{folder / 'lemmabot.db'}",
            "PORT": port,
            "WEBHOOK_SECRET": SECRET,
            "OPERATOR_TOKEN": SECRET,
            "LOG_LEVEL": "warning",
        }
        if database == "postgresql":
            postgres = Postgres(asyncio.run(conda.install("postgresql")), folder / "postgres")
            stack.callback(postgres.stop)
            redis = Redis(asyncio.run(conda.install("redis-server")), folder)
            stack.callback(redis.stop)
            settings |= {"DATABASE_URL": postgres.create_database(), "BROKER_URL": redis.url}
        env = {name: value for name, value in os.environ.items() if "LEMMABOT_" not in name}
        env |= {f"LEMMABOT_{name}": str(value) for name, value in settings.items()}
        server = stack.enter_context(
            subprocess.Popen([sys.executable, "-m", "cli", "web"], env=env)
        )
        stack.callback(server.terminate)
        url = f"http://127.0.0.1:{port}"
        eventually(lambda: _is_up(url))
        time.sleep(1)  # It answers while it is still connecting to the broker.
        store = Store(str(settings["DATABASE_URL"]))
        stack.callback(store.close)
        yield url, store


def _is_up(url: str) -> bool:
    try:
        return requests.get(f"{url}/healthz", timeout=60).ok
    except requests.ConnectionError:
        return False
