"""Makes stories of the rows of a table, whatever its format."""

import logging
import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from uuid import uuid4

from fanstyle.core.delimited import MissingColumnError
from fanstyle.core.digests import digest
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.core.records.stories import Story, named_author
from fanstyle.crawler.importers.inputs import Found, Purpose
from fanstyle.crawler.importers.tables.cells import DATES, story_of, texts_of
from fanstyle.crawler.importers.tables.columns import table_fields
from fanstyle.crawler.importers.tables.dates import Dates

__all__ = ["TableRow", "stories_in", "table_fields"]

log = logging.getLogger(__name__)

ROW_ID = "row-"  # before the id of a row that has none, which is made of its content
MAX_BAD_ROWS = 100_000  # unless a tenth of the rows is good

_STATED_ONCE = ("title", "site_language", "genre", "rating", "site_rating", "characters")


@dataclass(frozen=True)
class TableRow:
    place: str
    cells: Mapping[str, object]  # by field


def stories_in(rows: Iterable[TableRow | Skipped], purpose: Purpose = "corpus") -> Iterator[Found | Skipped]:
    table = uuid4().hex
    for find in _stories_in(rows, purpose):
        yield Found(find.place, find.content, table) if isinstance(find, Found) else find


def _stories_in(rows: Iterable[TableRow | Skipped], purpose: Purpose) -> Iterator[Found | Skipped]:
    """A story's chapters may lie anywhere in the table, so they wait on disk for its end."""
    with closing(sqlite3.connect("")) as waiting:
        table = _Table(waiting, purpose)
        total = bad = 0
        try:
            for total, row in enumerate(rows, 1):
                if find := (row if isinstance(row, Skipped) else table.take(row)):
                    yield find
                bad += isinstance(find, Skipped)
                if bad > MAX_BAD_ROWS and bad > 0.9 * total:
                    raise BadInputError(
                        f"it has more than {MAX_BAD_ROWS:,} bad rows and few good ones, which is the limit"
                    )
        except MissingColumnError as error:
            raise BadInputError(
                f"{error}; name yours with --column FIELD=NAME, such as --column text=Essay"
            ) from None
        if not total:
            raise BadInputError("it is a table without rows")
        yield from table.finish()


class _Table:
    def __init__(self, waiting: sqlite3.Connection, purpose: Purpose) -> None:
        self._purpose = purpose
        self._waiting = waiting
        waiting.execute("CREATE TABLE rows (story TEXT, place, content)")
        waiting.execute("CREATE INDEX by_story ON rows (story)")
        self._dates = Dates()
        self._unread_dates = 0
        self._first_unread_date = self._first_scraped = ""

    def take(self, row: TableRow) -> Found | Skipped | None:
        try:
            texts = texts_of(row.cells)
            story = story_of(texts, self._purpose)
        except BadInputError as error:
            return Skipped(row.place, str(error))
        if story.source == "ao3scraper":
            self._first_scraped = self._first_scraped or row.place
        dates = {field: texts.get(field, "") for field in DATES}
        ambiguous = [cell for cell in dates.values() if self._dates.is_ambiguous(cell)]
        key = None
        if "chapter" in texts and (story.story_id or texts["chapter"]):
            key = story.story_id or digest(story.author_id, story.fandom, story.title)
        elif not ambiguous:
            return _whole(row.place, self._dated(row.place, story, dates))
        self._waiting.execute(
            "INSERT INTO rows VALUES (?, ?, ?)", (key, row.place, pickle.dumps((story, dates)))
        )
        return None

    def finish(self) -> Iterator[Found | Skipped]:
        stored = self._waiting.execute("SELECT * FROM rows INDEXED BY by_story ORDER BY story, rowid")
        for key, group in groupby(stored, key=lambda entry: entry[0]):
            rows = ((place, self._dated(place, *pickle.loads(content))) for _, place, content in group)
            yield from _joined(list(rows)) if key else (_whole(*row) for row in rows)
        if self._unread_dates:
            log.warning(
                "%s. Dates that are left empty for this: %d. Write them as 2024-01-31, and import again.",
                self._first_unread_date,
                self._unread_dates,
            )
        if self._first_scraped:
            log.warning(
                "%s and on: AO3Scraper turns a work into ASCII and runs its chapters and notes together. "
                "The site's own downloads keep the author's accents and punctuation.",
                self._first_scraped,
            )

    def _dated(self, place: str, story: Story, cells: Mapping[str, str]) -> Story:
        dates: dict[str, datetime | None] = {}
        for field, cell in cells.items():
            dates[field] = self._dates.read(cell)
            if cell and not dates[field]:
                self._unread_dates += 1
                cause = "can be read in two ways" if self._dates.is_ambiguous(cell) else "is no date"
                fault = f"{place}: its {field} {cell[:40]!r} {cause}"
                self._first_unread_date = self._first_unread_date or fault
        if not any(dates.values()):
            return story
        return replace(story, published=dates["published"], updated=dates["updated"])


def _whole(place: str, story: Story) -> Found:
    return Found(place, _with_id(story, story.chapters[0].text))


def _joined(rows: list[tuple[str, Story]]) -> Iterator[Found | Skipped]:
    first_place, first = next((row for row in rows if row[1].fandom), rows[0])
    parts: dict[int, tuple[str, Story]] = {}
    for place, row in rows:
        number = row.chapters[0].chapter
        if row.author_id != first.author_id or row.fandom not in (first.fandom, None):
            yield Skipped(place, f"the id {row.story_id!r} has another author or fandom at {first_place}")
        elif parts.setdefault(number, (place, row))[1].chapters != row.chapters:
            yield Skipped(place, f"its story already has a chapter {number}, at {parts[number][0]}")
    ordered = [parts[number][1] for number in sorted(parts)]
    shift = 1 if 0 in parts else 0  # chapters count from 1
    has_chapter_titles = len({one.title for one in ordered} - {None}) > 1
    chapters = tuple(
        replace(
            one.chapters[0],
            chapter=one.chapters[0].chapter + shift,
            title=one.title if has_chapter_titles else None,
        )
        for one in ordered
    )
    stated = {name: value for one in ordered[::-1] for name in _STATED_ONCE if (value := getattr(one, name))}
    story = replace(
        first,
        chapters=chapters,
        site_chapters=chapters[-1].chapter,
        is_crossover=any(one.is_crossover for one in ordered),
        published=min((one.published for one in ordered if one.published), default=None),
        updated=max((one.updated for one in ordered if one.updated), default=None),
        **stated,
    )
    # With a title, a story keeps its id when chapters are added to it.
    yield Found(first_place, _with_id(story, "" if story.title else chapters[0].text))


def _with_id(story: Story, text: str) -> Story:
    """Made of the content alone, so it is the same in any order of rows, file and encoding.

    It holds the author's name, so that a story stays itself when its table gains a column of author ids.
    """
    if story.story_id:
        return story
    content = named_author(story.author_name), story.fandom, story.title, text.strip()
    return replace(story, story_id=ROW_ID + digest(*content))
