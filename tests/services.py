"""Real Redis and PostgreSQL servers, fetched from conda-forge and started on loopback."""

import os
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from prover.lean import conda


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=120, every=0.1):
    """Wait until `condition` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(every)
    return value


class Redis:
    def __init__(self, prefix, folder):
        import redis

        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.process = subprocess.Popen(
            [prefix / "bin/redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""],
            cwd=folder,
            stdout=subprocess.DEVNULL,
        )
        eventually(self._answers)

    def _answers(self):
        import redis

        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def stop(self):
        self.process.kill()
        self.process.wait()


class Postgres:
    def __init__(self, prefix, folder):
        self.bin, self.folder, self.port = prefix / "bin", folder, free_port()
        # PostgreSQL refuses to run as root. In a user namespace root can go by another name.
        other = ["unshare", "--map-user=nobody"]
        self.launcher = other if os.geteuid() == 0 else []
        initdb = [self.bin / "initdb", "-D", folder, "-U", "test", "-E", "UTF8", "--no-locale"]
        subprocess.run([*self.launcher, *initdb, "--no-sync"], check=True, capture_output=True)
        self.start()

    def start(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = subprocess.Popen(
            [*self.launcher, self.bin / "postgres", "-D", self.folder, *address],
            stderr=subprocess.DEVNULL,
        )
        ready = [self.bin / "pg_isready", "-q", "-U", "test", *address[:4]]
        eventually(lambda: subprocess.run(ready).returncode == 0)

    def stop(self):
        """At once and with no checkpoint, as in a crash."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def create_database(self):
        import psycopg

        server, name = f"postgresql://test@127.0.0.1:{self.port}", f"db{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@pytest.fixture(scope="session")
async def redis_server(tmp_path_factory):
    server = Redis(await conda.install("redis-server"), tmp_path_factory.mktemp("redis"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
async def postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(await conda.install("postgresql"), Path(folder))
        yield server
        server.stop()


def _migrated(url):
    from store.database import Store

    store = Store(url)
    store.migrate()
    yield store
    store.close()


@pytest.fixture
def store(tmp_path):
    """An empty store on SQLite."""
    yield from _migrated(f"sqlite:///{tmp_path / 'lemmabot.db'}")


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'lemmabot.db'}"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture
def any_store(database_url):
    """An empty store, once on each database."""
    yield from _migrated(database_url)
