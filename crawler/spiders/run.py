"""Runs a crawl: the spiders in turn, each in a Scrapy engine."""

import logging
from dataclasses import dataclass

from fanstyle.core.errors import SiteRefusedError, Skipped
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.politeness.client import Engines
from fanstyle.crawler.politeness.settings import USER_AGENT
from fanstyle.crawler.spiders.options import Order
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
            Engines(_settings(order), visit=visit).run(_spider_names(order))
        except BaseException:
            visit.commit()
            raise
        visit.commit(is_finished=True)
    tally = visit.tally
    if tally.refused and not (tally.stored or tally.chapters or any(visit.wanted.values())):
        raise SiteRefusedError(f"Nothing could be fetched. {tally.refused[0]}.")
    expected = len(visit.wanted if order.listings_only else list(visit.wanted)[: order.limit])
    return Crawled(
        expected, tally.stored, tally.chapters, visit.requests, tuple(tally.missing), tuple(tally.refused)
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


def _settings(order: Order) -> dict[str, object]:
    settings: dict[str, object] = {"SPIDER_MODULES": ["fanstyle.crawler.spiders"]}
    if order.contact:
        settings["USER_AGENT"] = (
            f"{USER_AGENT.removesuffix(')')}; contact: {' '.join(order.contact.split())})"
        )
    if order.is_local:
        settings["DOWNLOAD_TIMEOUT"] = _LOCAL_TIMEOUT_SECONDS
    return settings
