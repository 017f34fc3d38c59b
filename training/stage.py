"""One training run, in a process of its own: `python -m training.stage sft|rl DATA OUT [FROM]`."""

import asyncio
import importlib.util
import json
import os
import signal
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from prover.errors import InputError, InstallError, LemmabotError
from settings.model import ModelSettings
from settings.server import Settings
from settings.training import TrainSettings
from training.dataset import Folder

Stage = Literal["sft", "rl"]


class Crashed(LemmabotError):
    """The training process failed. It has said why on standard error."""


def require_packages() -> None:
    if not all(map(importlib.util.find_spec, ("torch", "trl", "peft"))):
        raise InstallError("Training needs lemmabot's `train` extra, or on a GPU its `gpu` extra.")


async def launch(
    stage: Stage, data: Folder, out: Path, settings: TrainSettings, start: Path | None = None
) -> Path:
    """Train, or go on from `out`'s last checkpoint, and return the adapter's folder."""
    require_packages()
    data.check()
    _claim(out, data, settings, start)
    if (out / "adapter").exists():
        return out / "adapter"
    command = [sys.executable, "-P", "-m"]
    if config := settings.accelerate_config:
        command += ["accelerate.commands.launch", "--config_file", str(config), "-m"]
    command += ["training.stage", stage, str(data.path), str(out)]
    if start:
        command.append(str(start))
    variables = {"LEMMABOT_TRAIN_BASE_MODEL": settings.base_model, "HF_HUB_DISABLE_TELEMETRY": "1"}
    child = await asyncio.create_subprocess_exec(
        *command, env=os.environ | variables, stdout=sys.__stderr__, process_group=0
    )
    try:
        if code := await child.wait():
            raise Crashed(f"The {stage} stage ended with status {code}. Its checkpoints are kept.")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGTERM)
    return out / "adapter"


def origin(adapter: Path) -> dict[str, Any]:
    """The data set's summary and the settings that an adapter was trained with."""
    try:
        return dict(json.loads((adapter.parent / "origin.json").read_text()))
    except FileNotFoundError:
        raise InputError(f"{adapter} is not an adapter that `lemmabot train` wrote.") from None


def _claim(out: Path, data: Folder, settings: TrainSettings, start: Path | None) -> None:
    """Record what `out` is trained on, and refuse to mix it with anything else."""
    summary = data.facts()
    if start and (seen := origin(start)["data"]["audience"]) not in ("public", summary["audience"]):
        raise InputError(
            f"{start} saw {seen} code, so it cannot start a {summary['audience']} model."
        )
    record = out / "origin.json"
    # A run that failed before its first checkpoint left nothing to mix with.
    if record.exists() and ((out / "adapter").exists() or any(out.glob("checkpoints/*/*"))):
        earlier = json.loads(record.read_text())
        if (earlier["data"], earlier["settings"]["base_model"]) != (summary, settings.base_model):
            raise InputError(
                f"{out} holds a run on other data or another model. Choose a new folder."
            )
        if (out / "adapter").exists() and earlier["settings"] != settings.as_json():
            raise InputError(
                f"{out} holds a finished run with other settings. Choose a new folder."
            )
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    record.write_text(json.dumps({"data": summary, "settings": settings.as_json()}, indent=2))


def main(stage: str, data: str, out: str, start: str | None = None) -> None:
    from training import rl, sft
    from training.rebuild import Rebuilder
    from training.reward import Judge

    folder, adapter = Folder.exported(Path(data)), Path(start) if start else None
    settings = TrainSettings.load()
    # A run outlives a worker that is killed outright. The next one waits for it here.
    with FileLock(Path(out, "lock")) if os.environ.get("RANK", "0") == "0" else nullcontext():
        if Path(out, "adapter").exists():
            return
        if stage == "sft":
            sft.train(folder, Path(out), settings, adapter)
        else:
            rebuilder = Rebuilder(folder, Settings.load(), jobs=settings.lean_jobs)
            judge = Judge(rebuilder, credit=settings.proof_credit, seconds=settings.proof_seconds)
            serving = ModelSettings.load()
            rl.train(folder, Path(out), settings, serving, judge, adapter)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except LemmabotError as error:
        sys.exit(f"lemmabot: {error}")
