"""The GPU memory that training takes, with random weights of the 8B model's shape.

`python -m benchmarks.card [GIB]` holds itself to a card of that size. vLLM is not started: its
share is claimed as one block, as it is when vLLM wakes.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast, Qwen3Config

from model.prompts import Message
from settings.model import ModelSettings
from settings.training import TrainSettings
from training import pairs, rl, sft, weights
from training.grpo import ReplayTrainer
from training.local import LocalSampler
from training.memory import GIB, Footprint

SETTINGS = TrainSettings(
    rollouts="transformers", rl_steps=1, rl_prompts=1, rl_group=4, rl_minibatch=2, sft_examples=1
)
PAIR = {
    "input_ids": [2] * SETTINGS.max_length,
    "labels": [-100] * pairs.PROMPT_TOKENS + [2] * (SETTINGS.max_length - pairs.PROMPT_TOKENS),
}


def base_model() -> Any:
    config = Qwen3Config(
        vocab_size=151_936,
        hidden_size=4096,
        intermediate_size=12_288,
        num_hidden_layers=36,
        num_attention_heads=32,
        num_key_value_heads=8,
        head_dim=128,
        max_position_embeddings=40_960,
    )
    return AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)


def word_tokenizer() -> Any:
    words = Tokenizer(models.WordLevel({"<end>": 0, "<pad>": 1, "a": 2}, unk_token="a"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    return PreTrainedTokenizerFast(
        tokenizer_object=words,
        eos_token="<end>",
        pad_token="<pad>",
        chat_template="{{ messages[0].content }}",
    )


class LongestRollouts(ReplayTrainer):
    def _generate_single_turn(self, prompt_ids: list[list[int]], *_: Any) -> Any:
        return (
            [torch.randint(2, 9999, [SETTINGS.rl_tokens]).tolist() for _ in prompt_ids],
            None,
            None,
        )


def measure(name: str, work: Callable[[], object]) -> None:
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    started = time.monotonic()
    work()
    peak, seconds = torch.cuda.max_memory_allocated() / GIB, time.monotonic() - started
    print(f"| {name} | {peak:.1f} GiB | {seconds:.0f} s |", flush=True)


def main(out: Path, card: int) -> None:
    # The CUDA context lies outside torch's allocator.
    torch.cuda.set_per_process_memory_fraction((card - GIB) / weights.card())
    with torch.device("cuda"):
        model = weights.adapted(base_model(), SETTINGS)
    tokenizer, size, longest = word_tokenizer(), Footprint.of(model), rl.longest(SETTINGS)
    share = size.vllm_share(card, longest)
    print(
        f"{card / GIB:.1f} GiB: vLLM gets {share:.0%}, for {size.rollouts(card, longest)} rollouts"
    )

    def reward(completions: list[str], **_: Any) -> list[float]:
        return [n / len(completions) for n in range(len(completions))]

    trainer = LongestRollouts(
        model,
        reward,
        rl.configure(SETTINGS, ModelSettings(), out / "rl", size),
        Dataset.from_dict({"prompt": ["a " * pairs.PROMPT_TOKENS]}),
        processing_class=tokenizer,
        replay=lambda: PAIR,
        replay_weight=SETTINGS.replay_weight,
    )
    measure("An RL step: 4 rollouts, each with a replayed pair", trainer.train)
    measure("vLLM awake", lambda: torch.empty(int(share * card), dtype=torch.uint8, device="cuda"))
    # A prompt that fills the window takes more than one that grows to it.
    prompts = [[Message(role="user", content="a " * (longest - 8))]] * size.samples(card, longest)
    sampler = LocalSampler(model, tokenizer, version="student")
    measure(f"{len(prompts)} completions at once", lambda: sampler.generate(prompts, 1, 8))
    examples = Dataset.from_list([PAIR])
    measure("SFT", sft.trainer(model, tokenizer, examples, SETTINGS, out / "sft").train)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(float(sys.argv[1]) * GIB) if sys.argv[1:] else weights.card())
