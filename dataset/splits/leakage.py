"""Near-duplicate chunks: a repost, a recap, or a tale that two collections both hold."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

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
        found = np.searchsorted(self._shingles, shingles).clip(max=len(self._shingles) - 1)
        return bool(np.mean(self._shingles[found] == shingles) >= NEAR_DUPLICATE_SHARE)


@lru_cache(maxsize=4096)  # a chunk is first tested, then added
def _shingles(text: str) -> NDArray[np.uint64]:
    return shingles_of(text, SHINGLE_WORDS)
