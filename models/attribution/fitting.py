"""Puts the calibration to use: whether a text fits a candidate, or another text, and when it cannot say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from fanstyle.models.attribution.calibration import LANGUAGE, Calibration
from fanstyle.models.attribution.likeness import passage_vectors
from fanstyle.models.attribution.prose import why_not_prose
from fanstyle.models.attribution.texts import Work

LEAST_TOKENS = 400
MOST_ASKED, MOST_KNOWN = 24, 128  # passages; longer texts are thinned, since none was calibrated

_OUTLYING = "is unlike the prose that was calibrated on"

Fits = dict[str, float]  # of each candidate; under 0, a stranger could well have written the text


@dataclass(frozen=True)
class Declined:
    reason: str  # `short`, `language`, `unlike`, `kinds`, `copy` or `system`
    cause: str  # a clause


@dataclass(frozen=True)
class Ratio:
    value: float
    least: float  # that texts of these lengths can get
    greatest: float


def beyond_limits(work: Work, language: str, name: str) -> Declined | None:
    if language != LANGUAGE:
        return Declined("language", f"{name} is not in English ({language}), and only English is calibrated")
    if (tokens := work.tokens) < LEAST_TOKENS:
        return Declined("short", f"{name} has {tokens:,} tokens, and none under {LEAST_TOKENS} is calibrated")
    cause = why_not_prose(work.passages)
    return Declined("unlike", f"{name} {cause}, and only prose is calibrated") if cause else None


class Candidates:
    def __init__(self, calibration: Calibration, known: Sequence[Work], language: str) -> None:
        self._calibration, self._language = calibration, language
        passages: dict[str, list[str]] = {}
        for work in known:
            passages.setdefault(work.author, []).extend(work.passages)
        self._known = {author: Work(author, own).thinned(MOST_KNOWN) for author, own in passages.items()}
        self._vectors = passage_vectors([one for work in self._known.values() for one in work.passages])

    def fits(self, work: Work, language: str, first: str) -> Fits | Declined:
        """`first` is the candidate who would be named."""
        work, names = work.thinned(MOST_ASKED), ("the text", f"the known text of {first}")
        if declined := (
            beyond_limits(work, language, names[0])
            or beyond_limits(self._known[first], self._language, names[1])
        ):
            return declined
        space, scales = self._calibration.space, self._calibration.scales
        vectors = csr_array(vstack([self._vectors, passage_vectors(work.passages)]))
        likeness = space.likeness(vectors, _rows([*self._known.values(), work]))
        asked, nearest = len(self._known), list(self._known).index(first)
        for text, name in zip((asked, nearest), names, strict=True):
            if scales.lies_outside(likeness, text):
                return Declined("unlike", f"{name} {_OUTLYING}")
        if scales.differ_in_kind(likeness, asked, nearest):
            return _different_kinds(*names)
        fits = scales.fits(likeness, np.array([asked]), np.arange(asked))[0]
        return dict(zip(self._known, fits.tolist(), strict=True))


def likelihood_ratio(calibration: Calibration, pair: Sequence[Work]) -> Ratio | Declined:
    """Of two texts within the limits."""
    pair, scales = [work.thinned(MOST_ASKED) for work in pair], calibration.scales
    vectors = passage_vectors([passage for work in pair for passage in work.passages])
    likeness = calibration.space.likeness(vectors, _rows(pair))
    for text, work in enumerate(pair):
        if scales.lies_outside(likeness, text):
            return Declined("unlike", f"{work.place} {_OUTLYING}")
    if scales.differ_in_kind(likeness, 0, 1):
        return _different_kinds(*(work.place for work in pair))
    both = likeness, np.array([0]), np.array([1])
    return Ratio(*(float(one[0]) for one in (scales.ratios(*both), *scales.bounds(*both))))


def _rows(works: Sequence[Work]) -> list[np.ndarray]:
    ends = np.cumsum([len(work.passages) for work in works])
    return np.split(np.arange(ends[-1]), ends[:-1])


def _different_kinds(first: str, second: str) -> Declined:
    return Declined("kinds", f"{first} and {second} are of different kinds, as a story and a report are")
