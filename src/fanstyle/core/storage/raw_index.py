"""What commands need to know of all the raw story shards, kept in one file so that none has to be opened.

The file only saves time. Whatever it lacks is read from the shards.
"""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.stories import OWN_SOURCES
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.parquet import open_parquet, read_parquet, write_table
from fanstyle.core.storage.schemas import RAW_STORIES
from fanstyle.core.storage.shards import STORY_SHARDS, holder, raw_names
from fanstyle.core.storage.workspace import Workspace

_FILE = "shards-1.index"  # with its version
_SCHEMA = pa.schema(
    [
        ("shard", pa.string()),
        ("copies", pa.int64()),
        ("has_all_columns", pa.bool_()),  # those of format 1 do not
        ("corrections", pa.list_(pa.struct([("story_id", pa.string()), ("replaces", pa.int64())]))),
        ("site_fandoms", pa.list_(pa.string())),
    ]
)


def record_index(workspace: Workspace) -> None:
    """The workspace must be locked."""
    if set(_stored(workspace, ["shard"])["shard"].to_pylist()) != set(map(str, raw_names(workspace))):
        write_table(workspace.raw / _FILE, _index(workspace, *_SCHEMA.names[1:]))


def count_stories(workspace: Workspace) -> int:
    """The raw ones, without the copies that are superseded."""
    index = _index(workspace, "copies", "corrections")
    return int(sum(index["copies"].to_pylist())) - len(pc.list_flatten(index["corrections"]))


def has_all_columns(workspace: Workspace) -> bool:
    return all(_index(workspace, "has_all_columns")["has_all_columns"].to_pylist())


def site_fandoms(workspace: Workspace) -> set[str]:
    """The tags that a site gave to some story, as against those that only a user's own files have."""
    return set(pc.list_flatten(_index(workspace, "site_fandoms")["site_fandoms"]).unique().to_pylist())


def superseded_stories(workspace: Workspace) -> dict[int, set[str]]:
    """For each shard's number, its stories of which a later shard holds a better copy."""
    names, superseded = raw_names(workspace), defaultdict(set)
    for shard in _index(workspace, "corrections").to_pylist():
        for correction in shard["corrections"]:
            if (earlier := holder(correction["replaces"], names)) and str(earlier) != shard["shard"]:
                superseded[earlier.number].add(correction["story_id"])
    return superseded


def _index(workspace: Workspace, *columns: str) -> pa.Table:
    """A row for each current shard."""
    stored, current = _stored(workspace, ["shard", *columns]), set(map(str, raw_names(workspace)))
    known = stored["shard"].to_pylist()
    if current == set(known):
        return stored
    added = [_describe(workspace.raw / STORY_SHARDS / name) for name in sorted(current.difference(known))]
    kept = stored.filter(pa.array([name in current for name in known], pa.bool_()))
    return pa.concat_tables([kept, pa.Table.from_pylist(added, stored.schema)])


def _stored(workspace: Workspace, columns: list[str]) -> pa.Table:
    with suppress(FanstyleError, KeyError, ValueError):
        return read_parquet(workspace.raw / _FILE, columns).select(columns)
    return _SCHEMA.empty_table().select(columns)


def _describe(shard: Path) -> Row:
    with open_parquet(shard) as file:
        table = file.read(["story_id", "replaces", "source", "fandom"], use_threads=False)
        has_all = len(file.schema_arrow) == len(RAW_STORIES)
    from_sites = table.filter(pc.invert(pc.is_in(table["source"], pa.array(OWN_SOURCES))))
    return {
        "shard": shard.name,
        "copies": len(table),
        "has_all_columns": has_all,
        "corrections": table.select(["story_id", "replaces"]).drop_null().to_pylist(),
        "site_fandoms": from_sites["fandom"].drop_null().unique().to_pylist(),
    }
