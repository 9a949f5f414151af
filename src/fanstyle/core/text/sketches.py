"""Recognises the copies of texts that are no longer kept, from a salted sample of their runs of words."""

import base64
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.digests import digest
from fanstyle.core.storage.files import Row
from fanstyle.core.text.shingles import ODD_MULTIPLIER, distinct, shingles_of

SHINGLE_WORDS = 8  # with six, unrelated stories that are full of stock phrases pass for copies
# All the runs could be chained into the text again. So at most a quarter of them are kept.
_SAMPLED_BELOW = 2**62
_MOST_SAMPLES = 512
_LEAST_MATCHES = 6
_SHARE_OF_LONGER = 0.4
# One chapter of the text, or a collection around it. A disclaimer that both have is too short to count.
_SHARE_OF_SHORTER, _LEAST_PART = 0.7, 100
_SHARE_OF_REWRITE = 0.08


class Sketches:
    """A sketch holds how many distinct runs a text has, and the smallest of their hashes."""

    def __init__(self, salt: str, stored: Iterable[Row] = ()) -> None:
        self.stored: list[Row] = []
        self._salt = np.uint64(int(digest(salt), 16))
        self._samples: list[NDArray[np.uint64]] = []
        self._holders: dict[int, list[int]] = defaultdict(list)
        for sketch in stored:
            self.add(sketch)

    def sketch(self, text: str) -> Row:
        hashes = self._hashes(text)
        sample = hashes[hashes < _SAMPLED_BELOW][:_MOST_SAMPLES].astype("<u8")
        return {"runs": len(hashes), "sample": base64.b64encode(sample.tobytes()).decode()}

    def add(self, sketch: Row) -> None:
        sample = np.frombuffer(base64.b64decode(sketch["sample"]), "<u8")
        for value in sample.tolist():
            self._holders[value].append(len(self.stored))
        self._samples.append(sample)
        self.stored.append(sketch)

    def copied_in(self, text: str) -> list[int]:
        """The places in `stored` of the texts of which this one is a copy, in whole or in part."""
        hashes = self._hashes(text)
        sampled = hashes[hashes < _SAMPLED_BELOW]
        found = []
        for place, count in sorted(self._matches(hashes).items()):
            # Each text's share is read off its own hashes up to the sketch's last, where all are known.
            sample, runs = self._samples[place], self.stored[place]["runs"]
            shares = count / len(sample), count / np.count_nonzero(sampled <= sample[-1])
            is_part = max(shares) >= _SHARE_OF_SHORTER and shares[0] * runs >= _LEAST_PART
            if count >= _LEAST_MATCHES and (min(shares) >= _SHARE_OF_LONGER or is_part):
                found.append(place)
        return found

    def overlaps(self, text: str) -> bool:
        """Whether it has more of a stored text than chance gives, though perhaps too little for a copy."""
        matches = self._matches(self._hashes(text))
        return any(
            count >= max(2, _SHARE_OF_REWRITE * len(self._samples[place])) for place, count in matches.items()
        )

    def can_recognise(self, text: str) -> bool:
        """Whether its sketch is large enough to tell an edited copy."""
        return int(np.count_nonzero(self._hashes(text) < _SAMPLED_BELOW)) >= 3 * _LEAST_MATCHES

    def _matches(self, hashes: NDArray[np.uint64]) -> Counter[int]:
        sampled = hashes[hashes < _SAMPLED_BELOW].tolist()
        return Counter(place for value in sampled for place in self._holders.get(value, ()))

    def _hashes(self, text: str) -> NDArray[np.uint64]:
        salted = (shingles_of(text, SHINGLE_WORDS) ^ self._salt) * ODD_MULTIPLIER
        return distinct((salted ^ (salted >> np.uint64(32))) * ODD_MULTIPLIER)


def least_shared_runs(runs: int, other_runs: NDArray[np.uint32]) -> NDArray[np.float64]:
    """How many runs each of the other texts must share with one, to be a copy of it."""
    as_part = np.maximum(_LEAST_PART, _SHARE_OF_SHORTER * np.minimum(runs, other_runs))
    return np.asarray(np.minimum(_SHARE_OF_LONGER * np.maximum(runs, other_runs), as_part))
