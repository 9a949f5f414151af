"""Tells whether a background was fitted on a text, without keeping any of it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.text.shingles import rolling_hashes
from fanstyle.models.invariant.features import codes_of
from fanstyle.models.invariant.function_words import spelling
from fanstyle.models.invariant.passages import Passages, is_word

Fingerprints = NDArray[np.uint32]

_WORDS, _ONE_IN = 10, 128
# A quotation or a chance match stays below both.
_LEAST_MATCHES, _LEAST_SHARE, _CERTAIN_MATCHES = 2, 0.02, 30


def fingerprints(passages: Passages) -> Fingerprints:
    """Hashes of one in 128 runs of ten words, whatever their case, punctuation and line breaks."""
    codes = codes_of(map(spelling, passages.types))[passages.tokens]
    runs = rolling_hashes(codes[passages.where(is_word)], _WORDS)
    return np.unique((runs[runs % _ONE_IN == 0] >> 32).astype(np.uint32))


def fingerprints_of(texts: Iterable[str]) -> Fingerprints:
    found = [fingerprints(Passages.of([text])) for text in texts]
    return np.unique(np.concatenate([np.zeros(0, np.uint32), *found]))


def overlap(passages: Passages, known: Fingerprints) -> bool:
    if not len(known):
        return False
    found = fingerprints(passages)
    matches = int(np.isin(found, known, assume_unique=True).sum())
    return matches >= min(_CERTAIN_MATCHES, max(_LEAST_MATCHES, _LEAST_SHARE * len(found)))
