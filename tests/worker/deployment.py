"""lemmabot's server commands as real processes, pointed at a fake GitHub."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import requests

from store import jobs, steps
from store.database import Store
from store.tables import ACTIVE, Step, StepState
from tests.services import eventually, free_port

ROOT = Path(__file__).parents[2]
LEMMABOT = (sys.executable, "-m", "cli")


class Deployment:
    def __init__(self, github, folder, *, program=LEMMABOT, **settings):
        self.github, self.folder, self.program = github, folder, program
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        self.data = folder / "data"
        settings = {"port": port, "data_dir": self.data, "env_file": folder / "none", **settings}
        self.environ = {
            **os.environ,
            **github.environ,
            **{f"LEMMABOT_{name.upper()}": str(value) for name, value in settings.items()},
            **({"PYTHONPATH": str(ROOT)} if program is LEMMABOT else {}),
        }
        self.store = Store(settings.get("database_url", f"sqlite:///{self.data}/lemmabot.db"))
        self.log = folder / "log"
        self.running = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if os.environ.get("COVERAGE_RUN"):  # A killed process saves no measurements.
            for process in self.running.values():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.terminate()
            psutil.wait_procs(self.running.values(), timeout=30)
        for name in list(self.running):
            self.kill(name)
        self.store.close()

    def start(self, *command, name=None, launcher=(), **environ):
        with self.log.open("ab") as log:
            process = self.running[name or command[0]] = psutil.Popen(
                [*launcher, *self.program, *command],
                env=self.environ | environ,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        if command[0] in ("web", "serve"):
            eventually(lambda: process.poll() is not None or self._healthy())
            assert process.poll() is None, self.log.read_text()
            self.github.webhook_url = f"{self.url}/webhook"
        return process

    def kill(self, name):
        """`kill -9` the command with its pools. Lean has its own process groups, and is left."""
        process = self.running.pop(name)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def descendants(self, named):
        found = []
        for process in list(self.running.values()):
            for child in process.children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    found += [child] if child.name() == named else []
        return found

    def bridge(self):
        """Wait for a job to start its search, and return the Lean process."""
        return eventually(lambda: self.descendants("repl"), every=0.05)[0]

    def holder(self, bridge):
        """The process of the worker's pool that runs `bridge`."""
        return next(parent for parent in bridge.parents() if parent.name() != "bwrap")

    def freeze_search(self):
        bridge = self.bridge()
        bridge.suspend()
        return bridge

    def jobs(self, pull):
        with self.store.read() as db:
            return jobs.of_pull(db, pull.repo.id, pull.number)

    def steps(self, job):
        with self.store.read() as db:
            return db.query(Step).filter_by(job_id=job.id).order_by(Step.id).all()

    def settle(self, pull, *, seconds=240):
        """Wait until nothing is left to do for the pull request, and return its last job."""

        def last():
            lane = steps.pull_lane(pull.repo.id, pull.number)
            with self.store.read() as db:
                found = jobs.of_pull(db, pull.repo.id, pull.number)
                busy = (
                    db.query(Step).filter(Step.lane == lane, Step.state != StepState.DONE).count()
                )
            return found and not busy and found[-1].state not in ACTIVE and found[-1]

        try:
            return eventually(last, seconds, every=0.2)
        except AssertionError:
            raise AssertionError(f"The job did not end:\n{self.log.read_text()[-5000:]}") from None

    def _healthy(self):
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=30).ok
