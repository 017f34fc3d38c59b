"""How vLLM is started, and which of its routes stay open."""

import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
import yaml
from uvicorn.middleware.wsgi import WSGIMiddleware

from model import serving
from model.guard.lemmabot_guard import OnlyTheApi
from prover.errors import InputError
from settings.model import DEFAULT_MODEL, ModelSettings
from settings.server import Settings

CHAT = {"model": DEFAULT_MODEL, "messages": [{"role": "user", "content": "Hello."}]}


def command(*extra):
    settings = ModelSettings(api_key="k3y")
    return serving.vllm_command(settings, host="::", port=1, extra=extra)


def test_vllm_is_set_up_for_adapters_and_never_left_open():
    with pytest.raises(InputError, match="LEMMABOT_MODEL_API_KEY"):
        serving.vllm_command(ModelSettings(), host="0.0.0.0", port=1)
    with pytest.raises(InputError, match="gRPC"):
        command("--grpc")
    arguments, variables = command()
    assert "--enable-lora" in arguments and "k3y" not in arguments
    assert (variables["VLLM_API_KEY"], variables["VLLM_ALLOW_RUNTIME_LORA_UPDATING"]) == (
        "k3y",
        "1",
    )


def test_a_python_without_lemmabot_can_import_the_guard(tmp_path):
    arguments, variables = command()
    module, _, name = arguments[arguments.index("--middleware") + 1].rpartition(".")
    code = f"from {module} import {name}"
    subprocess.run([sys.executable, "-S", "-c", code], env=variables, cwd=tmp_path, check=True)


@pytest.mark.filterwarnings("ignore:Uvicorn's native WSGI")
async def test_only_the_guarded_api_and_health_are_reached(vllm, tmp_path):
    def client(app):
        return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://fake")

    vllm.key, bare = "k3y", WSGIMiddleware(vllm.app)
    (tmp_path / "adapter_config.json").write_text('{"r": 16}')
    adapter = {"name": "private", "src": str(tmp_path)}
    async with client(bare) as unguarded, client(OnlyTheApi(bare)) as guarded:
        for path, body in [("/invocations", CHAT), ("/adapters", adapter)]:
            assert (await guarded.post(path, json=body)).status_code == 404
            assert (await unguarded.post(path, json=body)).status_code == 200
        assert (await guarded.get("/health")).status_code == 200
        assert (await guarded.get("/v1/models")).status_code == 401
        key = {"Authorization": "Bearer k3y"}
        assert (await guarded.post("/v1/chat/completions", json=CHAT, headers=key)).is_success


def test_the_compose_service_reads_the_settings_file_without_its_secrets():
    compose = yaml.safe_load((Path(__file__).parents[2] / "docker/compose.yaml").read_text())
    service = compose["services"]["vllm"]
    assert service["env_file"] == compose["services"]["worker"]["env_file"]
    for name, field in Settings.model_fields.items():
        if "SecretStr" in str(field.annotation):
            assert service["environment"][f"LEMMABOT_{name.upper()}"] == ""
