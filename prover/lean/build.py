"""Building the bridge, or as much of it as compiles, once for each toolchain and source."""

import contextlib
import json
import logging
import os
import re
import shutil
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from prover.errors import InputError, Interrupted
from prover.lean import cache, process
from prover.lean.toolchain import Toolchain

log = logging.getLogger(__name__)

CORE = "core"
SOURCE = Path(__file__).with_name("bridge")
_KEEP_SECONDS = 30 * 24 * 3600
_RETRY_SECONDS = 24 * 3600
_OUTCOME = "outcome.json"
_COMPILE_ERROR = re.compile(r"^error: \S*?((?:Bridge|Main)[\w/]*\.lean):(\d+):\d+: (.*)", re.M)
_LOSSES = {
    CORE: "lemmabot works through Lean's language server: it proves less, refutes nothing, and "
    "the bot suggests proofs without committing them",
    "Audit": "the bot suggests proofs without committing them",
    "Chain": "lemmas are not applied to each other",
    "Library": "library lemmas are not looked up",
    "Model": "no language model is asked",
    "Outline": "a goal that is too large to take apart gets only the closers",
    "Patterns": "the search is slower",
    "Premises": "the premise index is not used",
    "Refute": "nothing is tested or refuted",
    "Shape": "no lemma or invariant is conjectured",
    "Suggestions": "one benchmark cannot run",
    "Tidy": "proofs are not shortened",
}

Sources = Mapping[str, str]


@dataclass(frozen=True)
class Bridge:
    executable: Path | None
    """The program, or None if the core is off.

    It finds Lean's shared library by the toolchain's variables.
    """
    off: Mapping[str, str] = field(default_factory=dict)
    """Why each missing part is off. If `CORE` is off, no other part is listed."""

    def has(self, part: str) -> bool:
        return self.executable is not None and part not in self.off

    @property
    def notes(self) -> list[str]:
        """For each part that is off, what that costs and why it is so."""
        notes = []
        for part, reason in self.off.items():
            subject = "The bridge" if part == CORE else f"The bridge's part {part}"
            loss = _LOSSES.get(part, "fewer proofs may be found")
            notes.append(f"{subject} is off, so {loss}. {reason}")
        return notes


async def bridge(toolchain: Toolchain, *, retry: bool = False) -> Bridge:
    """Return the bridge with every part that compiles, building it if it is not cached.

    A failed build is remembered, unless `retry` is set.
    Raises `InputError` if `LEMMABOT_BRIDGE` is neither `on` nor `off`.
    """
    if not _is_wanted():
        return Bridge(None, {CORE: "`--no-bridge` or `LEMMABOT_BRIDGE=off` asks for that."})
    files = [*SOURCE.glob("*.lean"), *SOURCE.glob("Bridge/**/*.lean"), SOURCE / "lakefile.toml"]
    sources = {str(file.relative_to(SOURCE)): file.read_text("utf-8") for file in sorted(files)}
    identity = (toolchain, toolchain.lean.stat().st_mtime, sources, _OUTCOME)
    entry = cache.folder() / "bridges" / cache.digest(identity)

    async def make() -> None:
        log.warning("Building the bridge for Lean %s (once)", toolchain.version)
        _prune(entry.parent)
        with tempfile.TemporaryDirectory(dir=entry) as scratch:
            off, is_final = await _build(toolchain, sources, Path(scratch), entry)
        (entry / "lean-toolchain").write_text(f"leanprover/lean4:v{toolchain.version}\n")
        expires = None if is_final else time.time() + _RETRY_SECONDS
        (entry / _OUTCOME).write_text(json.dumps({"off": off, "expires": expires}))
        if off:
            log.warning("Not all of the bridge builds. Lake's output is in %s", entry / "build.log")

    with contextlib.suppress(OSError):  # Not built yet, or the cache is read-only.
        known = json.loads((entry / _OUTCOME).read_text())
        if (retry and known["off"]) or (known["expires"] and known["expires"] < time.time()):
            cache.discard(entry)
    await cache.provide(entry, make)
    with contextlib.suppress(OSError):  # A read-only cache is never pruned either.
        os.utime(entry)
    off = json.loads((entry / _OUTCOME).read_text())["off"]
    return Bridge(None if CORE in off else entry / "repl", off)


def parts(sources: Sources) -> dict[str, set[str]]:
    """The files that the core and each optional part are compiled from."""

    def closure(file: str) -> set[str]:
        modules = re.findall(r"^import (Bridge\S*)", sources.get(file, ""), re.M)
        return {file}.union(*(closure(module.replace(".", "/") + ".lean") for module in modules))

    core = closure("Main.lean")
    roots = [file for file in sources if Path(file).parent == Path("Bridge") and file not in core]
    return {CORE: core} | {Path(file).stem: closure(file) for file in roots}


def _is_wanted() -> bool:
    value = os.environ.get("LEMMABOT_BRIDGE") or "on"
    if value.lower() not in ("on", "off"):
        raise InputError(f"LEMMABOT_BRIDGE must be `on` or `off`, not `{value}`.")
    return value.lower() == "on"


async def _build(
    toolchain: Toolchain, sources: Sources, folder: Path, entry: Path
) -> tuple[dict[str, str], bool]:
    """Link the parts that compile into `entry`.

    Returns why the others are off, and whether another try would end in the same way.
    """
    for name, content in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    files, off = parts(sources), dict[str, str]()
    failed = f"It does not build on Lean {toolchain.version}"
    while CORE not in off:
        wanted = [part for part in files if part not in off]
        imports = "".join(f"import Bridge.{part}\n" for part in wanted if part != CORE)
        (folder / "Main.lean").write_text(imports + sources["Main.lean"], "utf-8")
        if (output := await _run(toolchain, folder, toolchain.lake, "build", "--quiet")) is None:
            executable = Path(shutil.copy(folder / ".lake" / "build" / "bin" / "repl", entry))
            if problem := await _try_out(toolchain, folder, executable):
                return {CORE: f"It does not work on Lean {toolchain.version} ({problem})."}, False
            return off, True
        with (entry / "build.log").open("a", encoding="utf-8") as record:
            record.write(output)
        for file, line, error in _COMPILE_ERROR.findall(output):
            for part in wanted:
                if file in files[part]:
                    off.setdefault(part, f"{failed} ({file}:{line}: {error[:200]}).")
        if off.keys().isdisjoint(wanted):  # The machine's fault: its compiler, memory or disk.
            return {CORE: f"{failed} ({process.cause(output)})."}, False
    return {CORE: off[CORE]}, True


async def _try_out(toolchain: Toolchain, folder: Path, executable: Path) -> str | None:
    """Ask the bridge to find one hole, and return what went wrong, or None if it works.

    A bridge that compiled can still fail to run.
    """
    request = {"cmd": "elaborate", "id": "0", "text": "theorem t : True := by sorry"}
    (folder / "request").write_text(json.dumps(request) + "\n")
    if (output := await _run(toolchain, folder, executable, "request", "reply")) is not None:
        return process.cause(output)
    reply = (folder / "reply").read_text("utf-8")
    return None if '"goals":["' in reply else f"it finds no hole: {reply.strip()[:200]}"


async def _run(toolchain: Toolchain, folder: Path, *argv: str | Path) -> str | None:
    """Run a command, and return its output if it fails, or None if it succeeds."""
    env = {
        **os.environ,
        **toolchain.environment(os.environ.get("PATH", os.defpath)),
        **process.Limits().parallelism(),
        # Modules that did not change come from Lake's artifact cache. Each installation has its
        # own, since the executable holds the path of the libraries that it was linked with.
        "LAKE_ARTIFACT_CACHE": "true",
        "LAKE_CACHE_DIR": str(cache.folder() / "bridges" / f"artifacts-{cache.digest(toolchain)}"),
    }
    try:
        finished = await process.run(process.Command(argv, folder, env))
    except (Interrupted, OSError) as error:
        return str(error)
    return finished.stdout + finished.stderr if finished.code else None


def _prune(bridges: Path) -> None:
    """Remove what no run has asked for in a month, which no running session can still need."""
    for entry in bridges.iterdir():
        with contextlib.suppress(OSError):
            if entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
