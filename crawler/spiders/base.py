"""The base of the site's spiders: whole pages, patient retries, and a full stop at a refusal."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TypeVar
from urllib.parse import urljoin

from scrapy.http import Response

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError, Skipped
from fanstyle.crawler.pages import Page, read_page
from fanstyle.crawler.pages.errors import GoneError, TemporaryFaultError, shows_challenge
from fanstyle.crawler.pages.markup import UnrecognisedPageError
from fanstyle.crawler.politeness.client import IS_INDEX, Client
from fanstyle.crawler.politeness.pace import retry_after
from fanstyle.crawler.politeness.retries import (
    LONGEST_PAUSE_SECONDS,
    REFUSALS,
    DisallowedError,
    status_fault,
)
from fanstyle.crawler.spiders.state import OTHER_ROUTES, Visit

Found = TypeVar("Found")
Kind = TypeVar("Kind", bound=Page)

_INDEX_PATIENCE = 5  # times that for a page: an archive's index can take minutes


class CutShortError(TemporaryFaultError):
    """The page ends before its markup does."""


class PoliteSpider(Client):
    visit: Visit
    read_rules: Callable[["PoliteSpider"], Awaitable[None]]

    async def fetch(
        self, address: str, read: Callable[[Response], Found], *, is_index: bool = False
    ) -> Found:
        """What `read` makes of the answer. Temporary faults, its own included, are tried again."""
        self.visit.commit_if_due()
        attempts = count(1)
        while True:
            if self.visit.robots and time.time() >= self.visit.robots_expire:
                await self.read_rules(self)
            with self.visit.retries.attempt(address, next(attempts)):
                return read(await self._download(urljoin(self.visit.order.base_url, address), is_index))

    async def fetch_page(self, address: str, kind: type[Kind]) -> Kind:
        return await self.fetch(address, lambda response: self.page_in(response, kind))

    def page_in(self, response: Response, kind: type[Kind]) -> Kind:
        try:
            page = read_page(whole(response).body, "crawl")
            if not isinstance(page, kind):
                raise UnrecognisedPageError(f"it is a {type(page).__name__.lower()} page")
        except BadInputError as error:
            raise_if_challenge(response)
            if isinstance(error, TemporaryFaultError | GoneError):
                raise
            raise UnrecognisedPageError(
                f"{error}; it is kept as {self.visit.keep_page(response.body)}"
            ) from None
        return page

    @contextmanager
    def noting_failure(self, place: str) -> Iterator[None]:
        """Go on after a page that cannot be had, and name it in the summary."""
        try:
            yield
        except DisallowedError as error:
            self.visit.tally.refused.append(Skipped(place, str(error)))
        except BadInputError as error:
            self.visit.tally.missing.append(Skipped(place, str(error)))

    def refusal(self, response: Response) -> FanstyleError:
        return SiteRefusedError(f"{response.url} was refused with HTTP {response.status}. {OTHER_ROUTES}")

    async def _download(self, url: str, is_index: bool) -> Response:
        timeout = self.settings.getfloat("DOWNLOAD_TIMEOUT") * (_INDEX_PATIENCE if is_index else 1)
        response = await self.download(url, {IS_INDEX: is_index, "download_timeout": timeout})
        if pause := retry_after(response.headers.get("Retry-After")):
            self.visit.pace.pause(pause)
            self.visit.record_pace()
            refuse_long_pause(self.visit)
        if response.status != 200:
            self._raise_status(response)
        return response

    def _raise_status(self, response: Response) -> None:
        status = response.status
        if "Memento-Datetime" in response.headers:
            raise GoneError(f"the archive holds only an HTTP {status} for it")
        if status == 429:
            self.visit.pace.throttled()
            self.visit.record_pace()
        raise_if_challenge(response)
        raise self.refusal(response) if status in REFUSALS else status_fault(status, "site")


def whole(response: Response) -> Response:
    """A connection that breaks without a Content-Length looks like a whole answer; the markup tells."""
    opening = response.body[:1024].lower()
    is_document = b"<html" in opening or b"<!doctype" in opening or len(opening.strip()) < len(b"<!doctype")
    if is_document and b"</html>" not in response.body[-8192:].lower():
        raise CutShortError("the page was cut short")
    return response


def raise_if_challenge(response: Response) -> None:
    if response.headers.get("cf-mitigated") == b"challenge" or shows_challenge(response.body):
        raise SiteRefusedError(
            f"{response.url} answered with a Cloudflare challenge: the site does not admit crawlers, and "
            f"fanstyle does not pose as a browser. {OTHER_ROUTES}"
        )


def refuse_long_pause(visit: Visit) -> None:
    if (seconds := visit.pace.seconds_to_wait()) > max(LONGEST_PAUSE_SECONDS, visit.pace.delay):
        raise SiteRefusedError(
            f"{visit.order.base_url} asks for a pause of {seconds / 3600:.1f} hours. {OTHER_ROUTES}"
        )
