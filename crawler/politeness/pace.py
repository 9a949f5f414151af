"""When the next request may be sent."""

import asyncio
import ipaddress
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

# Seconds between requests: the least, the default, and the least that is doubled after a failure.
# The Internet Archive asks for at most 480 pages and 24 index queries a minute, and Project Gutenberg
# for 2 seconds.
SITE_DELAY = 5.0
_DELAYS = {"site": (SITE_DELAY,) * 3, "wayback": (60 / 480, 1.0, 5.0), "mirror": (2.0, 2.0, 2.0)}
_LOOPBACK_DELAYS = (0.0, 0.0, 0.05)
_LONGEST_RETRY_AFTER = 7 * 86_400.0  # it is remembered, and a slip must not bar the site for ever
_INDEX_DELAY = 60 / 24
_SILENCE_AFTER_429 = 60.0  # the Wayback Machine blocks a client that goes on, for an hour or more


class Pace:
    """Gaps run from the end of one answer to the next request, so the server never sees a shorter one."""

    def __init__(self, url: str, source: str, delay: float | None = None) -> None:
        is_local = is_loopback(url)
        least, default, self._least_back_off = _LOOPBACK_DELAYS if is_local else _DELAYS[source]
        self.delay = max(least, default if delay is None else delay)
        self._index_delay = 0.0 if is_local else _INDEX_DELAY
        self._silence = _SILENCE_AFTER_429 if source == "wayback" and not is_local else 0.0
        self._answered = self._index_answered = self._paused_until = -float("inf")

    def require(self, delay: float) -> None:
        self.delay = max(self.delay, delay)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def throttled(self) -> None:
        self.pause(self._silence)

    def back_off(self, failures: int) -> None:
        self.pause(max(self.delay, self._least_back_off) * 2**failures)

    def seconds_to_wait(self, *, is_index: bool = False) -> float:
        index_ready = self._index_answered + self._index_delay if is_index else -float("inf")
        return max(self._answered + self.delay, self._paused_until, index_ready) - time.monotonic()

    async def wait(self, *, is_index: bool) -> None:
        while (seconds := self.seconds_to_wait(is_index=is_index)) > 0:
            await asyncio.sleep(seconds)

    def answered(self, *, is_index: bool) -> None:
        self._answered = time.monotonic()
        if is_index:
            self._index_answered = self._answered


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def retry_after(header: bytes | None) -> float:
    """The seconds that a Retry-After header asks for, as a number or a date; 0 without one."""
    value = (header or b"").decode("latin-1").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            when = parsedate_to_datetime(value)
            seconds = (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return 0.0
    return min(max(0.0, seconds), _LONGEST_RETRY_AFTER)
