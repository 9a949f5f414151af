"""A polite visit to a mirror: one request at a time, patient retries, and a full stop at a refusal."""

import logging
import math
import time
from collections.abc import Callable
from itertools import count
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from protego import Protego

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError
from fanstyle.crawler.classics.answers import Answer, UnreachableError, request
from fanstyle.crawler.pages.errors import GoneError
from fanstyle.crawler.politeness.pace import retry_after
from fanstyle.crawler.politeness.retries import (
    LONGEST_PAUSE_SECONDS,
    REFUSALS,
    DisallowedError,
    Retries,
    status_fault,
)
from fanstyle.crawler.politeness.robots_txt import required_delay, reserved_rights, rules_in
from fanstyle.crawler.spiders.options import is_loopback
from fanstyle.crawler.spiders.settings import BOT_NAME, REDIRECT_MAX_TIMES

log = logging.getLogger(__name__)

Found = TypeVar("Found")

OTHER_ROUTES = (
    "Name another mirror with `fanstyle download-classics FOLDER --mirror URL`, "
    "or books that you have with `make classics FROM=folder`."
)
ATTEMPTS = 4
FAILURES_BEFORE_STOPPING = 3
_LEAST_DELAY = 2.0  # seconds, as Project Gutenberg asks of robots
_LEAST_BACK_OFF = 0.01  # on loopback, where there may be no delay to double
_ANNOUNCED_WAIT = 30


class Mirror:
    """Gaps run from the end of one answer to the next request, so the server never sees a shorter one."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.delay = 0.0 if is_loopback(url) else _LEAST_DELAY
        self._robots = Protego.parse("")
        self._answered = -math.inf
        self._pause = 0.0  # before the next request only
        self._retries = Retries(
            server=url,
            attempts=ATTEMPTS,
            pages_before_stopping=FAILURES_BEFORE_STOPPING,
            back_off=self._back_off,
            advice=f"What was downloaded is stored. {OTHER_ROUTES}",
        )

    def read_robots(self) -> None:
        """Comes before anything else is asked for."""
        address = urljoin(self.url, "/robots.txt")
        try:
            rules = self.fetch(address, lambda answer: rules_in(answer.body))
        except GoneError:
            return  # no file, no rules (RFC 9309)
        except BadInputError as error:
            raise SiteRefusedError(
                f"{address} cannot be read: {error}. Without it nothing may be downloaded. {OTHER_ROUTES}"
            ) from None
        if signal := reserved_rights(rules):
            raise SiteRefusedError(f"{address} asks that no model be trained ({signal}). {OTHER_ROUTES}")
        self._robots = Protego.parse(rules)
        self.delay = max(self.delay, required_delay(rules))

    def allows(self, url: str) -> bool:
        return self._robots.can_fetch(url, BOT_NAME)

    def fetch(self, url: str, read: Callable[[Answer], Found]) -> Found:
        """What `read` makes of the answer. Temporary faults, its own included, are tried again."""
        attempts = count(1)
        while True:
            with self._retries.attempt(url, next(attempts)):
                return read(self._follow(url))

    def _back_off(self, failures: int) -> None:
        self._pause = max(self._pause, max(self.delay, _LEAST_BACK_OFF) * 2**failures)

    def _follow(self, url: str) -> Answer:
        for _ in range(1 + REDIRECT_MAX_TIMES):
            if not self.allows(url):
                raise DisallowedError("it is disallowed by robots.txt")
            answer = self._request(url)
            if answer.status == 200:
                return answer
            if answer.status in REFUSALS:
                raise SiteRefusedError(f"{url} was refused with HTTP {answer.status}. {OTHER_ROUTES}")
            if answer.status not in (301, 302, 303, 307, 308):
                raise status_fault(answer.status, "mirror")
            url = _redirected(url, answer.headers.get("Location", ""))
        raise BadInputError(f"it redirects more than {REDIRECT_MAX_TIMES} times")

    def _request(self, url: str) -> Answer:
        self._wait()
        try:
            answer = request(url)
        except UnreachableError as error:
            if self._answered == -math.inf:  # most likely this machine is offline, so no retry would help
                raise FanstyleError(f"{self.url} cannot be reached: {error}. {OTHER_ROUTES}") from None
            raise
        finally:
            self._answered = time.monotonic()
        if answer.is_challenge:
            raise SiteRefusedError(
                f"{url} answered with a challenge: the mirror does not admit programs, and fanstyle does not "
                f"pose as a browser. {OTHER_ROUTES}"
            )
        self._pause = retry_after(answer.headers.get("Retry-After", "").encode("latin-1"))
        return answer

    def _wait(self) -> None:
        gap, self._pause = max(self.delay, self._pause), 0.0
        if gap > LONGEST_PAUSE_SECONDS:
            raise SiteRefusedError(
                f"{self.url} asks for no request in the next {gap / 3600:.1f} hours. {OTHER_ROUTES}"
            )
        if gap >= _ANNOUNCED_WAIT and gap > self.delay:
            log.warning("%s is busy, so the next request waits %.0f s.", self.url, gap)
        time.sleep(max(0.0, self._answered + gap - time.monotonic()))


def _redirected(url: str, location: str) -> str:
    """Only on the host that robots.txt speaks for, and so never to the main site."""
    try:
        target = urljoin(url, location)
    except ValueError:
        raise BadInputError(f"it redirects to {location!r}, which is no address") from None
    if urlsplit(target)[:2] != urlsplit(url)[:2]:
        raise BadInputError(f"it redirects to another site, {target}")
    return target
