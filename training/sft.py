"""Supervised training on verified decompositions and completions."""

from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from prover.errors import InputError
from training import weights
from training.dataset import Folder
from training.settings import TrainSettings


def train(data: Folder, out: Path, settings: TrainSettings, adapter: Path | None = None) -> None:
    model, tokenizer = weights.load(settings, adapter)
    examples = pairs([data.decompositions, data.completions], tokenizer, settings, cache=out)
    if not len(examples):
        raise InputError(f"{data.path} has no pair of at most {settings.max_length} tokens.")
    config = SFTConfig(
        **weights.arguments(settings, out, per_step=settings.sft_examples),
        num_train_epochs=settings.sft_epochs,
        learning_rate=settings.sft_learning_rate,
        warmup_steps=0.05,
        max_length=None,
        completion_only_loss=True,
    )
    trainer = SFTTrainer(model, config, train_dataset=examples, processing_class=tokenizer)
    weights.fit(trainer, out)


def pairs(files: list[Path], tokenizer: Any, settings: TrainSettings, *, cache: Path) -> Dataset:
    """The files' pairs as tokens, on disk. One that is too long is left out, never cut."""
    if not (filled := [str(file) for file in files if file.stat().st_size]):
        return Dataset.from_list([])
    rows = Dataset.from_json(filled, cache_dir=str(cache / "cache"))
    encoded = rows.map(encode, fn_kwargs={"tokenizer": tokenizer}, remove_columns=rows.column_names)
    limit = settings.max_length
    return encoded.filter(lambda row: len(row["input_ids"]) <= limit)


def encode(pair: dict[str, Any], tokenizer: Any) -> dict[str, list[int]]:
    """The prompt's tokens as a server makes them, then the reply's and the end of the turn."""
    prompt = tokenizer.apply_chat_template(pair["prompt"], add_generation_prompt=True)["input_ids"]
    text = pair["completion"][0]["content"]
    reply = [*tokenizer(text, add_special_tokens=False)["input_ids"], tokenizer.eos_token_id]
    return {"input_ids": prompt + reply, "labels": [-100] * len(prompt) + reply}
