"""Where the facts of compiled modules are kept, and how missing ones are read."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from prover import files
from prover.errors import BridgeError, Interrupted
from prover.lean.project import Runner
from prover.lean.session import Json
from prover.premises.table import Table

log = logging.getLogger(__name__)

BATCH = 8
READ_SECONDS = 300
HURRY_SECONDS = 3.0
"""Reading in the background gets a whole core for this long, and then a third of one."""


class Key(NamedTuple):
    module: str
    stamp: str
    """A mark that changes whenever the compiled module does."""


class Store:
    """One table for each module: in a file of its own under `folder`, or else only in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._unsaved: dict[Key, Table] = {}
        self._claimed: set[Key] = set()

    def get(self, key: Key) -> Table | None:
        """The module's table, or `None` if the module was never read or its file is damaged."""
        if self._folder and key not in self._unsaved:
            with contextlib.suppress(OSError, ValueError):
                return Table.from_bytes(self._file(self._folder, key).read_bytes())
        return self._unsaved.get(key)

    def put(self, key: Key, table: Table) -> None:
        """Save the module's table, or keep it in memory if it cannot be written."""
        if self._folder:
            with contextlib.suppress(OSError):
                files.save(self._file(self._folder, key), table.to_bytes())
                return
        self._unsaved[key] = table

    async def fill(
        self, runner: Runner, keys: Sequence[Key], *, artifacts: Json, background: bool
    ) -> None:
        """Read these modules in order, in a process of `runner` that runs none of their code.

        Returns when each is stored or has failed, also if another call is the one that reads it.
        """
        theirs = self._claimed.intersection(keys)
        if mine := [key for key in keys if key not in theirs and self.get(key) is None]:
            self._claimed.update(mine)
            try:
                await self._read(runner, mine, artifacts, background)
            except (BridgeError, Interrupted, ValueError) as error:
                log.warning("Some imports are not indexed, so lemmas may be missed: %s", error)
            finally:
                self._claimed.difference_update(mine)
        while not self._claimed.isdisjoint(theirs):
            await asyncio.sleep(0.05)

    async def _read(
        self, runner: Runner, keys: Sequence[Key], artifacts: Json, background: bool
    ) -> None:
        started = time.monotonic()
        async with runner.session() as reader:
            modules = [key.module for key in keys]
            loaded = await reader.ask(
                "load_modules", seconds=READ_SECONDS, modules=modules, artifacts=artifacts
            )
            if "error" in loaded:
                return
            for start in range(0, len(keys), BATCH):
                # Another process may have got further in the meantime.
                batch = [key for key in keys[start : start + BATCH] if self.get(key) is None]
                modules, busy = [key.module for key in batch], reader.busy
                reply = await reader.ask(
                    "read_modules", seconds=READ_SECONDS, loaded=loaded["id"], modules=modules
                )
                for key, table in zip(batch, reply["tables"], strict=True):
                    self.put(key, Table.of_reply(table))
                if background and time.monotonic() > started + HURRY_SECONDS:
                    await asyncio.sleep(2 * (reader.busy - busy))

    @staticmethod
    def _file(folder: Path, key: Key) -> Path:
        return folder / sha256(repr(tuple(key)).encode()).hexdigest()[:32]
