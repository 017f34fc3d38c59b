"""Sends one pull request of benchmark tasks through `lemmabot serve`, and builds the result.

python -m benchmarks.task_pull TASKS.jsonl [--count 20] [--budget 20]
"""

import argparse
import asyncio
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.pulls import deployed
from cli.bench import tasks
from prover.lean.project import Runner
from store import verdicts
from tests.projects import project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--count", type=int, default=20, help="tasks, evenly spaced in the file")
    parser.add_argument("--budget", type=float, default=20)
    arguments = parser.parse_args()
    found = tasks.load([arguments.file])
    chosen = found[:: max(1, len(found) // arguments.count)][: arguments.count]
    base = project("Tasks", {"Basic": ""}) | {".github/lemmabot.yml": f"budget: {arguments.budget}"}
    change = {f"Tasks/Task{n}.lean": task.source for n, task in enumerate(chosen)}

    with tempfile.TemporaryDirectory() as name, deployed(folder := Path(name)) as bot:
        lake = asyncio.run(Runner.at(folder)).toolchain.lake
        start = time.perf_counter()
        pull = bot.github.create_repo("acme/tasks", base).open_pull(change)
        job = bot.settle(pull, seconds=len(chosen) * (10 * arguments.budget + 60))
        seconds = time.perf_counter() - start
        with bot.store.read() as db:
            statuses = Counter(verdict.status.value for verdict in verdicts.of_job(db, job.id))
        built = subprocess.run(
            [lake, "build"], cwd=pull.clone(folder / "clone"), capture_output=True
        )
        print(f"{len(chosen)} tasks, {arguments.budget:g} s each: {job.state} in {seconds:.0f} s")
        print(f"Verdicts: {dict(statuses)}. {job.error or ''}")
        print(f"Commits by the bot: {len(pull.commits()) - 1}")
        print(f"Review comments: {len(pull.review_comments)}")
        print(f"`lake build` of a fresh clone: {'fails' if built.returncode else 'passes'}")
        print(
            f"Declarations that still use `sorry` there: {built.stdout.count(b'declaration uses')}"
        )


if __name__ == "__main__":
    main()
