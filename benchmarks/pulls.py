"""Timings of whole pull requests: `lemmabot review`, and the bot against the fake GitHub."""

import asyncio
import itertools
import os
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.proving import finished
from benchmarks.timing import LEMMABOT, Bench, Row
from prover.lean import conda
from store import verdicts
from tests.fake_github import FakeGitHub
from tests.projects import project
from tests.services import Postgres, Redis, eventually
from tests.worker import specs
from tests.worker.deployment import Deployment

COLLATZ = """
def collatz (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1

theorem reaches_one (n : Nat) (h : 0 < n) : ∃ k, Nat.repeat collatz k n = 1 := by
  sorry
"""


@contextmanager
def deployed(folder: Path, *, cluster: bool = False, **settings: object) -> Iterator[Any]:
    """`serve`, or else `web` and `beat` on PostgreSQL and Redis, with no worker yet."""
    with ExitStack() as stack:
        if cluster:
            postgres = Postgres(asyncio.run(conda.install("postgresql")), folder / "postgres")
            stack.callback(postgres.stop)
            redis = Redis(asyncio.run(conda.install("redis-server")), folder)
            stack.callback(redis.stop)
            settings |= {"database_url": postgres.create_database(), "broker_url": redis.url}
        github = stack.enter_context(FakeGitHub(folder / "github"))
        deployment = stack.enter_context(Deployment(github, folder, **settings))
        for command in ("web", "beat") if cluster else ("serve",):
            deployment.start(command)
        yield deployment


def easy_specs(count: int, salt: int = 0) -> str:
    """No two are alike, so that none is replayed."""
    claims = (
        f"theorem le_{n} (a b : Nat) (h : a + {salt} < b) : a + {n} < b + {n + 1} := by\n  sorry\n"
        for n in range(count)
    )
    return "import App.Basic\n\n" + "\n".join(claims)


def inductive_specs(count: int, salt: int = 0) -> str:
    claims = (
        f"def step{n} : Nat → Nat\n  | 0 => {salt}\n  | k + 1 => step{n} k + {n + 2}\n\n"
        f"theorem step{n}_eq (k : Nat) : step{n} k = {n + 2} * k + {salt} := by\n  sorry\n"
        for n in range(count)
    )
    return "import App.Basic\n\n" + "\n".join(claims)


def _start(bench: Bench, files: dict[str, str]) -> None:
    """Commit the project to a new repository, and build it."""
    git = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com")
    bench.write(files)
    for command in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Start")):
        bench.run(*git, *command)
    bench.run("lake", "build")


def no_spec(bench: Bench) -> Iterator[Row]:
    for count in (bench.size(10), bench.size(100)):
        build, ours = _change_without_spec(replace(bench, folder=bench.folder / str(count)), count)
        yield Row(
            f"`review` of a change that touches no spec, in a module with {count} importers",
            f"{ours:.1f} s; `lake build` takes {build:.1f} s",
            "1.2 times `lake build` + 2 s",
            ours <= 1.2 * build + 2,
        )


def _change_without_spec(bench: Bench, importers: int) -> tuple[float, float]:
    """The median seconds of `lake build` and of `review`, each after a change of its own."""
    basic, salts = "".join(map(finished, range(20))), itertools.count()
    modules = {f"Part{n}": f"import App.Basic\n{finished(20 + n)}" for n in range(importers)}
    _start(bench, project("App", {"Basic": basic, **modules}))

    def after_change(*argv: str) -> float:
        bench.write({"App/Basic.lean": f"{basic}def changed := {next(salts)}\n"})
        return bench.run(*argv)[0]

    rounds = [(after_change("lake", "build"), after_change(*LEMMABOT, "review")) for _ in range(3)]
    build, ours = map(statistics.median, zip(*rounds, strict=True))
    return build, ours


def review(bench: Bench) -> Iterator[Row]:
    _start(bench, specs.base())
    for count in (bench.size(5), bench.size(50)):
        bench.write({"App/Specs.lean": easy_specs(count)})
        ours, alone = bench.medians((*LEMMABOT, "review"), (*LEMMABOT, "prove", "App/Specs.lean"))
        yield Row(f"`review`, {count} easy specs", f"{ours:.1f} s; `prove` takes {alone:.1f} s")


def webhook(bench: Bench) -> Iterator[Row]:
    with deployed(bench.folder) as bot:
        repo = bot.github.create_repo("acme/app", specs.base())
        bot.settle(repo.open_pull({"App/Specs.lean": easy_specs(1)}))
        bench.write(specs.base())
        bench.run("lake", "build")
        builds, commits = [], []
        for salt in range(1, 2 if bench.tiny else 6):
            bench.write(change := {"App/Specs.lean": easy_specs(1, salt)})
            builds.append(bench.run("lake", "build")[0])
            commits.append(_latencies(bot, repo, change)[0])
        build, commit = statistics.median(builds), statistics.median(commits)
        yield Row(
            "Webhook to commit, one easy spec, warm caches",
            f"{commit:.1f} s; `lake build` takes {build:.1f} s",
            "twice `lake build` + 5 s",
            commit <= 2 * build + 5,
        )
        for count in (bench.size(5), bench.size(50)):
            comment = _latencies(bot, repo, {"App/Specs.lean": easy_specs(count, 100 + count)})[1]
            yield Row(f"Webhook to comment, {count} easy specs", f"{comment:.1f} s")


def _latencies(bot: Any, repo: Any, change: dict[str, str]) -> tuple[float, float]:
    """Seconds from the delivery to the commit, and to the summary."""
    bot.github.hold()
    pull = repo.open_pull(change)
    head, start = pull.head, time.perf_counter()
    bot.github.release()
    eventually(lambda: pull.head != head, 600, every=0.02)
    committed = time.perf_counter() - start
    eventually(lambda: pull.comments, every=0.02)
    commented = time.perf_counter() - start
    bot.settle(pull)
    return committed, commented


def second_push(bench: Bench) -> Iterator[Row]:
    provable = inductive_specs(bench.size(10))
    kinds = {"provable specs": provable, "provable specs and an open one": provable + COLLATZ}
    with deployed(bench.folder) as bot:
        for number, (kind, text) in enumerate(kinds.items()):
            repo = bot.github.create_repo(f"acme/app{number}", specs.base(4 if bench.tiny else 60))
            pull = repo.open_pull({"App/Specs.lean": text})
            first = _search_seconds(bot, pull)
            pull.push({"App/Specs.lean": f"-- The same specs, one line down.\n{text}"}, force=True)
            second = _search_seconds(bot, pull)
            measured = f"{second:.2f} s after {first:.2f} s"
            yield Row(
                f"Search time of a second push, {kind}", measured, "a fifth", second < first / 5
            )


def _search_seconds(bot: Any, pull: Any) -> float:
    job = bot.settle(pull, seconds=900)
    with bot.store.read() as db:
        return sum(verdict.seconds for verdict in verdicts.of_job(db, job.id))


def workers(bench: Bench) -> Iterator[Row]:
    cores, count, seconds = sorted(os.sched_getaffinity(0)), bench.size(16), []
    with deployed(bench.folder, cluster=True) as bot:
        bot.start("worker", "--queue", "quick", name="quick")
        repo = bot.github.create_repo("acme/app", specs.base())
        for number, core in enumerate(cores[:2]):
            pinned = ("taskset", "--cpu-list", str(core))
            bot.start("worker", "--queue", "search", name=f"search{core}", launcher=pinned)
            eventually(lambda n=number: bot.log.read_text().count("Started: search") > n)
            bot.settle(repo.open_pull({"App/Specs.lean": easy_specs(1, number)}))
            bot.github.hold()
            texts = (inductive_specs(10, number * count + n) for n in range(count))
            pulls = [repo.open_pull({"App/Specs.lean": text}) for text in texts]
            start = time.perf_counter()
            bot.github.release()
            for pull in pulls:
                bot.settle(pull, seconds=900)
            seconds.append(time.perf_counter() - start)
            assert not any("sorry" in pull.read("App/Specs.lean") for pull in pulls)
    one, two = seconds
    yield Row(
        f"{count} pull requests on two workers, one core each",
        f"{one / two:.2f} times as fast as on one ({two:.0f} s, {one:.0f} s)",
        "1.7 times",
        one / two >= 1.7,
    )


def worker_memory(bench: Bench) -> Iterator[Row]:
    count, sizes = bench.size(200), []
    with deployed(bench.folder) as bot:
        repo = bot.github.create_repo("acme/app", specs.base())
        for salt in range(count):
            pull = repo.open_pull({"App/Specs.lean": easy_specs(1, salt)})
            holder = bot.holder(bot.bridge())
            bot.settle(pull)
            sizes.append((holder.pid, holder.memory_info().rss / 2**20, holder.num_fds()))
    (pid, early, files), (same, late, files_later) = sizes[count // 10], sizes[-1]
    yield Row(
        f"A worker's memory after {count // 10 + 1} and {count} jobs",
        f"{early:.0f} and {late:.0f} MiB, with {files} and {files_later} open files",
        "flat",
        pid == same and late < early * 1.1 and files_later <= files + 2,
    )
