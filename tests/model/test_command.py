"""`lemmabot prove --model-url` and `lemmabot models serve`, as users run them."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from model import material
from model.client import Client
from model.joining import joined
from prover.builtin.policy import Builtin
from prover.errors import InputError
from prover.options import Options
from prover.run import prove
from settings.model import DEFAULT_MODEL, ModelSettings
from store import verdicts
from store.learning import Audience
from tests import projects
from tests.model.specs import LISTS, LISTS_PROOF, SQUARE, SQUARE_PROOF
from tests.services import eventually, free_port
from tests.store.rows import stored_attempts
from training.collect import collect

EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def lemmabot(*arguments, **variables):
    command = [sys.executable, "-m", "cli", *map(str, arguments)]
    root = Path(__file__).parents[2]
    env = os.environ | variables
    return subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)


def test_prove_writes_the_models_proof(vllm, lean_file):
    path = lean_file(SQUARE).path
    vllm.key, vllm.reply = "key", lambda call: call.split(SQUARE_PROOF)
    url = vllm.url.removesuffix("/v1")
    done = lemmabot("prove", path, "--write", "--model-url", url, LEMMABOT_MODEL_API_KEY="key")
    assert done.returncode == 0, done.stderr
    assert "37 * n + 1" in path.read_text()
    assert vllm.calls[0].body["model"] == DEFAULT_MODEL


def test_a_server_that_is_down_leaves_the_other_results(lean_file):
    path, url = lean_file(f"{EASY}\n{SQUARE}").path, f"http://127.0.0.1:{free_port()}/v1"
    flags = ("--json", "--budget", 10, "--model-url", url)
    report = json.loads(lemmabot("prove", path, *flags, LEMMABOT_MODEL_RETRIES="0").stdout)
    assert [result["status"] for result in report["results"]] == ["proved", "open"]
    assert report["notes"] == ["The model was unavailable: the connection to the server failed."]


async def test_many_goals_wait_for_the_server_together(vllm, lean_file):
    path = lean_file("\n".join(EASY.replace("easy", f"t{n}") for n in range(16))).path
    vllm.reply, vllm.delay = lambda call: call.split("omega"), 3
    async with joined(Options(builtin=False), ModelSettings(url=vllm.url)) as options:
        report = await prove([path], options)
    assert report.exit_code == 0 and vllm.busiest >= 8


async def test_the_context_crosses_modules(vllm, write_tree):
    definitions, _, spec = LISTS.partition("theorem")
    known = "theorem app_one (x : Nat) : app [x] [] = [x] := rfl\n"
    modules = {"Lists": definitions + known, "Spec": f"import Shop.Lists\n\ntheorem{spec}"}
    folder = write_tree(projects.project("Shop", modules))
    vllm.reply = lambda call: call.split(LISTS_PROOF)
    plain = Options(builtin=False, material=material.gather)
    async with joined(plain, ModelSettings(url=vllm.url)) as options:
        [result] = (await prove([folder / "Shop/Spec.lean"], options)).results
    app = definitions.split("\n\n")[0]
    assert (
        result.status == "proved" and result.material[0]["context"]["definitions"][0]["text"] == app
    )
    prompt = vllm.calls[0].prompt
    assert app in prompt and "theorem app_one" in prompt and "def rev" not in prompt


async def test_a_search_whose_time_ran_out_still_gives_its_material(lean_file):
    options = Options(budget=2, material=material.gather)
    report = await asyncio.wait_for(prove([lean_file(SQUARE).path], options), 300)
    assert report.results[0].status == "open" and report.results[0].material[0]["root"]


@pytest.fixture
def real_server(tmp_path):
    port = free_port()
    program = Path(sys.executable).with_name("transformers")
    flags = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    with (tmp_path / "server.log").open("w") as log:
        server = subprocess.Popen(
            [program, "serve", SMALL_MODEL, *flags],
            stdout=log,
            stderr=log,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )

    def up():
        assert server.poll() is None, (tmp_path / "server.log").read_text()
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok

    try:
        eventually(up, 300, every=1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


async def test_a_real_small_model_does_no_harm(real_server, lean_file, store, tmp_path):
    source = lean_file(f"{EASY}\n{SQUARE}")
    (tmp_path / "decompose.j2").write_text("Prove this in Lean 4.\n\n{{ source }}")
    (tmp_path / "prove.j2").write_text("Replace the sorry.\n\n{{ file }}")
    short = {"decompose_tokens": 16, "complete_tokens": 16, "passes": 1, "templates": tmp_path}
    settings = ModelSettings(url=real_server, name=SMALL_MODEL, **short)
    async with Client(settings) as client:  # The budget must allow for a few replies here.
        started = time.monotonic()
        await client.sample([{"role": "user", "content": SQUARE}], n=1, temperature=1, tokens=16)
    budget = 8 + 4 * (time.monotonic() - started)
    plain = Options(budget=budget, builtin=False, policies=[Builtin(decompose=False)])
    async with joined(plain, settings) as options:
        [(_, report)] = [x async for x in collect(store, [source.path], Audience(), options)]
    easy, square = report.results
    assert (easy.status, square.status) == ("proved", "open") and square.seconds > budget - 1
    assert report.after.endswith(SQUARE) and options.notes() == []
    with store.read() as db:
        stored = stored_attempts(db, verdicts.of_job(db, 1)[1].id)
    answered = [attempt for attempt in stored if attempt.version == SMALL_MODEL and attempt.reply]
    assert answered and all(attempt.prompt and attempt.error for attempt in answered)


def test_serve_says_what_is_missing(tmp_path):
    done = lemmabot("models", "serve", PATH=str(tmp_path))
    assert done.returncode == 2 and "No GPU was found" in done.stderr


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://host", "http://", "http://host:port"])
def test_a_bad_url_is_refused(url):
    with pytest.raises(InputError, match="http://HOST:PORT/v1"):
        ModelSettings.load(url=url)
