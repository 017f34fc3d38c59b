"""What both trainers share: the model with its adapter, the run's folder, and common arguments."""

import os
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, Trainer, set_seed

from prover.errors import InputError
from settings.training import TrainSettings

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def uses_bf16(settings: TrainSettings) -> bool:
    return settings.precision == "bf16" or (settings.precision == "auto" and on_gpu())


def on_gpu() -> bool:
    return bool(torch.cuda.is_available())


def card() -> int:
    """The bytes of this process's GPU. Raises `InputError` if it has none."""
    if not on_gpu():
        raise InputError("No GPU was found. Set LEMMABOT_TRAIN_ROLLOUTS=transformers.")
    return int(torch.cuda.get_device_properties(PartialState().device).total_memory)


def load(settings: TrainSettings, adapter: Path | None = None) -> tuple[Any, Any]:
    """The base model with a trainable adapter, new unless one is given, and its tokenizer."""
    set_seed(settings.seed)
    if adapter and not (adapter / "adapter_config.json").is_file():
        raise InputError(f"{adapter} holds no adapter.")
    dtype = torch.bfloat16 if uses_bf16(settings) else torch.float32
    try:
        tokenizer = AutoTokenizer.from_pretrained(settings.base_model)
        base = AutoModelForCausalLM.from_pretrained(settings.base_model, dtype=dtype)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot load the model {settings.base_model}: {cause}") from None
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    if adapter:
        return PeftModel.from_pretrained(base, adapter, is_trainable=True), tokenizer
    return adapted(base, settings), tokenizer


def adapted(base: Any, settings: TrainSettings) -> Any:
    """`base` with a new adapter: plain LoRA on the linear layers, which is what vLLM can load."""
    rank = settings.lora_rank
    lora = LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    return get_peft_model(base, lora)


def arguments(settings: TrainSettings, out: Path, *, per_step: int) -> dict[str, Any]:
    """For steps of `per_step` sequences, however many devices share them."""
    at_once = settings.batch_size * PartialState(cpu=not on_gpu()).num_processes
    if per_step % at_once:
        raise InputError(
            f"A step's {per_step} sequences cannot be split into batches of {at_once}. "
            "Change LEMMABOT_TRAIN_BATCH_SIZE or the number of devices."
        )
    os.environ["TENSORBOARD_LOGGING_DIR"] = str(out / "tensorboard")
    return {
        "output_dir": str(out / "checkpoints"),
        "per_device_train_batch_size": settings.batch_size,
        "gradient_accumulation_steps": per_step // at_once,
        "bf16": uses_bf16(settings),
        "use_cpu": not on_gpu(),
        "activation_checkpointing": on_gpu(),
        "ddp_find_unused_parameters": False,
        "save_steps": settings.save_steps,
        "save_total_limit": 2,
        "logging_steps": 1,
        "report_to": "tensorboard",
        "seed": settings.seed,
    }


def last_checkpoint(out: Path) -> Path | None:
    """The newest checkpoint that was written to its end."""
    whole = (out / "checkpoints").glob("checkpoint-*/trainer_state.json")
    return max((f.parent for f in whole), key=lambda f: int(f.name.split("-")[1]), default=None)


def fit(trainer: Trainer, out: Path) -> None:
    """Train from the last checkpoint. `out/adapter` appears only when it is whole."""
    checkpoint = last_checkpoint(out)
    trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    trainer.save_model(str(out / "unfinished"))
    if trainer.is_world_process_zero():
        trainer.state.save_to_json(str(out / "history.json"))
        (out / "unfinished").rename(out / "adapter")
