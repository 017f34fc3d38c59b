"""SFT, then RL with each of two rewards, on SmolLM2-135M and one core. Run it again to resume."""

import asyncio
import itertools
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from benchmarks.learning import report, specs
from model.prompts import Mode, Prompts
from prover.options import Options
from prover.refuter import Trial
from prover.results import Status
from prover.search import checker
from settings.model import ModelSettings
from settings.server import Settings
from settings.training import TrainSettings
from store.learning import Audience
from training import rl, sft, weights
from training.collect import collect
from training.cycle import Retrainer
from training.dataset import GOAL, Folder, read_goals
from training.local import LocalSampler
from training.rebuild import Rebuilder
from training.reward import Judge

SEEN, UNSEEN = list(specs.generate(84)), list(specs.generate(24, unseen=True))
TRAIN = TrainSettings(
    base_model="HuggingFaceTB/SmolLM2-135M-Instruct",
    held_out=0.25,
    save_steps=1,
    sft_epochs=1,
    sft_examples=2,
    sft_learning_rate=1.5e-3,
    rl_steps=8,
    rl_prompts=4,
    rl_group=4,
    rl_minibatch=8,
    rl_tokens=140,
    rl_learning_rate=1e-4,
    new_lemmas=0,
)
MODEL = ModelSettings(templates=Path(__file__).with_name("templates"))
FOREVER = 86_400

Stage = tuple[Path, Callable[[], object]]


class Patient(checker.Checker):
    """Runs all of a lemma's trials however busy the machine is, so that S is repeatable."""

    async def test(self, goals: Sequence[str], **limits: Any) -> list[Trial]:
        limits["milliseconds"] = 200_000
        return await super().test(goals, **limits)


async def gather(folder: Path, chosen: list[specs.Spec], held_out: float) -> None:
    """Prove the specs with their reference proofs, and export them to `folder`/data."""
    folder.mkdir(parents=True, exist_ok=True)
    retrainer = Retrainer.open(Settings.load(data_dir=folder))
    retrainer = replace(
        retrainer, model=MODEL, train=TRAIN.model_copy(update={"held_out": held_out})
    )
    (file := folder / "Specs.lean").write_text("\n".join(s.text for s in chosen), encoding="utf-8")
    options = Options(budget=FOREVER, builtin=False, policies=[specs.Reference(chosen)])
    async for _, found in collect(retrainer.store, [file], Audience(), options):
        if isinstance(found, str) or any(r.status is not Status.PROVED for r in found.results):
            sys.exit(f"A reference proof in {file} failed: {found}")
    data = retrainer.export(Audience(), folder / "whole")
    # Only decompositions are measured, so RL draws no lemma, and few completions are learned.
    roots = [GOAL.dump_json(goal) + b"\n" for goal in read_goals(data.pool) if not goal.is_lemma]
    data.pool.write_bytes(b"".join(roots))
    data.completions.write_bytes(b"".join(data.completions.read_bytes().splitlines(True)[::8]))
    data.path.rename(folder / "data")


def judge(data: Folder, credit: float) -> Judge:
    rebuilder = Rebuilder(data, Settings.load(data_dir=data.path.parent), jobs=1, checker=Patient)
    return Judge(rebuilder, credit=credit, seconds=FOREVER, prover=specs.Induction(SEEN + UNSEEN))


async def measure(data: Folder, settings: TrainSettings, adapter: Path, out: Path) -> None:
    """Judge one decomposition of each held-out goal."""
    model, tokenizer = weights.load(settings, adapter)
    sampler = LocalSampler(model.merge_and_unload(), tokenizer, version="local")
    goals, templates = list(read_goals(data.held_out)), Prompts(MODEL.templates)
    prompts = [templates.render(Mode.DECOMPOSE, goal.problem) for goal in goals]
    replies = sampler.generate(prompts, MODEL.decompose_temperature, settings.rl_tokens)
    judging, rows = judge(data, credit=1), []
    async with judging.rebuilder:
        for goal, reply in zip(goals, replies, strict=True):
            judged = await judging.one(goal, reply)
            facts = {name: getattr(judged.attempt, name) for name in ("valid", "error", "score")}
            rows.append({"goal": goal.declaration, "reply": reply, "proved": judged.proved} | facts)
    out.write_text(json.dumps(rows))


def stages(folder: Path, seed: int) -> Iterator[Stage]:
    """What one seed makes, each with the function that makes it."""
    settings, home = TRAIN.model_copy(update={"seed": seed}), folder / f"seed-{seed}"
    data, tuned = Folder(folder / "seen" / "data"), home / "sft" / "adapter"
    yield tuned, partial(sft.train, data, tuned.parent, settings)
    for name, credit in report.RUNS.items():
        adapter = home / name / "adapter"
        if credit is not None:
            judging, pairs = judge(data, credit), settings.model_copy(update={"batch_size": 2})
            yield adapter, partial(rl.train, data, adapter.parent, pairs, MODEL, judging, tuned)
        for part in report.PARTS:
            out = home / name / f"{part}.json"
            yield out, partial(measure, Folder(folder / part / "data"), settings, adapter, out)


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    checker.MILLISECONDS_PER_HEARTBEAT = 100  # Only heartbeats may end a check.
    exports: list[Stage] = [
        (folder / "seen" / "data", partial(gather, folder / "seen", SEEN, TRAIN.held_out)),
        (folder / "unseen" / "data", partial(gather, folder / "unseen", UNSEEN, 1)),
    ]
    for product, make in itertools.chain(exports, *(stages(folder, seed) for seed in range(3))):
        if not product.exists():
            before = time.process_time()
            if asyncio.iscoroutine(work := make()):
                asyncio.run(work)
            print(f"{product}: {time.process_time() - before:.0f} s of CPU in Python", flush=True)
    report.show(folder)


main(Path(sys.argv[1]).resolve())
