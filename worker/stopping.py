"""Telling a worker's pool that it is shutting down, so that searches are handed back at once."""

import ctypes
from multiprocessing.sharedctypes import RawValue

# Shared with every process forked after this import. It has no lock for a killed one to hold.
_asked = RawValue(ctypes.c_bool, False)


class Stopping(Exception):
    """The worker is shutting down, through no fault of the step."""


def ask(**_: object) -> None:
    _asked.value = True


def check() -> None:
    if _asked.value:
        raise Stopping
