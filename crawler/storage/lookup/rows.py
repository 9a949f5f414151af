"""Reads the raw rows that keys name. There may be more of them than were meant, and never fewer."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from fanstyle.core.progress import progress
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import open_parquet, read_rows
from fanstyle.core.storage.shards import STORY_SHARDS
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.lookup import keys
from fanstyle.crawler.storage.lookup.files import ShardKeys, read_keys, read_labels, refresh_lookup, text_of
from fanstyle.crawler.storage.lookup.reposts import possible_reposts

_IDENTITY = ("story_id", "author_id", "author_name", "source")  # a listing has only the first two


class RawRow(NamedTuple):
    """A stored copy, superseded or not, or a listed story."""

    shard: Path
    position: int
    identity: Row

    @property
    def story_id(self) -> str:
        return str(self.identity["story_id"])

    @property
    def is_stored(self) -> bool:
        return self.shard.parent.name == STORY_SHARDS


class Lookup:
    """Of a locked workspace, until its shards change. Rows come in the order of storing, listed ones last."""

    def __init__(self, workspace: Workspace) -> None:
        self.shards = refresh_lookup(workspace)
        labels, none = list(map(read_labels, self.shards)), np.zeros(0, np.uint32)
        # Rows are numbered through all the shards.
        self._first_rows = np.cumsum([0, *(len(counts) for counts, _ in labels)])
        self._label_ends = np.concatenate([none, *(counts for counts, _ in labels)]).cumsum(dtype=np.intp)
        self._labels = np.concatenate([none, *(own for _, own in labels)])
        self._read: dict[int, RawRow] = {}

    def labelled(self, *, stories: Iterable[str] = (), authors: Iterable[str] = ()) -> list[RawRow]:
        """The rows with one of these ids, or with one of these accounts or names."""
        return self._rows(self._holding([*map(keys.story_key, stories), *map(keys.author_key, authors)]))

    def resembling(self, texts: Sequence[str]) -> list[RawRow]:
        """The rows that may be reposts of one of the texts."""
        letters = [key for text in texts for key in keys.letters_keys(keys.folded(text))]
        return self._rows(self._holding(letters) | possible_reposts(texts, self._shard_keys()))

    def everything(self) -> Iterator[RawRow]:
        for shard in self.shards:
            for position, row in enumerate(read_rows(shard, _IDENTITY)):
                yield RawRow(shard, position, dict.fromkeys(_IDENTITY) | row)

    def _shard_keys(self) -> Iterator[ShardKeys]:
        with progress("Looking for reposts", len(self.shards)) as bar:
            for shard in self.shards:
                yield read_keys(shard)
                bar.advance()

    def _holding(self, labels: list[int]) -> set[int]:
        if not labels:
            return set()
        places = keys.KeySet(np.array(labels, np.uint32)).places_in(self._labels)
        return set(np.searchsorted(self._label_ends, places, "right").tolist())

    def _rows(self, numbers: set[int]) -> list[RawRow]:
        unread = sorted(numbers - self._read.keys())
        for place, own in groupby(unread, lambda number: self._first_rows.searchsorted(number, "right") - 1):
            shard, first = self.shards[place], int(self._first_rows[place])
            positions = [number - first for number in own]
            for position, row in zip(positions, _rows_at(shard, positions, _IDENTITY), strict=True):
                self._read[first + position] = RawRow(shard, position, dict.fromkeys(_IDENTITY) | row)
        return [self._read[number] for number in sorted(numbers)]


def with_texts(rows: Sequence[RawRow]) -> Iterator[Row]:
    """Stored rows, each with its `identity`, its `text` and its date."""
    for row, content in zip(rows, contents(rows, ["published", "chapters"]), strict=True):
        text, published = text_of(content), content["published"]
        yield row.identity | {"identity": row.identity, "text": text, "published": published}


def contents(rows: Iterable[RawRow], columns: Sequence[str]) -> Iterator[Row]:
    for shard, own in groupby(rows, lambda row: row.shard):
        yield from _rows_at(shard, [row.position for row in own], columns)


def group_starts(file: pq.ParquetFile) -> list[int]:
    """The position of each row group's first row, and then the number of rows."""
    metadata = file.metadata
    return [0, *accumulate(metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))]


def _rows_at(shard: Path, positions: Sequence[int], columns: Sequence[str]) -> Iterator[Row]:
    """Only the row groups that hold them are read."""
    with open_parquet(shard) as file:
        starts = group_starts(file)
        for group, own in groupby(positions, lambda position: bisect(starts, position) - 1):
            table = file.read_row_group(group, columns, use_threads=False)
            for position in own:
                yield from table.slice(position - starts[group], 1).to_pylist()
