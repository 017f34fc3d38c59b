"""The Lean processes of one session: a worker for questions, and `lean --json` for the gate."""

import json
import shlex
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory
from typing import Any

from prover.errors import BuildError, Interrupted
from prover.lean import lakefile
from prover.lean.plain.messages import Message, from_output
from prover.lean.plain.worker import Worker
from prover.lean.process import Child, Command
from prover.lean.session import Json

LOAD_SECONDS = 1800
_CANCEL_SECONDS = 1.0

MakeCommand = Callable[[list[str | Path], Path, Mapping[str, str]], Command]
"""Makes the `lean` command from its arguments, a folder that it may read, and its variables."""


class Lean:
    def __init__(self, make_command: MakeCommand) -> None:
        self.starts = 0
        self.path, self.setup = "Main.lean", Json()
        """The file, and what `lake setup-file` said of it. Set them before the first text."""
        self._make_command = make_command
        self._worker: Worker | None = None
        self._batch: Child | None = None
        self._scratch: TemporaryDirectory[str] | None = None
        self._starting = threading.Lock()
        self._killed = False

    def elaborate(self, text: str, seconds: float) -> list[Message]:
        """Have the worker elaborate `text`, and return Lean's messages.

        Raises `Interrupted` if the worker ends, or has not finished in time.
        """
        try:
            return self._running().elaborate(text, seconds)
        except TimeoutError:
            self.stop()
            raise Interrupted(f"Lean did not answer within {seconds:.3g} s.") from None

    def attempt(self, above: str, text: str, seconds: float) -> list[Message] | None:
        """What Lean says about `text` when it stands below `above`, or None if time runs out.

        Only the time for `text` counts, and offsets count from its start.
        """
        if not self._running().text.startswith(above):
            self.elaborate(above, LOAD_SECONDS)
        worker, shift = self._running(), len(above)
        try:
            said = worker.elaborate(above + text, seconds)
        except TimeoutError:
            worker.change(above)
            if not _comes_to_rest(worker.child):
                self.stop()
            return None
        return [
            replace(m, start=m.start - shift, end=m.end - shift) for m in said if m.start >= shift
        ]

    def ask(self, method: str, **params: Any) -> Any:
        """Send a protocol request about the text elaborated last, and return its result."""
        try:
            return self._running().ask(method, LOAD_SECONDS, **params)
        except TimeoutError:
            self.stop()
            raise Interrupted(f"Lean did not answer `{method}`.") from None

    def compile(self, text: str, seconds: float) -> list[Message]:
        """Elaborate all of `text` in a new process, as a build does."""
        file = self._folder() / "Checked.lean"
        file.write_text(text, "utf-8")
        arguments: list[str | Path] = [*self._flags(), file]
        if "importArts" in self.setup:
            # Lean takes the text for that of the real file, next to which `include_str` looks.
            setup = self._folder() / "setup.json"
            arguments = [f"--setup={setup}", "--stdin", Path(self.path).resolve()]
        command = self._make_command(["--json", *arguments], self._folder(), {})
        command = replace(command, limits=replace(command.limits, seconds=seconds))
        with self._starting, file.open("rb") as stream:
            self._check_alive()
            child = self._batch = Child(command, keep=64 * 2**20, stdio=(stream.fileno(), PIPE))
        finished = child.finished.result()
        said = from_output(finished.stdout, text)
        failed = any(message.severity == "error" for message in said)
        if finished.exceeded or finished.code not in (0, int(failed)):
            raise Interrupted(child.last_words())
        return said

    def memory(self) -> int:
        worker = self._worker
        return worker.child.memory() if worker else 0

    def kill(self) -> None:
        with self._starting:
            self._killed = True
            worker = self._worker
            for child in filter(None, (worker.child if worker else None, self._batch)):
                child.kill()

    def stop(self) -> None:
        worker, self._worker = self._worker, None
        scratch, self._scratch = self._scratch, None
        if worker:
            worker.close()
        if scratch:
            scratch.cleanup()

    def _check_alive(self) -> None:
        if self._killed:
            raise Interrupted("The session is closed.")

    def _running(self) -> Worker:
        if self._worker and self._worker.child.finished.done():
            self.stop()
        with self._starting:
            self._check_alive()
            if not self._worker:
                flags = ["--worker", "-Dserver.reportDelayMs=0", *self._flags(with_libraries=False)]
                root, file = self.place()
                variables = {"LAKE": str(self._folder() / "lake"), "LEAN_SRC_PATH": str(root)}
                command = self._make_command([*flags], self._folder(), variables)
                self._worker = Worker(command, file.as_uri())
                self.starts += 1
            return self._worker

    def place(self) -> tuple[Path, Path]:
        """A source root and a file, from which the worker gets the module name that a build has.

        The names of instances depend on it. Raises `BuildError` if the name, which the project
        chooses, would put the file outside the scratch folder.
        """
        file, module = Path(self.path).resolve(), lakefile.split(self.setup.get("name", "_stdin"))
        if file.with_suffix("").parts[-len(module) :] == module:
            return file.parents[len(module) - 1], file
        file = self._folder().joinpath(*module[:-1], f"{module[-1]}.lean").resolve()
        if not file.is_relative_to(self._folder()):
            raise BuildError(f"The module name {self.setup['name']} is a path out of its folder.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        return self._folder(), file

    def _folder(self) -> Path:
        """The scratch folder, which is made on first use.

        It holds a `lake` that repeats the setup to the worker, so that nothing is built again.
        """
        if not self._scratch:
            self._scratch = TemporaryDirectory(prefix="lemmabot-")
            folder = Path(self._scratch.name).resolve()
            (folder / "setup.json").write_text(json.dumps(self.setup))
            answer = f"cat {shlex.quote(str(folder / 'setup.json'))}"
            (folder / "lake").write_text(f"#!/bin/sh\n{answer if self.setup else 'exit 2'}\n")
            (folder / "lake").chmod(0o755)
        return Path(self._scratch.name).resolve()

    def _flags(self, *, with_libraries: bool = True) -> list[str]:
        """The setup as arguments, for the Lakes that are older than `lean --setup`."""
        if "importArts" in self.setup:
            return []
        options = self.setup.get("options", {}) | self.setup.get("setupOptions", {})
        flags = [f"-D{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in options.items()]
        paths = self.setup.get("paths", {}) if with_libraries else {}
        flags += [f"--load-dynlib={path}" for path in paths.get("loadDynlibPaths", ())]
        return flags + [f"--plugin={path}" for path in paths.get("pluginPaths", ())]


def _comes_to_rest(child: Child) -> bool:
    """Whether the process goes idle soon after its work was cancelled.

    The kernel and compiled code never notice a cancellation.
    """
    deadline, used = time.monotonic() + _CANCEL_SECONDS, child.cpu_seconds()
    while time.monotonic() < deadline:
        time.sleep(0.1)
        before, used = used, child.cpu_seconds()
        if used - before < 0.015:
            return True
    return False
