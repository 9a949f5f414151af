"""The base of the site's spiders: whole pages, patient retries, and a full stop at a refusal."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar
from urllib.parse import urljoin

from scrapy.http import Response

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError, Skipped
from fanstyle.crawler.pages import Page, read_page
from fanstyle.crawler.pages.errors import GoneError, TemporaryFaultError, shows_challenge
from fanstyle.crawler.pages.markup import UnrecognisedPageError
from fanstyle.crawler.politeness.client import Client
from fanstyle.crawler.politeness.pace import retry_after
from fanstyle.crawler.politeness.retries import LONGEST_PAUSE_SECONDS, REFUSALS, DisallowedError, status_fault
from fanstyle.crawler.politeness.robots_txt import reserved_rights, rules_in
from fanstyle.crawler.spiders.state import OTHER_ROUTES, Visit

log = logging.getLogger(__name__)

Kind = TypeVar("Kind", bound=Page)

_SURPRISING_DELAY = 30
_RULES_LAST_SECONDS = 23 * 3600  # RFC 9309 allows 24 hours, and a request may yet wait for one


class CutShortError(TemporaryFaultError):
    """The page ends before its markup does."""


class PoliteSpider(Client):
    visit: Visit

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

    async def read_rules(self) -> None:
        visit, order = self.visit, self.visit.order
        advice = "Without it nothing may be crawled. Check the address and your connection, and try again."
        rules = await self.adopt_rules("/robots.txt", _rules_of, advice)
        visit.robots_expire = time.time() + _RULES_LAST_SECONDS
        visit.record_pace()
        delay, signal = visit.pace.delay, reserved_rights(rules)
        if order.delay is not None and order.delay < delay:
            log.warning("The site requires %g s between requests, so --delay is raised to that.", delay)
        if delay > _SURPRISING_DELAY:
            log.warning("Requests will be %g s apart.", delay)
        if order.basis:
            visit.record_basis(signal)
        elif signal:
            raise SiteRefusedError(
                f"{order.base_url}/robots.txt reserves the rights to train models on the site's text:\n"
                f"    {signal}\n"
                "If you have a legal basis, such as a research exception or the site's permission, state it "
                "with --basis TEXT (BASIS= with make). The workspace records it."
            )

    async def download(self, url: str, is_index: bool) -> Response:
        self.visit.commit_if_due()
        if self.visit.robots and time.time() >= self.visit.robots_expire:
            await self.read_rules()
        response = await super().download(urljoin(self.visit.url, url), is_index)
        if pause := retry_after(response.headers.get("Retry-After")):
            self.visit.pace.pause(pause)
            self.visit.record_pace()
            _refuse_long_pause(self.visit)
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


class RobotsSpider(PoliteSpider):
    """Reads robots.txt before anything else is asked for. The others read it again each day."""

    name = "robots"

    async def work(self) -> None:
        _refuse_long_pause(self.visit)
        self.visit.record_pace()
        await self.read_rules()


def _rules_of(response: Response) -> str:
    raise_if_challenge(response)
    return rules_in(response.body)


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


def _refuse_long_pause(visit: Visit) -> None:
    if (seconds := visit.pace.seconds_to_wait()) > max(LONGEST_PAUSE_SECONDS, visit.pace.delay):
        raise SiteRefusedError(
            f"{visit.order.base_url} asks for a pause of {seconds / 3600:.1f} hours. {OTHER_ROUTES}"
        )
