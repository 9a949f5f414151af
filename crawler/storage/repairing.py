"""Gives up the raw shards that are lost for good, so that the rest of a workspace can be used again."""

from pathlib import Path

import pyarrow as pa

from fanstyle.core.storage.inventory import damaged_raw, record_shards
from fanstyle.core.storage.parquet import read_parquet, read_rows
from fanstyle.core.storage.raw_writing import SCHEMAS, replace_raw_shard
from fanstyle.core.storage.shards import ShardName, holder, raw_shards, shard_number
from fanstyle.core.storage.snapshots import retire
from fanstyle.core.storage.workspace import Workspace

_LINK = ("story_id", "replaces")


def give_up_lost_shards(workspace: Workspace) -> list[Path]:
    """An empty shard takes the place of each, so that no number is ever used for other stories."""
    lost = damaged_raw(workspace)
    if lost:
        # First, so that a repair which was killed is still asked for.
        _mend_links([shard for shard in raw_shards(workspace) if shard not in lost], workspace)
        workspace.record(unfinished_crawls={})  # they would pass over what is lost
    for shard in lost:
        replace_raw_shard(workspace, shard, SCHEMAS[shard.parent.name].empty_table())
    record_shards(workspace)
    retire(workspace, ())
    return lost


def _mend_links(shards: list[Path], workspace: Workspace) -> None:
    """Where a lost copy lay between two others, both would now be cleaned."""
    sound = [ShardName.of(shard.name) for shard in shards]
    loose = {
        row["story_id"]
        for shard in shards
        for row in read_rows(shard, _LINK)
        if row["replaces"] is not None and not holder(row["replaces"], sound)
    }
    last_in: dict[str, int] = {}
    for shard in shards if loose else ():
        rows, links = read_rows(shard, _LINK), []
        for row in rows:
            links.append(last_in.get(row["story_id"]) if row["story_id"] in loose else row["replaces"])
            if row["story_id"] in loose:
                last_in[row["story_id"]] = shard_number(shard)
        if links != [row["replaces"] for row in rows]:
            table = read_parquet(shard).drop_columns("replaces")
            replace_raw_shard(workspace, shard, table.append_column("replaces", pa.array(links, pa.int64())))
