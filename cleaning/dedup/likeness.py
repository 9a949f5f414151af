"""Tells whether two stories are alike, from their signatures."""

from typing import NamedTuple

import numpy as np

from fanstyle.cleaning.dedup.arrays import Array, places_of
from fanstyle.cleaning.dedup.catalogue import Catalogue, Selection, lists, read_selection
from fanstyle.cleaning.dedup.entries import bins_of
from fanstyle.cleaning.dedup.segments import Change, Segment

_PAIRS_AT_ONCE = 300_000
_CACHED_PAIRS = 2048


class Comparison(NamedTuple):
    selection: Selection
    pairs: Array  # of rows in the selection


def may_be_alike(change: Change, pairs: Array) -> Array:
    """For pairs of positions. The index has a byte of each bin, which can only overstate their likeness."""
    alike = np.zeros(len(pairs), bool)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        positions, rows = np.unique(pairs[start : start + _PAIRS_AT_ONCE], return_inverse=True)
        bins, shingles = (
            change.read(_bins, positions),
            change.column("shingles", positions),
        )
        alike[start : start + _PAIRS_AT_ONCE] = _alike(bins, shingles, rows.reshape(-1, 2))
    return alike


def _bins(segment: Segment, rows: Array) -> Array:
    return bins_of(segment.bands(rows))


def comparisons(pairs: Array, catalogue: Catalogue) -> list[Comparison]:
    """Of pairs of keys, in their order."""
    places, parts = places_of(pairs.ravel(), catalogue.keys), []
    for start in range(0, len(places), 2 * _PAIRS_AT_ONCE):
        read, rows = np.unique(places[start : start + 2 * _PAIRS_AT_ONCE], return_inverse=True)
        parts.append(Comparison(catalogue.select(read), rows.reshape(-1, 2)))
    return parts


def are_alike(comparison: Comparison) -> Array:
    """From the whole signatures."""
    bins, shingles = [], []
    for batch, rows in read_selection(comparison.selection, ["signature", "shingles"]):
        bins.append(np.stack(lists(batch["signature"], rows)))
        shingles.append(np.array(batch["shingles"].to_pylist())[rows])
    return _alike(np.concatenate(bins), np.concatenate(shingles), comparison.pairs)


def _alike(bins: Array, shingles: Array, pairs: Array) -> Array:
    alike = []
    for part in np.array_split(pairs, len(pairs) // _CACHED_PAIRS + 1):
        (one, other), sizes = bins[part.T], shingles[part].astype(float)
        jaccard = ((one == other) & (one > 0)).sum(axis=1) / ((one | other) > 0).sum(axis=1)
        shorter_in_longer = jaccard / (1 + jaccard) * sizes.sum(axis=1) / sizes.min(axis=1)
        alike.append((jaccard >= 0.5) | ((jaccard >= 0.25) & (shorter_in_longer >= 0.8)))
    return np.concatenate(alike)
