"""Makes the folder of clean tables that belongs to one raw shard, and cleans no story twice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fanstyle.cleaning.dedup.minhash import FINGERPRINT_GROUP_ROWS, FINGERPRINTS
from fanstyle.cleaning.dedup.search import Duplicate
from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import Tables, stories_rows
from fanstyle.core.digests import digest
from fanstyle.core.records.stories import Story
from fanstyle.core.storage.files import replacing
from fanstyle.core.storage.inventory import checksum
from fanstyle.core.storage.parquet import is_whole_parquet, read_parquet, read_rows
from fanstyle.core.storage.schemas import CLEAN_TABLES

FINGERPRINT_TABLE = "fingerprints"  # also of the duplicates, which count again when their original goes

_SCHEMAS = CLEAN_TABLES | {FINGERPRINT_TABLE: FINGERPRINTS}
_OUTCOMES = ("stories", "dropped")  # each story has a row in one of these
_OF_KEPT_STORIES = ("stories", "chapters", "flags")
_GROUP_BYTES = 500_000  # so that one story can be read without its whole shard
_ROWS_AT_ONCE = 256  # as Python's strings, which take more room than Arrow's

Duplicates = Mapping[str, Duplicate]


@dataclass(frozen=True)
class ShardJob:
    raw: Path
    superseded: frozenset[str]
    options: CleanOptions
    key: bytes = field(repr=False)
    recipe: str  # a digest of the options, the key and the rules
    stem: Path  # named after the shard's number and all that its stories' cleaning depends on
    earlier: tuple[Path, ...] = ()  # folders that may have some of its stories, cleaned already
    duplicates: Duplicates | None = None  # these depend on the other shards; None: as in the earlier folders

    def folder(self, duplicates: Duplicates) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{digest(duplicates, length=8)}")


class Made(NamedTuple):
    folder: Path
    checksums: dict[str, str]  # by path in the workspace


class _Current(NamedTuple):
    position: int
    inputs: str


def is_complete(folder: Path) -> bool:
    return all(is_whole_parquet(folder / f"{name}.parquet") for name in _SCHEMAS)


def clean_shard(job: ShardJob) -> Made:
    current = _current_copies(job)
    due, duplicates = dict(current), dict(job.duplicates or {})
    parts = defaultdict(list)
    for folder in job.earlier:
        if reusable := _reusable(folder, due, job.duplicates):
            for name in _SCHEMAS:
                table = read_parquet(folder / f"{name}.parquet")
                parts[name].append(table.filter(is_among(table, reusable)))
            for story_id, duplicate in reusable.items():
                del due[story_id]
                if duplicate:
                    duplicates.setdefault(story_id, duplicate)
    for cleaned in _cleaned(job, due):
        for name, rows in cleaned.items():
            parts[name].append(pa.Table.from_pylist(rows, _SCHEMAS[name]))
    tables = {
        name: pa.concat_tables([schema.empty_table(), *parts[name]]) for name, schema in _SCHEMAS.items()
    }
    if duplicates:
        tables |= _without(duplicates, tables, current)
    return write_folder(job.folder(duplicates), tables)


def _current_copies(job: ShardJob) -> dict[str, _Current]:
    """By story. Of two copies in a merged shard, the later one counts."""
    ids, digests = (column.to_pylist() for column in read_parquet(job.raw, ["story_id", "digest"]).columns)
    return {
        story_id: _Current(position, content + job.recipe)
        for position, (story_id, content) in enumerate(zip(ids, digests, strict=True))
        if story_id not in job.superseded
    }


def _reusable(
    folder: Path, due: Mapping[str, _Current], duplicates: Duplicates | None
) -> dict[str, Duplicate | None]:
    """The due stories that a folder has as they would be cleaned now, each with what it was a copy of."""
    reusable: dict[str, Duplicate | None] = {}
    for name in _OUTCOMES:
        for row in read_rows(folder / f"{name}.parquet", ["story_id", "inputs", "reason", "duplicate_of"]):
            story_id, original = row["story_id"], row.get("duplicate_of")
            # A former duplicate's clean text was not kept.
            has_returned = original and duplicates is not None and story_id not in duplicates
            if story_id in due and due[story_id].inputs == row.get("inputs") and not has_returned:
                reusable[story_id] = Duplicate(row["reason"], original) if original else None
    return reusable


def _cleaned(job: ShardJob, due: Mapping[str, _Current]) -> Iterator[Tables]:
    if not due:
        return
    raw, model = read_parquet(job.raw), load_model(job.options.model)
    if len(due) < len(raw):
        raw = raw.take(sorted(one.position for one in due.values()))
    for start in range(0, len(raw), _ROWS_AT_ONCE):
        stories = list(map(Story.from_row, raw.slice(start, _ROWS_AT_ONCE).to_pylist()))
        tables: Tables = defaultdict(list)
        for story, added in zip(stories, stories_rows(stories, job.options, model, job.key), strict=True):
            labels = {"story_id": story.story_id, "inputs": due[story.story_id].inputs}
            for name, rows in added.items():
                tables[name] += (labels | row for row in rows)
        yield tables


def _without(
    duplicates: Duplicates, tables: Mapping[str, pa.Table], current: Mapping[str, _Current]
) -> dict[str, pa.Table]:
    """The tables that change when the duplicates are dropped."""
    kept = {
        name: tables[name].filter(pc.invert(is_among(tables[name], duplicates)))
        for name in (*_OF_KEPT_STORIES, "dropped")
    }
    copies = [
        {
            "story_id": story,
            "reason": one.reason,
            "duplicate_of": one.original,
            "inputs": current[story].inputs,
        }
        for story, one in duplicates.items()
    ]
    dropped = pa.concat_tables([kept["dropped"], pa.Table.from_pylist(copies, _SCHEMAS["dropped"])])
    return kept | {"dropped": dropped}


def is_among(table: pa.Table, story_ids: Collection[str], column: str = "story_id") -> pa.ChunkedArray:
    return pc.is_in(table[column], pa.array(story_ids, pa.string()))


def write_folder(folder: Path, tables: Mapping[str, pa.Table]) -> Made:
    options = {"compression": "zstd", "use_dictionary": False, "write_page_checksum": True}
    with replacing(folder) as draft:
        draft.mkdir()
        for name, table in tables.items():
            with pq.ParquetWriter(draft / f"{name}.parquet", table.schema, **options) as writer:
                for group in _row_groups(table.sort_by("story_id")):
                    writer.write_table(group, FINGERPRINT_GROUP_ROWS if name == FINGERPRINT_TABLE else None)
    return Made(folder, {f"clean/{folder.name}/{file.name}": checksum(file) for file in folder.iterdir()})


def _row_groups(table: pa.Table) -> Iterator[pa.Table]:
    """Groups of whole stories."""
    start = size = 0
    if "text" in table.column_names:
        ids = table["story_id"].to_pylist()
        for row, length in enumerate(pc.binary_length(table["text"]).to_pylist()):
            if size >= _GROUP_BYTES and ids[row] != ids[row - 1]:
                yield table.slice(start, row - start)
                start, size = row, 0
            size += length
    if len(table):
        yield table.slice(start)
