"""The space in which texts are compared by their cosine about the centre of other writers."""

from typing import cast

import numpy as np

from fanstyle.models.invariant.discriminant import RIDGE, Metric, length_direction
from fanstyle.models.invariant.features import Matrix
from fanstyle.models.invariant.scatter import LEAST_DEVIATION, Scatter

_LEAST_RELIABILITY = 0.03
_LEAST_COHORT = 10


class Space:
    """Favours the features in which authors stay true to themselves, and shrinks the drift."""

    def __init__(self, scatter: Scatter, emphasis: Matrix, drift_weight: float, selectivity: float) -> None:
        population = scatter.population
        assert population
        merit = (np.maximum(population.reliability, 0) + _LEAST_RELIABILITY) ** (selectivity / 2)
        scale = emphasis * merit / (np.sqrt(population.spread) + LEAST_DEVIATION)
        scale /= max(float((scale**2 * population.spread).sum()) / max(1, len(scale)), 1e-9) ** 0.5
        self.centre, self._size = population.centre, len(population.centre)
        nuisance = [scatter.drift * drift_weight**0.5, length_direction(self.centre)]
        self.metric = Metric(cast(Matrix, scale), np.vstack(nuisance, dtype=np.float32))

    def vectors(self, means: Matrix) -> Matrix:
        """Of unit length, so that the product of two is their cosine."""
        placed = self.metric.whitened(means[:, : self._size] - self.centre)
        unit: Matrix = placed / np.maximum(np.linalg.norm(placed, axis=1, keepdims=True), 1e-9)
        return unit

    def scorer(self, means: Matrix) -> tuple[Matrix, Matrix]:
        """Weights and offsets, under which an author's own mean scores about 1, and scores add up to 0."""
        apart = means[:, : self._size] - self.centre
        weights = self.metric.weights(apart)
        products = weights @ apart.T
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
        mixing = np.linalg.inv(products / np.outer(lengths, lengths) + RIDGE * np.eye(len(means))) / lengths
        mixing -= mixing.mean(axis=0)
        mixing /= max((mixing * products.T).sum() / len(means), 1e-9)
        weights = mixing.astype(np.float32) @ weights
        return np.pad(weights, ((0, 0), (0, means.shape[1] - self._size))), -weights @ self.centre


def similarities(first: Matrix, second: Matrix, cohort: Matrix) -> Matrix:
    """Of unit vectors, row by row: by how many deviations their cosine exceeds those with the strangers."""
    cosines: Matrix = (first * second).sum(axis=1)
    if len(cohort) < _LEAST_COHORT:
        return cosines
    usual = (side @ cohort.T for side in (first, second))
    standard = [(cosines - one.mean(axis=1)) / np.maximum(one.std(axis=1), 1e-4) for one in usual]
    mean: Matrix = np.mean(standard, axis=0)
    return mean
