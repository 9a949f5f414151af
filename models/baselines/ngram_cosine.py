"""The system `ngram-cosine`: the distance baseline of PAN's verification tasks since 2020."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from fanstyle.models.system import NotApplicableError, Pair
from fanstyle.models.verification.cosine import cosines, distinct_texts, row_cosines
from fanstyle.models.verification.measures import NO_ANSWER, Floats, Tally

Codes = NDArray[np.int64]

_SPACES = re.compile(r"\s\s+")
_THRESHOLDS = np.arange(0.01, 0.99, 0.01)
_MOST_NO, _LEAST_YES = 0.49, 0.51
_BATCH = 2**21  # characters


@dataclass(kw_only=True)
class NgramCosine:
    """The cosine of tf-idf vectors, with no answer between two thresholds."""

    n: int = 4
    ngrams: int = 3000  # the commonest so many

    def __post_init__(self) -> None:
        if self.n < 1 or self.ngrams < 1:
            raise ValueError("n and ngrams must be at least 1")

    def fit(self, pairs: Sequence[Pair], same: Sequence[bool]) -> Self:
        if len(set(same)) < 2:
            raise NotApplicableError("Its thresholds take training pairs by one author and by two.")
        texts, sides = distinct_texts(pairs)
        uses = np.bincount(sides.ravel())  # as in PAN's script, a text counts once for each of its pairs
        self._counter = _NgramCounter(self.n, self.ngrams, texts, uses)
        counts = self._counter.counts(texts)
        holders = np.bincount(counts.indices, np.repeat(uses, np.diff(counts.indptr)), counts.shape[1])
        self._idf = np.log((1 + sides.size) / (1 + holders)) + 1
        self.thresholds = best_thresholds(row_cosines(self._weighted(counts), sides), np.array(same, bool))
        return self

    def predict_proba(self, pairs: Sequence[Pair]) -> Floats:
        scores = cosines(lambda texts: self._weighted(self._counter.counts(texts)), pairs).clip(0, 1)
        low, high = self.thresholds
        no, yes = _MOST_NO * scores / low, _LEAST_YES + (1 - _LEAST_YES) * (scores - high) / (1 - high)
        return np.asarray(np.select([scores <= low, scores >= high], [no, yes], NO_ANSWER))

    def _weighted(self, counts: csr_array) -> csr_array:
        return csr_array(
            (counts.data * self._idf[counts.indices], counts.indices, counts.indptr), counts.shape
        )


class _NgramCounter:
    """Counts the `size` commonest lower-cased n-grams, each coded as a number in the texts' alphabet."""

    def __init__(self, n: int, size: int, texts: Sequence[str], uses: NDArray[np.intp]) -> None:
        self._n = n
        is_letter = np.zeros(0x110000, bool)
        for _, points, _ in _batches(texts):
            is_letter[points] = True
        self._digits = is_letter.cumsum() * is_letter  # 0 for a character that training never showed
        self._base = int(is_letter.sum()) + 1
        if self._base**n >= 2**63:
            raise ValueError(f"n={n} is too long for texts with {self._base - 1} different characters")
        seen: Codes = np.zeros(0, np.int64)
        totals: np.ndarray = np.zeros(0)
        for times in np.unique(uses):
            for _, points, starts in _batches([texts[at] for at in np.flatnonzero(uses == times).tolist()]):
                codes, counts = np.unique(self._codes(points, starts), return_counts=True)
                seen, places = np.unique(np.concatenate([seen, codes]), return_inverse=True)
                totals = np.bincount(places, np.concatenate([totals, counts * times]))
        seen, totals = seen[seen >= 0], totals[seen >= 0]
        if not len(seen):
            raise ValueError(f"no training text has {n} characters")
        # Ties go to the first in the alphabet. In PAN's script, the processor's way of sorting decides them.
        self._vocabulary = np.sort(seen[np.argsort(-totals, kind="stable")[:size]])

    def counts(self, texts: Sequence[str]) -> csr_array:
        import pyarrow as pa
        import pyarrow.compute as pc

        width, known, blocks = len(self._vocabulary), pa.array(self._vocabulary), []
        for lengths, points, starts in _batches(texts):
            # Arrow's hash table finds them several times as fast as a binary search.
            columns = pc.index_in(pa.array(self._codes(points, starts)), known).fill_null(-1).to_numpy()
            rows = np.repeat(np.arange(len(lengths)), lengths)
            cells, counts = np.unique((rows * width + columns)[columns >= 0], return_counts=True)
            places = (side.astype(np.int32) for side in np.divmod(cells, width))
            blocks.append(csr_array((counts.astype(np.float32), tuple(places)), (len(lengths), width)))
        return vstack(blocks, format="csr")

    def _codes(self, points: NDArray[np.uint32], starts: Codes) -> Codes:
        """Of the n-gram that ends at each character; -1 if its text began too late for one."""
        digits = self._digits[points]
        codes: Codes = digits.copy()
        for back in range(1, self._n):
            codes[back:] += digits[:-back] * self._base**back
            early = starts + back - 1
            codes[early[early < len(codes)]] = -(2**63)
        return np.maximum(codes, -1)


def _batches(texts: Sequence[str]) -> Iterator[tuple[Codes, NDArray[np.uint32], Codes]]:
    """The texts' lengths, their code points in a row, and where each text starts."""
    batch, size = [], 0
    for number, text in enumerate(texts, 1):
        batch.append(_SPACES.sub(" ", text.lower()))
        size += len(text)
        if size >= _BATCH or number == len(texts):
            lengths = np.array(list(map(len, batch)), np.int64)
            points = np.frombuffer("".join(batch).encode("utf-32-le", "surrogatepass"), "<u4")
            yield lengths, points, lengths.cumsum() - lengths
            batch, size = [], 0


def best_thresholds(scores: Floats, same: NDArray[np.bool_]) -> tuple[float, float]:
    """The first two with the best overall score to three decimals, as in PAN's script.

    Two thresholds cut the sorted scores into three runs, so running sums give every measure at once.
    """
    order = np.argsort(scores, kind="stable")
    scores, same = scores[order], same[order]
    low, high = (_THRESHOLDS[side] for side in np.triu_indices(len(_THRESHOLDS), 1))
    first, last = np.searchsorted(scores, low, "right"), np.searchsorted(scores, high, "left")

    def runs(values: np.ndarray) -> Floats:
        sums = np.concatenate([[0.0], np.cumsum(values)])
        return np.array([sums[first], sums[last] - sums[first], sums[-1] - sums[last]])

    positives, negatives = runs(same), runs(~same)
    below = sum(np.searchsorted(scores[~same], scores, side) for side in ("left", "right")) / 2
    concordant = runs(same * below)
    concordant[1] = positives[1] * (negatives[0] + negatives[1] / 2)  # unanswered pairs are tied
    # Within a run, the answer is slope * score + offset.
    zero, rise = np.zeros(len(low)), (1 - _LEAST_YES) / (1 - high)
    slope = np.array([_MOST_NO / low, zero, rise])
    offset = np.array([zero, zero + NO_ANSWER, _LEAST_YES - rise * high])
    squares = (
        slope**2 * runs(scores**2) + 2 * slope * offset * runs(scores) + offset**2 * (positives + negatives)
    )
    errors = squares - 2 * (slope * runs(scores * same) + offset * positives) + positives
    tally = Tally(
        positives=positives.sum(axis=0),
        negatives=negatives.sum(axis=0),
        true_positives=positives[2],
        false_positives=negatives[2],
        true_negatives=negatives[0],
        false_negatives=positives[0],
        concordant=concordant.sum(axis=0),
        squared_error=errors.sum(axis=0),
    )
    best = tally.measures()["overall"].round(3).argmax()
    return float(low[best]), float(high[best])
