"""One bridge process under lean-interact."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

from lean_interact import LeanREPLConfig, LeanServer

from prover.lean.process import Child, Command


class Server(LeanServer):
    """lean-interact's request loop, over a process that we start ourselves.

    Its own `start` passes on our environment, leaves standard error undrained and reads replies
    from standard output, where the user's code prints too. Here they have pipes of their own.
    """

    def __init__(self, command: Command, bridge: Path) -> None:
        self._command = command
        super().__init__(LeanREPLConfig(local_repl_path=bridge.parent, build_repl=False))

    def start(self) -> None:
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        theirs = (their_input, their_output)
        self._proc = self._pipes = _Pipes(requests, replies)  # type: ignore[assignment]
        try:
            argv = [*self._command.argv, *(f"/dev/fd/{fd}" for fd in theirs)]
            self.child = Child(replace(self._command, argv=argv), keep=2000, pass_fds=theirs)
        finally:
            for fd in theirs:
                os.close(fd)

    def is_alive(self) -> bool:
        return not self.child.finished.done()

    def get_stdout_stderr(self) -> tuple[str, str]:
        return "", ""

    def kill(self) -> None:
        """Kill the process, from any thread. A request in flight then fails."""
        self.child.kill()

    def close(self) -> str:
        """End the process, close its pipes, and return how it ended."""
        self.kill()
        last_words = self.child.last_words()
        self._pipes.close()
        return last_words

    def __del__(self) -> None:
        """Do nothing: sessions close their servers, and the guard process covers the rest."""


class _Pipes:
    """What lean-interact reads and writes in place of a process's standard streams."""

    def __init__(self, requests: int, replies: int) -> None:
        self.stdin = os.fdopen(requests, "w", encoding="utf-8")
        self.stdout = os.fdopen(replies, encoding="utf-8", errors="replace")

    def close(self) -> None:
        self.stdout.close()
        with contextlib.suppress(BrokenPipeError):
            self.stdin.close()
