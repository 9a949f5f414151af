"""Turns a verifier's scores into likelihood ratios, by logistic regression on the training pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from fanstyle.models.system import NotApplicableError

_LARGEST_LOG_RATIO = 30  # beyond it a probability is 0 or 1 to a float


@dataclass(frozen=True)
class Calibration:
    """The natural logarithm of the ratio is `slope * score + offset`."""

    slope: float
    offset: float

    @classmethod
    def fit(cls, scores: ArrayLike, same: ArrayLike) -> Self:
        """Both kinds of pair weigh alike. A small penalty keeps a few separable pairs from seeming sure."""
        from sklearn.linear_model import LogisticRegression

        values, truth = np.asarray(scores, float), np.asarray(same, bool)
        if truth.all() or not truth.any():
            raise NotApplicableError("Calibration takes training pairs by one author and by two.")
        mean, spread = values.mean(), values.std() or 1.0
        line = LogisticRegression(class_weight="balanced").fit(((values - mean) / spread)[:, None], truth)
        slope = float(line.coef_[0, 0] / spread)
        if slope <= 0:  # by chance; to follow it would turn the ranking of the pairs upside down
            slope = 1e-6 / spread
            return cls(float(slope), float(-slope * mean))
        return cls(slope, float(line.intercept_[0] - slope * mean))

    def likelihood_ratios(self, scores: ArrayLike) -> NDArray[np.float64]:
        """How much likelier each score is under one author than under two."""
        return np.asarray(np.exp(self._log_ratios(scores).clip(-_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO)))

    def probabilities(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Of one author, where that was as likely as not beforehand."""
        return np.asarray(expit(self._log_ratios(scores)), np.float64)

    def _log_ratios(self, scores: ArrayLike) -> NDArray[np.float64]:
        return self.slope * np.asarray(scores, np.float64) + self.offset
