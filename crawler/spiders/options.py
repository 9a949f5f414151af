"""What the user asks a crawl to fetch, and from where."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from fanstyle.core.errors import FanstyleError, require_at_least
from fanstyle.crawler.pages import links
from fanstyle.crawler.politeness.pace import is_loopback

HOMES = {"site": "https://www.fanfiction.net", "wayback": "https://web.archive.org"}


@dataclass(frozen=True)
class Order:
    base_url: str
    source: str = "site"
    listings: tuple[str, ...] = ()  # paths
    authors: tuple[str, ...] = ()
    stories: tuple[str, ...] = ()
    planned: Mapping[str, int] = field(default_factory=dict)  # the chapters of those that a plan names
    everything: bool = False
    listings_only: bool = False
    limit: int | None = None
    delay: float | None = None
    contact: str | None = None
    basis: str | None = None

    def __post_init__(self) -> None:
        require_at_least("--limit", self.limit, 1)
        if self.delay is not None and not 0 <= self.delay < math.inf:
            raise FanstyleError(f"--delay must be 0 or more seconds, and is {self.delay}.")
        if not (self.listings or self.authors or self.stories or self.everything):
            raise FanstyleError(
                "Say what to crawl, with --fandom book/Harry-Potter, --author ID, --story ID, --plan FILE "
                "or --all. To try fanstyle out, use --practice."
            )
        if self.listings_only and self.stories:
            raise FanstyleError("--listings-only fetches no story. Use it with --fandom, --author or --all.")
        if not self.is_local and not self.contact:
            raise FanstyleError(
                "A real crawl needs --contact (CONTACT= with make): an e-mail address or a web page. "
                "It goes into the User-Agent, so that the site's operators can reach you."
            )

    @property
    def is_local(self) -> bool:
        return is_loopback(self.base_url)


def base_url_of(source: str, given: str | None) -> str:
    if source not in HOMES:
        raise FanstyleError(f"--source must be site or wayback, and is {source!r}.")
    try:
        parts = urlsplit(given or HOMES[source])
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or parts.path.strip("/") or parts.query:
        raise FanstyleError(f"--base-url must look like http://127.0.0.1:8000, and is {given!r}.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def listing_paths(fandoms: Iterable[str]) -> tuple[str, ...]:
    """From `book/Harry-Potter`, or the address of a fandom's or a crossover listing."""
    paths = []
    for fandom in fandoms:
        bare = re.sub(r"^(https?://[^/]+|[\w.]*fanfiction\.net)|[?#].*", "", fandom.strip())
        path = quote(f"/{bare.strip('/')}/", safe="/%")
        if not (links.FANDOM.match(path) or links.CROSSOVER.search(path)):
            raise FanstyleError(
                f"--fandom {fandom!r} is no listing. Give it as in the site's address, such as "
                f"book/Harry-Potter. The sections are {', '.join(links.SECTIONS)}."
            )
        paths.append(path)
    return tuple(dict.fromkeys(paths))


def site_ids(flag: str, given: Iterable[str | int], link: re.Pattern[str]) -> tuple[str, ...]:
    """From numbers, or the addresses that hold them."""
    ids = []
    for value in (str(one).strip() for one in given):
        found = re.fullmatch("([0-9]{1,12})", value) or link.search(value)
        if not found:
            raise FanstyleError(f"{flag} {value!r} is no id. Give the number in the page's address.")
        ids.append(str(int(found[1])))
    return tuple(dict.fromkeys(ids))
