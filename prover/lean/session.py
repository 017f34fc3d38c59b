"""A conversation with the bridge that survives the death of its process."""

from __future__ import annotations

import asyncio
import itertools
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from prover.errors import BridgeError, Interrupted
from prover.lean.process import Command

if TYPE_CHECKING:
    from prover.lean.server import Server

Json = dict[str, Any]


@dataclass
class Meter:
    busy: float = 0.0
    """Seconds that Lean spent on the requests made under it."""


meter: ContextVar[Meter | None] = ContextVar("meter", default=None)
patient: ContextVar[bool] = ContextVar("patient", default=False)
"""Such requests enter the queue one at a time, so that others never wait for more than one."""


class Session:
    """One bridge process for one set of imports, started by the first request.

    Requests that make the bridge hold something are journalled. A new process is brought up to
    date lazily: when it misses a name, the request that made that name is repeated.
    """

    def __init__(self, command: Command, bridge: Path) -> None:
        self.busy = 0.0
        """Seconds spent answering so far."""
        self.starts = 0
        self._command, self._bridge = command, bridge
        self._ids = itertools.count()
        self._journal: dict[str, tuple[Json, float]] = {}
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="lean")
        self._server: Server | None = None
        self._starting = threading.Lock()
        self._patient = asyncio.Lock()
        self._closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def ask(self, cmd: str, *, seconds: float = 60, **fields: Any) -> Json:
        """Send a request, after those already waiting, and return its reply and its `id`.

        Raises `Interrupted` if the process dies, passes its memory cap, or has not answered
        `seconds` after the request was sent; the session stays usable. Cancelling withdraws a
        request that is still waiting, and lets one that was sent run on.
        """
        request = {**fields, "cmd": cmd, "id": str(next(self._ids))}
        async with self._patient if patient.get() else nullcontext():
            if self._closed:
                raise Interrupted("The session is closed.")
            answer = self._thread.submit(self._metered, request, seconds, meter.get() or Meter())
            return await asyncio.wrap_future(answer)

    async def forget(self, ids: Iterable[str]) -> None:
        """Free what these requests made. Their names stay valid, at the price of a replay."""
        if self._server and (ids := list(ids)):
            await self.ask("forget", ids=ids)

    async def suspend(self) -> None:
        """End the process to free its memory. The next request starts another."""
        await asyncio.wrap_future(self._thread.submit(self._stop))

    async def close(self) -> None:
        """Kill the process at once. Requests that are still waiting raise `Interrupted`."""
        with self._starting:
            if self._closed:
                return
            self._closed = True
            if server := self._server:
                server.kill()
        self._thread.submit(self._stop)
        self._thread.submit(self._journal.clear)
        await asyncio.to_thread(self._thread.shutdown)

    def memory(self) -> int:
        """Bytes of private memory that the process holds."""
        server = self._server
        return server.child.memory() if server else 0

    def _metered(self, request: Json, seconds: float, meter: Meter) -> Json:
        before = self.busy
        try:
            return self._answer(request, seconds)
        finally:
            meter.busy += self.busy - before

    def _answer(self, request: Json, seconds: float) -> Json:
        restored = set()
        while name := (reply := self._exchange(request, seconds)).get("missing"):
            if not (maker := self._journal.get(name.partition(".")[0])):
                raise BridgeError(f"No request made `{name}`.")
            if name in restored:
                raise Interrupted(f"Lean did not arrive at `{name}` a second time.")
            restored.add(name)
            self._answer(*maker)
        if "failure" in reply:
            raise BridgeError(reply["failure"])
        if reply.get("held", True) and request["cmd"] != "forget":
            self._journal[request["id"]] = (request, seconds)
        return {**reply, "id": request["id"]}

    def _exchange(self, request: Json, seconds: float) -> Json:
        server = self._running()
        start = time.monotonic()
        try:
            return server.run_dict(request, timeout=seconds)
        except TimeoutError:
            self._stop()
            raise Interrupted(f"Lean did not answer within {seconds:.3g} s.") from None
        except (OSError, ValueError):
            raise Interrupted(self._stop()) from None
        finally:
            self.busy += time.monotonic() - start

    def _running(self) -> Server:
        from prover.lean.server import Server  # lean-interact is slow to import.

        if self._server and not self._server.is_alive():
            self._stop()
        with self._starting:
            if self._closed:
                raise Interrupted("The session is closed.")
            if not self._server:
                self._server = Server(self._command, self._bridge)
                self.starts += 1
            return self._server

    def _stop(self) -> str:
        server, self._server = self._server, None
        return server.close() if server else ""
