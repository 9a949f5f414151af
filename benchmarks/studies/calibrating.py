"""Builds the calibration of `attribute` and `compare`.

Authors are dealt into folds. A fold's texts are measured in a space that was fitted on the other folds, and
its errors are counted with scales that were fitted on the other folds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from fanstyle.benchmarks.studies.errors import Errors, Tally
from fanstyle.benchmarks.studies.rounds import (
    ASKED_PASSAGES,
    CANDIDATES,
    KNOWN_PASSAGES,
    REPORTED_KNOWN,
    Pairs,
    Round,
    Texts,
)
from fanstyle.core.errors import FanstyleError
from fanstyle.core.progress import progress
from fanstyle.models.attribution.calibration import Calibration, Scales
from fanstyle.models.attribution.evidence import Floats, candidate_terms, pair_terms, shared_likeness
from fanstyle.models.attribution.likeness import Likeness, StyleSpace, passage_vectors
from fanstyle.models.attribution.texts import Work
from fanstyle.models.invariant.passages import numbered
from fanstyle.models.invariant.scatter import Scatter, Sums

FOLDS, ROUNDS = 4, 240
LEAST_AUTHORS = 40  # of each kind
MISSED_STRANGERS = 0.08  # on a candidate's subject, in the kind where they are hardest to notice
_DIRECTIONS = 32  # of drift, for each kind
_AMOUNTS = (4, 14, 48)  # of known text, in passages
_FAMILIAR_ROUNDS = 0.9  # of those of a calibrated kind are taken for such
_FOREIGN_WEIGHT = 0.5  # of pairs
_MOST_IN_FOLD = 100  # authors whose texts are measured
_STRANGERS_LEARNT = 20  # texts of each round
_RAREST = 0.001  # of calibrated texts lie outside the limits


@dataclass(frozen=True)
class Kind:
    """Works of one kind, such as books, with a vector for each passage."""

    name: str
    works: Sequence[Work]
    vectors: csr_array
    authors: list[str]

    @classmethod
    def of(cls, name: str, works: Sequence[Work], rng: np.random.Generator) -> "Kind":
        vectors = passage_vectors([passage for work in works for passage in work.passages])
        return cls(name, works, vectors, rng.permutation(sorted({work.author for work in works})).tolist())

    def scatter(self, without_fold: int | None) -> Scatter:
        barred = set() if without_fold is None else set(self.authors[without_fold::FOLDS])
        rows = [work for work in self.works for _ in work.passages]
        kept = [row for row, work in enumerate(rows) if work.author not in barred]
        labels = ((one.author, one.place, (one.author, one.domain or one.place)) for one in rows)
        authors, works, cells = (numbered(column)[kept] for column in zip(*labels, strict=True))
        return Scatter.from_sums(Sums.of(self.vectors[kept], authors, works, cells, _DIRECTIONS))


@dataclass(frozen=True)
class Measured:
    """One fold of one kind."""

    kind: str
    fold: int
    is_foreign: bool  # the space was fitted on the other kinds alone, as it is for a kind that nobody foresaw
    texts: Texts
    likeness: Likeness
    rounds: list[Round]
    pairs: Pairs


def calibrate(sources: Mapping[str, Sequence[Work]], seed: int) -> tuple[Calibration, Errors]:
    for name, works in sources.items():
        counts = np.bincount(numbered([work.author for work in works]))
        if (authors := int((counts > 1).sum())) < LEAST_AUTHORS:
            raise FanstyleError(
                f"{name} has {authors} authors with two works or more, and it takes {LEAST_AUTHORS}."
            )
    rng = np.random.default_rng(seed)
    with progress("Calibrating", len(sources) * (FOLDS + 1) + FOLDS) as done:
        kinds, tally = [], Tally()
        measured: list[Measured] = []
        for name, works in sources.items():
            kinds.append(Kind.of(name, works, rng))
            done.advance()
        rng = np.random.default_rng(seed)
        for fold in range(FOLDS):
            measured += measure(kinds, fold, rng)
            done.advance(len(kinds))
        for fold in range(FOLDS):
            scales = fit_scales([one for one in measured if one.fold != fold])
            for one in measured:
                if one.fold == fold and not one.is_foreign:
                    count_errors(one, scales, tally)
            done.advance()
        space = StyleSpace.of([kind.scatter(None) for kind in kinds])
    return Calibration(space, fit_scales(measured)), tally.errors()


def measure(kinds: Sequence[Kind], fold: int, rng: np.random.Generator) -> Iterator[Measured]:
    scatters = [kind.scatter(fold) for kind in kinds]
    for at, kind in enumerate(kinds):
        texts = Texts.drawn(kind.works, kind.authors[fold::FOLDS][:_MOST_IN_FOLD], rng)
        rounds, pairs = list(texts.rounds(ROUNDS, rng, KNOWN_PASSAGES)), texts.pairs(rng)
        for is_foreign, own in enumerate(filter(None, (scatters, scatters[:at] + scatters[at + 1 :]))):
            likeness = StyleSpace.of(own).likeness(kind.vectors, texts.rows)
            yield Measured(kind.name, fold, bool(is_foreign), texts, likeness, rounds, pairs)


def count_errors(one: Measured, scales: Scales, tally: Tally) -> None:
    for round_ in one.rounds:
        if np.median(one.texts.sizes[round_.known]) < REPORTED_KNOWN[0]:
            continue
        fits = scales.fits(one.likeness, round_.asked, round_.known)
        named = np.where(fits.max(axis=1) >= 0, fits.argmax(axis=1), -1)
        tally.add_round(one.kind, one.likeness.passages[round_.asked], round_, named)
    ratios = scales.ratios(one.likeness, one.pairs.first, one.pairs.second)
    tally.add_pairs(one.kind, one.pairs, ratios)


def fit_scales(measured: Sequence[Measured]) -> Scales:
    familiar = [one for one in measured if not one.is_foreign]
    fit_weights, ratio_weights = [_fit_weights(familiar), _fit_weights(measured)], _ratio_weights(measured)
    shared = [shared_likeness(one.likeness, round_.known) for one, round_ in _rounds(familiar)]
    kinds = [
        [one for one in measured if one.kind == kind and not one.is_foreign]
        for kind in dict.fromkeys(one.kind for one in measured)
    ]
    bounds = np.array([_ratio_bounds(folds, ratio_weights) for folds in kinds])
    gaps = np.concatenate([_gaps(one) for folds in kinds for one in folds])
    return Scales(
        np.array(ASKED_PASSAGES, float),
        np.array(CANDIDATES, float),
        np.array(_AMOUNTS, float),
        np.array(_quantile(np.array(shared), _FAMILIAR_ROUNDS)),
        np.array(fit_weights),
        np.array(
            [_filled(np.fmax.reduce([_least_fits(folds, own) for folds in kinds])) for own in fit_weights]
        ),
        ratio_weights,
        _filled(np.column_stack([np.fmax.reduce(bounds[..., 0]), np.fmin.reduce(bounds[..., 1])])),
        _filled(_farthest(measured)),
        np.array(_quantile(gaps, 1 - _RAREST)),
    )


def _rounds(measured: Sequence[Measured]) -> Iterator[tuple[Measured, Round]]:
    return ((one, round_) for one in measured for round_ in one.rounds)


def _fit_weights(measured: Sequence[Measured]) -> Floats:
    """Each candidate's own texts, against some strangers' on the candidates' subjects."""
    terms, labels = [], []
    for one, round_ in _rounds(measured):
        own = np.flatnonzero(round_.writer >= 0)[:: max(1, len(round_.known) // 2)]
        strangers = np.flatnonzero(round_.writer < 0)
        strangers = strangers[:: max(1, len(strangers) // _STRANGERS_LEARNT)]
        table = candidate_terms(one.likeness, round_.asked[np.concatenate([own, strangers])], round_.known)
        on_subject = one.texts.share_subject[np.ix_(round_.asked[strangers], round_.known)]
        taken = np.where(on_subject.any(axis=1), on_subject.argmax(axis=1), strangers % len(round_.known))
        terms.append(table[np.arange(len(table)), np.concatenate([round_.writer[own], taken])])
        labels += [True] * len(own) + [False] * len(strangers)
    return _logistic(np.vstack(terms), np.array(labels), np.ones(len(labels)))


def _ratio_weights(measured: Sequence[Measured]) -> Floats:
    return _logistic(
        np.vstack([pair_terms(one.likeness, one.pairs.first, one.pairs.second) for one in measured]),
        np.concatenate([one.pairs.is_same for one in measured]),
        np.concatenate([one.pairs.weights * _FOREIGN_WEIGHT**one.is_foreign for one in measured]),
    )


def _logistic(terms: Floats, labels: np.ndarray, weights: Floats) -> Floats:
    model = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    found: Floats = model.fit(terms, labels, weights / weights.mean()).coef_[0]
    return found


def _least_fits(folds: Sequence[Measured], weights: Floats) -> Floats:
    fits: dict[tuple[int, ...], list[float]] = defaultdict(list)
    for one, round_ in _rounds(folds):
        strangers = round_.writer < 0
        asked = round_.asked[strangers & round_.is_hard if round_.is_hard[strangers].any() else strangers]
        best = (candidate_terms(one.likeness, asked, round_.known) @ weights).max(axis=1)
        column = np.searchsorted(CANDIDATES, len(round_.known))
        amount = np.abs(np.log(np.median(one.texts.sizes[round_.known]) / np.array(_AMOUNTS))).argmin()
        for row, length in enumerate(ASKED_PASSAGES):
            fits[row, int(amount), int(column)] += best[one.texts.sizes[asked] == length].tolist()
    least = np.empty((len(ASKED_PASSAGES), len(_AMOUNTS), len(CANDIDATES)))
    for cell in np.ndindex(least.shape):
        least[cell] = _quantile(np.array(fits[cell]), 1 - MISSED_STRANGERS)
    return least


def _ratio_bounds(folds: Sequence[Measured], weights: Floats) -> Floats:
    """No ratio is greater than the pairs bear out if one more author's pairs had all misled."""
    logs = np.concatenate(
        [pair_terms(one.likeness, one.pairs.first, one.pairs.second) @ weights for one in folds]
    )
    is_same, lengths, shares = (
        np.concatenate([getattr(one.pairs, name) for one in folds])
        for name in ("is_same", "shorter", "weights")
    )
    one_author = 1 / sum(one.texts.authors.max() + 1 for one in folds)
    bounds = np.full((len(ASKED_PASSAGES), 2), np.nan)
    for (row, length), (side, sign) in product(enumerate(ASKED_PASSAGES), enumerate((-1, 1))):
        own = np.flatnonzero(lengths == length)
        own = own[np.argsort(-sign * logs[own])]
        if len(set(is_same[own])) == 2:
            right, wrong = (
                (shares[own] * (is_same[own] == truth)).cumsum() for truth in (sign > 0, sign < 0)
            )
            bounds[row, side] = sign * np.log(
                max(1, (right / right[-1] / (wrong / wrong[-1] + one_author)).max())
            )
    return bounds


def _farthest(measured: Sequence[Measured]) -> Floats:
    squares = np.concatenate([one.likeness.squares for one in measured])
    lengths = np.concatenate([one.likeness.passages for one in measured])
    return np.array([_quantile(squares[lengths == length], 1 - _RAREST) for length in ASKED_PASSAGES])


def _gaps(one: Measured) -> Floats:
    places = one.likeness.places
    gaps: Floats = np.linalg.norm(places[one.pairs.first] - places[one.pairs.second], axis=1)
    return gaps


def _quantile(values: Floats, share: float) -> float:
    return float(np.quantile(values, share)) if len(values) else np.nan


def _filled(table: Floats) -> Floats:
    """A length or a number of candidates that the works could not supply takes the nearest one's value."""
    nearest = distance_transform_edt(np.isnan(table), return_distances=False, return_indices=True)
    filled: Floats = table[tuple(nearest)]
    return filled
