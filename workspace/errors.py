"""Why a commit could not be made into a project."""

from prover.errors import LemmabotError


class Refused(LemmabotError):
    """The pull request is past a limit or asks for what is not allowed. Trying again is no use."""


class FetchError(LemmabotError):
    """A remote did not hand something over. It may do so later."""
