"""Near-duplicate chunks: a repost, a recap, or a tale that two collections both hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.storage.files import Row
from fanstyle.core.text.shingles import shingles_of

SHINGLE_WORDS = 8
# Under a half, since a copied chunk may straddle two chunks of the other split.
NEAR_DUPLICATE_SHARE = 0.4

_SIEVE_BITS = 24


class SeenText:
    """The runs of eight words in some chunks, without regard to case and punctuation."""

    def __init__(self) -> None:
        self._shingles = np.zeros(0, np.uint64)
        self._sieve = np.zeros(2**_SIEVE_BITS, bool)  # by first bits; spares most texts the search

    def add(self, texts: Iterable[str]) -> None:
        self._shingles = np.sort(np.concatenate([self._shingles, *map(_shingles, texts)]))
        self._sieve[self._shingles >> (64 - _SIEVE_BITS)] = True

    def is_near_duplicate(self, text: str) -> bool:
        if not len(self._shingles):
            return False
        shingles = _shingles(text)
        if not len(shingles) or np.mean(self._sieve[shingles >> (64 - _SIEVE_BITS)]) < NEAR_DUPLICATE_SHARE:
            return False
        return _share_in(shingles, self._shingles) >= NEAR_DUPLICATE_SHARE


class CopyFinder:
    """Finds the stories of a background that repeat an instance's test text."""

    def __init__(self, rows: Sequence[Row]) -> None:
        shingles = [_shingles(row["text"]) for row in rows]
        self._rows = rows
        self._lengths = np.array([len(own) for own in shingles], np.int64)
        joined = _joined(shingles)
        order = np.argsort(joined)
        self._shingles, self._owners = joined[order], np.repeat(np.arange(len(rows)), self._lengths)[order]

    def stories(self, splits: Mapping[str, list[Row]], excluded_authors: Iterable[str]) -> set[str]:
        """Those with a chunk that a test repeats, or that has a part in a test text which they repeat."""
        texts = {row["text"] for split, rows in splits.items() if split.startswith("test") for row in rows}
        tests, excluded = list(map(_shingles, texts)), set(excluded_authors)
        places = self._places(_joined(tests))
        places = places[
            np.array([row["author"] not in excluded for row in self._rows], bool)[self._owners[places]]
        ]
        shared, owners = self._shingles[places], self._owners[places]
        if not len(shared):
            return set()
        is_copy = np.bincount(owners, minlength=len(self._rows)) >= NEAR_DUPLICATE_SHARE * self._lengths.clip(
            1
        )
        repeated = _joined(test for test in tests if _share_in(test, shared) >= NEAR_DUPLICATE_SHARE)
        is_copy[owners[np.isin(shared, repeated)]] = True
        return {self._rows[place]["story"] for place in np.flatnonzero(is_copy).tolist()}

    def _places(self, shingles: NDArray[np.uint64]) -> NDArray[np.int64]:
        """Of every occurrence of the `shingles`, in order."""
        shingles = np.sort(shingles)
        starts, ends = (
            np.searchsorted(self._shingles, shingles),
            np.searchsorted(self._shingles, shingles, "right"),
        )
        starts, ends = np.unique(starts[ends > starts]), np.unique(ends[ends > starts])
        lengths = ends - starts
        shifts = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
        return np.asarray(shifts + np.arange(len(shifts)), np.int64)


def are_near_duplicates(one: str, other: str) -> bool:
    first, second = np.sort(_shingles(one)), np.sort(_shingles(other))
    return max(_share_in(first, second), _share_in(second, first)) >= NEAR_DUPLICATE_SHARE


def repeated_rows(splits: Mapping[str, list[Row]]) -> Iterator[tuple[str, list[Row]]]:
    """The splits that repeat an earlier one, each with its near-duplicates."""
    seen = SeenText()
    for number, (split, rows) in enumerate(splits.items(), start=1):
        if repeated := [row for row in rows if seen.is_near_duplicate(row["text"])]:
            yield split, repeated
        if number < len(splits):
            seen.add({row["text"] for row in rows})


def _share_in(shingles: NDArray[np.uint64], ordered: NDArray[np.uint64]) -> float:
    if not (len(shingles) and len(ordered)):
        return 0
    found = np.minimum(np.searchsorted(ordered, shingles), len(ordered) - 1)
    return np.count_nonzero(ordered[found] == shingles) / len(shingles)


def _joined(shingles: Iterable[NDArray[np.uint64]]) -> NDArray[np.uint64]:
    return np.concatenate([np.zeros(0, np.uint64), *shingles])


@lru_cache(maxsize=4096)  # a chunk is first tested, then added
def _shingles(text: str) -> NDArray[np.uint64]:
    return shingles_of(text, SHINGLE_WORDS)
