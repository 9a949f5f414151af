"""Writes raw shards. A shard is never edited: a better copy of a story goes into a later one."""

from __future__ import annotations

import sqlite3
from bisect import bisect
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from fanstyle.core.digests import digest
from fanstyle.core.records.stories import FICTIONPRESS, Story
from fanstyle.core.storage.compaction import SHARD_STORIES, shard_characters
from fanstyle.core.storage.files import Row, remove_drafts
from fanstyle.core.storage.forgotten import Forgotten
from fanstyle.core.storage.inventory import record_shards, require_sound_raw
from fanstyle.core.storage.parquet import open_parquet
from fanstyle.core.storage.raw_writing import write_raw_shard
from fanstyle.core.storage.shards import LISTING_SHARDS, STORY_SHARDS, raw_shards, shard_number
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.index import StoryIndex
from fanstyle.crawler.storage.lookup.files import keys_of, write_keys
from fanstyle.crawler.storage.lookup.rows import group_starts
from fanstyle.crawler.storage.merging import merge

_CACHED_GROUPS = 4
# These sites put a story on one shelf, which may be that of a crossover. None stands for no stated site.
SITES_WITH_SHELVES = ("", FICTIONPRESS, None)

FandomUse = tuple[str, str, bool]  # source, fandom, is_crossover


class StoryStore:
    """The raw stories of a locked workspace. As a context manager it always commits on the way out."""

    def __init__(self, workspace: Workspace) -> None:
        remove_drafts(workspace.raw)
        require_sound_raw(workspace)
        record_shards(workspace)
        self.forgotten = Forgotten(workspace)
        self._workspace = workspace
        self._shards = {shard_number(shard): shard for shard in raw_shards(workspace)}
        self._last_inherited = self._last = max(self._shards, default=0)
        self._stored_bytes = sum(shard.stat().st_size for shard in self._shards.values())
        self._pending: dict[str, Story] = {}
        self._pending_characters = 0
        self._groups: deque[tuple[int, int, pa.Table]] = deque(maxlen=_CACHED_GROUPS)  # shard, start, rows
        self._index = StoryIndex(workspace, list(self._shards.values()))
        self._fandom_at: dict[str, str] = dict(self.select("SELECT address, fandom FROM addresses"))

    def __enter__(self) -> StoryStore:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        try:
            self.commit()
        finally:
            self._index.close(is_sound=not isinstance(error, sqlite3.Error))

    def get(self, story_id: str) -> Story | None:
        if story_id in self._pending:
            return self._pending[story_id]
        if (found := self._find(story_id)) is None:
            return None
        return Story.from_row(self._row(*found[1:]))

    def add(self, story: Story) -> Story:
        """Merge a copy with the stored one, and return the story as it now stands."""
        stored, story = self.get(story.story_id), self.under_first_label(story)
        merged = merge(stored, story) if stored else story
        if merged != stored:
            self.put(merged)
        return merged

    def put(self, story: Story) -> None:
        """Store a copy in place of any other, unless it is forgotten."""
        if self.forgotten.bars(story):
            return
        story = self.under_first_label(story)
        if earlier := self._pending.get(story.story_id):
            self._pending_characters -= _characters(earlier)
        elif self._is_full():
            self.commit()  # between stories, so that the chapters of one are seldom written twice
        self._pending[story.story_id] = story
        self._pending_characters += _characters(story)

    def under_first_label(self, story: Story) -> Story:
        """A fandom that the site has renamed keeps its address, and so stays one fandom."""
        if not (story.fandom_address and story.fandom):
            return story
        return replace(story, fandom=self._fandom_at.setdefault(story.fandom_address, story.fandom))

    def commit(self) -> None:
        rows = []
        for story_id, story in self._pending.items():
            row, found = story.as_row(), self._find(story_id)
            row["digest"] = digest(row)
            row["replaces"] = found[1] if found else None
            if not found or found[0] != row["digest"]:
                rows.append(row)
        if not rows:
            self._pending, self._pending_characters = {}, 0
            return
        shard = write_raw_shard(self._workspace, STORY_SHARDS, number := self._last + 1, rows)
        self._shards[number], self._last = shard, number
        self._pending, self._pending_characters = {}, 0
        self._stored_bytes += shard.stat().st_size
        self._index.add(shard, rows)
        write_keys(shard, keys_of(rows))

    def labels(self, story_id: str) -> tuple[object, ...] | None:
        """Whether a committed story is changed and incomplete, its author's id and name, and its fandom."""
        query = (
            "SELECT shard > ?, is_incomplete, author_id, author_name, fandom FROM copies WHERE story_id = ?"
        )
        return next(self.select(query, self._last_inherited, story_id), None)

    def select(self, query: str, *parameters: object) -> sqlite3.Cursor:
        """Ask the table `copies`, which has a row of labels for each committed story."""
        return self._index.select(query, *parameters)

    def fandoms(self) -> list[FandomUse]:
        """Those of the committed stories that lie on a shelf."""
        query = """
            SELECT site, source, fandom, is_crossover FROM fandom_uses AS used WHERE EXISTS (
                SELECT 1 FROM copies WHERE (source, fandom, is_crossover, site)
                    IS (used.source, used.fandom, used.is_crossover, used.site)
            )
        """
        uses = (use for site, *use in self.select(query) if site in SITES_WITH_SHELVES)
        return list(
            dict.fromkeys((source, fandom, bool(is_crossover)) for source, fandom, is_crossover in uses)
        )

    def stories_in(self, fandoms: Iterable[FandomUse]) -> Iterator[Story]:
        """In the order in which they lie on disk. Stories may be put meanwhile."""
        query = (
            "SELECT shard, position, story_id FROM copies WHERE (source, fandom, is_crossover) = (?, ?, ?)"
        )
        places = sorted(place for use in set(fandoms) for place in self.select(query, *use))
        yield from filter(None, (self.get(story_id) for _, _, story_id in places))

    def _is_full(self) -> bool:
        most_characters = shard_characters(self._stored_bytes)
        return self._pending_characters >= most_characters or len(self._pending) >= SHARD_STORIES

    def _find(self, story_id: str) -> tuple[str, int, int] | None:
        query = "SELECT digest, shard, position FROM copies WHERE story_id = ?"
        found: tuple[str, int, int] | None = self.select(query, story_id).fetchone()
        return found

    def _row(self, shard: int, position: int) -> Row:
        for number, start, table in self._groups:
            if number == shard and start <= position < start + len(table):
                break
        else:
            with open_parquet(self._shards[shard]) as file:
                group = bisect(starts := group_starts(file), position) - 1
                start, table = starts[group], file.read_row_group(group)
            self._groups.append((shard, start, table))
        row: Row = table.slice(position - start, 1).to_pylist()[0]
        return row


def write_listings(workspace: Workspace, rows: Sequence[Row]) -> Path:
    """The shard that holds `rows`: a new one, unless the very same rows were stored before."""
    shards, content = raw_shards(workspace, LISTING_SHARDS), digest(rows)
    for shard in shards:
        if shard.stem.endswith(content):
            return shard
    number = shard_number(shards[-1]) + 1 if shards else 1
    shard = write_raw_shard(workspace, LISTING_SHARDS, number, rows)
    write_keys(shard, keys_of(rows))
    return shard


def _characters(story: Story) -> int:
    return sum(len(chapter.text) for chapter in story.chapters)
