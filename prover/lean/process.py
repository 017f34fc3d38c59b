"""Child processes that cannot outlive us, fill a pipe or take all memory."""

import asyncio
import contextlib
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from prover.errors import Interrupted

GIB = 2**30
_POLL_SECONDS = 0.2
_BYTES_PER_MODULE = 2 * GIB


@dataclass(frozen=True, kw_only=True)
class Limits:
    memory: int = 8 * GIB
    """Bytes of private memory, descendants included. Mapped `.olean` files do not count."""
    seconds: float | None = None
    output: int | None = None
    """Bytes written to standard output and error together."""

    def parallelism(self) -> dict[str, str]:
        """The variable under which Lake compiles no more modules at once than fit in `memory`."""
        fitting = min(os.cpu_count() or 1, self.memory // _BYTES_PER_MODULE)
        return {"LEAN_NUM_THREADS": str(max(fitting, 1))}


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    cwd: Path
    env: Mapping[str, str]
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str
    exceeded: str | None
    """The limit that it was killed for exceeding, or None."""


class Child:
    """A running command, in a process group of its own that is killed as a whole.

    `finished` resolves once the group is gone, with the last `keep` bytes of each stream.
    """

    def __init__(
        self,
        command: Command,
        *,
        keep: int,
        pass_fds: Sequence[int] = (),
        stdio: tuple[int, int] = (subprocess.DEVNULL, subprocess.PIPE),
    ) -> None:
        self.process = subprocess.Popen(
            command.argv,
            cwd=command.cwd,
            env=command.env,
            stdin=stdio[0],
            stdout=stdio[1],
            stderr=subprocess.PIPE,
            pass_fds=pass_fds,
            start_new_session=True,
        )
        # The guard's input closes however we die, SIGKILL included.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -s KILL -- -{self.process.pid}"],
            env={},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.finished: Future[Finished] = Future()
        self.finished.set_running_or_notify_cancel()
        threading.Thread(target=self._watch, args=(command.limits, keep), daemon=True).start()

    def kill(self) -> None:
        if not self.finished.done():
            # macOS answers EPERM for a group of zombies.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def memory(self) -> int:
        """Bytes of private memory that the command and its descendants hold."""
        return int(self._total(_private_memory))

    def cpu_seconds(self) -> float:
        return self._total(lambda process: sum(process.cpu_times()[:2]))

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(self.process.pid)
            for process in [top, *top.children(recursive=True)]:
                with contextlib.suppress(psutil.Error):
                    total += measure(process)
        return total

    def last_words(self) -> str:
        """Wait for the process to end, and return a message that says why it ended."""
        finished = self.finished.result()
        if finished.exceeded:
            return f"Lean was stopped at its limit of {finished.exceeded}."
        line = finished.stderr.strip().rpartition("\n")[2]
        return f"Lean ended with status {finished.code}. {line}".strip()

    def _watch(self, limits: Limits, keep: int) -> None:
        outputs = bytearray(), bytearray()
        pipes = zip((self.process.stdout, self.process.stderr), outputs, strict=True)
        tails = {pipe.fileno(): tail for pipe, tail in pipes if pipe}
        poll, streams = select.poll(), len(tails)
        for stream in tails:
            poll.register(stream, select.POLLIN)
        start = checked = time.monotonic()
        written, exceeded = 0, None
        with self.process, self._guard:
            while not exceeded and (streams or not self._exits_soon()):
                for stream, _ in poll.poll(_POLL_SECONDS * 1000 if streams else 0):
                    if not (chunk := os.read(stream, 2**16)):
                        poll.unregister(stream)
                        streams -= 1
                    written += len(chunk)
                    tails[stream] += chunk
                    del tails[stream][:-keep]
                if limits.output and written > limits.output:
                    exceeded = f"{limits.output / 2**20:g} MiB of output"
                elif (now := time.monotonic()) >= checked + _POLL_SECONDS:
                    checked = now
                    if self.process.poll() is not None:
                        self.kill()  # Whatever it left running may hold the streams open.
                    if limits.seconds and now > start + limits.seconds:
                        exceeded = f"{limits.seconds:g} s"
                    elif self.memory() > limits.memory:
                        exceeded = f"{limits.memory / GIB:g} GiB of memory"
            self.kill()
            self._guard.kill()
        stdout, stderr = (tail.decode(errors="replace") for tail in outputs)
        self.finished.set_result(Finished(self.process.returncode, stdout, stderr, exceeded))

    def _exits_soon(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_POLL_SECONDS)
        return self.process.returncode is not None


def _private_memory(process: psutil.Process) -> float:
    info = process.memory_info()
    return int(info.rss - getattr(info, "shared", 0))


def cause(output: str) -> str:
    """The first error in a tool's output, or else its last line."""
    lines = output.strip().splitlines() or ["it said nothing"]
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    return (errors or lines[-1:])[0].strip().rstrip(".")[:300]


async def run(command: Command) -> Finished:
    """Run a command to its end, or raise `Interrupted` at a limit. Cancelling kills it."""
    child = Child(command, keep=64 * 2**20)
    try:
        finished = await asyncio.wrap_future(child.finished)
    finally:
        child.kill()
    if finished.exceeded:
        raise Interrupted(f"Lean was stopped at its limit of {finished.exceeded}.")
    return finished
