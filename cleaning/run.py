"""Cleans a workspace, shard by shard, and skips what stands."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow.parquet as pq

from fanstyle.cleaning.dedup.minhash import FINGERPRINT_VERSION
from fanstyle.cleaning.dedup.search import find_duplicates
from fanstyle.cleaning.options import CleanOptions, settings_of
from fanstyle.cleaning.shard import FINGERPRINT_TABLE, Made, ShardJob, clean_shard, is_complete
from fanstyle.cleaning.story import RULES_VERSION
from fanstyle.core.digests import digest
from fanstyle.core.execution import run_units, worker_count
from fanstyle.core.storage.inventory import discard_damaged_clean, record_shards
from fanstyle.core.storage.pseudonyms import load_key
from fanstyle.core.storage.raw_index import superseded_stories
from fanstyle.core.storage.shards import (
    clean_folders,
    clean_names,
    holder,
    raw_digest,
    raw_names,
    raw_shards,
    require_stories,
    shard_number,
)
from fanstyle.core.storage.workspace import Workspace

DUPLICATE_INDEX = "duplicates-index"

# Starting workers costs as much as cleaning so many bytes of raw shards, or revising so many folders.
_BYTES_WORTH_A_POOL = 500_000
_REVISIONS_WORTH_A_POOL = 16


@dataclass(frozen=True)
class Cleaned:
    stories: int  # kept
    dropped: int
    shards_cleaned: int
    shards_standing: int


def clean_workspace(workspace: Workspace, options: CleanOptions, workers: int | None = None) -> Cleaned:
    """Bring `clean/` of a locked workspace up to date with its raw stories. The old folders stay."""
    require_stories(workspace)
    workers, settings, key = worker_count(workers), settings_of(options), load_key(workspace)
    recipe = digest(settings, key.hex(), RULES_VERSION, FINGERPRINT_VERSION)
    is_as_before = workspace.state().get("clean", {}).get("recipe") == recipe
    discard_damaged_clean(workspace)
    finished = _finished_folders(workspace)
    jobs = _jobs(workspace, options, key, recipe, finished)
    folders = {folder.name.rpartition("-")[0]: folder for folder in finished}  # by stem
    stale = [job for job in jobs if job.stem.name not in folders]
    made = _run(stale, "Cleaning", workers, is_as_before=is_as_before)
    folders |= {job.stem.name: one.folder for job, one in zip(stale, made, strict=True)}

    files = {job.stem.name: folders[job.stem.name] / f"{FINGERPRINT_TABLE}.parquet" for job in jobs}
    duplicates = find_duplicates(workspace.clean / DUPLICATE_INDEX, files, workers)
    final, revisions, at_hand = [], [], {*finished, *folders.values()}
    for job in jobs:
        own = duplicates.get(job.stem.name, {})
        final.append(job.folder(own))
        if final[-1] not in at_hand:
            revisions.append(replace(job, earlier=(folders[job.stem.name],), duplicates=own))
    made += _run(revisions, "Dropping duplicates", workers, is_as_before=True)

    workspace.record(
        clean={
            "raw": raw_digest(workspace),
            "shards": [folder.name for folder in final],
            "options": settings,
            "rules_version": RULES_VERSION,
            "recipe": recipe,
        }
    )
    record_shards(workspace, {name: checksum for one in made for name, checksum in one.checksums.items()})
    return Cleaned(
        _count_rows(final, "stories"), _count_rows(final, "dropped"), len(stale), len(jobs) - len(stale)
    )


def _finished_folders(workspace: Workspace) -> list[Path]:
    """Also those of a run that was interrupted."""
    checked = set(clean_names(workspace))
    return [folder for folder in clean_folders(workspace) if folder.name in checked or is_complete(folder)]


def _jobs(
    workspace: Workspace, options: CleanOptions, key: bytes, recipe: str, finished: list[Path]
) -> list[ShardJob]:
    names, superseded = raw_names(workspace), superseded_stories(workspace)
    earlier = defaultdict(list)
    for folder in finished:
        earlier[holder(shard_number(folder), names)].append(folder)
    jobs = []
    for name, shard in zip(names, raw_shards(workspace), strict=True):
        left_out = superseded[name.number]
        stem = workspace.clean / f"{name.number:06}-{digest(shard.name, sorted(left_out), recipe)}"
        jobs.append(ShardJob(shard, frozenset(left_out), options, key, recipe, stem, tuple(earlier[name])))
    return jobs


def _run(jobs: list[ShardJob], label: str, workers: int, *, is_as_before: bool) -> list[Made]:
    new_bytes = sum(job.raw.stat().st_size for job in jobs if not (job.earlier and is_as_before))
    is_little = new_bytes < _BYTES_WORTH_A_POOL and len(jobs) < _REVISIONS_WORTH_A_POOL
    return run_units(clean_shard, jobs, label=label, workers=1 if is_little else workers)


def _count_rows(folders: list[Path], table: str) -> int:
    return sum(pq.read_metadata(folder / f"{table}.parquet").num_rows for folder in folders)
