"""Cleans a workspace, shard by shard, and skips what stands."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow.parquet as pq

from fanstyle.cleaning.dedup.minhash import FINGERPRINT_VERSION
from fanstyle.cleaning.dedup.search import find_duplicates
from fanstyle.cleaning.options import CleanOptions, settings_of
from fanstyle.cleaning.shard import ShardJob, clean_shard, is_complete, revise_shard
from fanstyle.cleaning.story import RULES_VERSION
from fanstyle.core.digests import digest
from fanstyle.core.execution import run_units
from fanstyle.core.storage.files import Row, discard, remove_drafts
from fanstyle.core.storage.inventory import discard_damaged_clean, record_shards
from fanstyle.core.storage.pseudonyms import load_key
from fanstyle.core.storage.shards import (
    clean_folders,
    raw_digest,
    raw_shards,
    require_stories,
    shard_number,
    superseded_stories,
)
from fanstyle.core.storage.workspace import Workspace

_REVISIONS_WORTH_A_POOL = 16


@dataclass(frozen=True)
class Cleaned:
    stories: int  # kept
    dropped: int
    shards_cleaned: int
    shards_standing: int


def clean_workspace(workspace: Workspace, options: CleanOptions, workers: int | None = None) -> Cleaned:
    """Bring `clean/` of a locked workspace up to date with its raw stories."""
    require_stories(workspace)
    settings = settings_of(options)
    jobs = _jobs(workspace, options, settings)
    discard_damaged_clean(workspace)
    standing = _standing_folders(workspace)
    stale = [job for job in jobs if job.stem not in standing]
    run_units(clean_shard, stale, label="Cleaning", workers=workers)
    folders = _drop_duplicates(jobs, [standing.get(job.stem, job.folder) for job in jobs], workers)
    workspace.record(
        clean={
            "raw": raw_digest(workspace),
            "shards": [folder.name for folder in folders],
            "options": settings,
            "rules_version": RULES_VERSION,
        }
    )
    record_shards(workspace)
    remove_drafts(workspace.clean)
    for outdated in set(clean_folders(workspace)).difference(folders):
        discard(outdated)
    return Cleaned(
        _count_rows(folders, "stories"), _count_rows(folders, "dropped"), len(stale), len(jobs) - len(stale)
    )


def _jobs(workspace: Workspace, options: CleanOptions, settings: Row) -> list[ShardJob]:
    shards, key = raw_shards(workspace), load_key(workspace)
    superseded = superseded_stories(shards)
    versions = RULES_VERSION, FINGERPRINT_VERSION
    jobs = []
    for shard in shards:
        number = shard_number(shard)
        inputs = digest(shard.name, sorted(superseded[number]), settings, key.hex(), versions)
        stem = workspace.clean / f"{number:06}-{inputs}"
        jobs.append(ShardJob(shard, frozenset(superseded[number]), options, key, stem))
    return jobs


def _standing_folders(workspace: Workspace) -> dict[Path, Path]:
    """A finished folder for each stem that has one."""
    folders = filter(is_complete, clean_folders(workspace))
    return {folder.with_name(folder.name.rpartition("-")[0]): folder for folder in folders}


def _drop_duplicates(jobs: list[ShardJob], folders: list[Path], workers: int | None) -> list[Path]:
    """The final folders. One whose duplicates have changed is written again under a new name."""
    files = [folder / "fingerprints.parquet" for folder in folders]
    found = find_duplicates(folders[0].parent / "duplicates-index", files, workers)
    held = (pq.ParquetFile(file).read(["story_id"])[0].to_pylist() for file in files)
    final = [
        replace(job, duplicates={story: found[story].reason for story in stories if story in found})
        for job, stories in zip(jobs, held, strict=True)
    ]
    revisions = [(job, one) for job, one in zip(final, folders, strict=True) if not is_complete(job.folder)]
    if len(revisions) < _REVISIONS_WORTH_A_POOL:
        workers = 1
    run_units(revise_shard, revisions, label="Dropping duplicates", workers=workers)
    return [job.folder for job in final]


def _count_rows(folders: list[Path], table: str) -> int:
    return sum(pq.read_metadata(folder / f"{table}.parquet").num_rows for folder in folders)
