"""Holds all requests to a server back for as long as its `Retry-After` asks."""

import asyncio
import email.utils
import time

import httpx2


class Pacer:
    """`before` and `after` are the event hooks of an HTTP client."""

    def __init__(self, *, max_wait: float) -> None:
        """A wait longer than `max_wait` seconds is skipped."""
        self._max_wait = max_wait
        self._resume = 0.0

    @property
    def left(self) -> float:
        """The seconds until the server wants to be asked again."""
        return max(self._resume - time.monotonic(), 0)

    async def before(self, _: httpx2.Request) -> None:
        while 0 < self.left <= self._max_wait:
            await asyncio.sleep(self.left)

    async def after(self, response: httpx2.Response) -> None:
        if seconds := retry_after(response):
            self._resume = max(self._resume, time.monotonic() + seconds)


def retry_after(response: httpx2.Response) -> float | None:
    """The seconds that a busy server asks for, as a number or a date. None if it names none."""
    if response.status_code not in (429, 503):
        return None
    value = response.headers.get("retry-after", "")
    try:
        return float(value)
    except ValueError:
        date = email.utils.parsedate_tz(value)
        return email.utils.mktime_tz(date) - time.time() if date else None
