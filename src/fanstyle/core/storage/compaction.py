"""Merges neighbouring small raw shards. Every row stays, in its order, so no table changes."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import pyarrow as pa

from fanstyle.core.execution import run_units
from fanstyle.core.storage.files import remove_drafts
from fanstyle.core.storage.inventory import checksum, record_shards
from fanstyle.core.storage.parquet import open_parquet, read_parquet, with_schema
from fanstyle.core.storage.raw_writing import SCHEMAS, write_raw_table
from fanstyle.core.storage.shards import (
    LISTING_SHARDS,
    ShardName,
    clean_names,
    is_clean,
    raw_digest,
    raw_shards,
    shard_number,
)
from fanstyle.core.storage.workspace import Workspace

SHARD_STORIES = 20_000
_LEAST_CHARACTERS = 6_000_000  # about a million words, so that a small corpus still divides among workers
_MOST_CHARACTERS = 48_000_000  # `forget` rewrites a shard, and a worker holds one in memory
_MANY_BYTES = 1_000_000_000  # beyond this much on disk, shards grow with the corpus and their number does not
_LEAST_SAVED_FILES = 16  # or each small import would rewrite the last shard


def shard_characters(stored_bytes: int) -> int:
    """The size of a full shard in a workspace whose raw shards take this much room."""
    return min(_MOST_CHARACTERS, _LEAST_CHARACTERS << (stored_bytes // _MANY_BYTES).bit_length())


def compact(workspace: Workspace, workers: int | None = None) -> None:
    """Of a locked workspace whose raw shards are sound. The merged files stay until they are retired."""
    runs = [run for kind in SCHEMAS for run in _runs(workspace, kind)]
    if sum(len(run) - 1 for run in runs) >= _LEAST_SAVED_FILES:
        remove_drafts(workspace.raw)
        if is_clean(workspace):  # format 1 recorded a digest of the names, which are about to change
            workspace.record(clean=workspace.state()["clean"] | {"raw": raw_digest(workspace)})
        record_shards(workspace, dict(run_units(_merge, runs, label="Merging small shards", workers=workers)))


def _runs(workspace: Workspace, kind: str) -> Iterator[list[Path]]:
    """Neighbours that fit into one shard."""
    sizes = {shard: shard.stat().st_size for shard in raw_shards(workspace, kind)}
    full = shard_characters(sum(sizes.values()))
    last_cleaned = max(map(shard_number, clean_names(workspace)), default=0)
    crawls = workspace.state().get("unfinished_crawls", {}).values()
    in_use = {name for crawl in crawls for name in crawl.get("shards", ())}  # a crawl goes on by their names

    def side(shard: Path) -> bool | None:
        """None for a shard that stays. What came since the last `clean` is told by its numbers."""
        if sizes[shard] > full / 4 or shard.name in in_use:  # text takes over a third of its size on disk
            return None
        return kind == LISTING_SHARDS or shard_number(shard) <= last_cleaned

    for which, small in groupby(sizes, side):
        if which is not None and len(neighbours := list(small)) > 1:
            yield from (run for run in _fitting(neighbours, full) if len(run) > 1)


def _fitting(shards: Sequence[Path], full: int) -> list[list[Path]]:
    runs: list[list[Path]] = []
    filled = 0.0
    for shard in shards:
        with open_parquet(shard) as file:
            footer = file.metadata
        size = sum(footer.row_group(group).total_byte_size for group in range(footer.num_row_groups))
        share = max(size / full, footer.num_rows / SHARD_STORIES)
        if not runs or filled + share > 1:
            runs.append([])
            filled = 0
        runs[-1].append(shard)
        filled += share
    return runs


def _merge(run: list[Path]) -> tuple[str, str]:
    """The new shard's path in the workspace, and its checksum."""
    kind = run[0].parent.name
    merged = run[0].with_name(str(ShardName.merging([ShardName.of(shard.name) for shard in run])))
    tables = [with_schema(read_parquet(shard), SCHEMAS[kind]) for shard in run]
    write_raw_table(merged, pa.concat_tables(tables).combine_chunks())
    return f"raw/{kind}/{merged.name}", checksum(merged)
