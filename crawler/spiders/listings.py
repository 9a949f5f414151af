"""The spiders that find out which stories there are: from listings, directories and profiles."""

import logging
import re
from urllib.parse import urljoin, urlsplit

from fanstyle.core.errors import Skipped
from fanstyle.core.progress import Progress, progress
from fanstyle.crawler.pages.errors import GoneError
from fanstyle.crawler.pages.links import SECTIONS
from fanstyle.crawler.pages.listing import Directory, Listing
from fanstyle.crawler.spiders.base import PoliteSpider

log = logging.getLogger(__name__)

# By date of publication, which shifts less than that of updates, and with the M rating, hidden by default.
_FIRST_PAGE = "?&srt=2&r=10"
_MOST_PASSES = 4

# Crossovers are absent from their fandoms' listings, and have directories of their own.
_DIRECTORIES = [f"{branch}/{section}/" for branch in ("", "/crossovers") for section in SECTIONS]
_CROSSOVER_ENTRY = re.compile(r"^/crossovers/([^/]+)/([0-9]+)/?$")


class ListingSpider(PoliteSpider):
    """Reads fandom listings, 25 stories to a request."""

    name = "listings"

    async def work(self) -> None:
        paths = list(dict.fromkeys(self.visit.listing_paths))
        with progress("Reading listings", len(paths)) as bar:
            for path in paths:
                with self.noting_failure(path):
                    await self.walk(path, bar)

    async def walk(self, path: str, bar: Progress) -> None:
        """Follow `Next` to the end. A row can slip onto a page already read, so repeat until none is new."""
        first_page = path + _FIRST_PAGE
        cursor = self.visit.cursors.setdefault(path, {"next": first_page, "pass": 1, "found": 0})
        visited: set[str] = set()
        shown = 0.0
        while cursor["next"] and not self.visit.has_enough:
            address = cursor["next"]
            visited.add(address)
            listing = await self.fetch_page(address, Listing)
            cursor["found"] += self.visit.note(listing.stories, path)
            following = urljoin(address, listing.next_page) if listing.next_page else None
            if following and following not in visited:
                cursor["next"] = following
            elif address != first_page and cursor["found"] and cursor["pass"] < _MOST_PASSES:
                cursor |= {"next": first_page, "pass": cursor["pass"] + 1, "found": 0}
                visited.clear()
            else:
                cursor["next"] = None
            share = min(1 - shown, 1 / (2 * listing.pages))  # two passes are the rule
            bar.advance(share)
            shown += share
        bar.advance(1 - shown)


class DirectorySpider(PoliteSpider):
    name = "directories"

    async def work(self) -> None:
        absent = []
        with progress("Reading directories", len(_DIRECTORIES)) as bar:
            for path in _DIRECTORIES:
                with self.noting_failure(path):
                    try:
                        directory = await self.fetch_page(path, Directory)
                        self.visit.listing_paths += map(_listing_path, directory.names)
                    except GoneError as error:
                        absent.append(Skipped(path, str(error)))
                bar.advance()
        # The sections are a guess at what a site has, so only the absence of all is a failure.
        if len(absent) == len(_DIRECTORIES):
            self.visit.tally.missing += absent
        elif absent:
            log.warning("These directories do not exist there: %s", " ".join(one.place for one in absent))


def _listing_path(entry: str) -> str:
    """One listing has all of a fandom's crossovers, which spares a request for each pair."""
    return _CROSSOVER_ENTRY.sub(r"/\1-Crossovers/\2/0/", urlsplit(entry).path)


class ProfileSpider(PoliteSpider):
    name = "profiles"

    async def work(self) -> None:
        visit = self.visit
        authors = [author for author in visit.order.authors if not visit.store.forgotten.has_author(author)]
        with progress("Reading profiles", len(authors)) as bar:
            for path in (f"/u/{author}/" for author in authors):
                if path not in visit.cursors and not visit.has_enough:
                    with self.noting_failure(path):
                        visit.note((await self.fetch_page(path, Listing)).stories, path)
                        visit.cursors[path] = {"next": None}
                bar.advance()
