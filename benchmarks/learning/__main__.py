"""Collect, export, SFT, RL and evaluation with SmolLM2-135M on one core. Run it again to resume."""

import asyncio
import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from benchmarks.learning import report, specs
from model.settings import ModelSettings
from prover.options import Options
from prover.refuter import Trial
from prover.results import Status
from prover.search.checker import Checker
from store.database import Store
from store.learning import Audience
from store.settings import Settings
from training import evaluation, reward, rl, sft, weights
from training.collect import collect
from training.cycle import School
from training.dataset import Folder
from training.lab import Lab
from training.local import LocalSampler
from training.settings import TrainSettings

SPECS = list(specs.generate(180))
FILES = 6
TRAIN = TrainSettings(
    base_model="HuggingFaceTB/SmolLM2-135M-Instruct",
    precision="bf16",
    held_out=0.33,
    save_steps=2,
    sft_epochs=1,
    sft_examples=4,
    sft_learning_rate=1.5e-3,
    rl_steps=14,
    rl_prompts=4,
    rl_group=4,
    rl_tokens=150,
    rl_learning_rate=1e-4,
    batch_size=2,
    new_lemmas=2,
    teacher_seconds=10,
)
MODEL = ModelSettings(
    templates=Path(__file__).with_name("templates"),
    samples=1,
    passes=1,
    fixes=0,
    decompose_rounds=1,
    complete_rounds=1,
    decompose_tokens=TRAIN.rl_tokens,
    complete_tokens=60,
)


class Patient(Checker):
    """Runs all of a lemma's trials however busy the machine is, so that S is repeatable."""

    async def test(self, goals: Sequence[str], **limits: Any) -> list[Trial]:
        limits["milliseconds"] = 20_000
        return await super().test(goals, **limits)


async def gather(school: School, folder: Path) -> None:
    (lean := folder / "specs").mkdir(exist_ok=True)
    for n in range(FILES):
        text = "\n".join(spec.text for spec in SPECS[n::FILES])
        (lean / f"Specs{n}.lean").write_text(text, encoding="utf-8")
    options = Options(budget=3600, builtin=False, policies=[specs.Reference(SPECS)])
    async for file, found in collect(school.store, [lean], Audience(), options):
        if isinstance(found, str) or any(r.status is not Status.PROVED for r in found.results):
            sys.exit(f"A reference proof in {file} failed: {found}")
    school.export(Audience(), folder / "data")


async def measure(lab: Lab, data: Folder, adapter: Path | None) -> list[dict[str, Any]]:
    """One search for each held-out goal: a decomposition, then a completion for each open goal."""
    model, tokenizer = weights.load(TRAIN, adapter)
    sampler = LocalSampler(model.merge_and_unload(), tokenizer, version="local", batch_size=64)
    goals, rows = evaluation.held_out(data, TRAIN), []
    accumulating = {f"{spec.name}_spec" for spec in SPECS if spec.accumulates}
    async with lab:
        results = await evaluation.attempt(lab, goals, sampler, MODEL, seconds=86_400)
        for goal, result in zip(goals, results, strict=True):
            assert result
            reply = result.attempts[0].reply or ""
            first = (await reward.judge(lab, goal, reply)).attempt
            # The reference lemma that generalises is the only one with a second variable.
            rows.append(
                {
                    "goal": goal.declaration,
                    "reply": reply,
                    "valid": first.valid,
                    "error": first.error,
                    "score": first.score,
                    "proved": result.status is Status.PROVED,
                    "accumulates": goal.declaration in accumulating,
                    "generalises": any(lemma.signature.count(" : ") > 2 for lemma in first.lemmas),
                }
            )
    return rows


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    folder.mkdir(parents=True, exist_ok=True)
    settings, data = Settings.load(data_dir=folder), Folder(folder / "data")
    store = Store(f"sqlite:///{folder / 'lemmabot.db'}")
    store.migrate()

    def lab() -> Lab:
        return Lab(data, settings, jobs=FILES, checker=Patient)

    def evaluate(name: str, adapter: Path | None) -> None:
        (folder / f"{name}.json").write_text(json.dumps(asyncio.run(measure(lab(), data, adapter))))

    tuned, reinforced = folder / "sft" / "adapter", folder / "rl" / "adapter"
    stages: dict[Path, Callable[[], None]] = {
        data.summary: lambda: asyncio.run(gather(School(store, settings, MODEL, TRAIN), folder)),
        tuned: lambda: sft.train(data, tuned.parent, TRAIN),
        folder / "sft.json": lambda: evaluate("sft", tuned),
        folder / "base.json": lambda: evaluate("base", None),
        reinforced: lambda: rl.train(data, reinforced.parent, TRAIN, MODEL, lab(), tuned),
        folder / "rl.json": lambda: evaluate("rl", reinforced),
    }
    for product, make in stages.items():
        if not product.exists():
            before = time.process_time()
            make()
            print(f"{product}: {time.process_time() - before:.0f} s of CPU in Python", flush=True)
    report.show(folder)


main(Path(sys.argv[1]).resolve())
