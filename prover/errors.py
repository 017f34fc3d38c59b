"""The failures that callers tell apart."""


class LemmabotError(Exception):
    """The job cannot be done. The message names the cause, and is shown to the user as it is."""


class InputError(LemmabotError):
    """A path, file or option that the user gave cannot be used."""


class InstallError(LemmabotError):
    """A toolchain or program cannot be had, or the bridge does not build with it."""


class SandboxError(LemmabotError):
    """Untrusted code cannot be confined on this machine."""


class BuildError(LemmabotError):
    """Lake cannot load a project, or build what a file imports."""


class BridgeError(LemmabotError):
    """The bridge turned a request down."""


class Interrupted(LemmabotError):
    """A Lean process died, or was killed for passing its limit on time, memory or output."""


class Stopped(LemmabotError):
    """The user or the deadline ended the run before there was anything to report."""
