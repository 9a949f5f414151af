"""The one HTTP client: a Scrapy spider that asks one server for one thing at a time."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urljoin

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import ProtegoRobotParser
from scrapy.settings import Settings

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError
from fanstyle.crawler.pages.errors import GoneError
from fanstyle.crawler.politeness import settings as project_settings
from fanstyle.crawler.politeness.retries import DisallowedError, Host, NoAnswerError
from fanstyle.crawler.politeness.robots_txt import required_delay

Found = TypeVar("Found")

IS_INDEX = "is_index"  # key of a request's meta: it queries an archive's index
_INDEX_PATIENCE = 5  # times that for a page: an archive's index can take minutes


class Client(Spider, ABC):
    """Awaits each answer in turn. Scrapy's scheduler is not used: its queue does not survive `kill -9`."""

    visit: Host
    supervise: Callable[[Awaitable[None]], Awaitable[None]]

    @abstractmethod
    async def work(self) -> None:
        """Fetch all that this spider is for."""

    async def start(self) -> AsyncIterator[Any]:
        await self.supervise(self.work())
        for nothing in ():  # type: ignore[var-annotated]  # Scrapy wants a generator
            yield nothing

    async def fetch(self, address: str, read: Callable[[Response], Found], is_index: bool = False) -> Found:
        """What `read` makes of the answer. Temporary faults, its own included, are tried again."""
        attempts = count(1)
        while True:
            with self.visit.attempt(address, next(attempts)):
                return read(await self.download(address, is_index))

    async def adopt_rules(self, address: str, read: Callable[[Response], str], advice: str) -> str:
        """Fetch robots.txt, and hold the visit to it from now on."""
        self.visit.robots = None
        try:
            rules = await self.fetch(address, read)
        except GoneError:
            rules = ""  # no file, no rules (RFC 9309)
        except BadInputError as error:
            url = urljoin(self.visit.url, address)
            raise SiteRefusedError(f"{url} cannot be read: {error}. {advice}") from None
        self.visit.robots = ProtegoRobotParser(rules.encode(), self)
        self.visit.pace.require(required_delay(rules))
        return rules

    async def download(self, url: str, is_index: bool) -> Response:
        """The answer after any redirects, whatever its status. Each spider adds what it makes of that."""
        timeout = self.settings.getfloat("DOWNLOAD_TIMEOUT") * (_INDEX_PATIENCE if is_index else 1)
        meta = {IS_INDEX: is_index, "download_timeout": timeout}
        try:
            return await self.crawler.engine.download_async(Request(url, meta=meta))
        except IgnoreRequest as error:
            if str(error).startswith("max redirections"):
                raise BadInputError(
                    f"it redirects more than {project_settings.REDIRECT_MAX_TIMES} times"
                ) from None
            raise DisallowedError(str(error).replace("Forbidden by", "disallowed by")) from None
        except (BadInputError, FanstyleError):  # of a middleware
            raise
        except Exception as error:  # of the network, TLS, HTTP or one of four decompressors
            raise NoAnswerError(f"no whole answer came ({str(error) or type(error).__name__})") from None


class Engines:
    """Scrapy on an event loop in a thread of its own, since the caller's may have one (in a notebook)."""

    def __init__(self, settings: Mapping[str, object], **arguments: object) -> None:
        """`settings` add to the project's, and `arguments` become attributes of each spider."""
        self._settings = Settings()
        self._settings.setmodule(project_settings, priority="project")
        self._settings.setdict(dict(settings))
        self._arguments = arguments
        self._work: asyncio.Future[None] | None = None
        self._failure: BaseException | None = None

    def run(self, spiders: Sequence[str | type[Client]]) -> None:
        scrapy_log = logging.getLogger("scrapy")
        level = scrapy_log.level
        scrapy_log.setLevel(level or logging.ERROR)
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(asyncio.run, self._run_spiders(spiders))
            try:
                running.result()
            except KeyboardInterrupt as interrupt:
                self._failure = interrupt
                if self._work and not self._work.done():
                    self._work.get_loop().call_soon_threadsafe(self._work.cancel)
        scrapy_log.setLevel(level)
        if self._failure:
            raise self._failure

    async def _run_spiders(self, spiders: Sequence[str | type[Client]]) -> None:
        runner = AsyncCrawlerRunner(self._settings)
        for spider in spiders:
            if not self._failure:
                await runner.crawl(spider, supervise=self._supervise, **self._arguments)

    async def _supervise(self, work: Awaitable[None]) -> None:
        """Keep a spider's failure for the caller. Scrapy would log it and report a finished crawl."""
        self._work = asyncio.ensure_future(work)
        if self._failure:
            self._work.cancel()
        try:
            with suppress(asyncio.CancelledError):
                await self._work
        except Exception as error:
            self._failure = error
