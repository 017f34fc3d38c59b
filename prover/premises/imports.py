"""The index of what one session's file imports, which grows as missing modules are read."""

import asyncio
import time
from contextvars import Context
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary, WeakValueDictionary

from prover.lean.project import Runner
from prover.lean.sandbox import Sandbox
from prover.lean.session import Json
from prover.premises import folders
from prover.premises.index import Index, Module
from prover.premises.store import HURRY_SECONDS, Key, Store
from prover.premises.table import Table

LIBRARIES = ("Init", "Std")
"""The parts of the toolchain that have lemmas. `Lean` and `Lake` are programs."""

_jobs: WeakKeyDictionary[Sandbox, Store] = WeakKeyDictionary()
_indexes: WeakValueDictionary[object, Index] = WeakValueDictionary()
"""The complete indexes in use, which sessions with the same imports share."""


@cache
def _store(folder: Path) -> Store:
    return Store(folder)


def package_store(runner: Runner) -> Store:
    """The store for the modules that do not come with Lean.

    What is read in a sandbox may be made up, so it serves only that job and is never saved.
    """
    if runner.sandbox:
        return _jobs.setdefault(runner.sandbox, Store(None))
    return _store(folders.packages(runner.toolchain))


def library_modules(runner: Runner, root: str) -> list[str]:
    """The toolchain's modules below `root`."""
    folder = runner.toolchain.root / "lib" / "lean"
    files = sorted((folder / root).rglob("*.olean"))
    return [".".join(file.relative_to(folder).with_suffix("").parts) for file in files]


async def read_library(runner: Runner, modules: list[str], *, background: bool) -> None:
    """Index those of `modules` that the toolchain has, in a process that sees no project."""
    roots = {module.partition(".")[0] for module in modules}.intersection(LIBRARIES)
    known = {module for root in roots for module in library_modules(runner, root)}
    trusted = Runner(toolchain=runner.toolchain, bridge=runner.bridge, folder=runner.toolchain.root)
    keys = [Key(module, "") for module in modules if module in known]
    store = _store(folders.library(runner.toolchain))
    await store.fill(trusted, keys, artifacts={}, background=background)


@dataclass
class _Import:
    key: Key
    own: bool
    store: Store
    table: Table | None = None


class Imports:
    def __init__(self, runner: Runner, listed: list[tuple[str, bool, str | None]], setup: Json):
        """Set up the index of the `listed` modules, without reading any yet.

        Each entry has a module, whether it is the user's, and its stamp, or None if it is Lean's.
        """
        self._runner, self._artifacts = runner, setup.get("importArts", {})
        self._library = _store(folders.library(runner.toolchain))
        self._packages = package_store(runner)
        self._imports = [
            _Import(Key(name, stamp or ""), own, self._library if stamp is None else self._packages)
            for name, own, stamp in listed
            if stamp is not None or name.partition(".")[0] in LIBRARIES
        ]
        self._identity = (self._packages, tuple((each.key, each.own) for each in self._imports))
        self._index: Index | None = None
        self._lock = asyncio.Lock()
        self._reading: asyncio.Task[None] | None = None
        self._refresh_at: float | None = 0.0
        """When to look for more tables, or `None` if no more will come."""

    async def index(self, *, complete: bool = False) -> Index:
        """The index of the modules that have been read by now, or with `complete` of all.

        Without `complete`, only the first call waits a little for the others.
        """
        async with self._lock:
            if shared := _indexes.get(self._identity):
                self._index, self._imports = shared, []
                return shared
            if self._index is None:
                await asyncio.to_thread(self._load)
                if self._missing(self._library) or self._missing(self._packages):
                    # In a context of its own, so that no move is charged for the reading.
                    self._reading = asyncio.create_task(
                        self._read(), name="premises", context=Context()
                    )
                    await asyncio.wait([self._reading], timeout=HURRY_SECONDS)
            if complete and self._reading:
                await asyncio.wait([self._reading])
            finished = not self._reading or self._reading.done()
            if self._refresh_at is not None and (finished or time.monotonic() > self._refresh_at):
                started = time.monotonic()
                self._index = await asyncio.to_thread(self._build)
                # Building takes at most a tenth of the time while modules keep coming.
                pause = max(1, 10 * (time.monotonic() - started))
                self._refresh_at = None if finished else time.monotonic() + pause
                if finished and all(each.table is not None for each in self._imports):
                    _indexes[self._identity] = self._index
            assert self._index
            return self._index

    def _missing(self, store: Store) -> list[Key]:
        """The modules of `store` with no table yet: the user's first, then nearest to the file."""
        missing = [each for each in self._imports if each.store is store and each.table is None]
        missing.sort(key=lambda each: each.own)
        return [each.key for each in reversed(missing)]

    async def _read(self) -> None:
        library = [key.module for key in reversed(self._missing(self._library))]
        packages = self._missing(self._packages)
        reader = self._runner.read_only()
        await asyncio.gather(
            self._packages.fill(reader, packages, artifacts=self._artifacts, background=True),
            read_library(self._runner, library, background=True),
        )
        await asyncio.to_thread(folders.prune, self._runner.toolchain)

    def _load(self) -> None:
        for each in self._imports:
            if each.table is None:
                each.table = each.store.get(each.key)

    def _build(self) -> Index:
        self._load()
        return Index([Module(i.key.module, i.own, i.table) for i in self._imports if i.table])
