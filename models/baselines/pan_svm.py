"""The SVM baselines of PAN's cross-domain attribution tasks: C3G-SVM for 2018, and the open set's of 2019."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC, LinearSVC

from fanstyle.core.experiments import UNKNOWN_AUTHOR
from fanstyle.models.system import NotApplicableError

_SPACES = re.compile(r"\s\s+")
_CALIBRATION_FOLDS = 3  # with gamma, what scikit-learn's defaults were in 2019


@dataclass(kw_only=True)
class PanSvm:
    """Relative frequencies of character n-grams, each divided by its largest value in training."""

    n: int = 3
    min_count: int = 5  # in all training texts together
    c: float = 1.0
    margin: float = 0.1  # in an open set: the least lead in probability that names an author
    seed: int = 0

    def __post_init__(self) -> None:
        if self.n < 1 or self.min_count < 1:
            raise ValueError("n and min_count must be at least 1")
        if not self.c > 0:
            raise ValueError("c must be above 0")
        if not 0 <= self.margin <= 1:
            raise ValueError("margin must lie between 0 and 1")

    def fit(self, texts: Sequence[str], authors: Sequence[str], open_set: bool = False) -> Self:
        # As in PAN's script, the vocabulary comes from the raw text, and the counts from text whose
        # runs of spaces are collapsed. The published scores depend on that.
        totals: Counter[str] = Counter()
        for text in texts:
            totals.update(self._ngrams(text))
        if not (vocabulary := {ngram: 1 for ngram, count in totals.items() if count >= self.min_count}):
            raise ValueError(
                f"no character {self.n}-gram occurs {self.min_count} times in the training texts"
            )
        self._vectoriser = DictVectorizer().fit([vocabulary])
        self._scaler, self._is_open = MaxAbsScaler(), open_set
        features = self._scaler.fit_transform(self._frequencies(texts))
        self._classifier = (
            self._calibrated(authors) if open_set else LinearSVC(C=self.c, random_state=self.seed)
        )
        # liblinear stops after 1,000 rounds in PAN's script too.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.classes_ = self._classifier.fit(features, authors).classes_
        return self

    def decision_function(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Margins; in an open set, probabilities."""
        features = self._scaler.transform(self._frequencies(texts))
        score = self._classifier.predict_proba if self._is_open else self._classifier.decision_function
        scores: NDArray[np.float64] = score(features)
        return scores if scores.ndim == 2 else np.column_stack([-scores, scores])

    def predict(self, texts: Sequence[str]) -> list[str]:
        scores = self.decision_function(texts)
        second, first = np.sort(scores)[:, -2:].T
        is_doubtful = self._is_open & (first - second < self.margin)
        best = self.classes_[scores.argmax(axis=1)]
        return [
            UNKNOWN_AUTHOR if doubtful else str(one) for one, doubtful in zip(best, is_doubtful, strict=True)
        ]

    def _calibrated(self, authors: Sequence[str]) -> Any:
        if (fewest := min(Counter(authors).values())) < 2:
            raise NotApplicableError("An open set takes two texts of each author, to calibrate with.")
        # PAN describes the kernel as linear, but its script runs the library's default: RBF with
        # gamma = 1 / features. As a function of dense arrays it is one matrix product, and much faster.
        machine = OneVsRestClassifier(SVC(C=self.c, kernel=rbf_kernel))
        return CalibratedClassifierCV(machine, cv=min(_CALIBRATION_FOLDS, fewest))

    def _ngrams(self, text: str) -> Counter[str]:
        return Counter(text[start : start + self.n] for start in range(len(text) - self.n + 1))

    def _frequencies(self, texts: Sequence[str]) -> Any:
        counts = csr_array(self._vectoriser.transform(self._ngrams(_SPACES.sub(" ", text)) for text in texts))
        counts.data /= np.repeat([len(text) for text in texts], np.diff(counts.indptr))
        if self._is_open:
            return counts.toarray()
        # liblinear takes no wider indices
        indices = (one.astype(np.int32) for one in (counts.indices, counts.indptr))
        return csr_array((counts.data, *indices), shape=counts.shape)
