"""A Lean file, and how Lean is run on it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import psutil

from prover.lean import build, process, sandbox, toolchain
from prover.lean.bridged import Bridged
from prover.lean.build import Bridge
from prover.lean.process import Command, Finished, Limits
from prover.lean.sandbox import Sandbox
from prover.lean.session import Json, Session
from prover.lean.toolchain import Toolchain

# All that a bridge process learns of our environment.
_INHERITED = ("HOME", "LANG", "LEAN_NUM_THREADS", "LEAN_PATH", "LEAN_STACK_SIZE_KB", "TMPDIR")


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Runs a toolchain's programs and the bridge in one folder, in the sandbox if there is one."""

    toolchain: Toolchain
    bridge: Bridge
    folder: Path
    sandbox: Sandbox | None = None
    variables: dict[str, str] = field(default_factory=dict)
    """The search paths of a Lake project."""

    @classmethod
    async def at(cls, folder: Path, *, sandbox: Sandbox | None = None) -> Self:
        """Make a runner with the toolchain that `folder` pins, installing that if need be."""
        lean = await toolchain.of_folder(folder, trusted=sandbox is None)
        return cls(toolchain=lean, bridge=await build.bridge(lean), folder=folder, sandbox=sandbox)

    async def run(self, program: str, *arguments: str | Path) -> Finished:
        """Run `lake`, `lean` or `leanchecker`. Raises `Interrupted` at a limit.

        An option that this Lake is too old to know is left out.
        """
        finished = await self._run(program, *arguments)
        unknown = re.match(r"error: unknown long option '(.+)'", finished.stderr)
        kept = [
            a
            for a in arguments
            if not unknown or str(a).partition("=")[0] != unknown[1].partition("=")[0]
        ]
        return await self.run(program, *kept) if len(kept) < len(arguments) else finished

    async def _run(self, program: str, *arguments: str | Path) -> Finished:
        # Outside a sandbox this is the user's own build, which may need their git credentials.
        own = {
            name: value for name, value in os.environ.items() if not name.startswith("LEMMABOT_")
        }
        argv = [self.toolchain.root / "bin" / program, *arguments]
        if not self.sandbox:
            return await process.run(replace(self._command(argv, own), limits=Limits(memory=2**60)))
        capped = replace(self, variables=self.sandbox.limits.parallelism() | self.variables)
        return await process.run(capped._command(argv, {}))

    def read_only(self) -> Self:
        return replace(self, sandbox=self.sandbox and self.sandbox.read_only())

    def session(self, setup: Json | None = None) -> Session:
        """Make a session on the bridge, or on the language server if the bridge is off.

        `setup` is as in `Source`.
        """
        if executable := self.bridge.executable:
            command = self.session_command([executable])
            return Session(Bridged(command, executable, self.bridge.off), self, setup or {})
        from prover.lean.plain.backend import Plain

        return Session(Plain(self._plain_lean, self.toolchain.version), self, setup or {})

    def session_command(self, argv: list[str | Path]) -> Command:
        """The command for a process that runs the user's code.

        It gets few of our variables, and a cap on memory.
        """
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        command = self._command(argv, inherited)
        memory = command.limits.memory
        if not self.sandbox:
            # The user's own module may need most of the machine, as it does in their build.
            memory = max(memory, psutil.virtual_memory().total * 3 // 4)
        return replace(command, limits=Limits(memory=memory))

    def _plain_lean(
        self, arguments: list[str | Path], scratch: Path, variables: Mapping[str, str]
    ) -> Command:
        box = self.sandbox and replace(self.sandbox, readable=(*self.sandbox.readable, scratch))
        runner = replace(self, sandbox=box, variables={**self.variables, **variables})
        return runner.session_command([self.toolchain.lean, *arguments])

    def _command(self, argv: list[str | Path], inherited: dict[str, str]) -> Command:
        path = sandbox.PATH if self.sandbox else os.environ.get("PATH", os.defpath)
        # A backtrace for each of a test's thousand panics would take longer than the test.
        env = {**self.toolchain.environment(path), "LEAN_BACKTRACE": "0", **self.variables}
        if not self.sandbox:
            return Command(argv, self.folder, inherited | env)
        readable = filter(None, (self.toolchain.root, self.bridge.executable))
        return self.sandbox.confine(Command(argv, self.folder, env), readable=readable)


@dataclass(frozen=True, kw_only=True)
class Source:
    """A lone file or a module of a Lake project."""

    path: Path
    runner: Runner
    module: str = "_stdin"
    """The module's name. For a lone file, it is the name that `lean FILE` gives it."""
    setup: dict[str, Any] = field(default_factory=dict)
    """Options, plugins, libraries and import artifacts, as `lake setup-file` gives them."""

    @classmethod
    async def lone(cls, path: Path, *, sandbox: Sandbox | None = None) -> Self:
        runner = await Runner.at(path.resolve().parent, sandbox=sandbox)
        return cls(path=path, runner=runner.read_only())

    def session(self) -> Session:
        """Make a session with a process of its own, which is sandboxed if the run is."""
        return self.runner.session(self.setup)
