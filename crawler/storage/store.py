"""Writes raw shards. A shard is never edited: a better copy of a story goes into a later one."""

from __future__ import annotations

import sqlite3
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from fanstyle.core.digests import digest
from fanstyle.core.records.stories import FICTIONPRESS, Story, site_of
from fanstyle.core.storage.files import Row, remove_drafts
from fanstyle.core.storage.forgotten import Forgotten
from fanstyle.core.storage.inventory import record_shards, require_sound_raw
from fanstyle.core.storage.parquet import open_parquet, read_rows
from fanstyle.core.storage.raw_writing import write_raw_shard
from fanstyle.core.storage.shards import GROUP_ROWS, LISTING_SHARDS, STORY_SHARDS, raw_shards, shard_number
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.lookup.files import keys_of, write_keys
from fanstyle.crawler.storage.merging import merge

SHARD_CHARACTERS = 6_000_000  # about a million words, so that a small corpus still divides among workers
SHARD_STORIES = 20_000
_CACHED_GROUPS = 4
_INDEXED = ("story_id", "digest", "source", "fandom", "is_crossover", "author_id", "author_name")
_SINCE_FORMAT_2 = ("assumed", "fandom_address")
_DERIVED = ("site", "assumed", "is_incomplete", "shard", "position")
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
        self._last_inherited = max(self._shards, default=0)
        self._pending: dict[str, Story] = {}
        self._pending_characters = 0
        self._fandom_at: dict[str, str] = {}
        self._groups: OrderedDict[tuple[int, int], pa.Table] = OrderedDict()
        # A nameless SQLite database spills to disk, so the index of millions of stories takes no memory.
        self._index = sqlite3.connect("", check_same_thread=False)
        self._index.execute(f"CREATE TABLE copies ({', '.join(_INDEXED + _DERIVED)}, UNIQUE (story_id))")
        for number, shard in self._shards.items():
            rows = read_rows(shard, [*_INDEXED, "missing_chapters", *_SINCE_FORMAT_2])
            self._index_rows(number, rows)
            for row in rows:
                if row.get("fandom_address") and row["fandom"]:
                    self._fandom_at.setdefault(row["fandom_address"], row["fandom"])

    def __enter__(self) -> StoryStore:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.commit()
        finally:
            self._index.close()

    def get(self, story_id: str) -> Story | None:
        if story_id in self._pending:
            return self._pending[story_id]
        if (found := self._find(story_id)) is None:
            return None
        group, offset = divmod(found[2], GROUP_ROWS)
        return Story.from_row(self._row_group(found[1], group).slice(offset, 1).to_pylist()[0])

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
        elif self._pending_characters >= SHARD_CHARACTERS or len(self._pending) >= SHARD_STORIES:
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
        if rows:
            number = max(self._shards, default=0) + 1
            self._shards[number] = _write_shard(self._workspace, STORY_SHARDS, number, rows)
            self._index_rows(number, rows)
        self._pending, self._pending_characters = {}, 0

    def labels(self) -> sqlite3.Cursor:
        """Each committed story's id, whether it is changed and incomplete, its author and its fandom."""
        query = "SELECT story_id, shard > ?, is_incomplete, author_id, author_name, fandom FROM copies"
        return self._index.execute(query, (self._last_inherited,))

    def select(self, query: str, *parameters: object) -> sqlite3.Cursor:
        """Ask the table `copies`, which has a row of labels for each committed story."""
        return self._index.execute(query, parameters)

    def fandoms(self) -> list[FandomUse]:
        """Those of the committed stories that lie on a shelf."""
        query = "SELECT DISTINCT site, source, fandom, is_crossover FROM copies WHERE fandom IS NOT NULL"
        uses = (use for site, *use in self._index.execute(query) if site in SITES_WITH_SHELVES)
        return list(
            dict.fromkeys((source, fandom, bool(is_crossover)) for source, fandom, is_crossover in uses)
        )

    def stories_in(self, fandoms: Iterable[FandomUse]) -> Iterator[Story]:
        """In the order in which they lie on disk. Stories may be put meanwhile."""
        if wanted := set(fandoms):
            query = "SELECT story_id, source, fandom, is_crossover FROM copies ORDER BY rowid"
            ids = [entry[0] for entry in self._index.execute(query) if entry[1:] in wanted]
            yield from filter(None, map(self.get, ids))

    def _find(self, story_id: str) -> tuple[str, int, int] | None:
        query = "SELECT digest, shard, position FROM copies WHERE story_id = ?"
        found: tuple[str, int, int] | None = self._index.execute(query, (story_id,)).fetchone()
        return found

    def _index_rows(self, shard: int, rows: Sequence[Row]) -> None:
        entries = (
            (
                *(row[name] for name in _INDEXED),
                site_of(row["story_id"], row["source"]),
                " ".join(row.get("assumed") or ()),
                bool(row["missing_chapters"]),
                shard,
                position,
            )
            for position, row in enumerate(rows)
        )
        marks = ", ".join("?" * len(_INDEXED + _DERIVED))
        self._index.executemany(f"INSERT OR REPLACE INTO copies VALUES ({marks})", entries)

    def _row_group(self, shard: int, group: int) -> pa.Table:
        if (shard, group) not in self._groups:
            with open_parquet(self._shards[shard]) as file:
                self._groups[shard, group] = file.read_row_group(group)
            if len(self._groups) > _CACHED_GROUPS:
                self._groups.popitem(last=False)
        return self._groups[shard, group]


def write_listings(workspace: Workspace, rows: Sequence[Row]) -> Path:
    """The shard that holds `rows`: a new one, unless the very same rows were stored before."""
    shards, content = raw_shards(workspace, LISTING_SHARDS), digest(rows)
    for shard in shards:
        if shard.stem.endswith(content):
            return shard
    number = shard_number(shards[-1]) + 1 if shards else 1
    return _write_shard(workspace, LISTING_SHARDS, number, rows)


def _write_shard(workspace: Workspace, kind: str, number: int, rows: Sequence[Row]) -> Path:
    shard = write_raw_shard(workspace, kind, number, rows)
    write_keys(shard, keys_of(rows))
    return shard


def _characters(story: Story) -> int:
    return sum(len(chapter.text) for chapter in story.chapters)
