"""A benchmark's plot."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cli.bench.runs import Run
from cli.bench.summary import grouped
from prover.results import Status


def solved_against_time(runs: Sequence[Run], file: Path) -> None:
    """A panel for each suite and a line for each prover, averaged over the samples."""
    suites = grouped(runs, lambda run: run.suite)
    figure = Figure(figsize=(5.5 * len(suites), 4), layout="constrained")
    proofs = (run.seconds for run in runs if run.status == Status.PROVED)
    end = max(1, *(run.budget for run in runs), *proofs)
    panels = figure.subplots(1, len(suites), squeeze=False)[0]
    for axes, (suite, of_suite) in zip(panels, suites.items(), strict=True):
        tasks = len({run.task for run in of_suite})
        for prover, group in grouped(of_suite, lambda run: run.prover).items():
            times = sorted(run.seconds for run in group if run.status == Status.PROVED)
            solved = [count * tasks / len(group) for count in range(len(times) + 1)]
            axes.step([0, *times, end], [*solved, solved[-1]], where="post", label=prover)
        axes.set_title(f"{suite} ({tasks} tasks)", parse_math=False)
        axes.set(xlabel="Seconds on one core", ylabel="Tasks proved")
        axes.set(xlim=(0, end), ylim=(0, tasks * 1.02))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
    panels[0].legend(frameon=False)
    figure.savefig(file, dpi=150)
