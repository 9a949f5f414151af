"""Makes the folder of clean tables that belongs to one raw shard."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fanstyle.cleaning.dedup.minhash import FINGERPRINTS
from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import Tables, stories_rows
from fanstyle.core.digests import digest
from fanstyle.core.records.stories import Story
from fanstyle.core.storage.files import Row, replacing
from fanstyle.core.storage.parquet import is_whole_parquet, read_rows
from fanstyle.core.storage.schemas import CLEAN_TABLES

FINGERPRINT_TABLE = "fingerprints"  # also of the duplicates, which count again when their original goes

_SCHEMAS = CLEAN_TABLES | {FINGERPRINT_TABLE: FINGERPRINTS}
_GROUP_CHARACTERS = 500_000  # so that one story can be read without its whole shard


@dataclass(frozen=True)
class ShardJob:
    raw: Path
    superseded: frozenset[str]
    options: CleanOptions
    key: bytes = field(repr=False)
    stem: Path  # named after the shard's number and all that its stories' cleaning depends on
    duplicates: dict[str, str] = field(default_factory=dict)  # these depend on the other shards too

    @property
    def folder(self) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{digest(self.duplicates, length=8)}")


def is_complete(folder: Path) -> bool:
    return all(is_whole_parquet(folder / f"{name}.parquet") for name in _SCHEMAS)


def clean_shard(job: ShardJob) -> None:
    _write(job, _clean(job))


def revise_shard(revision: tuple[ShardJob, Path]) -> None:
    """Make the job's folder from one that differs only in its duplicates."""
    job, earlier = revision
    tables = {name: read_rows(earlier / f"{name}.parquet") for name in _SCHEMAS}
    compared, kept = ({row["story_id"] for row in tables[name]} for name in (FINGERPRINT_TABLE, "stories"))
    tables["dropped"] = [row for row in tables["dropped"] if row["story_id"] not in compared]
    # The clean text of a story that was a duplicate, and no longer is, has to be made again.
    _write(job, tables if compared <= kept | job.duplicates.keys() else _clean(job))


def _clean(job: ShardJob) -> Tables:
    tables: Tables = defaultdict(list)
    stories = [Story.from_row(raw) for raw in read_rows(job.raw) if raw["story_id"] not in job.superseded]
    cleaned = stories_rows(stories, job.options, load_model(job.options.model), job.key)
    for story, added in zip(stories, cleaned, strict=True):
        for name, rows in added.items():
            tables[name] += ({"story_id": story.story_id, **row} for row in rows)
    return tables


def _write(job: ShardJob, tables: Tables) -> None:
    for name in ("stories", "chapters", "flags"):
        tables[name] = [row for row in tables[name] if row["story_id"] not in job.duplicates]
    tables["dropped"] += ({"story_id": story, "reason": reason} for story, reason in job.duplicates.items())
    with replacing(job.folder) as draft:
        draft.mkdir()
        for name, schema in _SCHEMAS.items():
            path = draft / f"{name}.parquet"
            with pq.ParquetWriter(path, schema, compression="zstd", write_page_checksum=True) as writer:
                for group in _row_groups(sorted(tables[name], key=lambda row: row["story_id"])):
                    writer.write_table(pa.Table.from_pylist(group, schema))


def _row_groups(rows: list[Row]) -> list[list[Row]]:
    """Groups of whole stories."""
    groups: list[list[Row]] = []
    characters = 0
    for row in rows:
        if not groups or (characters >= _GROUP_CHARACTERS and row["story_id"] != groups[-1][-1]["story_id"]):
            groups.append([])
            characters = 0
        groups[-1].append(row)
        characters += len(row.get("text", ""))
    return groups
