"""The systems `svm`, `nb` and `rf`, which classify counts of character trigrams."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline

from fanstyle.models.baselines.many_class_svm import ManyClassSvm

_SPACES = re.compile(r"\s\s+")
_CODE_POINT_BITS = 21

Codes = NDArray[np.int64]
Counted = TypeVar("Counted")
_shared: ContextVar[dict[Hashable, Any] | None] = ContextVar("shared", default=None)


class TrigramCounter:
    """Counts the case-sensitive trigrams that occur in at least `min_texts` training texts.

    The matrix equals that of scikit-learn's `CountVectorizer`, which is slower.
    """

    vocabulary: Codes

    def __init__(self, min_texts: int) -> None:
        self.min_texts = min_texts

    def fit_transform(self, texts: Sequence[str]) -> csr_array:
        counted = [_count(text) for text in texts]
        codes, spread = np.unique(np.concatenate([codes for codes, _ in counted]), return_counts=True)
        self.vocabulary = codes[spread >= self.min_texts]
        if not len(self.vocabulary):
            raise ValueError(f"no character trigram occurs in {self.min_texts} training texts")
        return self._matrix(counted)

    def transform(self, texts: Sequence[str]) -> csr_array:
        return self._matrix([_count(text) for text in texts])

    def _matrix(self, counted: list[tuple[Codes, Codes]]) -> csr_array:
        columns, values = [], []
        for codes, counts in counted:
            found = np.searchsorted(self.vocabulary, codes).clip(max=len(self.vocabulary) - 1)
            known = self.vocabulary[found] == codes
            columns.append(found[known].astype(np.int32))  # liblinear takes no wider indices
            values.append(counts[known])
        row_starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        return csr_array(
            (np.concatenate(values), np.concatenate(columns), row_starts),
            shape=(len(counted), len(self.vocabulary)),
        )


def _count(text: str) -> tuple[Codes, Codes]:
    """A text's distinct trigrams, each three code points in one integer, and their counts."""
    encoded = _SPACES.sub(" ", text).encode("utf-32-le", "surrogatepass")
    points = np.frombuffer(encoded, dtype="<u4").astype(np.int64)
    codes = points[:-2] << 2 * _CODE_POINT_BITS | points[1:-1] << _CODE_POINT_BITS | points[2:]
    return np.unique(codes, return_counts=True)


@contextmanager
def sharing_counts() -> Iterator[None]:
    """Within this, systems that see the same texts in the same view count their trigrams once."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def _once(key: Hashable, count: Callable[[], Counted]) -> Counted:
    if (known := _shared.get()) is None:
        return count()
    if key not in known:
        known[key] = count()
    counted: Counted = known[key]
    return counted


@dataclass(kw_only=True)
class TrigramSystem(ABC):
    """A system's fields are its settings."""

    min_chunks: int = 5
    seed: int = 0

    @abstractmethod
    def classifier(self) -> Any:
        """A new estimator over a matrix of counts."""

    def prepare(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts as the system sees them."""
        return texts

    def fit(self, texts: Sequence[str], authors: Sequence[str]) -> Self:
        # With a handful of chunks the usual floor would leave only trigrams that all authors share.
        counter, seen = TrigramCounter(min(self.min_chunks, len(texts) // 2)), tuple(self.prepare(texts))
        self._counter, counts = _once(
            (counter.min_texts, seen), lambda: (counter, counter.fit_transform(seen))
        )
        self._classifier = self.classifier().fit(counts, authors)
        self.classes_: list[str] = self._classifier.classes_.tolist()
        return self

    def predict(self, texts: Sequence[str]) -> list[str]:
        authors: list[str] = self._classifier.predict(self._counts(texts)).tolist()
        return authors

    def decision_function(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """For each text, a score for each author of `classes_`."""
        score = getattr(self._classifier, "decision_function", None) or self._classifier.predict_proba
        scores: NDArray[np.float64] = score(self._counts(texts))
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    def _counts(self, texts: Sequence[str]) -> csr_array:
        seen = tuple(self.prepare(texts))
        return _once((self._counter, seen), lambda: self._counter.transform(seen))


@dataclass(kw_only=True)
class Svm(TrigramSystem):
    c: float = 1.0

    def classifier(self) -> Pipeline:
        # On plain counts the few commonest trigrams drown the rest, above all in distorted text.
        return make_pipeline(
            TfidfTransformer(sublinear_tf=True),
            ManyClassSvm(C=self.c, class_weight="balanced", random_state=self.seed),
        )


@dataclass(kw_only=True)
class NaiveBayes(TrigramSystem):
    alpha: float = 1.0

    def classifier(self) -> MultinomialNB:
        return MultinomialNB(alpha=self.alpha)


@dataclass(kw_only=True)
class RandomForest(TrigramSystem):
    trees: int = 100

    def classifier(self) -> RandomForestClassifier:
        return RandomForestClassifier(self.trees, max_features="sqrt", random_state=self.seed)
