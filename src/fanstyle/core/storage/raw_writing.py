"""Writes raw shards: new ones, and those that take the place of others."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from fanstyle.core.digests import digest
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.inventory import record_raw_shard
from fanstyle.core.storage.parquet import with_schema, write_table
from fanstyle.core.storage.schemas import LISTINGS, RAW_STORIES
from fanstyle.core.storage.shards import GROUP_ROWS, LISTING_SHARDS, STORY_SHARDS, ShardName
from fanstyle.core.storage.workspace import Workspace

SCHEMAS = {STORY_SHARDS: RAW_STORIES, LISTING_SHARDS: LISTINGS}


def write_raw_shard(workspace: Workspace, kind: str, number: int, rows: Sequence[Row]) -> Path:
    content = rows if kind == LISTING_SHARDS else [row["digest"] for row in rows]
    shard = workspace.raw / kind / str(ShardName(number, 0, number, digest(content)))
    write_raw_table(shard, pa.Table.from_pylist(rows, SCHEMAS[kind]))
    record_raw_shard(workspace, shard)
    return shard


def replace_raw_shard(workspace: Workspace, shard: Path, table: pa.Table) -> Path:
    """Give a shard other rows, under another name. The old file stays until it is retired."""
    content = table.to_pylist() if shard.parent.name == LISTING_SHARDS else table["digest"].to_pylist()
    old = ShardName.of(shard.name)
    renamed = shard.with_name(str(old._replace(version=old.version + 1, content=digest(content))))
    write_raw_table(renamed, table)
    record_raw_shard(workspace, renamed)
    return renamed


def write_raw_table(shard: Path, table: pa.Table) -> None:
    kind = shard.parent.name
    table = with_schema(table, SCHEMAS[kind])
    if kind == LISTING_SHARDS:
        write_table(shard, table)
    else:  # in such small groups, dictionaries and the other columns' ranges only take time and room
        write_table(shard, table, GROUP_ROWS, use_dictionary=False, write_statistics=["story_id", "replaces"])
