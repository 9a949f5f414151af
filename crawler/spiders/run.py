"""Runs a crawl: the spiders in turn, each in a Scrapy engine."""

import asyncio
import logging
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from scrapy.crawler import AsyncCrawlerRunner
from scrapy.settings import Settings

from fanstyle.core.errors import SiteRefusedError, Skipped
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.spiders import settings as project_settings
from fanstyle.crawler.spiders.options import Order
from fanstyle.crawler.spiders.robots import read_rules
from fanstyle.crawler.spiders.state import Visit
from fanstyle.crawler.storage.store import StoryStore

log = logging.getLogger(__name__)

_LOCAL_TIMEOUT_SECONDS = 10

TERMS = """\
Before you crawl: fanfiction.net's terms of service (clause 4 E, as quoted by others; read today's at /tos/)
  - forbid robots that send requests faster than a person with a browser could,
  - allow copying to public search engines alone, and not for caches or archives,
  - forbid collecting personally identifying information, and name account names as such.
A slow crawl is no permission, and the stories belong to their authors. The raw data holds account names;
the cleaned corpus and its splits carry pseudonyms."""


@dataclass(frozen=True)
class Crawled:
    """What a crawl expected and what it got."""

    expected: int  # stories that were named or listed
    stored: int  # of those, how many are whole in the workspace
    chapters: int  # fetched by this crawl
    requests: int
    missing: tuple[Skipped, ...]  # not found, failing or incomplete; the next crawl tries again
    refused: tuple[Skipped, ...]  # disallowed by robots.txt


def run_crawl(order: Order, workspace: Workspace) -> Crawled:
    if not order.is_local:
        log.warning(TERMS)
    with StoryStore(workspace) as store:
        visit = Visit(order, workspace, store)
        try:
            _Engines(visit).run()
        except BaseException:
            visit.commit()
            raise
        visit.commit(is_finished=True)
    tally = visit.tally
    if tally.refused and not (tally.stored or tally.chapters or any(visit.wanted.values())):
        raise SiteRefusedError(f"Nothing could be fetched. {tally.refused[0]}.")
    expected = (
        len(visit.wanted) if order.listings_only else min(len(visit.wanted), order.limit or len(visit.wanted))
    )
    return Crawled(
        expected, tally.stored, tally.chapters, tally.requests, tuple(tally.missing), tuple(tally.refused)
    )


def _spider_names(order: Order) -> list[str]:
    needed = {
        "directories": order.everything,
        "profiles": order.authors,
        "listings": order.everything or order.listings,
        "chapters": not order.listings_only,
    }
    prefix = "wayback-" if order.source == "wayback" else ""
    return ["robots", *(prefix + name for name, is_needed in needed.items() if is_needed)]


def _settings(order: Order) -> Settings:
    settings = Settings()
    settings.setmodule(project_settings, priority="project")
    if order.contact:
        contact = " ".join(order.contact.split())
        settings.set("USER_AGENT", f"{project_settings.USER_AGENT.removesuffix(')')}; contact: {contact})")
    if order.is_local:
        settings.set("DOWNLOAD_TIMEOUT", _LOCAL_TIMEOUT_SECONDS)
    return settings


class _Engines:
    """Scrapy on an event loop in a thread of its own, since the caller's may have one (in a notebook)."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._work: asyncio.Future[None] | None = None
        self._failure: BaseException | None = None

    def run(self) -> None:
        scrapy_log = logging.getLogger("scrapy")
        level = scrapy_log.level
        scrapy_log.setLevel(level or logging.ERROR)
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(asyncio.run, self._run_spiders())
            try:
                running.result()
            except KeyboardInterrupt as interrupt:
                self._failure = interrupt
                if self._work and not self._work.done():
                    self._work.get_loop().call_soon_threadsafe(self._work.cancel)
        scrapy_log.setLevel(level)
        if self._failure:
            raise self._failure

    async def _run_spiders(self) -> None:
        runner = AsyncCrawlerRunner(_settings(self._visit.order))
        for name in _spider_names(self._visit.order):
            if not self._failure:
                await runner.crawl(name, visit=self._visit, supervise=self._supervise, read_rules=read_rules)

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
