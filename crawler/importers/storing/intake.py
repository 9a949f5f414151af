"""Takes what the importers find into the workspace, merges it with what is there, and counts it."""

import logging
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields, replace

from fanstyle.core.digests import digest
from fanstyle.core.records.sources import SOURCES
from fanstyle.core.records.stories import OWN_SOURCES, Story, site_of
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import LISTING_SHARDS, raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.inputs import Found
from fanstyle.crawler.importers.storing.corrections import GivenAuthors, GivenIds, is_version_of, spare_id
from fanstyle.crawler.importers.storing.crossovers import FandomNames
from fanstyle.crawler.importers.storing.inferred_metadata import from_listings, from_names, namesakes
from fanstyle.crawler.pages.listing import ListedStory, Listing
from fanstyle.crawler.spiders.chapter_counts import raise_to_listed
from fanstyle.crawler.storage.merging import assuming, correct, merge, without_revised_chapters
from fanstyle.crawler.storage.store import SITES_WITH_SHELVES, StoryStore, write_listings

log = logging.getLogger(__name__)

_MOST_SHOWN = 3
_LISTING_SHARD_ROWS = 50_000


@dataclass(frozen=True)
class Tally:
    stories: int  # distinct stories read
    changed: int  # those that are new to the workspace, or now differ
    incomplete: int  # those that lack chapters
    authors: int
    fandoms: int
    without_fandom: int
    namesakes: tuple[str, ...]  # equal names on two sites
    renumbered: tuple[tuple[str, str, str], ...]  # place, given id, new id


class Intake:
    def __init__(
        self, workspace: Workspace, store: StoryStore, ledger: sqlite3.Connection, fandom: str | None = None
    ) -> None:
        """`fandom` is for the stories of which no copy or listing states one."""
        self.listed = 0
        self._workspace = workspace
        self._store = store
        self._fandom = fandom
        self._renumbered: list[tuple[str, str, str]] = []
        self._listing_rows: list[Row] = []
        self._knows_listings = False
        self._replaced = self._forgotten = self._superseded = 0
        self._names = FandomNames(workspace)
        for use in store.fandoms():
            self._names.learn(*use)
        self._ledger = ledger
        self._spellings = _Spellings(ledger)
        ledger.execute("CREATE TABLE listed (content TEXT PRIMARY KEY)")
        ledger.execute("CREATE TABLE stories (story_id TEXT PRIMARY KEY)")
        ledger.execute("CREATE TABLE labels (is_changed, is_incomplete, author_id, author_name, fandom)")
        ledger.execute(
            "CREATE TABLE chapters (story_id, chapter, source, UNIQUE (story_id, chapter, source))"
        )
        self._given_ids = GivenIds(workspace, store, ledger)
        self._given_authors = GivenAuthors(store)

    def take(self, found: Found) -> None:
        if isinstance(found.content, Story):
            self._take_story(found.content, found.place, found.table)
        elif isinstance(found.content, Listing):
            self._take_listing(found.content, found.place)
        else:
            self._names.keep(found.content.names.values())

    def finish(self) -> None:
        """Commit. What came later, even in a later import, counts as much as what came before."""
        self._commit_listings()
        self._names.save()
        self._store.commit()
        self._revise(self._given_authors.reunited())
        self._revise(from_listings(self._workspace, self._store))
        self._revise(from_names(self._store))
        self._revise(self._misjudged_crossovers())
        raise_to_listed(self._store, self._workspace)
        self._store.commit()
        self._spellings.warn()
        if strangers := self._given_authors.strangers:
            spare, (given, name) = next(iter(strangers.items()))
            log.warning(
                "Authors whose id is stored under another name, and who got a new one: %d, such as %r (%s is "
                "now %s). If it is one person, give both the same name.",
                len(strangers),
                name,
                given,
                spare,
            )
        if self._superseded:
            log.warning(
                "Texts left out because a correction has replaced them before: %d. To bring one back, give "
                "its row a later `updated` date.",
                self._superseded,
            )
        if self._forgotten:
            log.info("Texts left out because they are forgotten in this workspace: %d.", self._forgotten)
        if self._replaced:
            log.info("Texts that replaced an earlier version of themselves: %d.", self._replaced)

    def tally(self) -> Tally:
        """Of the stories that were read, as `finish` has left them."""
        self._ledger.execute("DELETE FROM labels")
        ids = self._ledger.execute("SELECT story_id FROM stories")
        read = filter(None, (self._store.labels(story_id) for (story_id,) in ids))
        self._ledger.executemany("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", read)
        stories, changed, incomplete, authors, fandoms, with_fandom = self._ledger.execute(
            "SELECT count(*), total(is_changed), total(is_incomplete), count(DISTINCT author_id), "
            "count(DISTINCT fandom), count(fandom) FROM labels"
        ).fetchone()
        names = self._ledger.execute("SELECT DISTINCT author_name FROM labels ORDER BY 1")
        return Tally(
            stories=stories,
            changed=int(changed),
            incomplete=int(incomplete),
            authors=authors,
            fandoms=fandoms,
            without_fandom=stories - with_fandom,
            namesakes=tuple(namesakes(self._store, (name for (name,) in names))),
            renumbered=tuple(self._renumbered),
        )

    def _take_story(self, story: Story, place: str, table: str) -> None:
        given_id, is_own = story.story_id, story.source in OWN_SOURCES
        if is_own:
            story = self._given_ids.settled(self._given_authors.settled(story, table))
        if self._store.forgotten.bars(story) or (is_own and self._given_authors.is_forgotten(story)):
            self._forgotten += 1
            return
        if story.story_id != given_id:
            self._renumbered.append((place, given_id, story.story_id))
        if is_own:
            self._spellings.note(story)
        if story.fandom and site_of(story.story_id, story.source) in SITES_WITH_SHELVES:
            self._names.learn(story.source, story.fandom, story.is_crossover)
        story, stored = self._store.under_first_label(self._judged(story)), self._store.get(story.story_id)
        merged = self._with_own(stored, story) if is_own else self._with_download(stored, story, place)
        if merged.fandom is None and self._fandom:
            merged = assuming(merged, "fandom", self._fandom)
        if merged != stored:
            self._store.put(merged)
        self._count(merged)

    def _with_own(self, stored: Story | None, story: Story) -> Story:
        if stored is None:
            return story
        if stored.source not in OWN_SOURCES:
            return merge(stored, story)
        if self._given_ids.is_superseded(stored, story):
            self._superseded += 1
            return stored
        self._replaced += stored.chapters != story.chapters
        return correct(stored, story)

    def _with_download(self, stored: Story | None, story: Story, place: str) -> Story:
        # Which of two files in one import is the newer is unknown, so only the first can be a revision.
        note = "INSERT OR IGNORE INTO chapters VALUES (?, ?, ?)"
        first_seen = {
            one.chapter
            for one in story.chapters
            if self._ledger.execute(note, (story.story_id, one.chapter, one.source)).rowcount
        }
        if stored is None:
            return story
        if stored.source in OWN_SOURCES and not is_version_of(stored, story):
            # The site's id is how its pages and listings find each other, so the user's text makes way.
            moved = replace(stored, story_id=spare_id(stored))
            self._store.put(moved)
            self._renumbered.append((f"the text that made way for {place}", stored.story_id, moved.story_id))
            if self._given_ids.was_read(stored.story_id):
                self._count(moved)
            else:
                self._store.commit()  # so that it is found if this import brings it too
            return story
        return merge(without_revised_chapters(stored, story, first_seen), story)

    def _count(self, story: Story) -> None:
        self._ledger.execute("INSERT OR IGNORE INTO stories VALUES (?)", (story.story_id,))

    def _revise(self, stories: Iterator[Story]) -> None:
        for story in stories:
            self._store.put(story)
        self._store.commit()

    def _take_listing(self, listing: Listing, place: str) -> None:
        if not self._knows_listings:
            self._knows_listings = True
            columns = [field.name for field in fields(ListedStory)]
            for shard in raw_shards(self._workspace, LISTING_SHARDS):
                for row in read_rows(shard, columns):
                    self._note_listed(row)
        for story in listing.stories:
            self._names.learn("page", story.fandom, story.is_crossover)
            is_forgotten = self._store.forgotten.covers(story.story_id, story.author_id)
            if not is_forgotten and self._note_listed(vars(story)):
                self._listing_rows.append(vars(story) | {"found_at": place})
        self.listed += len(listing.stories)
        if len(self._listing_rows) >= _LISTING_SHARD_ROWS:
            self._commit_listings()

    def _note_listed(self, row: Row) -> bool:
        """Say whether the row is new."""
        return self._ledger.execute("INSERT OR IGNORE INTO listed VALUES (?)", (digest(row),)).rowcount > 0

    def _judged(self, story: Story) -> Story:
        """Some downloads write fanfiction.net's crossover as `A, B`, like a name with a comma in it."""
        if (
            SOURCES[story.source].is_unsure
            and site_of(story.story_id, story.source) in SITES_WITH_SHELVES
            and len(story.fandoms) == 1
            and ", " in story.fandoms[0]
            and "fandom" not in story.assumed
        ):
            return replace(story, is_crossover=self._names.is_crossover(story.fandoms[0]))
        return story

    def _misjudged_crossovers(self) -> Iterator[Story]:
        doubtful = [
            (source, fandom, is_crossover)
            for source, fandom, is_crossover in self._store.fandoms()
            if SOURCES[source].is_unsure and self._names.is_crossover(fandom) != is_crossover
        ]
        for story in self._store.stories_in(doubtful):
            if (judged := self._judged(story)) != story:
                yield judged

    def _commit_listings(self) -> None:
        if self._listing_rows:
            write_listings(self._workspace, self._listing_rows)
            self._listing_rows = []


@contextmanager
def opened_intake(workspace: Workspace, fandom: str | None = None) -> Iterator[Intake]:
    # A nameless SQLite database spills to disk, so the ledger of millions of stories takes no memory.
    with workspace.adding("real"), StoryStore(workspace) as store, closing(sqlite3.connect("")) as ledger:
        yield Intake(workspace, store, ledger, fandom)


class _Spellings:
    """Labels are stored as given, so a slip in a spreadsheet makes two authors or fandoms of one."""

    def __init__(self, ledger: sqlite3.Connection) -> None:
        self._ledger = ledger
        ledger.execute("CREATE TABLE spellings (kind, folded, label, PRIMARY KEY (kind, folded, label))")

    def note(self, story: Story) -> None:
        labels = ("authors", story.author_name), ("fandoms", story.fandom), ("genres", story.genre)
        entries = ((kind, _folded(label), label) for kind, label in labels if label)
        self._ledger.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?, ?)", entries)

    def warn(self) -> None:
        query = "SELECT kind, min(label), max(label) FROM spellings GROUP BY kind, folded HAVING count(*) > 1"
        alike = self._ledger.execute(query).fetchall()
        for kind, one, other in alike[:_MOST_SHOWN]:
            log.warning("%r and %r are kept as two %s. If they are one, spell them alike.", one, other, kind)
        if len(alike) > _MOST_SHOWN:
            log.warning("Further labels that differ as little: %d.", len(alike) - _MOST_SHOWN)


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".,;")
