import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def start(runner, tmp_path):
    """Start the command in the test's folder."""

    def start(*arguments, **more):
        env = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2]), **more.pop("env", {})}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **more}
        command = [sys.executable, "-m", "cli", *map(str, arguments)]
        return subprocess.Popen(command, cwd=tmp_path, env=env, **streams)

    return start


@pytest.fixture
def lemmabot(start):
    """Run the command to its end, for its status, output and errors."""

    def run(*arguments, **more):
        with start(*arguments, **more) as process:
            out, errors = process.communicate()
        return process.returncode, out, errors

    return run
