"""Finds stories with like signatures, by locality-sensitive hashing.

Stories that agree in both bins of a band share a bucket. There a story is linked only with the oldest and
with the one before it, so that a stock phrase costs linear time. A change adds and takes away links, and
their number is kept for each pair that is alike.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from fanstyle.cleaning.dedup.arrays import Array, Sieve, among, packed, repeated, run_starts, unpacked
from fanstyle.cleaning.dedup.entries import BANDS, oldest_first
from fanstyle.cleaning.dedup.likeness import may_be_alike
from fanstyle.cleaning.dedup.segments import GROUP_BANDS, GROUPS, Change, Segment
from fanstyle.core.text.shingles import ODD_MULTIPLIER

LINKED = np.dtype([("pair", "<u8", 2), ("links", "<i8")])  # the later story's key comes first
LEAST_LINKS = 2  # which one bucket gives, unless it is crowded

_PARTITION_BANDS = 12_000_000  # of all stories together
_MOST_SCANNED, _MOST_SIEVED = 6, 10_000  # changed stories; for more, whole bands are sorted


class Partition(NamedTuple):
    """The buckets of some groups of bands whose numbers leave a certain remainder."""

    change: Change
    groups: range
    remainder: int = 0
    divisor: int = 1
    sought: Array | None = None  # the changed stories' bands, if they are few


def bucket_partitions(change: Change) -> list[Partition]:
    changed = change.changed()
    if len(changed) <= min(_MOST_SIEVED, change.size // 10):
        return [Partition(change, range(GROUPS), sought=change.read(Segment.bands, changed))]
    count = math.ceil(change.size * BANDS / _PARTITION_BANDS)
    step, divisor = min(count, GROUPS), math.ceil(count / GROUPS)
    return [
        Partition(change, range(first, GROUPS, step), remainder, divisor)
        for first in range(step)
        for remainder in range(divisor)
    ]


def changed_links(partition: Partition) -> Array:
    """How many links each pair gains or loses, if its stories may be alike."""
    change = partition.change
    buckets, positions = _changed_buckets(partition)
    members, member = np.unique(positions, return_inverse=True)
    stories = change.read(Segment.stories, members)
    by_age = oldest_first(stories, lambda rows: change.read(Segment.ids, members[rows]))
    members, stories, member = members[by_age], stories[by_age], np.argsort(by_age)[member]
    order = np.lexsort((member, buckets))
    after, before = (
        _links(buckets[order], member[order], _without_repeats(stories, there))
        for there in (change.is_there(members), change.was_there(members))
    )
    pairs, gains = _difference(after, before)
    pairs = np.stack(unpacked(pairs), axis=1)
    alike = may_be_alike(change, members[pairs])
    found = np.empty(alike.sum(), LINKED)
    found["pair"], found["links"] = stories["key"][pairs[alike]], gains[alike]
    return found


def summed_links(known: Array, changes: list[Array]) -> tuple[Array, Array]:
    """A row for each pair that now has links, and whether it is a new one."""
    linked = np.concatenate([known, *changes])
    order = np.lexsort(linked["pair"].T)
    later, earlier = linked["pair"][order].T
    starts = np.flatnonzero(run_starts(later) | run_starts(earlier))
    summed = linked[order[starts]]
    summed["links"] = np.add.reduceat(linked["links"][order], starts)
    stays = summed["links"] > 0
    return summed[stays], order[starts][stays] >= len(known)


def _changed_buckets(partition: Partition) -> tuple[Array, Array]:
    """The bucket and the position of each member of a bucket that holds a changed story and another."""
    change, found = partition.change, []
    for group in partition.groups:
        buckets, positions = _members(partition, group)
        shared = among(buckets, repeated(buckets))
        buckets, positions = buckets[shared], positions[shared]
        changed = among(buckets, buckets[change.was_there(positions) != change.is_there(positions)])
        found.append((buckets[changed], positions[changed]))
    return np.concatenate([one for one, _ in found]), np.concatenate([one for _, one in found])


def _members(partition: Partition, group: int) -> tuple[Array, Array]:
    change, belongs = partition.change, _screen(partition, group)
    buckets, positions = [], []
    for segment, start in zip(change.segments, change.starts, strict=False):
        values = segment.band_group(group)
        places = np.flatnonzero(belongs(values))
        bands, rows = np.divmod(places[values.take(places) > 0], segment.size)  # two empty bins say nothing
        buckets.append(packed(values[bands, rows], group * GROUP_BANDS + bands))
        positions.append((start + rows).astype(np.uint32))
    return np.concatenate(buckets), np.concatenate(positions)


def _screen(partition: Partition, group: int) -> Callable[[Array], Array]:
    """Tells which values of a group of bands may be of the partition."""
    if partition.sought is None:
        return lambda values: (values >> 16) % partition.divisor == partition.remainder
    sought = partition.sought.reshape(-1, GROUPS, GROUP_BANDS, 1)[:, group]
    if len(sought) > _MOST_SCANNED:
        return Sieve(sought.ravel()).passes
    return lambda values: reduce(np.logical_or, (values == one for one in sought))


def _without_repeats(stories: Array, there: Array) -> Array:
    """Of an account's exact copies, the oldest stands for all."""
    chosen = np.zeros(len(stories), bool)
    texts = (stories["author"] * ODD_MULTIPLIER ^ stories["digest"])[there]
    chosen[np.flatnonzero(there)[np.unique(texts, return_index=True)[1]]] = True
    return chosen


def _links(buckets: Array, members: Array, takes_part: Array) -> Array:
    """The members come bucket by bucket, and the oldest first."""
    buckets, members = buckets[takes_part[members]], members[takes_part[members]]
    starts = run_starts(buckets)
    later = np.flatnonzero(~starts)
    oldest = members[starts][np.cumsum(starts)[later] - 1]
    return np.append(packed(members[later], oldest), packed(members[later], members[later - 1]))


def _difference(after: Array, before: Array) -> tuple[Array, Array]:
    """The pairs whose number of links has changed, and by how much."""
    pairs, links = np.unique(np.append(after, before), return_counts=True)
    old, old_links = np.unique(before, return_counts=True)
    links[np.searchsorted(pairs, old)] -= 2 * old_links
    return pairs[links != 0], links[links != 0]
