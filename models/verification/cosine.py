"""Verification by the cosine of two texts' vectors."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from fanstyle.models.system import Pair
from fanstyle.models.verification.calibration import Calibration

Vectors = Callable[[Sequence[str]], Any]  # a row for each text, dense or sparse

_BATCH = 2000  # pairs


class CosineVerifier:
    """For any system that turns a text into a vector without knowing the candidates."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors

    def fit(self, pairs: Sequence[Pair], same: Sequence[bool]) -> Self:
        self.calibration = Calibration.fit(cosines(self.vectors, pairs), same)
        return self

    def predict_proba(self, pairs: Sequence[Pair]) -> NDArray[np.float64]:
        return self.calibration.probabilities(cosines(self.vectors, pairs))


def cosines(vectors: Vectors, pairs: Sequence[Pair]) -> NDArray[np.float64]:
    """A text that recurs within a batch is read once."""
    found = [np.zeros(0)]
    for start in range(0, len(pairs), _BATCH):
        texts, sides = distinct_texts(pairs[start : start + _BATCH])
        found.append(row_cosines(vectors(texts), sides))
    return np.concatenate(found)


def distinct_texts(pairs: Sequence[Pair]) -> tuple[list[str], NDArray[np.intp]]:
    """The texts, and for each pair the places of its two among them."""
    places: dict[str, int] = {}
    sides = [places.setdefault(text, len(places)) for pair in pairs for text in pair]
    return list(places), np.array(sides, np.intp).reshape(-1, 2)


def row_cosines(matrix: Any, sides: NDArray[np.intp]) -> NDArray[np.float64]:
    """Of each two rows that `sides` names. An empty vector has a cosine of 0 with any other."""
    found = [np.zeros(0)]
    for start in range(0, len(sides), _BATCH):
        rows = (matrix[side] for side in sides[start : start + _BATCH].T)
        one, other = (np.asarray(side.toarray() if issparse(side) else side, np.float64) for side in rows)
        lengths = np.sqrt(np.vecdot(one, one) * np.vecdot(other, other))
        found.append(np.vecdot(one, other) / np.where(lengths > 0, lengths, 1))
    return np.concatenate(found)
