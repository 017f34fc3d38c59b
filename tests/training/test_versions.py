"""Who is served by which model, and what can change that."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cli.main import app
from prover.errors import InputError
from settings.model import ModelSettings
from settings.server import Settings
from store import models
from store.learning import Audience
from store.tables import ModelState
from tests.fake_vllm import FakeVllm
from tests.store import rows
from training import stage
from training.cycle import Retrainer
from training.evaluation import Comparison


def add(db, folder, installation=None):
    columns = {"base_model": "base", "state": ModelState.CANDIDATE}
    version = models.add(db, Audience(installation), folder, **columns)
    Path(version.path).mkdir(parents=True)
    Path(version.path, "adapter_config.json").write_text('{"r": 16}')
    return version.name


@pytest.mark.parametrize(
    ("wins", "losses", "promoted"), [(0, 0, False), (4, 0, False), (5, 0, True), (12, 6, False)]
)
def test_a_gain_must_be_more_than_noise(wins, losses, promoted):
    ours = [True] * wins + [False] * losses + [True] * 50
    theirs = [False] * wins + [True] * losses + [True] * 50
    assert (Comparison.of(ours, theirs).p_value <= 0.05) == promoted


def test_a_private_model_serves_only_its_own_private_repositories(store, tmp_path):
    with store.write() as db:
        public, private = add(db, tmp_path), add(db, tmp_path, 1)
        models.promote(db, public)
        models.promote(db, private)
        jobs = [{"private": True}, {"private": False}, {"private": True, "installation_id": 2}]
        served = [models.for_job(db, rows.add_job(db, **job)).name for job in jobs]
    assert served == [private, public, public]


def test_list_promote_and_roll_back(tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(app, ["models", *arguments], catch_exceptions=False).output

    monkeypatch.setenv("LEMMABOT_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("LEMMABOT_ENV_FILE", str(tmp_path / "none"))
    assert "No model has been trained" in run("list")
    with Retrainer.open(Settings.load()).store.write() as db:
        first, second = add(db, tmp_path), add(db, tmp_path)
    with FakeVllm() as vllm:
        monkeypatch.setenv("LEMMABOT_MODEL_URL", vllm.url)
        run("promote", first)
        vllm.key = "changed"
        with pytest.raises(Exception, match="401"):
            run("promote", second)
        assert f"{first}  serving" in run("list")
        vllm.key = None
        run("promote", second)
        assert set(vllm.adapters) == {first, second}
    assert run("rollback") == f"{first} is serving.\n"
    assert [v["state"] for v in json.loads(run("list", "--json"))] == ["rejected", "serving"]
    assert run("rollback") == "The base model is serving.\n"
    for arguments in (["rollback"], ["promote", "unknown"]):
        with pytest.raises(InputError):
            run(*arguments)


async def test_a_crash_leaves_the_serving_model_alone(retrainer, tmp_path):
    with retrainer.store.write() as db:
        models.promote(db, serving := add(db, tmp_path))
    broken = {"base_model": str(tmp_path), "held_out": 0.5, "significance": 0.9}
    with FakeVllm() as vllm:
        train = retrainer.train.model_copy(update=broken)
        crashing = replace(retrainer, model=ModelSettings(url=vllm.url), train=train)
        with pytest.raises(stage.Crashed):
            await crashing.cycle(Audience())
    with retrainer.store.read() as db:
        failed, kept = models.versions(db)
    assert (failed.state, kept.state, kept.name) == ("failed", "serving", serving)
    assert crashing.due() == []


async def test_a_private_adapter_cannot_start_a_public_model(retrainer, data, tmp_path):
    (tmp_path / "origin.json").write_text(json.dumps({"data": {"audience": "installation-7"}}))
    with pytest.raises(InputError, match="installation-7"):
        await stage.launch("rl", data, tmp_path / "out", retrainer.train, tmp_path / "adapter")
