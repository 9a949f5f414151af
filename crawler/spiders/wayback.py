"""The same pages from the Wayback Machine: its CDX index says which captures exist."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from urllib.parse import parse_qs, urlencode, urlsplit

from scrapy.http import Response

from fanstyle.core.errors import BadInputError, FanstyleError, SiteRefusedError
from fanstyle.core.progress import Progress
from fanstyle.core.records.stories import OWN_SOURCES, Story
from fanstyle.crawler.pages import links, read_page
from fanstyle.crawler.pages.errors import GoneError, TemporaryFaultError
from fanstyle.crawler.pages.listing import ListedStory, Listing
from fanstyle.crawler.pages.markup import UnrecognisedPageError
from fanstyle.crawler.politeness.retries import DisallowedError, NoAnswerError
from fanstyle.crawler.spiders.base import CutShortError, Kind, PoliteSpider, raise_if_challenge, whole
from fanstyle.crawler.spiders.chapter_counts import UNLISTED, ListedCount, as_listed
from fanstyle.crawler.spiders.chapters import ChapterSpider, incomplete
from fanstyle.crawler.spiders.listings import DirectorySpider, ListingSpider, ProfileSpider
from fanstyle.crawler.spiders.state import FAILURES_BEFORE_STOPPING

_INDEX_ROWS = 5000
_HOSTS = ("fanfiction.net", "m.fanfiction.net")  # the index takes `www.` for the first, but not `m.`
_NO_CAPTURE = "the Wayback Machine has no capture of it"


@dataclass(frozen=True, order=True)
class Capture:
    time: datetime
    original: str  # to be asked for exactly as the index spells it

    @property
    def address(self) -> str:
        return f"/web/{self.time:%Y%m%d%H%M%S}id_/{self.original}"  # `id_`: the page as it was served


class ArchiveSpider(PoliteSpider):
    def refusal(self, response: Response) -> FanstyleError:
        """The archive excludes single addresses, so only several in a row refuse the crawler itself."""
        if not self.visit.is_one_too_many():
            return DisallowedError(f"the archive refuses it with HTTP {response.status}")
        return SiteRefusedError(
            f"{self.visit.order.base_url} refused {FAILURES_BEFORE_STOPPING} requests in a row with HTTP "
            f"{response.status}. What was fetched is stored. Try later, or use `fanstyle import`."
        )

    async def captures(self, path: str, match: str = "prefix", host: str = _HOSTS[0]) -> list[Capture]:
        """Newest first. `collapse` would keep the oldest, and without `urlkey` the paging goes wrong."""
        query: dict[str, str | list[str]] = {
            "url": f"{host}{path}",
            "matchType": match,
            "output": "json",
            "fl": "urlkey,timestamp,original,statuscode",
            "filter": "statuscode:200",
            "limit": str(_INDEX_ROWS),
            "showResumeKey": "true",
        }
        if re.fullmatch("/[su]/[0-9]+/", path):  # or every longer id may come too, page after page
            query["filter"] = ["statuscode:200", f"original:.*{path[:-1]}([/?].*)?"]
        found: set[Capture] = set()
        address, resume = f"/cdx/search/cdx?{urlencode(query, doseq=True)}", ""
        while True:
            captures, key = await self.fetch(address + resume, read_index, is_index=True)
            found.update(captures)
            # The key comes percent-encoded already.
            if key is None or resume == (resume := f"&resumeKey={key}"):
                return sorted(found, reverse=True)

    async def newest_usable(
        self, captures: Iterable[Capture], kind: type[Kind], fits: Callable[[Kind], bool] = lambda _: True
    ) -> tuple[Kind, datetime]:
        """Captures with status 200 include error pages and challenges; those are passed over."""
        cause = _NO_CAPTURE
        for capture in captures:
            try:
                return await self._replay(capture, kind, fits)
            except GoneError as error:
                cause = f"no capture is usable: {error}"
        raise GoneError(cause)

    async def _replay(
        self, capture: Capture, kind: type[Kind], fits: Callable[[Kind], bool]
    ) -> tuple[Kind, datetime]:
        """Raises `GoneError` only once it is sure that the fault is the capture's, and not a passing one.

        Any other error leaves open whether the capture is good, so no older one may take its place.
        """
        faults: Counter[type[BadInputError]] = Counter()
        while True:
            response = None
            try:
                response = await self.fetch(capture.address, lambda response: response)
                page = read_page(whole(response).body, "wayback")
                if isinstance(page, kind) and fits(page):
                    return page, _capture_time(response, capture)
                raise BadInputError("it shows another page")
            except (NoAnswerError, DisallowedError):
                raise
            except BadInputError as fault:
                faults[type(fault)] += 1
                if faults[type(fault)] >= _answers_to_believe(fault, response, self.visit.attempts):
                    if response is not None and isinstance(fault, UnrecognisedPageError):
                        kept = self.visit.keep_page(response.body)
                        raise GoneError(f"{fault}; it is kept as {kept}") from None
                    raise GoneError(str(fault)) from None
            self.visit.pace.back_off(faults.total())


class WaybackDirectorySpider(ArchiveSpider, DirectorySpider):
    name = "wayback-directories"

    async def fetch_page(self, address: str, kind: type[Kind]) -> Kind:
        return (await self.newest_usable(await self.captures(address, "exact"), kind))[0]


class WaybackProfileSpider(ArchiveSpider, ProfileSpider):
    name = "wayback-profiles"

    async def fetch_page(self, address: str, kind: type[Kind]) -> Kind:
        captures = [one for one in await self.captures(address) if address in f"{one.original}/"]
        return (await self.newest_usable(captures, kind))[0]


class WaybackListingSpider(ArchiveSpider, ListingSpider):
    name = "wayback-listings"

    async def walk(self, path: str, bar: Progress) -> None:
        """`Next` seldom leads to a capture, so read whichever pages of the listing were captured."""
        cursor = self.visit.cursors.setdefault(path, {"read_up_to": ""})
        if self.visit.has_enough:
            return
        pages: dict[str, list[Capture]] = defaultdict(list)
        for capture in await self.captures(path):
            address = urlsplit(capture.original)
            # The index drops a last slash, so `Naruto/` also finds `Naruto-Shippuden/`.
            if f"{address.path.lower()}/".startswith(path.lower()):
                pages[f"{address.path}?{sorted(parse_qs(address.query).items())}"].append(capture)
        if not pages:
            raise GoneError(_NO_CAPTURE)
        missed_before = len(self.visit.tally.missing)
        for page in sorted(pages):
            if page > cursor["read_up_to"] and not self.visit.has_enough:
                with self.noting_failure(pages[page][0].original):
                    self.visit.note((await self.newest_usable(pages[page], Listing))[0].stories, path)
                # A crawl that is stopped names no missing page, so the next must come upon it again.
                if len(self.visit.tally.missing) == missed_before:
                    cursor["read_up_to"] = page
            bar.advance(1 / len(pages))


class WaybackChapterSpider(ArchiveSpider, ChapterSpider):
    name = "wayback-chapters"

    async def complete(self, story_id: str, listed: ListedStory | None) -> None:
        story = self.visit.store.get(story_id)
        shown = ListedCount.of(listed) if listed else self.listed_before.get(story_id, UNLISTED)
        faults: dict[int, BadInputError] = {}
        tried: set[Capture] = set()
        for host in _HOSTS:
            by_chapter: dict[int, list[Capture]] = defaultdict(list)
            for capture in await self.captures(f"/s/{story_id}/", host=host):
                link = links.STORY.search(capture.original)
                if link and link[1] == story_id and capture not in tried:
                    by_chapter[int(link[2] or 1)].append(capture)
                    tried.add(capture)
            for number, captures in sorted(by_chapter.items()):
                try:
                    newer = _worth_fetching(captures, story, number)
                    if newer and not isinstance(faults.get(number), NoAnswerError):
                        story = self.visit.store.add(await self._captured_chapter(newer, story_id, number))
                except BadInputError as fault:
                    faults[number] = fault
            if story and story.source not in OWN_SOURCES and shown.exceeds(story):
                self.visit.store.put(story := as_listed(story, shown))
            if story and not story.missing_chapters:
                break
        absent = GoneError(_NO_CAPTURE)
        if story is None:
            raise next(iter(faults.values()), absent)
        unanswered = [number for number, fault in faults.items() if isinstance(fault, NoAnswerError)]
        if lacking := story.missing_chapters or unanswered:
            raise incomplete(story, lacking, faults.get(lacking[0], absent))

    async def _captured_chapter(self, captures: list[Capture], story_id: str, number: int) -> Story:
        page, time = await self.newest_usable(
            captures, Story, lambda page: (page.story_id, page.chapters[0].chapter) == (story_id, number)
        )
        self.visit.tally.chapters += 1
        return replace(page, chapters=(replace(page.chapters[0], captured=time),))


def _answers_to_believe(fault: BadInputError, response: Response | None, attempts: int) -> int:
    """A capture never changes, and the archive marks its replays. An unmarked fault may be the archive's."""
    is_replay = response is not None and "Memento-Datetime" in response.headers
    if is_replay and not isinstance(fault, CutShortError):
        return 1
    return attempts if isinstance(fault, TemporaryFaultError) else 2


def _worth_fetching(captures: list[Capture], story: Story | None, number: int) -> list[Capture]:
    """Those that are newer than the stored chapter; none if that came from the site itself."""
    chapters = story.chapters if story else ()
    stored = next((chapter for chapter in chapters if chapter.chapter == number), None)
    if stored and stored.source == "crawl":
        return []
    return [one for one in captures if not (stored and stored.captured and one.time <= stored.captured)]


def read_index(response: Response) -> tuple[list[Capture], str | None]:
    """A page of the index: a header, the captures and, if more follow, an empty row and the resume key."""
    try:
        header, *rows = json.loads(response.body) or [[]]
        key = _text(rows[-1][0]) if rows[-2:-1] == [[]] else None
        rows = [row for row in (rows[:-2] if key else rows) if row != []]
        entries = list(filter(None, (_entry(header, row) for row in rows)))
        if rows and not entries:
            raise ValueError("no row can be read")
        return [capture for capture, status in entries if status == "200"], key
    except (ValueError, TypeError, LookupError, RecursionError):
        raise_if_challenge(response)
        raise NoAnswerError("the archive's index gave no valid answer") from None


def _entry(header: list[str], row: list[str]) -> tuple[Capture, str] | None:
    """A capture and its status. None for a damaged row, which says nothing about the others."""
    try:
        entry = dict(zip(header, row, strict=True))
        time = datetime.strptime(entry["timestamp"], "%Y%m%d%H%M%S")
        return Capture(time, _text(entry["original"])), entry.get("statuscode", "200")
    except (ValueError, TypeError, LookupError):
        return None


def _text(value: object) -> str:
    """An address or a key from the index, which must be fit to go into a request."""
    if not (isinstance(value, str) and value.isprintable()):
        raise ValueError(value)
    urlsplit(value)
    return value


def _capture_time(response: Response, capture: Capture) -> datetime:
    """A replay may redirect to another date."""
    try:
        header = response.headers.get("Memento-Datetime") or b""
        return parsedate_to_datetime(header.decode("latin-1")).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return capture.time
