"""What the stored rows of users' tables tell of a story, without reading them all for a small import."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.storage.lookup.rows import Lookup, contents

Summary = TypeVar("Summary")

_MOST_LOOKED_UP = 32  # beyond so many labels, one reading of all the rows costs less


class TableRows(Generic[Summary]):
    """A summary of the rows that were stored when it was first asked for, with the superseded ones."""

    def __init__(
        self, workspace: Workspace, columns: Sequence[str], summarise: Callable[[Iterable[Row]], Summary]
    ) -> None:
        self._workspace = workspace
        self._columns = ["story_id", "source", *columns]
        self._summarise = summarise
        self._parts: dict[tuple[tuple[str, ...], tuple[str, ...]], Summary] = {}

    def covering(self, *, stories: tuple[str, ...] = (), authors: tuple[str, ...] = ()) -> Summary:
        """It covers at least the rows with these ids and those with these authors' names."""
        if (stories, authors) not in self._parts:
            if len(self._parts) >= _MOST_LOOKED_UP:
                return self._whole
            found = (row for row in self._lookup.labelled(stories=stories, authors=authors) if row.is_stored)
            self._parts[stories, authors] = self._summarise(_of_tables(contents(found, self._columns)))
        return self._parts[stories, authors]

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._workspace)

    @cached_property
    def _whole(self) -> Summary:
        shards = filter(set(self._lookup.shards).__contains__, raw_shards(self._workspace))
        return self._summarise(_of_tables(row for shard in shards for row in read_rows(shard, self._columns)))


def _of_tables(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if row["source"] == "table")
