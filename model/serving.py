"""The command line and environment with which vLLM serves the model and its adapters."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from model.client import DEFAULT_WINDOW
from prover.errors import InputError, InstallError
from settings.model import DEFAULT_MODEL, MAX_LORA_RANK, ModelSettings

GUARD = "lemmabot_guard.OnlyTheApi"
LOOPBACK = ("127.0.0.1", "::1", "localhost")


def vllm_command(
    settings: ModelSettings, *, host: str, port: int, extra: Sequence[str] = ()
) -> tuple[list[str], dict[str, str]]:
    """The arguments of `vllm`, and the variables to add to its environment."""
    if host not in LOOPBACK and not settings.api_key:
        raise InputError(
            f"Anyone who can reach {host} could load adapters. Set LEMMABOT_MODEL_API_KEY."
        )
    if any(option.startswith("--grpc") for option in extra):
        raise InputError("vLLM's gRPC server has no API key, so `models serve` does not start it.")
    arguments = [
        *("serve", settings.name or DEFAULT_MODEL),
        *("--max-model-len", str(settings.window or DEFAULT_WINDOW)),
        *("--generation-config", "vllm", "--enable-prefix-caching", "--enable-lora"),
        *("--max-lora-rank", str(MAX_LORA_RANK), "--max-loras", "4", "--max-cpu-loras", "16"),
        *extra,
        # Last, so that no other option replaces them.
        *("--host", host, "--port", str(port), "--middleware", GUARD),
    ]
    folders = [str(Path(__file__).with_name("guard")), os.environ.get("PYTHONPATH")]
    variables = {
        "PYTHONPATH": os.pathsep.join(filter(None, folders)),
        "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1",
        "VLLM_NO_USAGE_STATS": "1",
        "VLLM_USE_RUST_FRONTEND": "0",  # It runs no Python middleware.
    }
    if settings.api_key:  # Not as an argument, which every user of the machine can read.
        variables["VLLM_API_KEY"] = settings.api_key.get_secret_value()
    return arguments, variables


def find_vllm() -> str:
    """The `vllm` program. Raises `InstallError`, naming all that is missing, if it cannot serve."""
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    program, missing = shutil.which("vllm", path=path), []
    if not program:
        missing.append("vLLM is not installed: install lemmabot with its `gpu` extra, on Linux.")
    if not any(map(_answers, ("nvidia-smi", "rocm-smi"))):
        missing.append("No GPU was found: neither nvidia-smi nor rocm-smi runs.")
    if missing or not program:
        advice = "--model-url takes any OpenAI-compatible server, also on another machine."
        raise InstallError(" ".join([*missing, advice]))
    return program


def _answers(program: str) -> bool:
    found = shutil.which(program)
    return found is not None and subprocess.run([found], capture_output=True).returncode == 0
