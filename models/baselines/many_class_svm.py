"""The one-against-the-rest machines of scikit-learn's `LinearSVC`, trained all at once where they are many.

liblinear reads the texts anew for each class. The same descent in the dual (Hsieh et al. 2008) can share the
texts' inner products among all classes, and is then mostly a product of dense matrices.
"""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

_FEW_CLASSES = 100
_MOST_TEXTS = 16_000  # their inner products take a gigabyte
_BLOCK, _COLUMNS = 64, 2000
_TOLERANCE, _MOST_EPOCHS = 0.003, 200


class ManyClassSvm(LinearSVC):  # type: ignore[misc]
    """With its default loss and intercept, and `class_weight="balanced"`."""

    def fit(self, X: Any, y: Any) -> Self:
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) <= _FEW_CLASSES or len(labels) > _MOST_TEXTS:
            super().fit(X, y)
            return self
        vectors = csr_array(X, dtype=np.float32)
        duals = _duals(_inner_products(vectors), labels, self.C, np.random.default_rng(self.random_state))
        self.classes_, self.n_features_in_ = classes, vectors.shape[1]
        self.coef_, self.intercept_ = (vectors.T @ duals).T, duals.sum(axis=0)
        return self


def _inner_products(vectors: csr_array) -> np.ndarray:
    """The intercept is a feature that is always 1."""
    products, columns = np.ones((vectors.shape[0],) * 2, np.float32), vectors.tocsc()
    for start in range(0, vectors.shape[1], _COLUMNS):
        dense = columns[:, start : start + _COLUMNS].toarray()
        products += dense @ dense.T
    return products


def _duals(products: np.ndarray, labels: np.ndarray, c: float, random: np.random.Generator) -> np.ndarray:
    """Texts x classes: each text's share in a machine's weights, positive only for its own class."""
    sizes = np.bincount(labels)
    ridge, own_ridges = 1 / (2 * c), sizes / sizes.mean() / (2 * c)
    duals = np.zeros((len(labels), len(sizes)), np.float32)
    for _ in range(_MOST_EPOCHS):
        largest = 0.0
        for block in np.array_split(random.permutation(len(labels)), len(labels) // _BLOCK + 1):
            rows = products[block]
            scores, within = rows @ duals, rows[:, block]
            steps = np.zeros_like(scores)
            for at, text in enumerate(block):
                own, length = labels[text], within[at, at]
                without = scores[at] + within[at, :at] @ steps[:at] - length * duals[text]
                best = np.minimum(-1 - without, 0) / (length + ridge)
                best[own] = max(1 - without[own], 0) / (length + own_ridges[own])
                steps[at], duals[text] = best - duals[text], best
            largest = max(largest, float(abs(steps).max()))
        if largest < _TOLERANCE:
            break
    return duals
