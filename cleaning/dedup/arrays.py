"""Set operations on large arrays of hashes, faster than numpy's own since hashes are spread evenly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_CACHED_HASHES = 32_768


class Sieve:
    """Passes all of the sought hashes and few others, at the cost of one look into a table."""

    def __init__(self, sought: Array) -> None:
        bits = min(max(len(sought).bit_length() + 6, 16), 24)
        self._shift = 8 * sought.itemsize - bits
        self._table = np.zeros(1 << bits, bool)
        self._table[sought >> self._shift] = True

    def passes(self, hashes: Array) -> Array:
        passing: Array = self._table.take(hashes >> self._shift)
        return passing

    def sift(self, hashes: Array) -> Array:
        return hashes.compress(self.passes(hashes))


def among(hashes: Array, sought: Array) -> Array:
    """Whether each hash is one of the sought."""
    parts = np.array_split(hashes, hashes.size // _CACHED_HASHES + 1)
    found = np.concatenate(list(map(Sieve(sought).passes, parts)))
    ordered, passed = np.sort(sought), hashes[found]
    found[found] = ordered.take(_searched(ordered, passed), mode="clip") == passed
    return found


def distinct(values: Array) -> Array:
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def repeated(values: Array, more_than: int = 1) -> Array:
    """The values that occur more than so many times."""
    ordered = np.sort(values)
    return distinct(ordered[more_than:][ordered[more_than:] == ordered[:-more_than]])


def run_starts(ordered: Array) -> Array:
    """Whether each value differs from the one before it."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def join(values: Array, ordered: Array) -> tuple[Array, Array]:
    """The places in each array of every pair of equal values."""
    starts = np.searchsorted(ordered, values)
    lengths = np.searchsorted(ordered, values, "right") - starts
    places = np.repeat(np.arange(len(values)), lengths)
    return places, np.arange(len(places)) + (starts + lengths - np.cumsum(lengths))[places]


def places_of(sought: Array, values: Array) -> Array:
    """Where each of the sought stands among distinct values that include them."""
    places = np.flatnonzero(among(values, sought))
    places = places[np.argsort(values[places])]
    return places[_searched(values[places], sought)]


def _searched(ordered: Array, values: Array) -> Array:
    """A binary search is several times as fast when the values come in order."""
    order, places = np.argsort(values), np.empty(len(values), np.intp)
    places[order] = np.searchsorted(ordered, values[order])
    return places


def packed(high: Array, low: Array) -> Array:
    """Two numbers of 32 bits as one."""
    both: Array = high.astype(np.uint64) << 32 | low.astype(np.uint64)
    return both


def unpacked(values: Array) -> tuple[Array, Array]:
    return (values >> 32).astype(np.intp), (values & 0xFFFFFFFF).astype(np.intp)
