"""Running provers on tasks, and the log that lets a benchmark resume."""

import asyncio
import contextlib
import hashlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cli import flags
from cli.bench import quality
from cli.bench.tasks import Task
from prover.errors import InputError
from prover.lean.process import Child, Command, Finished, Limits
from prover.lean.project import Runner
from prover.results import Status
from prover.run import stored

ERROR = "error"
_GRACE_SECONDS = 60


@dataclass(frozen=True)
class Prover:
    name: str
    flags: tuple[str, ...] | None
    """For `lemmabot prove`. None stands for the stock tactics."""

    def arguments(self, file: Path, *, budget: float, seed: int) -> list[str]:
        if self.flags is None:
            return ["cli.bench.stock", str(file), str(budget)]
        fixed = ["--write", "--json", "--trees", "--jobs=1", f"--budget={budget}", f"--seed={seed}"]
        return ["cli", "prove", str(file), *fixed, *self.flags]


LEMMABOT = Prover("lemmabot", ())
UNDECOMPOSED = Prover("lemmabot, decomposition off", ("--no-decompose",))
STOCK = Prover("stock tactics", None)


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    tasks: Sequence[Task]
    provers: Sequence[Prover]
    samples: int
    budget: float
    project: Path | None

    def entries(self) -> Iterator[tuple[str, Task, Prover, int]]:
        """The runs to make. A run's key covers all that decides it, but not lemmabot's version."""
        for seed in range(self.samples):
            for task in self.tasks:
                for prover in self.provers:
                    if seed == 0 or prover.flags is not None:
                        identity = repr((task, prover, seed, float(self.budget), self.project))
                        yield hashlib.sha256(identity.encode()).hexdigest()[:16], task, prover, seed


@dataclass(kw_only=True)
class Run:
    key: str
    suite: str
    task: str
    prover: str
    seed: int
    budget: float
    status: str = ERROR
    seconds: float = 0
    """Of the whole process: start-up and the gate included."""
    lines_added: int = 0
    reason: str | None = None
    decompositions: list[tuple[float, bool]] = field(default_factory=list)
    """The score of each, and whether it was finished."""
    proved_text: str | None = None
    quality: dict[str, int] = field(default_factory=dict)
    """The figures of `quality.counts`."""
    move_proofs: dict[str, int] = field(default_factory=dict)
    move_seconds: dict[str, float] = field(default_factory=dict)


async def complete(benchmark: Benchmark, out: Path, *, jobs: int) -> list[Run]:
    """Make the runs that `out` lacks or that ended in an error, and return all of them."""
    await Runner.at((benchmark.project or Path(tempfile.gettempdir())).resolve())
    entries = list(benchmark.entries())
    with _exclusive(out) as log:
        runs = _logged(log)
        missing = [e for e in entries if e[0] not in runs or runs[e[0]].status == ERROR]
        queue, count = iter(missing), len(entries) - len(missing)

        async def work(core: int) -> None:
            nonlocal count
            for entry in queue:
                run = runs[entry[0]] = await _run(benchmark, *entry, core=core)
                with log.open("a") as stream:
                    print(json.dumps(asdict(run)), file=stream)
                count += 1
                outcome = f"{run.status}, {run.seconds:.1f} s"
                outcome += f": {run.reason}" if run.status == ERROR else ""
                print(
                    f"[{count}/{len(entries)}] {run.task}, {run.prover}: {outcome}", file=sys.stderr
                )

        await asyncio.gather(*map(work, flags.cores()[:jobs]))
    return [runs[key] for key, *_ in entries]


@contextlib.contextmanager
def _exclusive(out: Path) -> Iterator[Path]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another benchmark is writing to {out}.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror}.") from error
    with lock:
        yield out / "runs.jsonl"


def _logged(log: Path) -> dict[str, Run]:
    log.touch()
    whole = log.read_bytes().rpartition(b"\n")
    os.truncate(log, len(whole[0] + whole[1]))  # A line that a kill cut short.
    try:
        runs = [Run(**json.loads(line)) for line in whole[0].splitlines()]
    except (ValueError, TypeError) as error:
        raise InputError(f"{log} is not a benchmark's log: {error}") from error
    return {run.key: run for run in runs}


async def _run(
    benchmark: Benchmark, key: str, task: Task, prover: Prover, seed: int, *, core: int
) -> Run:
    run = Run(
        key=key,
        suite=task.suite,
        task=task.id,
        prover=prover.name,
        seed=seed,
        budget=benchmark.budget,
    )
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=benchmark.project) as folder:
        file = Path(folder, "Task.lean").resolve()
        file.write_bytes(task.source.encode(errors="replace"))
        argv = [sys.executable, "-m", *prover.arguments(file, budget=benchmark.budget, seed=seed)]
        seconds = benchmark.budget * max(1, task.source.count("sorry")) + _GRACE_SECONDS
        # A model named in the environment would enter every column.
        env = {name: value for name, value in os.environ.items() if name != "LEMMABOT_MODEL_URL"}
        env[stored.SWITCH] = "off"
        command = Command(
            argv, Path(__file__).parents[2], env, Limits(seconds=seconds, memory=2**60)
        )
        start, child = time.monotonic(), Child(command, keep=2**28)
        try:
            if hasattr(os, "sched_setaffinity"):
                os.sched_setaffinity(child.process.pid, {core})
            finished = await asyncio.wrap_future(child.finished)
        finally:
            child.kill()
        run.seconds = round(time.monotonic() - start, 2)
        _judge(run, finished)
        if run.status == Status.PROVED:
            run.proved_text = file.read_bytes().decode()
            run.lines_added = run.proved_text.count("\n") - task.source.count("\n")
    return run


def _judge(run: Run, finished: Finished) -> None:
    if finished.exceeded or finished.code not in (0, 1) or not finished.stdout:
        last_words = finished.stderr.strip().rpartition("\n")[2]
        run.reason = f"still running after {finished.exceeded}" if finished.exceeded else last_words
        return
    report = json.loads(finished.stdout)
    gaps = [gap["cause"] for gap in report.get("unexamined", ())]
    if not (results := report["results"]):
        run.reason = gaps[0] if gaps else "the task has no hole"
        return
    statuses = {result["status"] for result in results}
    if statuses == {Status.PROVED} and not gaps:
        run.status = Status.PROVED
    elif report.get("notes"):  # Such as a model that did not answer: this was no fair try.
        run.reason = " ".join(report["notes"])
        return
    else:
        run.status = Status.REFUTED if Status.REFUTED in statuses else Status.OPEN
    run.reason = next(filter(None, [*(result.get("reason") for result in results), *gaps]), None)
    run.quality = quality.counts(results)
    run.move_proofs, run.move_seconds = quality.moves(results)
    trees = [tree for result in results for tree in result.get("trees", ())]
    run.decompositions = list(_decompositions(trees))


def _decompositions(nodes: list[dict[str, Any]]) -> Iterator[tuple[float, bool]]:
    """The score of each step that left goals, and whether they were proved.

    A step that closes its goal is left out, since its score of 1 says nothing new.
    """
    for step in (step for node in nodes for step in node["steps"] if step["children"]):
        yield round(step["score"], 4), step["finished"]
        yield from _decompositions(step["children"])
