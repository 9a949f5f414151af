"""Finds the copies among all stories, by bringing the index up to date with their fingerprints."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from fanstyle.cleaning.dedup.accounts import changed_accounts, survey
from fanstyle.cleaning.dedup.archive import DamagedIndexError
from fanstyle.cleaning.dedup.arrays import Array, among, places_of, repeated
from fanstyle.cleaning.dedup.buckets import bucket_partitions, changed_links, summed_links
from fanstyle.cleaning.dedup.catalogue import Catalogue, Selection, read_selection, story_keys
from fanstyle.cleaning.dedup.entries import Entries, entries_of, oldest_first
from fanstyle.cleaning.dedup.fragments import find_fragments, searches
from fanstyle.cleaning.dedup.index import EMPTY, Index, Matches, load_index, remove_all_but, save_index
from fanstyle.cleaning.dedup.likeness import are_alike, comparisons
from fanstyle.cleaning.dedup.minhash import FINGERPRINTS
from fanstyle.cleaning.dedup.segments import Change, Segment, write_segment
from fanstyle.cleaning.dedup.verdicts import Duplicate, duplicates_among
from fanstyle.core.execution import run_units

__all__ = ["Duplicate", "find_duplicates"]

_SEGMENT_STORIES = 8192
_STORIES_WORTH_A_POOL = 100_000
_FILES_WORTH_A_POOL = 1000

_Unit = TypeVar("_Unit")
_Outcome = TypeVar("_Outcome")


class _Workers(NamedTuple):
    at_most: int | None
    are_worth_starting: bool

    def run(self, work: Callable[[_Unit], _Outcome], units: Sequence[_Unit], label: str) -> list[_Outcome]:
        if not self.are_worth_starting:
            return list(map(work, units))
        return run_units(work, units, label=label, workers=self.at_most)


def find_duplicates(
    index: Path, files: Mapping[str, Path], workers: int | None
) -> dict[str, dict[str, Duplicate]]:
    """By the name of a file of fingerprints, which must stand for its content: the stories to drop, by id.

    The answer depends on the fingerprints alone. The folder `index` only saves work, and afterwards holds
    nothing of any other story.
    """
    folder, shards = index.absolute(), {name: file.absolute() for name, file in files.items()}
    folder.mkdir(parents=True, exist_ok=True)
    try:
        current = _update(folder, load_index(folder), shards, workers)
    except DamagedIndexError:
        current = _update(folder, EMPTY, shards, workers)
    keys, ids, duplicates = duplicates_among(current.matches)
    names, ends = list(current.shards), np.cumsum(list(map(len, current.shards.values())))
    holders = np.searchsorted(ends, places_of(keys, _joined(current.shards)), "right")
    by_shard: dict[str, dict[str, Duplicate]] = {}
    for holder, story_id, duplicate in zip(holders.tolist(), ids, duplicates, strict=True):
        by_shard.setdefault(names[holder], {})[story_id] = duplicate
    return by_shard


def _update(folder: Path, index: Index, shards: dict[str, Path], workers: int | None) -> Index:
    remove_all_but(folder, index)
    if shards.keys() == index.shards.keys():
        return index
    try:
        changed = _changed_index(folder, index, shards, workers) if shards else EMPTY
        save_index(folder, changed)
        index = changed
    finally:
        remove_all_but(folder, index)
    return index


def _changed_index(folder: Path, index: Index, shards: dict[str, Path], workers: int | None) -> Index:
    unknown = [name for name in shards if name not in index.shards]
    pool = _Workers(workers, len(unknown) >= _FILES_WORTH_A_POOL)
    read = pool.run(story_keys, [shards[name] for name in unknown], "Listing fingerprints")
    listed = dict(zip(unknown, read, strict=True))  # first, so that they begin the catalogue
    listed |= {name: keys for name, keys in index.shards.items() if name in shards}
    catalogue = Catalogue([shards[name] for name in listed], list(map(len, listed.values())), _joined(listed))

    left = _joined({name: keys for name, keys in index.shards.items() if name not in shards})
    arrived = catalogue.keys[: sum(map(len, read))]
    gone, new = left[~among(left, arrived)], np.flatnonzero(~among(arrived, left))
    if not len(gone) + len(new):
        return index._replace(shards=listed)

    pool = _Workers(workers, len(gone) + len(new) >= _STORIES_WORTH_A_POOL)
    parts = [new[start : start + _SEGMENT_STORIES] for start in range(0, len(new), _SEGMENT_STORIES)]
    units = [(folder, catalogue.select(places), arrived[places]) for places in parts]
    change = Change(index.segments, pool.run(_index_stories, units, "Indexing fingerprints"), gone)
    linked = _linked(index.matches.linked, change, catalogue, pool)
    contained = _contained(folder, index.matches.contained, change, catalogue, pool)
    matches = _matches(index.matches, change, linked, contained)
    return Index(listed, _tidied_segments(change, pool), matches)


def _joined(shards: dict[str, Array]) -> Array:
    return np.concatenate([np.empty(0, "<u8"), *shards.values()])


def _index_stories(unit: tuple[Path, Selection, Array]) -> Segment:
    folder, selection, keys = unit
    entries = Entries.joined([entries_of(*batch) for batch in read_selection(selection, FINGERPRINTS.names)])
    entries.stories["key"] = keys
    return write_segment(folder, entries)


def _linked(known: Array, change: Change, catalogue: Catalogue, pool: _Workers) -> Array:
    linked, is_new = summed_links(known, pool.run(changed_links, bucket_partitions(change), "Finding copies"))
    alike = pool.run(are_alike, comparisons(linked["pair"][is_new], catalogue), "Comparing copies")
    return np.concatenate([linked[~is_new], linked[is_new][np.concatenate([np.empty(0, bool), *alike])]])


def _contained(folder: Path, known: Array, change: Change, catalogue: Catalogue, pool: _Workers) -> Array:
    accounts = changed_accounts(change, folder)
    surveys = pool.run(survey, accounts, "Surveying accounts")
    wholes = {part.scratch: one.wholes for part, one in zip(accounts, surveys, strict=True)}
    found = pool.run(find_fragments, searches(wholes, catalogue), "Finding fragments")
    unsettled = np.concatenate([one.unsettled for one in surveys])
    read = np.concatenate([change.column("key", change.gone), *(one["key"] for one in wholes.values())])
    return np.concatenate([known[~among(known[:, 0], unsettled) & ~among(known[:, 1], read)], *found])


def _matches(known: Matches, change: Change, linked: Array, contained: Array) -> Matches:
    """With what the verdicts need to know of the stories, so that they read no segment."""
    keys, digests = change.whole_column("key"), change.whole_column("digest")
    twins = np.flatnonzero(among(digests, np.append(digests[change.first_new :], known.stories["digest"])))
    twins = twins[change.is_there(twins)]
    twins = twins[among(digests[twins], repeated(digests[twins]))]
    needed = np.concatenate([keys[twins], linked["pair"].ravel(), contained.ravel()])
    still = among(known.stories["key"], needed)
    added = np.flatnonzero(among(keys, needed[~among(needed, known.stories["key"])]))
    stories = np.concatenate([known.stories[still], change.read(Segment.stories, added)])
    ids = np.concatenate([known.ids[still], change.read(Segment.ids, added)])
    order = oldest_first(stories, ids.take)
    return Matches(stories[order], ids[order], linked, contained)


def _tidied_segments(change: Change, pool: _Workers) -> list[Segment]:
    """Those that lose a story are written again, and small ones are joined."""
    groups: list[list[tuple[Segment, Array]]] = []
    standing, room = [], 0
    for segment, rows in change.by_segment(np.flatnonzero(change.is_there(np.arange(change.size)))):
        if len(rows) == segment.size >= _SEGMENT_STORIES // 2:
            standing.append(segment)
        elif len(rows) <= room:
            groups[-1].append((segment, rows))
            room -= len(rows)
        else:
            groups.append([(segment, rows)])
            room = _SEGMENT_STORIES - len(rows)
    return standing + pool.run(_join_segments, groups, "Tidying the index")


def _join_segments(parts: list[tuple[Segment, Array]]) -> Segment:
    first, kept = parts[0]
    if len(parts) == 1 and len(kept) == first.size:
        return first
    return write_segment(first.path.parent, Entries.joined([one.entries(rows) for one, rows in parts]))
