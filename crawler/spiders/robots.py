"""Reads robots.txt before anything else is asked for, and again each day."""

import logging
import time

from scrapy.http import Response
from scrapy.robotstxt import ProtegoRobotParser

from fanstyle.core.errors import BadInputError, SiteRefusedError
from fanstyle.crawler.pages.errors import GoneError
from fanstyle.crawler.politeness.robots_txt import required_delay, reserved_rights, rules_in
from fanstyle.crawler.spiders.base import PoliteSpider, raise_if_challenge, refuse_long_pause

log = logging.getLogger(__name__)

_SURPRISING_DELAY = 30
_RULES_LAST_SECONDS = 23 * 3600  # RFC 9309 allows 24 hours, and a request may yet wait for one


class RobotsSpider(PoliteSpider):
    name = "robots"

    async def work(self) -> None:
        refuse_long_pause(self.visit)
        self.visit.record_pace()
        await read_rules(self)


async def read_rules(spider: PoliteSpider) -> None:
    visit = spider.visit
    visit.robots = None
    rules = await _fetch_rules(spider)
    visit.robots = ProtegoRobotParser(rules.encode(), spider)
    visit.robots_expire = time.time() + _RULES_LAST_SECONDS
    visit.pace.require(required_delay(rules))
    visit.record_pace()
    if visit.order.delay is not None and visit.order.delay < visit.pace.delay:
        log.warning(
            "The site requires %g s between requests, so --delay is raised to that.", visit.pace.delay
        )
    if visit.pace.delay > _SURPRISING_DELAY:
        log.warning("Requests will be %g s apart.", visit.pace.delay)
    signal = reserved_rights(rules)
    if signal and not visit.order.basis:
        raise SiteRefusedError(
            f"{visit.order.base_url}/robots.txt reserves the rights to train models on the site's text:\n"
            f"    {signal}\n"
            "If you have a legal basis, such as a research exception or the site's permission, state it "
            "with --basis TEXT (BASIS= with make). The workspace records it."
        )
    if visit.order.basis:
        visit.record_basis(signal)


async def _fetch_rules(spider: PoliteSpider) -> str:
    try:
        return await spider.fetch("/robots.txt", _rules_of)
    except GoneError:
        return ""  # no file, no rules (RFC 9309)
    except BadInputError as error:
        raise SiteRefusedError(
            f"{spider.visit.order.base_url}/robots.txt cannot be read: {error}. Without it nothing may be "
            "crawled. Check the address and your connection, and try again."
        ) from None


def _rules_of(response: Response) -> str:
    raise_if_challenge(response)
    return rules_in(response.body)
