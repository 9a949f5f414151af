"""What the spiders of one crawl share, and what of it is committed so that a later crawl can go on."""

import time
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from fanstyle.core.digests import digest
from fanstyle.core.errors import Skipped
from fanstyle.core.storage.files import Row, replacing
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import LISTING_SHARDS, UNRECOGNISED_PAGES, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.pages.links import FANDOM, fandom_address
from fanstyle.crawler.pages.listing import ListedStory
from fanstyle.crawler.politeness.pace import Pace
from fanstyle.crawler.politeness.retries import Host
from fanstyle.crawler.spiders.options import Order
from fanstyle.crawler.storage.store import StoryStore, write_listings

ATTEMPTS = 6
FAILURES_BEFORE_STOPPING = 5
OTHER_ROUTES = (
    "What was fetched is stored. Other routes: `fanstyle import` reads the Internet Archive's dump, "
    "WARC files, saved pages and FanFicFare's files, and `fanstyle crawl --source wayback` reads the "
    "Wayback Machine."
)
_REQUESTS_PER_COMMIT = 60  # what a `kill -9` can cost
_LEAST_COMMIT_SECONDS = 1.0


@dataclass
class Tally:
    stored: int = 0  # stories that are whole, whether fetched now or before
    chapters: int = 0  # fetched now
    missing: list[Skipped] = field(default_factory=list)
    refused: list[Skipped] = field(default_factory=list)


class Visit(Host):
    def __init__(self, order: Order, workspace: Workspace, store: StoryStore) -> None:
        pace = Pace(order.base_url, order.source, order.delay)
        super().__init__(order.base_url, pace, ATTEMPTS, FAILURES_BEFORE_STOPPING, OTHER_ROUTES)
        self.order = order
        self.workspace = workspace
        self.store = store
        self.tally = Tally()
        self.robots_expire = 0.0  # by the clock, which goes on while the machine sleeps
        self.listing_paths = list(order.listings)
        self.wanted: dict[str, ListedStory | None] = {
            story_id: None for story_id in order.stories if not store.forgotten.has_site_story(story_id)
        }
        self._unsaved_rows: list[Row] = []
        self._committed_at = time.monotonic()
        self._targets = digest(order.source, order.listings, order.authors, order.everything)
        self._resume()

    def _resume(self) -> None:
        state = self.workspace.state()
        last = state.get("pace", {})
        if last.get("site") == self.order.base_url:
            # The last crawl may have sent a request a moment ago, or been told to wait.
            self.pace.pause(max(last["delay"], last["not_before"] - time.time()))
        walk = state.get("unfinished_crawls", {}).get(self._targets, {})
        self.cursors: dict[str, Row] = walk.get("cursors", {})  # by path: how far each listing has been read
        self.failed_before = walk.get("failed", [])
        self._listing_shards: list[str] = walk.get("shards", [])
        for name in self._listing_shards:
            for row in read_rows(self.workspace.raw / LISTING_SHARDS / name):
                del row["found_at"]
                self.wanted[row["story_id"]] = ListedStory(**row)

    @property
    def has_enough(self) -> bool:
        return self.order.limit is not None and len(self.wanted) >= self.order.limit

    def note(self, stories: tuple[ListedStory, ...], path: str) -> int:
        """Take down the rows of a listing; say how many stories are new to this crawl."""
        known = len(self.wanted)
        if stories and FANDOM.match(path):
            label = self._listed_labels.setdefault(fandom_address(path), stories[0].fandom)
            stories = tuple(one if one.is_crossover else replace(one, fandom=label) for one in stories)
        for story in stories:
            is_forgotten = self.store.forgotten.covers(story.story_id, story.author_id)
            if self.wanted.get(story.story_id) != story and not is_forgotten:
                self._unsaved_rows.append(asdict(story) | {"found_at": path})
                self.wanted[story.story_id] = story
        return len(self.wanted) - known

    @cached_property
    def _listed_labels(self) -> dict[str | None, str]:
        """By address, the name that a fandom's listing had first: a renamed fandom is still one."""
        labels: dict[str, str] = {}
        for shard in raw_shards(self.workspace, LISTING_SHARDS):
            for row in read_rows(shard, ("found_at", "fandom")):
                labels.setdefault(row["found_at"], row["fandom"])
        return {fandom_address(path): label for path, label in reversed(labels.items()) if FANDOM.match(path)}

    def keep_page(self, body: bytes) -> str:
        """Save a page that was not understood, and say where."""
        path = self.workspace.raw / UNRECOGNISED_PAGES / f"{digest(body)}.html"
        with replacing(path) as draft:
            draft.write_bytes(body)
        return str(path)

    def record_basis(self, signal: str | None) -> None:
        entry = {"site": self.order.base_url, "signal": signal, "basis": self.order.basis}
        stated = self.workspace.state().get("legal_bases", [])
        if not any(entry.items() <= earlier.items() for earlier in stated):
            self.workspace.record(legal_bases=[*stated, entry | {"date": f"{datetime.now(UTC):%Y-%m-%d}"}])

    def record_pace(self) -> None:
        not_before = time.time() + max(0.0, self.pace.seconds_to_wait())
        self.workspace.record(
            pace={"site": self.order.base_url, "delay": self.pace.delay, "not_before": not_before}
        )

    def commit_if_due(self) -> None:
        if time.monotonic() - self._committed_at >= max(
            _LEAST_COMMIT_SECONDS, _REQUESTS_PER_COMMIT * self.pace.delay
        ):
            self.commit()

    def commit(self, *, is_finished: bool = False) -> None:
        """Data first, then the cursors that say that it need not be fetched again."""
        self.store.commit()
        if self._unsaved_rows:
            self._listing_shards.append(write_listings(self.workspace, self._unsaved_rows).name)
            self._unsaved_rows = []
        unfinished = self.workspace.state().get("unfinished_crawls", {})
        unfinished[self._targets] = {
            "cursors": self.cursors,
            "shards": self._listing_shards,
            "failed": self.failed_before,
        }
        if is_finished or not (self.cursors or self.failed_before):
            del unfinished[self._targets]
        self.workspace.record(unfinished_crawls=unfinished)
        self._committed_at = time.monotonic()
