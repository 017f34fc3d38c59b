"""What all timings share."""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from prover.lean.project import Runner

LEMMABOT = (sys.executable, "-m", "cli")


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


def show(rows: Iterable[Row]) -> bool:
    """Print a Markdown table as the rows come. False if one misses its target."""
    print("| What | Measured | Target | Met |\n| --- | --- | --- | --- |")
    missed = False
    for row in rows:
        met = {True: "yes", False: "no", None: ""}[row.met]
        print(f"| {row.what} | {row.measured} | {row.target} | {met} |", flush=True)
        missed |= row.met is False
    return not missed


def use_toolchain() -> None:
    """Put the default `lean` and `lake` on the path."""
    toolchain = asyncio.run(Runner.at(Path(tempfile.gettempdir()))).toolchain
    os.environ["PATH"] = f"{toolchain.root / 'bin'}{os.pathsep}{os.environ['PATH']}"


@dataclass(frozen=True)
class Bench:
    """An empty folder to work in. With `tiny`, sizes are cut down to show that the code runs."""

    folder: Path
    tiny: bool

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}

    def size(self, usual: int) -> int:
        return max(2, usual // 20) if self.tiny else usual

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")

    def run(self, *argv: str | Path, cores: int | None = None) -> tuple[float, str]:
        """A command's wall-clock seconds and output. Status 1 is lemmabot's `something is left`."""
        if cores:
            allowed = sorted(os.sched_getaffinity(0))[:cores]
            argv = ("taskset", "--cpu-list", ",".join(map(str, allowed)), *argv)
        start = time.perf_counter()
        done = subprocess.run(argv, cwd=self.folder, env=self.env, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in ((0, 1) if sys.executable in argv else (0,)) or (
            "Traceback" in done.stderr
        ):
            raise RuntimeError(f"{argv} failed:\n{done.stdout}{done.stderr}")
        return seconds, done.stdout

    def medians(self, *commands: tuple[str | Path, ...], repeats: int = 5) -> list[float]:
        """Each command's median time. They take turns, so that noise falls on all alike."""
        rounds = [[self.run(*c)[0] for c in commands] for _ in range(1 if self.tiny else repeats)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]
