"""The one HTTP client: a Scrapy spider that asks one server for one thing at a time."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.settings import Settings

from fanstyle.core.errors import BadInputError, FanstyleError
from fanstyle.crawler.politeness import settings as project_settings
from fanstyle.crawler.politeness.pace import Pace
from fanstyle.crawler.politeness.retries import DisallowedError, NoAnswerError, Retries

IS_INDEX = "is_index"  # key of a request's meta: it queries an archive's index


class Host:
    """One visit to one server. The middlewares hold every request to its pace and its robots.txt."""

    def __init__(self, url: str, pace: Pace, *, attempts: int, failures: int, advice: str) -> None:
        self.url = url
        self.pace = pace
        self.retries = Retries(
            server=url,
            attempts=attempts,
            pages_before_stopping=failures,
            back_off=pace.back_off,
            advice=advice,
        )
        self.robots: RobotParser | None = None
        self.requests = 0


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

    async def download(self, url: str, meta: dict[str, object] | None = None) -> Response:
        """The answer after any redirects, whatever its status."""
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
