"""What SFT learns of a model's reasoning, and how it takes a damaged data set."""

import json
import re
import shutil

import pytest
from transformers import AutoTokenizer

from model import material
from model.joining import joined
from model.prompts import Mode, Prompts, transcript
from prover.errors import InputError
from prover.options import Options
from prover.run import prove
from settings.model import ModelSettings
from tests.fake_vllm import FakeVllm, edit
from tests.model.specs import LISTS, LISTS_PROOF
from training import pairs, sft, stage
from training.dataset import Folder, read_goals


def learned(pair, tokenizer):
    """The text that the model is given, and the text that carries a loss."""
    row = sft.encode(pair, tokenizer)
    given = row["labels"].count(-100)
    return tokenizer.decode(row["input_ids"][:given]), tokenizer.decode(row["labels"][given:-1])


def gist(prompt):
    """Without the premises: training keeps only the hole's, which hold nothing private."""
    return re.sub(r"(?s)likeliest first:\n```lean.*?```|\n", "", prompt)


async def test_the_models_own_replies_are_learned_with_their_prompts(lean_file, tiny_model):
    said = {}

    def reply(call):
        if call.mode == "decompose":
            text = call.split("exact (both xs).1", "both (xs : List Nat) : app xs [] = xs ∧ True")
        elif call.theorem[0] != "both":
            text = "No."
        elif call.mode == "prove":
            text = edit("  sorry", "  exact nonsense")
        else:
            text = edit("  exact nonsense", f"  {LISTS_PROOF}")
        said[gist(call.prompt)] = text
        return text

    plain = Options(builtin=False, material=material.gather)
    with FakeVllm(reply) as vllm:
        settings = ModelSettings(url=vllm.url, samples=1, passes=1, decompose_rounds=1)
        async with joined(plain, settings) as options:
            [result] = (await prove([lean_file(LISTS).path], options)).results
    kept = material.MATERIAL.validate_json(json.dumps(result.material[0]))
    found = list(pairs.from_proof(Prompts(), kept, result.proofs[0], {}))
    assert [pair.mode for pair in found] == [Mode.DECOMPOSE, Mode.FIX]
    for pair in found:
        assert said[gist(transcript(pair.prompt))] == pair.reply
        assert (
            learned(pair.conversation, AutoTokenizer.from_pretrained(tiny_model))[1] == pair.reply
        )


def test_a_proof_without_reasoning_puts_no_loss_on_skipping_it(data, tiny_model):
    tokenizer, problem = (
        AutoTokenizer.from_pretrained(tiny_model),
        next(read_goals(data.pool)).problem,
    )
    ends = {Mode.DECOMPOSE: "<reasoning>\n</reasoning>\n\n", Mode.FIX: "```reasoning\n```\n\n"}
    for mode, end in ends.items():
        pair = pairs.Pair(mode, Prompts().render(mode, problem), "code", frozenset())
        given, reply = learned(pair.conversation, tokenizer)
        assert given.endswith(f"assistant:{end}") and reply == "code"


@pytest.mark.parametrize(
    "name", ["decompose.jsonl", "complete.jsonl", "goals.jsonl", "summary.json"]
)
@pytest.mark.parametrize("keep", [0, 15, -9, None])
async def test_a_damaged_data_file_is_named_before_training(name, keep, retrainer, data, tmp_path):
    file = shutil.copytree(data.path, tmp_path / "data") / name
    if keep is None:
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:keep])
    with pytest.raises(InputError, match=f"({name}|no data set).*train export"):
        await stage.launch("sft", Folder.exported(file.parent), tmp_path / "sft", retrainer.train)


async def test_only_a_run_with_a_checkpoint_holds_its_folder(retrainer, data, tmp_path, capfd):
    mistyped = retrainer.train.model_copy(update={"base_model": str(tmp_path / "no" / "model")})
    with pytest.raises(stage.Crashed):
        await stage.launch("sft", data, tmp_path, mistyped)
    assert "Traceback" not in capfd.readouterr().err
    adapter = await stage.launch("sft", data, tmp_path, retrainer.train)
    assert stage.origin(adapter)["settings"]["base_model"] == retrainer.train.base_model
    shutil.rmtree(adapter)
    with pytest.raises(InputError, match="another model"):
        await stage.launch("sft", data, tmp_path, mistyped)
