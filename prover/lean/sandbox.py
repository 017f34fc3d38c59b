"""Confining untrusted Lean code with bubblewrap."""

import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from prover.errors import SandboxError
from prover.lean import conda, process
from prover.lean.process import GIB, Command, Limits

PATH = "/usr/local/bin:/usr/bin:/bin"
# Not all of /usr: /usr/local, /usr/src and /usr/share are where images keep applications and keys.
_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64"),
    *("/usr/libexec", "/usr/share/git-core", "/etc/alternatives", "/etc/ld.so.cache"),
)
_NETWORK = ("/etc/hosts", "/etc/nsswitch.conf", "/etc/pki", "/etc/resolv.conf", "/etc/ssl/certs")
_SCRATCH_BYTES = GIB


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """What a job's code may touch: its own folder, but not the network or other processes."""

    bwrap: Path
    root: Path
    """The job's folder, which it can change. Its `.git` is hidden."""
    writable: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    """Paths that are seen read-only, inside `root` or outside."""
    hidden: tuple[Path, ...] = ()
    network: bool = False
    """Whether the network is open: only for tools we trust, never for a pull request's code."""
    limits: Limits = field(default_factory=lambda: Limits(seconds=3600, output=64 * 2**20))
    """The limits on each command. A bridge session has only the cap on memory."""

    def confine(self, command: Command, *, readable: Iterable[Path] = ()) -> Command:
        """Wrap `command` to run inside. It sees its own variables, and paths keep their names."""
        root = self.root.resolve()
        argv: list[str | Path] = [self.bwrap, "--unshare-all", "--cap-drop", "ALL"]
        if self.network:
            argv.append("--share-net")
        for system in _SYSTEM + (_NETWORK if self.network else ()):
            argv += ["--ro-bind-try", system, system]
        argv += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
        for scratch in ("/tmp", "/dev/shm"):
            argv += ["--size", str(_SCRATCH_BYTES), "--tmpfs", scratch]
        argv += ["--bind", root, root]
        for path in (*self.readable, *readable):
            argv += ["--ro-bind", path, path]
        for path in self.writable:
            argv += ["--bind", path, path]
        for path in (root / ".git", *self.hidden):
            if path.is_dir():
                argv += ["--tmpfs", path, "--remount-ro", path]
            elif path.exists():
                argv += ["--ro-bind", "/dev/null", path]
        argv += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", command.cwd]
        # The variables are set inside: bubblewrap itself must not obey a library path.
        for name, value in {"PATH": PATH, "HOME": "/tmp", **command.env}.items():
            argv += ["--setenv", name, value]
        return Command([*argv, "--", *command.argv], Path("/"), {}, self.limits)

    def also_writing(self, folder: Path) -> Sandbox:
        return replace(self, writable=(*self.writable, folder))

    def read_only(self) -> Sandbox:
        """A sandbox that sees the same paths, and can change none of them."""
        readable = (self.root.resolve(), *self.writable, *self.readable)
        return replace(self, readable=readable, writable=())


async def bubblewrap() -> Path:
    """Find a `bwrap`, the system's or else conda-forge's, and check that it works here.

    Raises `SandboxError` if it does not, or if this is not Linux.
    """
    if sys.platform != "linux":
        raise SandboxError("The sandbox needs Linux.")
    # The system's comes first because Ubuntu's AppArmor rules let no other make namespaces.
    bwrap = Path(shutil.which("bwrap") or await conda.install("bubblewrap") / "bin" / "bwrap")
    sandbox = Sandbox(bwrap=bwrap, root=Path(__file__).parent).read_only()
    trial = await process.run(sandbox.confine(Command(["true"], Path("/"), {})))
    if trial.code:
        raise SandboxError(
            f"The sandbox does not start ({trial.stderr.strip()}). It needs bubblewrap 0.7 or up "
            "and unprivileged user namespaces: install your system's bubblewrap package, and in a "
            "container lift its seccomp, AppArmor and /proc restrictions."
        )
    return bwrap
