"""Rates with 95% intervals, from the files that a run leaves."""

import json
import math
import random
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Z = 1.96


def rate(flags: Sequence[bool]) -> str:
    """With Wilson's interval."""
    n, p = len(flags), statistics.fmean(flags)
    middle = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return f"{sum(flags)}/{n}, {p:.0%} ({abs(middle - half):.0%} to {middle + half:.0%})"


def mean(values: Sequence[float]) -> str:
    """With the percentile bootstrap's interval."""
    chance = random.Random(0)
    means = sorted(statistics.fmean(chance.choices(values, k=len(values))) for _ in range(4000))
    return f"{statistics.fmean(values):.3f} ({means[100]:.3f} to {means[-101]:.3f})"


def show(folder: Path) -> None:
    runs: dict[str, list[dict[str, Any]]] = {
        name: json.loads(file.read_text())
        for name in ("base", "sft", "rl")
        if (file := folder / f"{name}.json").exists()
    }
    print("| Model | Valid replies | Mean S | Proved | Generalising replies |")
    print("| --- | --- | --- | --- | --- |")
    for name, rows in runs.items():
        cells = [
            rate([row["valid"] for row in rows]),
            mean([row["score"] for row in rows]),
            rate([row["proved"] for row in rows]),
            rate([row["generalises"] for row in rows if row["accumulates"]]),
        ]
        print(f"| {name} | {' | '.join(cells)} |")
    if "rl" in runs:
        gains = [b["score"] - a["score"] for a, b in zip(runs["sft"], runs["rl"], strict=True)]
        print(f"\nS after RL less S before, goal by goal: {mean(gains)}")
        steps = json.loads((folder / "rl" / "history.json").read_text())["log_history"]
        dropped = [step["groups_dropped"] for step in steps if "groups_dropped" in step]
        flat = [step["frac_reward_zero_std"] for step in steps if "groups_dropped" in step]
        print(f"Groups dropped: {statistics.fmean(dropped):.0%} over {len(dropped)} steps")
        print(f"Groups whose rewards were all equal: {statistics.fmean(flat):.0%}")
