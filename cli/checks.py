"""What `lemmabot doctor` looks at. Each check says what it found, or raises with the remedy."""

import os
import shutil
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from kombu.connection import Connection

from prover import premises
from prover.errors import LemmabotError
from prover.lean import build, cache, conda, toolchain
from prover.lean.project import Runner
from prover.lean.sandbox import bubblewrap
from settings.server import Settings
from store.database import Store

Check = Callable[[], Awaitable[str]]


class Absent(LemmabotError):
    """Not there, and no fault: it is optional, or is made when first needed."""


async def findings(*, install: bool) -> AsyncIterator[tuple[str, str, str]]:
    """Each part's name, `ok`, `note` or `FAIL`, and a sentence."""
    yield (lean := await _try("Lean", partial(_lean, install)))
    if lean[1] == "ok":
        for finding in await _bridge():
            yield finding
    yield await _try("git", _git)
    try:
        settings = Settings.load()
    except LemmabotError as error:
        yield "Settings", "FAIL", str(error)
        return
    serving = bool(settings.app_id or settings.database_url or settings.broker_url)
    yield await _try("Sandbox", partial(_sandbox, install), needed=serving)
    yield await _try("GitHub App", partial(_app, settings), needed=serving)
    yield await _try("Database", partial(_database, settings))
    yield await _try("Broker", partial(_broker, settings))
    yield await _try("Model server", _model)


async def _try(part: str, check: Check, *, needed: bool = True) -> tuple[str, str, str]:
    try:
        return part, "ok", await check()
    except Absent as absent:
        return part, "note", str(absent)
    except LemmabotError as error:
        if needed:
            return part, "FAIL", str(error)
        return part, "note", f"For the bot only. {error}"


async def _lean(install: bool) -> str:
    name = toolchain.pinned(Path.cwd())
    if not (install or toolchain.installed(name) or toolchain.elan()):
        toolchain.conda_version(name)
        raise Absent(f"{name} is installed on first use, or now by `lemmabot doctor --install`.")
    lean = await toolchain.of_folder(Path.cwd())
    await build.bridge(lean, retry=install)
    runner = await Runner.at(Path.cwd())
    if runner.bridge.has("Premises"):
        await premises.prepare(runner)
    async with runner.session() as session:
        await session.ask("elaborate", text="example : True := trivial")
    return f"{lean.version} in {lean.root} answers."


async def _bridge() -> list[tuple[str, str, str]]:
    notes = (await Runner.at(Path.cwd())).bridge.notes
    return [("Bridge", "note", note) for note in notes] or [("Bridge", "ok", "All parts are on.")]


async def _git() -> str:
    if not (git := shutil.which("git")):
        raise LemmabotError("Install git: `review`, the bot and Lake's dependencies need it.")
    return git


async def _sandbox(install: bool) -> str:
    present = shutil.which("bwrap") or cache.holds(conda.prefix("bubblewrap"))
    if sys.platform == "linux" and not (install or present):
        raise Absent("bubblewrap is installed by the first worker, or by `--install`.")
    return f"{await bubblewrap()} starts."


async def _app(settings: Settings) -> str:
    settings.require("app_id", "private_key", "webhook_secret", advice="Run `lemmabot setup`.")
    return f"App {settings.app_id} on {settings.github_url} is configured."


async def _database(settings: Settings) -> str:
    if not settings.database_url:
        folder = settings.data_dir
        if not os.access(next(f for f in (folder, *folder.parents) if f.exists()), os.W_OK):
            raise LemmabotError(f"{folder} cannot be written. Set LEMMABOT_DATA_DIR.")
        return f"SQLite, in {folder}."
    store = Store(settings.database)
    try:
        with store.read() as db:
            db.execute(sa.select(1))
    except sa.exc.DBAPIError as error:
        cause = _redacted(error.orig, settings)
        raise LemmabotError(f"Start the server, or mend LEMMABOT_DATABASE_URL: {cause}") from error
    finally:
        store.close()
    return f"{store.engine.name} answers."


async def _broker(settings: Settings) -> str:
    if not settings.broker_url:
        return "Built in, for `lemmabot serve`. Several machines need LEMMABOT_BROKER_URL."
    try:
        with Connection(settings.broker, connect_timeout=5) as connection:
            connection.ensure_connection(max_retries=0)
            return f"{connection.transport.driver_name} answers."
    except Exception as error:  # Each transport has exceptions of its own.
        cause = _redacted(error, settings)
        raise LemmabotError(f"Start the server, or mend LEMMABOT_BROKER_URL: {cause}") from error


async def _model() -> str:
    from settings.model import ModelSettings

    if not (settings := ModelSettings.load(retries=0, timeout=10)).url:
        raise Absent("None, so the built-in prover works alone. LEMMABOT_MODEL_URL adds one.")
    from model.client import Client

    async with Client(settings) as client:
        served = await client.models()
    if served and settings.name and settings.name not in served:
        raise LemmabotError(f"Set LEMMABOT_MODEL_NAME to one that it serves: {', '.join(served)}.")
    return f"Serves {', '.join(served)}." if served else "Answers, but lists no models."


def _redacted(error: BaseException | None, settings: Settings) -> str:
    line = str(error).strip().partition("\n")[0]
    for secret in settings.secrets():
        line = line.replace(secret, "***")
    return line
