"""Gives up the raw shards that are lost for good, so that the rest of a workspace can be used again."""

from pathlib import Path

from fanstyle.core.storage.inventory import damaged_raw, record_shards, replace_raw_shard
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.shards import raw_shards, shard_number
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
        replace_raw_shard(workspace, shard, [])
    record_shards(workspace)
    return lost


def _mend_links(shards: list[Path], workspace: Workspace) -> None:
    """Where a lost copy lay between two others, both would now count as current."""
    numbers = {None, *map(shard_number, shards)}
    loose = {
        row["story_id"]
        for shard in shards
        for row in read_rows(shard, _LINK)
        if row["replaces"] not in numbers
    }
    last_in: dict[str, int] = {}
    for shard in shards if loose else ():
        links = [row for row in read_rows(shard, _LINK) if row["story_id"] in loose]
        if any(row["replaces"] != last_in.get(row["story_id"]) for row in links):
            rows = [
                row | {"replaces": last_in.get(row["story_id"])} if row["story_id"] in loose else row
                for row in read_rows(shard)
            ]
            replace_raw_shard(workspace, shard, rows)
        last_in |= {row["story_id"]: shard_number(shard) for row in links}
