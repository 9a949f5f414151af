"""The spider that fetches books from a mirror of Project Gutenberg."""

import logging
import re
from collections.abc import Awaitable, Callable
from urllib.parse import urljoin

from scrapy import Request
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadTimeoutError,
    ResponseDataLossError,
)
from scrapy.http import Response

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError
from fanstyle.crawler.pages.errors import shows_challenge
from fanstyle.crawler.politeness.client import Client, Engines
from fanstyle.crawler.politeness.middlewares import VisitMiddleware
from fanstyle.crawler.politeness.pace import Pace, retry_after
from fanstyle.crawler.politeness.retries import (
    LONGEST_PAUSE_SECONDS,
    REFUSALS,
    Host,
    NoAnswerError,
    status_fault,
)
from fanstyle.crawler.politeness.robots_txt import reserved_rights, rules_in
from fanstyle.crawler.politeness.settings import BOT_NAME, DOWNLOADER_MIDDLEWARES

log = logging.getLogger(__name__)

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
    visit = Host(url, Pace(url, "mirror"), ATTEMPTS, FAILURES_BEFORE_STOPPING, advice)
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
        advice = f"Without it nothing may be downloaded. {OTHER_ROUTES}"
        rules = await self.adopt_rules(address, lambda response: rules_in(response.body), advice)
        if signal := reserved_rights(rules):
            raise SiteRefusedError(f"{address} asks that no model be trained ({signal}). {OTHER_ROUTES}")
        await self.errand(self)

    def allows(self, url: str) -> bool:
        return self.visit.robots is not None and self.visit.robots.allowed(url, BOT_NAME)

    async def download(self, url: str, is_index: bool) -> Response:
        response = await super().download(url, is_index)
        if response.status in REFUSALS:
            raise SiteRefusedError(f"{response.url} was refused with HTTP {response.status}. {OTHER_ROUTES}")
        if response.status != 200:
            raise status_fault(response.status, "mirror")
        return response


class _MirrorMiddleware(VisitMiddleware):
    """Stops at a challenge or a long pause, also within a chain of redirects."""

    def process_request(self, request: Request) -> None:
        url, seconds = self.visit.url, self.visit.pace.seconds_to_wait()
        if seconds > LONGEST_PAUSE_SECONDS:
            raise SiteRefusedError(
                f"{url} asks for no request in the next {seconds / 3600:.1f} hours. {OTHER_ROUTES}"
            )
        if seconds > max(_ANNOUNCED_WAIT, self.visit.pace.delay):
            log.warning("%s is busy, so the next request waits %.0f s.", url, seconds)

    def process_response(self, request: Request, response: Response) -> Response:
        is_gate = is_page(body := response.body) and (shows_challenge(body) or _GATE.search(body))
        if is_gate or response.headers.get("cf-mitigated") == b"challenge":
            raise SiteRefusedError(
                f"{request.url} answered with a challenge: the mirror does not admit programs, and fanstyle "
                f"does not pose as a browser. {OTHER_ROUTES}"
            )
        self.visit.pace.pause(retry_after(response.headers.get("Retry-After")))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, DownloadCancelledError):
            raise BadInputError(f"it is larger than {MAX_BYTES >> 20} MiB, which no book is")
        if isinstance(exception, ResponseDataLossError):
            raise NoAnswerError("the answer was cut short")
        if isinstance(exception, _UNREACHABLE) and self.visit.requests == 1:  # most likely offline
            raise FanstyleError(f"{self.visit.url} cannot be reached ({exception}). {OTHER_ROUTES}")
