"""A benchmark's figures, as Markdown tables."""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from cli.bench.runs import ERROR, Run
from prover.results import Status
from prover.search.statements import MAX_LINES


def grouped(runs: Iterable[Run], by: Callable[[Run], str]) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[by(run)].append(run)
    return groups


def pass_at(k: int, *, runs: int, proofs: int) -> float:
    """The chance that `k` of a task's runs, drawn at random, hold a proof (Chen et al., 2021)."""
    k = min(k, runs)
    return 1 - math.comb(runs - proofs, k) / math.comb(runs, k)


def auroc(cases: Sequence[tuple[float, bool]]) -> float | None:
    """The chance that a positive case outscores a negative one, a tie counting half."""
    positive = [score for score, outcome in cases if outcome]
    negative = sorted(score for score, outcome in cases if not outcome)
    if not positive or not negative:
        return None
    wins = sum(bisect_left(negative, score) + bisect_right(negative, score) for score in positive)
    return wins / (2 * len(positive) * len(negative))


def tables(runs: Sequence[Run]) -> str:
    """What was solved, how it reads, and what the moves of the first prover did."""
    return "\n".join(filter(None, (_solved(runs), readability(runs), moves(runs))))


def _solved(runs: Sequence[Run]) -> str:
    samples = 1 + max(run.seed for run in runs)
    ks = sorted({*(2**n for n in range(samples.bit_length())), samples})
    head = ["Suite", "Prover", "Tasks", *(f"pass@{k}" for k in ks), "Refuted", "Errors"]
    head += ["Median seconds", "Median lines", "AUROC of S"]
    rows = []
    for suite, of_suite in grouped(runs, lambda run: run.suite).items():
        for prover, group in grouped(of_suite, lambda run: run.prover).items():
            rows.append([suite.replace("|", "\\|"), prover, *_figures(group, ks)])
    note = f"{runs[0].budget:g} s and one core a task. Medians are of the proofs."
    return f"{_markdown(head, rows)}\n{note}\n"


def readability(runs: Sequence[Run]) -> str:
    """A table of how each prover's proofs and open results read."""
    head = ["Prover", "Proofs with `rename_i` or a `simp_all` that leaves goals"]
    head += ["Open results with progress", "Open results that restate their goal"]
    head += [f"Open lemmas within {MAX_LINES} lines"]
    pairs = [("fragile", "proofs"), ("progress", "open"), ("restated", "open"), ("short", "lemmas")]
    rows = []
    for prover, group in grouped(runs, lambda run: run.prover).items():
        if total := sum((Counter(run.quality) for run in group), Counter[str]()):
            rows.append([prover, *(_share(total[part], total[whole]) for part, whole in pairs)])
    return _markdown(head, rows)


def moves(runs: Sequence[Run]) -> str:
    """A table of the first prover's moves: how many proofs have each, and the time that it took."""
    proofs: Counter[str] = Counter()
    seconds: defaultdict[str, float] = defaultdict(float)
    for run in (run for run in runs if run.prover == runs[0].prover):
        proofs.update(run.move_proofs)
        for move, spent in run.move_seconds.items():
            seconds[move] += spent
    total = sum(seconds.values()) or 1
    rows = [
        [f"`{move}`", str(proofs[move]), f"{seconds[move]:.1f}", f"{seconds[move] / total:.1%}"]
        for move in sorted({*proofs, *seconds}, key=lambda move: (-seconds[move], move))
    ]
    return _markdown([f"Move of {runs[0].prover}", "Proofs", "Seconds", "Share of the time"], rows)


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({round(100 * part / whole, 1):g}%)" if whole else ""


def _markdown(head: list[str], rows: list[list[str]]) -> str:
    """A table, or the empty string if there are no rows."""
    lines = [head, ["---"] * len(head), *rows] if rows else []
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _figures(runs: list[Run], ks: list[int]) -> list[str]:
    tasks = [[run.status for run in group] for group in grouped(runs, lambda r: r.task).values()]
    solved = [
        sum(pass_at(k, runs=len(task), proofs=task.count(Status.PROVED)) for task in tasks)
        for k in ks
    ]
    proofs = [run for run in runs if run.status == Status.PROVED]
    cases = [case for run in runs for case in run.decompositions]
    area = auroc(cases)
    return [
        str(len(tasks)),
        *(f"{round(count, 1):g} ({count / len(tasks):.0%})" for count in solved),
        str(sum(Status.REFUTED in task for task in tasks)),
        str(sum(run.status == ERROR for run in runs)),
        f"{statistics.median(run.seconds for run in proofs):.1f}" if proofs else "",
        f"{statistics.median(run.lines_added for run in proofs):g}" if proofs else "",
        "" if area is None else f"{area:.3f} (n = {len(cases)})",
    ]
