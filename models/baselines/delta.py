"""The system `delta`: Burrows's Delta (2002), and Cosine Delta (Smith and Aldridge 2011)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from fanstyle.core.text.tokens import WORD
from fanstyle.models.system import Pair
from fanstyle.models.verification.calibration import Calibration
from fanstyle.models.verification.cosine import distinct_texts, row_cosines
from fanstyle.models.verification.measures import Floats

_DISTANCES = ("cosine", "burrows")
_WORD = re.compile(WORD)
_BATCH = 2000  # pairs


class _WordScores:
    """The z-scores of the commonest words' relative frequencies, among the training texts."""

    def __init__(self, texts: Sequence[str], words: int) -> None:
        totals: Counter[str] = Counter()
        for text in texts:
            totals.update(_words(text))
        if not totals:
            raise ValueError("the training texts hold no words")
        commonest = sorted(totals, key=lambda word: (-totals[word], word))[:words]
        self._columns = {word: column for column, word in enumerate(commonest)}
        rates = self._rates(texts)
        self._mean, spread = rates.mean(axis=0), rates.std(axis=0)
        self._spread = np.where(spread > 1e-12, spread, np.inf)
        self.of_training: Floats = (rates - self._mean) / self._spread

    def of(self, texts: Sequence[str]) -> Floats:
        scores: Floats = (self._rates(texts) - self._mean) / self._spread
        return scores

    def _rates(self, texts: Sequence[str]) -> Floats:
        other = len(self._columns)
        rates = np.zeros((len(texts), other))
        for row, text in zip(rates, texts, strict=True):
            if columns := [self._columns.get(word, other) for word in _words(text)]:
                row[:] = np.bincount(columns, minlength=other + 1)[:other] / len(columns)
        return rates


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


@dataclass(kw_only=True)
class Delta:
    """An author's profile is the mean of their texts."""

    distance: str = "cosine"  # or burrows: the mean absolute difference
    words: int = 300

    def __post_init__(self) -> None:
        if self.distance not in _DISTANCES:
            raise ValueError(f"distance must be {' or '.join(_DISTANCES)}")
        if self.words < 1:
            raise ValueError("words must be at least 1")

    def fit(self, texts: Sequence[str], authors: Sequence[str]) -> Self:
        self._scores = _WordScores(texts, self.words)
        self.classes_, labels = np.unique(authors, return_inverse=True)
        sums = np.zeros((len(self.classes_), self._scores.of_training.shape[1]))
        np.add.at(sums, labels, self._scores.of_training)
        self._profiles = sums / np.bincount(labels)[:, None]
        return self

    def decision_function(self, texts: Sequence[str]) -> Floats:
        """Minus the Delta from each text to each author of `classes_`."""
        vectors = self._scores.of(texts)
        if self.distance == "burrows":
            return np.asarray(-cdist(vectors, self._profiles, "cityblock") / vectors.shape[1])
        return _unit(vectors) @ _unit(self._profiles).T - 1

    def predict(self, texts: Sequence[str]) -> list[str]:
        return list(map(str, self.classes_[self.decision_function(texts).argmax(axis=1)]))

    def verifier(self) -> "DeltaVerifier":
        return DeltaVerifier(self)


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


class DeltaVerifier:
    """The Delta between a pair's two texts, calibrated on the training pairs."""

    def __init__(self, settings: Delta) -> None:
        self._settings = settings

    def fit(self, pairs: Sequence[Pair], same: Sequence[bool]) -> Self:
        texts, sides = distinct_texts(pairs)
        self._scores = _WordScores(texts, self._settings.words)
        self.calibration = Calibration.fit(self._closeness(self._scores.of_training, sides), same)
        return self

    def predict_proba(self, pairs: Sequence[Pair]) -> Floats:
        texts, sides = distinct_texts(pairs)
        return self.calibration.probabilities(self._closeness(self._scores.of(texts), sides))

    def _closeness(self, vectors: Floats, sides: np.ndarray) -> Floats:
        if self._settings.distance == "cosine":
            return row_cosines(vectors, sides)
        batches = np.split(sides, range(_BATCH, len(sides), _BATCH))
        return -np.concatenate([abs(vectors[one[:, 0]] - vectors[one[:, 1]]).mean(axis=1) for one in batches])
