"""The spider that fetches books from a mirror of Project Gutenberg."""

import logging
import re
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Self, TypeVar
from urllib.parse import urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadTimeoutError,
    ResponseDataLossError,
)
from scrapy.http import Response
from scrapy.robotstxt import ProtegoRobotParser

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError
from fanstyle.crawler.pages.errors import GoneError, shows_challenge
from fanstyle.crawler.politeness.client import Client, Engines, Host
from fanstyle.crawler.politeness.pace import Pace, retry_after
from fanstyle.crawler.politeness.retries import LONGEST_PAUSE_SECONDS, REFUSALS, NoAnswerError, status_fault
from fanstyle.crawler.politeness.robots_txt import required_delay, reserved_rights, rules_in
from fanstyle.crawler.politeness.settings import BOT_NAME, DOWNLOADER_MIDDLEWARES

log = logging.getLogger(__name__)

Found = TypeVar("Found")

OTHER_ROUTES = (
    "Name another mirror with `fanstyle download-classics FOLDER --mirror URL`, "
    "or books that you have with `make classics FROM=folder`."
)
ATTEMPTS = 4
FAILURES_BEFORE_STOPPING = 3
MAX_BYTES = 16 * 2**20  # the longest book has one
_ANNOUNCED_WAIT = 30
_UNREACHABLE = (CannotResolveHostError, DownloadConnectionRefusedError, DownloadTimeoutError)
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!|\?xml|html|head|body|title|h1)", re.I)
_GATE = re.compile(rb"<title[^<]*(?:captcha|not a (?:ro)?bot|are (?:a )?human|access denied|blocked)", re.I)


def visit_mirror(url: str, errand: Callable[["MirrorSpider"], Awaitable[None]]) -> None:
    """Read the mirror's robots.txt, and then run `errand`."""
    advice = f"What was downloaded is stored. {OTHER_ROUTES}"
    visit = Host(
        url, Pace(url, "mirror"), attempts=ATTEMPTS, failures=FAILURES_BEFORE_STOPPING, advice=advice
    )
    settings = {
        "DOWNLOADER_MIDDLEWARES": {**DOWNLOADER_MIDDLEWARES, f"{__name__}._MirrorMiddleware": 940},
        "DOWNLOAD_MAXSIZE": MAX_BYTES,
        "COMPRESSION_ENABLED": False,  # a challenge must be readable before its redirect is followed
    }
    Engines(settings, visit=visit, errand=errand).run([MirrorSpider])


def is_page(body: bytes) -> bool:
    return _PAGE.match(body) is not None


class MirrorSpider(Client):
    name = "mirror"
    errand: Callable[["MirrorSpider"], Awaitable[None]]

    async def work(self) -> None:
        address = urljoin(self.visit.url, "/robots.txt")
        try:
            rules = await self.fetch(address, rules_in)
        except GoneError:
            rules = ""  # no file, no rules (RFC 9309)
        except BadInputError as error:
            raise SiteRefusedError(
                f"{address} cannot be read: {error}. Without it nothing may be downloaded. {OTHER_ROUTES}"
            ) from None
        if signal := reserved_rights(rules):
            raise SiteRefusedError(f"{address} asks that no model be trained ({signal}). {OTHER_ROUTES}")
        self.visit.robots = ProtegoRobotParser(rules.encode(), self)
        self.visit.pace.require(required_delay(rules))
        await self.errand(self)

    def allows(self, url: str) -> bool:
        return self.visit.robots is not None and self.visit.robots.allowed(url, BOT_NAME)

    async def fetch(self, url: str, read: Callable[[bytes], Found]) -> Found:
        """What `read` makes of the answer. Temporary faults, its own included, are tried again."""
        attempts = count(1)
        while True:
            with self.visit.retries.attempt(url, next(attempts)):
                response = await self.download(url)
                if response.status in REFUSALS:
                    raise SiteRefusedError(
                        f"{response.url} was refused with HTTP {response.status}. {OTHER_ROUTES}"
                    )
                if response.status != 200:
                    raise status_fault(response.status, "mirror")
                return read(response.body)


class _MirrorMiddleware:
    """Stops at a challenge or a long pause, also within a chain of redirects."""

    def __init__(self, visit: Host) -> None:
        self._visit = visit

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(vars(crawler.spider)["visit"])

    def process_request(self, request: Request) -> None:
        url, seconds = self._visit.url, self._visit.pace.seconds_to_wait()
        if seconds > LONGEST_PAUSE_SECONDS:
            raise SiteRefusedError(
                f"{url} asks for no request in the next {seconds / 3600:.1f} hours. {OTHER_ROUTES}"
            )
        if seconds > max(_ANNOUNCED_WAIT, self._visit.pace.delay):
            log.warning("%s is busy, so the next request waits %.0f s.", url, seconds)

    def process_response(self, request: Request, response: Response) -> Response:
        is_gate = is_page(body := response.body) and (shows_challenge(body) or _GATE.search(body))
        if is_gate or response.headers.get("cf-mitigated") == b"challenge":
            raise SiteRefusedError(
                f"{request.url} answered with a challenge: the mirror does not admit programs, and fanstyle "
                f"does not pose as a browser. {OTHER_ROUTES}"
            )
        self._visit.pace.pause(retry_after(response.headers.get("Retry-After")))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, DownloadCancelledError):
            raise BadInputError(f"it is larger than {MAX_BYTES >> 20} MiB, which no book is")
        if isinstance(exception, ResponseDataLossError):
            raise NoAnswerError("the answer was cut short")
        if isinstance(exception, _UNREACHABLE) and self._visit.requests == 1:  # most likely offline
            raise FanstyleError(f"{self._visit.url} cannot be reached ({exception}). {OTHER_ROUTES}")
