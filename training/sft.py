"""Supervised training on verified decompositions and completions."""

import itertools
import json
import tempfile
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from model import parsing, prompts
from prover.errors import InputError
from settings.training import TrainSettings
from training import weights
from training.dataset import Conversation, Folder, read_pairs


def train(data: Folder, out: Path, settings: TrainSettings, adapter: Path | None = None) -> None:
    model, tokenizer = weights.load(settings, adapter)
    examples = pairs([data.decompositions, data.completions], tokenizer, settings, cache=out)
    if not len(examples):
        raise InputError(f"{data.path} has no pair of at most {settings.max_length} tokens.")
    weights.fit(trainer(model, tokenizer, examples, settings, out), out)


def trainer(
    model: Any, tokenizer: Any, examples: Dataset, settings: TrainSettings, out: Path
) -> SFTTrainer:
    config = SFTConfig(
        **weights.arguments(settings, out, per_step=settings.sft_examples),
        num_train_epochs=settings.sft_epochs,
        learning_rate=settings.sft_learning_rate,
        warmup_steps=0.05,
        max_length=None,
        completion_only_loss=True,
    )
    return SFTTrainer(model, config, train_dataset=examples, processing_class=tokenizer)


def pairs(files: list[Path], tokenizer: Any, settings: TrainSettings, *, cache: Path) -> Dataset:
    """The files' pairs as tokens, on disk. One that is too long is left out, never cut."""
    (folder := cache / "cache").mkdir(parents=True, exist_ok=True)
    kept = 0
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl", dir=folder) as rows:
        for pair in itertools.chain.from_iterable(map(read_pairs, files)):
            if len((row := encode(pair, tokenizer))["input_ids"]) <= settings.max_length:
                print(json.dumps(row), file=rows, flush=True)
                kept += 1
        return (
            Dataset.from_json(rows.name, cache_dir=str(folder)) if kept else Dataset.from_list([])
        )


def encode(pair: Conversation, tokenizer: Any) -> dict[str, list[int]]:
    """The prompt's tokens as a server makes them, then the reply's and the end of the turn.

    A proof that no model wrote has no reasoning. If the prompt asks for some, an empty block
    goes first and carries no loss, so that the model learns the proof and not to skip the block.
    """

    def tokens(text: str) -> list[int]:
        return list(tokenizer(text, add_special_tokens=False)["input_ids"])

    given = tokenizer.apply_chat_template(pair["prompt"], add_generation_prompt=True)["input_ids"]
    text = pair["completion"][0]["content"]
    if not parsing.has_reasoning(text):
        given += tokens(prompts.empty_reasoning(pair["prompt"]))
    reply = [*tokens(text), tokenizer.eos_token_id]
    return {"input_ids": given + reply, "labels": [-100] * len(given) + reply}
