"""Replaces the raw shards that are missing or damaged, so that the rest of a workspace can be used again."""

from pathlib import Path

import pyarrow as pa

from fanstyle.core.storage.inventory import damaged_raw, record_shards
from fanstyle.core.storage.parquet import is_readable_parquet, read_parquet, read_rows, with_schema
from fanstyle.core.storage.raw_writing import SCHEMAS, replace_raw_shard
from fanstyle.core.storage.shards import (
    STORY_SHARDS,
    ShardName,
    earlier_forms,
    holder,
    raw_shards,
    shard_number,
)
from fanstyle.core.storage.workspace import Workspace

_LINK = ("story_id", "replaces")

Links = list[int | None]  # a shard's column `replaces`


def replace_damaged_shards(workspace: Workspace) -> tuple[list[Path], list[Path]]:
    """Each gets what a backup from before a merge gave back, and no number is ever used for other stories.

    Returns those that are whole again, and those that are given up.
    """
    parts = {shard: _restored_parts(workspace, shard) for shard in damaged_raw(workspace)}
    lost = [shard for shard in parts if not _is_made_of(shard, parts[shard])]
    links = _mended_links(workspace, parts) if lost else {}
    if lost:
        workspace.record(unfinished_crawls={})  # they would pass over what is lost
    # The damaged ones come last, so that a repair which was killed is still asked for.
    for shard in (*(one for one in links if one not in parts), *parts):
        schema = SCHEMAS[shard.parent.name]
        tables = [with_schema(read_parquet(one), schema) for one in parts.get(shard, [shard])]
        table = pa.concat_tables([schema.empty_table(), *tables])
        if shard in links:
            table = table.drop_columns("replaces").append_column("replaces", pa.array(links[shard], "int64"))
        replace_raw_shard(workspace, shard, table)
    record_shards(workspace)
    return [shard for shard in parts if shard not in lost], lost


def _restored_parts(workspace: Workspace, shard: Path) -> list[Path]:
    """Unless they add up to the shard exactly, they may hold what was forgotten since."""
    earlier = [shard.with_name(str(name)) for name in earlier_forms(workspace, shard)]
    parts = list(filter(is_readable_parquet, earlier))
    return parts if _is_made_of(shard, parts) or not workspace.state().get("forgotten") else []


def _is_made_of(shard: Path, parts: list[Path]) -> bool:
    names = [ShardName.of(part.name) for part in parts]
    return bool(parts) and ShardName.merging(names).content == ShardName.of(shard.name).content


def _mended_links(workspace: Workspace, parts: dict[Path, list[Path]]) -> dict[Path, Links]:
    """Where a lost copy lay between two others, both would now be cleaned."""
    files = {shard: own for shard, own in parts.items() if shard.parent.name == STORY_SHARDS}
    damaged = sorted(ShardName.of(shard.name) for shard in files)
    files |= {shard: [shard] for shard in raw_shards(workspace) if not holder(shard_number(shard), damaged)}
    sound = sorted(ShardName.of(file.name) for own in files.values() for file in own)
    loose = {
        row["story_id"]
        for own in files.values()
        for file in own
        for row in read_rows(file, _LINK)
        if row["replaces"] is not None and not holder(row["replaces"], sound)
    }
    last_in: dict[str, int] = {}
    mended = {}
    for shard in sorted(files, key=shard_number) if loose else ():
        rows, links = [row for file in files[shard] for row in read_rows(file, _LINK)], []
        for row in rows:
            links.append(last_in.get(row["story_id"]) if row["story_id"] in loose else row["replaces"])
            if row["story_id"] in loose:
                last_in[row["story_id"]] = shard_number(shard)
        if links != [row["replaces"] for row in rows]:
            mended[shard] = links
    return mended
