"""The back end that asks the bridge, and survives the death of its process."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from prover.errors import BridgeError, Interrupted
from prover.lean.process import Command
from prover.lean.session import Json, switched_off

if TYPE_CHECKING:
    from prover.lean.server import Server


class Bridged:
    """One bridge process at a time, started by the first request.

    Requests that make the bridge hold something are journalled. A new process is brought up to
    date lazily: when it misses a name, the request that made that name is repeated.
    """

    def __init__(self, command: Command, executable: Path, off: Mapping[str, str]) -> None:
        self.starts = 0
        self._command, self._executable, self._off = command, executable, off
        self._journal: dict[str, tuple[Json, float]] = {}
        self._server: Server | None = None
        self._starting = threading.Lock()
        self._killed = False

    def answer(self, request: Json, seconds: float) -> Json:
        if request["cmd"] == "forget" and request["ids"] and not self._server:
            return {}
        restored = set()
        while name := (reply := self._exchange(request, seconds)).get("missing"):
            if not (maker := self._journal.get(name.partition(".")[0])):
                raise BridgeError(f"No request made `{name}`.")
            if name in restored:
                raise Interrupted(f"Lean did not arrive at `{name}` a second time.")
            restored.add(name)
            self.answer(*maker)
        if failure := reply.get("failure"):
            if self._off and failure.startswith("unknown command"):
                return switched_off(request["cmd"])
            raise BridgeError(failure)
        if reply.get("held", True) and request["cmd"] != "forget":
            self._journal[request["id"]] = (request, seconds)
        return reply

    def memory(self) -> int:
        server = self._server
        return server.child.memory() if server else 0

    def kill(self) -> None:
        with self._starting:
            self._killed = True
            if server := self._server:
                server.kill()

    def stop(self) -> str:
        """End the process, and return how it ended, or "" if there was none."""
        if self._killed:
            self._journal.clear()
        server, self._server = self._server, None
        return server.close() if server else ""

    def _exchange(self, request: Json, seconds: float) -> Json:
        server = self._running()
        try:
            return server.run_dict(request, timeout=seconds)
        except TimeoutError:
            self.stop()
            raise Interrupted(f"Lean did not answer within {seconds:.3g} s.") from None
        except OSError, ValueError:
            raise Interrupted(self.stop()) from None

    def _running(self) -> Server:
        from prover.lean.server import Server  # lean-interact is slow to import.

        if self._server and not self._server.is_alive():
            self.stop()
        with self._starting:
            if self._killed:
                raise Interrupted("The session is closed.")
            if not self._server:
                self._server = Server(self._command, self._executable)
                self.starts += 1
            return self._server
