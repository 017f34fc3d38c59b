"""A conversation with Lean that survives the death of its process."""

import asyncio
import itertools
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

from prover.errors import Interrupted

if TYPE_CHECKING:
    from prover.lean.project import Runner

Json = dict[str, Any]


@dataclass
class Meter:
    busy: float = 0.0
    """Seconds that Lean spent on the requests made under it."""


meter: ContextVar[Meter | None] = ContextVar("meter", default=None)
patient: ContextVar[bool] = ContextVar("patient", default=False)
"""Whether requests made under it enter the queue one at a time.

Other requests then never wait for more than one of them.
"""


class Backend(Protocol):
    """Answers a session's requests, one at a time, from a Lean process that it starts on demand."""

    @property
    def starts(self) -> int: ...

    def answer(self, request: Json, seconds: float) -> Json: ...

    def memory(self) -> int: ...

    def stop(self) -> object:
        """End the process. The next request starts another."""

    def kill(self) -> None:
        """Kill the process, from any thread, and start no other."""


def switched_off(command: str) -> Json:
    """The reply to a request that needs a part of the bridge which is off."""
    error = f"`{command}` needs a part of the bridge that is off"
    return {"error": error, "off": True, "held": False}


class Session:
    """One Lean process for one set of imports, started by the first request."""

    def __init__(self, backend: Backend, runner: Runner, setup: Json) -> None:
        self.busy = 0.0
        """Seconds spent answering so far."""
        self.runner = runner
        self.setup = setup
        """What `lake setup-file` said of its file."""
        self._backend = backend
        self._ids = itertools.count()
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="lean")
        self._patient = asyncio.Lock()
        self._closed = False

    @property
    def starts(self) -> int:
        return self._backend.starts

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
        if not self._closed and (ids := list(ids)):
            await self.ask("forget", ids=ids)

    async def suspend(self) -> None:
        """End the process to free its memory. The next request starts another."""
        await asyncio.wrap_future(self._thread.submit(self._backend.stop))

    async def close(self) -> None:
        """Kill the process at once. Requests that are still waiting raise `Interrupted`."""
        if self._closed:
            return
        self._closed = True
        self._backend.kill()
        self._thread.submit(self._backend.stop)
        await asyncio.to_thread(self._thread.shutdown)

    def memory(self) -> int:
        """Bytes of private memory that the process holds."""
        return self._backend.memory()

    def _metered(self, request: Json, seconds: float, meter: Meter) -> Json:
        start = time.monotonic()
        try:
            return {**self._backend.answer(request, seconds), "id": request["id"]}
        finally:
            elapsed = time.monotonic() - start
            self.busy += elapsed
            meter.busy += elapsed
