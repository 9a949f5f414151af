"""Prediction by partial matching (PPM). Character n-grams are numbered, so that counts are plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.experiments import UNKNOWN_AUTHOR

Numbers = NDArray[np.int64]
Floats = NDArray[np.float64]

_METHODS = ("C", "D", "pan")
_MOST_ORDER = 16
# The number of an n-gram that no training text has. Every table of counts ends in a zero for it.
_UNSEEN = -1
_CODE_POINT_BITS = 21


@dataclass(frozen=True)
class _Positions:
    """All characters of some texts, in a row."""

    lengths: Numbers  # of the texts
    ngrams: list[Numbers]  # [order][position]: the character with the `order` characters before it
    contexts: list[Numbers]  # the same without the character


class _NgramIndex:
    """An n-gram is the number of its context and its last character. None reaches across two texts."""

    def __init__(self, order: int) -> None:
        self.order = order
        self._keys: list[Numbers] = []  # [order]: sorted, so that a key's place is its number
        self.contexts: list[Numbers] = []  # [order][n-gram]: without its last character
        self.suffixes: list[Numbers] = []  # [order][n-gram]: without its first

    def size(self, order: int) -> int:
        """How many n-grams have so long a context. Order -1 has the empty string alone."""
        return len(self._keys[order]) if order >= 0 else 1

    def number(self, texts: Sequence[str]) -> _Positions:
        """The first call is for the training texts, and fixes the numbers."""
        lengths = np.array([len(text) for text in texts], np.int64)
        points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
        starts = (np.cumsum(lengths) - lengths)[lengths > 0]
        found = _Positions(lengths, [], [])
        shorter = context = np.zeros(len(points), np.int64)
        for order in range(self.order + 1):
            # An unseen context makes a negative key. Sorted keys are also found several times as fast.
            keys, places = np.unique(context << _CODE_POINT_BITS | points, return_inverse=True)
            if order == len(self._keys):
                self._learn(keys, places, shorter)
            shorter = self._look_up(order, keys)[places]
            found.ngrams.append(shorter)
            found.contexts.append(context)
            context = np.roll(shorter, 1)
            context[starts] = _UNSEEN
        return found

    def _learn(self, keys: Numbers, places: Numbers, shorter: Numbers) -> None:
        suffixes = np.empty(len(keys), np.int64)
        suffixes[places] = shorter
        self._keys.append(keys[keys >= 0])
        self.contexts.append(self._keys[-1] >> _CODE_POINT_BITS)
        self.suffixes.append(suffixes[keys >= 0])

    def _look_up(self, order: int, keys: Numbers) -> Numbers:
        known = self._keys[order]
        places = np.searchsorted(known, keys)
        return np.where(
            np.append(known, _UNSEEN)[places] == keys, np.where(keys < 0, _UNSEEN, places), _UNSEEN
        )


@dataclass(kw_only=True)
class Ppm:
    """A model for each author, which is not updated while it scores."""

    order: int = 5
    method: str = "D"  # the textbook's C or D; or PAN's baseline, in which an escape is free
    exclusion: bool = True  # for C and D
    alphabet: int = 256  # or one more than the training texts have, if that is more
    margin: float = 0.01  # in an open set: the least relative lead in cross-entropy that names an author

    def __post_init__(self) -> None:
        if self.method not in _METHODS:
            raise ValueError(f"method must be one of {', '.join(_METHODS)}")
        if not 0 <= self.order <= _MOST_ORDER:
            raise ValueError(f"order must lie between 0 and {_MOST_ORDER}")
        if self.alphabet < 1 or not self.margin >= 0:
            raise ValueError("alphabet must be at least 1, and margin at least 0")

    def fit(self, texts: Sequence[str], authors: Sequence[str], open_set: bool = False) -> Self:
        self.classes_, labels = np.unique(authors, return_inverse=True)
        self._is_open = open_set
        self._index = _NgramIndex(self.order)
        positions = self._index.number(texts)
        writers = np.repeat(labels, positions.lengths)
        # [author][order]: the n-grams that the author has, and how often
        self._counts = [
            [np.unique(ngrams[own & (ngrams != _UNSEEN)], return_counts=True) for ngrams in positions.ngrams]
            for own in (writers == author for author in range(len(self.classes_)))
        ]
        return self

    def decision_function(self, texts: Sequence[str]) -> Floats:
        """Minus the cross-entropy, in bits per character."""
        positions = self._index.number(texts)
        text_of = np.repeat(np.arange(len(texts)), positions.lengths)
        sums = [
            np.bincount(text_of, np.log2(self._probabilities(counts, positions)), len(texts))
            for counts in self._counts
        ]
        scores: Floats = (np.array(sums) / np.maximum(positions.lengths, 1)).T
        return scores

    def predict(self, texts: Sequence[str]) -> list[str]:
        entropies = -self.decision_function(texts)
        answers = self.classes_[entropies.argmin(axis=1)].astype(object)
        if self._is_open and len(self.classes_) > 1:
            first, second = np.sort(entropies)[:, :2].T
            answers[(second - first < self.margin * first) | (second == 0)] = UNKNOWN_AUTHOR
        return list(map(str, answers))

    def _probabilities(self, counts: list[tuple[Numbers, Numbers]], positions: _Positions) -> Floats:
        """Of each character under one author's model, from the longest context down."""
        index, excludes = self._index, self.exclusion and self.method != "pan"
        probabilities: Floats = np.ones(int(positions.lengths.sum()))
        pending = np.arange(len(probabilities))  # the characters that have escaped so far
        kinds = np.zeros(len(pending))  # for each of them, how many others a longer context has offered
        for order in reversed(range(self.order + 1)):
            ngrams, times = counts[order]
            table = np.bincount(ngrams, times, index.size(order) + 1).astype(np.float64)
            count, offered = table[positions.ngrams[order][pending]], kinds
            total, kinds = (self._sums(order, ngrams, each, positions, pending) for each in (times, None))
            if excludes and order < self.order:
                # Whatever follows a context follows its suffix too, so the next longer one tells all.
                longer = counts[order + 1][0]
                total -= self._sums(
                    order + 1, longer, table[index.suffixes[order + 1][longer]], positions, pending
                )
            probabilities[pending] *= self._estimate(count, total, kinds - offered if excludes else kinds)
            pending, kinds = pending[count == 0], kinds[count == 0]
        probabilities[pending] /= max(self.alphabet, index.size(0) + 1) - (kinds if excludes else 0)
        return probabilities

    def _sums(
        self,
        order: int,
        ngrams: Numbers,
        weights: Numbers | Floats | None,
        positions: _Positions,
        at: Numbers,
    ) -> Floats:
        """For the positions `at`, the weights of the `ngrams` that have the same context, added up."""
        sums = np.bincount(self._index.contexts[order][ngrams], weights, self._index.size(order - 1) + 1)
        return sums[positions.contexts[order][at]].astype(np.float64)

    def _estimate(self, count: Floats, total: Floats, kinds: Floats) -> Floats:
        """Of the character, or of the escape where its count is 0. An unseen context costs nothing."""
        if self.method == "C":
            hit, escape, whole = count, kinds, total + kinds
        elif self.method == "D":
            hit, escape, whole = 2 * count - 1, kinds, 2 * total
        else:
            hit, escape, whole = count, total, total
        shares: Floats = np.divide(
            np.where(count > 0, hit, escape), whole, np.ones(len(count)), where=total > 0
        )
        return shares
