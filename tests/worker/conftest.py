import itertools

import pytest

from tests.fake_github import FakeGitHub
from tests.worker import specs
from tests.worker.deployment import Deployment

QUICK_RECOVERY = {"lease_seconds": 4, "retry_seconds": 0, "lean_jobs": 1}
_NAMES = itertools.count()


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with FakeGitHub(tmp_path_factory.mktemp("github")) as fake:
        yield fake


@pytest.fixture
def repo(hub):
    return hub.create_repo(f"acme/app{next(_NAMES)}", specs.base())


@pytest.fixture(scope="module")
def cluster(hub, runner, postgres, redis_server, tmp_path_factory):
    """`web`, `worker` and `beat` on PostgreSQL and Redis."""
    services = {"database_url": postgres.create_database(), "broker_url": redis_server.url}
    folder = tmp_path_factory.mktemp("cluster")
    with Deployment(hub, folder, **services, **QUICK_RECOVERY) as deployment:
        for command in ("beat", "worker", "web"):
            deployment.start(command)
        yield deployment


@pytest.fixture(scope="module")
def served(hub, runner, tmp_path_factory):
    """`serve`, with limits that small pull requests can reach."""
    limits = {"max_files": 5, "max_holes": 10, "max_file_bytes": "64KiB", "files_per_step": 2}
    with Deployment(hub, tmp_path_factory.mktemp("serve"), lean_jobs=1, **limits) as deployment:
        deployment.start("serve")
        yield deployment
