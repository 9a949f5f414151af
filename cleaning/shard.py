"""Makes the folder of clean tables that belongs to one raw shard."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Container, Iterable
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
from fanstyle.core.storage.parquet import is_whole_parquet, open_parquet, read_parquet, read_rows
from fanstyle.core.storage.schemas import CLEAN_TABLES

FINGERPRINT_TABLE = "fingerprints"  # also of the duplicates, which count again when their original goes

_SCHEMAS = CLEAN_TABLES | {FINGERPRINT_TABLE: FINGERPRINTS}
_OF_KEPT_STORIES = ("stories", "chapters", "flags")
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
    compared, kept = (
        set(read_parquet(earlier / f"{name}.parquet", ["story_id"])[0].to_pylist())
        for name in (FINGERPRINT_TABLE, "stories")
    )
    if not compared <= kept | job.duplicates.keys():  # a former duplicate's clean text has to be made again
        clean_shard(job)
        return
    dropped = [row for row in read_rows(earlier / "dropped.parquet") if row["story_id"] not in compared]
    with replacing(job.folder) as draft:
        draft.mkdir()
        for name in ("removals", FINGERPRINT_TABLE):
            shutil.copyfile(earlier / f"{name}.parquet", draft / f"{name}.parquet")
        for name in _OF_KEPT_STORIES:
            _write_table(draft, name, _groups_without(earlier / f"{name}.parquet", job.duplicates))
        _write_rows(draft, "dropped", dropped + _dropped_copies(job))


def _groups_without(path: Path, story_ids: Container[str]) -> list[pa.Table]:
    """It stays in Arrow, since turning the text into Python's strings would cost more than all the rest."""
    with open_parquet(path) as file:
        groups = [file.read_row_group(group) for group in range(file.num_row_groups)]
    return [group.filter([one not in story_ids for one in group["story_id"].to_pylist()]) for group in groups]


def _clean(job: ShardJob) -> Tables:
    tables: Tables = defaultdict(list)
    stories = [Story.from_row(raw) for raw in read_rows(job.raw) if raw["story_id"] not in job.superseded]
    cleaned = stories_rows(stories, job.options, load_model(job.options.model), job.key)
    for story, added in zip(stories, cleaned, strict=True):
        for name, rows in added.items():
            tables[name] += ({"story_id": story.story_id, **row} for row in rows)
    return tables


def _write(job: ShardJob, tables: Tables) -> None:
    for name in _OF_KEPT_STORIES:
        tables[name] = [row for row in tables[name] if row["story_id"] not in job.duplicates]
    tables["dropped"] += _dropped_copies(job)
    with replacing(job.folder) as draft:
        draft.mkdir()
        for name in _SCHEMAS:
            _write_rows(draft, name, tables[name])


def _dropped_copies(job: ShardJob) -> list[Row]:
    return [{"story_id": story, "reason": reason} for story, reason in job.duplicates.items()]


def _write_rows(folder: Path, name: str, rows: list[Row]) -> None:
    groups = _row_groups(sorted(rows, key=lambda row: row["story_id"]))
    _write_table(folder, name, (pa.Table.from_pylist(group, _SCHEMAS[name]) for group in groups))


def _write_table(folder: Path, name: str, groups: Iterable[pa.Table]) -> None:
    path, schema = folder / f"{name}.parquet", _SCHEMAS[name]
    options = {"compression": "zstd", "use_dictionary": False, "write_page_checksum": True}
    with pq.ParquetWriter(path, schema, **options) as writer:
        for group in filter(len, groups):
            writer.write_table(group)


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
