"""vLLM's own argument parser and routes, with no engine behind them. It needs the `gpu` extra."""

import importlib.util
import json
import os
import subprocess
import sys

import pytest

from model import serving
from settings.model import ModelSettings

# Prints the status of each route without the key, and of the model list with it.
PROBE = """
import json, re, sys
import vllm.platforms
from vllm.platforms.cpu import CpuPlatform
vllm.platforms._current_platform = CpuPlatform()
from starlette.testclient import TestClient
from vllm.entrypoints.common.cli_args import make_arg_parser
from vllm.entrypoints.launchers.app import build_app
from vllm.utils.argparse_utils import FlexibleArgumentParser

def statuses(arguments):
    app = build_app(make_arg_parser(FlexibleArgumentParser()).parse_args(arguments), ("generate",))
    client = TestClient(app, raise_server_exceptions=False)
    return {
        route.path: client.request(method, re.sub("{.*?}", "x", route.path), json={}).status_code
        for route in app.routes
        for method in getattr(route, "methods", None) or ["GET"]
    }

print(json.dumps([statuses(sys.argv[2:-2]), statuses(sys.argv[2:])]))
"""


@pytest.mark.skipif(not importlib.util.find_spec("vllm"), reason="vLLM is not installed")
def test_no_route_but_health_answers_without_the_key():
    arguments, variables = serving.vllm_command(ModelSettings(api_key="k3y"), host="::", port=1)
    command = [sys.executable, "-c", PROBE, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    bare, guarded = json.loads(done.stdout.splitlines()[-1])
    assert {bare["/adapters"], bare["/invocations"]}.isdisjoint({401, 404})
    assert [path for path, status in guarded.items() if status not in (401, 404)] == ["/health"]
    assert guarded["/v1/chat/completions"] == guarded["/v1/load_lora_adapter"] == 401
