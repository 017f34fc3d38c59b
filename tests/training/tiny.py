"""A random two-layer Qwen3 that can learn one short reply in seconds, and a server for it."""

import threading
from functools import cache
from pathlib import Path

import torch
from peft import PeftModel
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoTokenizer, PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM

from model import prompts
from training.local import LocalSampler

TEMPLATES = Path(__file__).parents[2] / "benchmarks" / "learning" / "templates"
CHAT = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


def create(folder):
    words = Tokenizer(models.BPE())
    words.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words.decoder = decoders.ByteLevel()
    text = prompts.edit("  sorry", "  omega") + " system user assistant theorem goal Nat by Prove"
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        special_tokens=["<end>", "<pad>"], initial_alphabet=alphabet, show_progress=False
    )
    words.train_from_iterator([text], trainer)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<end>", pad_token="<pad>", chat_template=CHAT
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "head_dim": 16, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 4}
    config = Qwen3Config(
        vocab_size=len(tokenizer), eos_token_id=0, pad_token_id=1, **sizes, **heads
    )
    model = Qwen3ForCausalLM(config)
    # LoRA leaves the output layer alone, which must be able to single out a token.
    model.lm_head.weight.data *= 15
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def serve(vllm, base):
    """Have the fake server answer with the real weights of whichever adapter is asked for."""
    lock = threading.Lock()

    @cache
    def sampler(adapter):
        model = Qwen3ForCausalLM.from_pretrained(base)
        model = PeftModel.from_pretrained(model, adapter) if adapter else model
        return LocalSampler(model, AutoTokenizer.from_pretrained(base), version="tiny")

    def reply(call):
        body = call.body
        with lock:
            chosen = sampler(vllm.adapters.get(body["model"]))
            return chosen.generate([body["messages"]], body["temperature"], body["max_tokens"])[0]

    vllm.reply = reply
