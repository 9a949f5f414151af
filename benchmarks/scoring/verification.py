"""Scores of answers between 0 and 1 to the question whether two texts have one author."""

from math import isnan

import numpy as np
from numpy.typing import ArrayLike

from fanstyle.benchmarks.scoring.metrics import macro_scores
from fanstyle.core.records.instances import pairs_of
from fanstyle.core.storage.files import Row
from fanstyle.models.verification.measures import NO_ANSWER, Floats, Tally, share

_SUREST = 1e-6  # a wrong answer of exactly 0 or 1 would make Cllr infinite
_CELLS = 2**22  # of the weights that are held at once


def verification_scores(same: ArrayLike, values: ArrayLike) -> dict[str, float]:
    """`auc`, `c_at_1`, `f05u`, `f1`, `brier`, their mean `overall`, and `cllr`."""
    every = np.ones((1, np.size(values)))
    return {name: float(one[0]) for name, one in weighted_scores(same, values, every).items()}


def weighted_scores(same: ArrayLike, values: ArrayLike, weights: ArrayLike) -> dict[str, Floats]:
    """The same for each row of `weights`, which says how often each pair counts. Flags choose subsets.

    `auc`, `overall` and `cllr` are NaN for a row whose pairs are all of one kind.
    """
    order = np.argsort(values, kind="stable")
    truth, answers, rows = (
        np.asarray(same, bool)[order],
        np.asarray(values, float)[order],
        np.asarray(weights),
    )
    step = max(1, _CELLS // len(order))
    parts = [
        _sorted_scores(truth, answers, rows[start : start + step, order].astype(float))
        for start in range(0, len(rows), step)
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _sorted_scores(same: np.ndarray, values: Floats, weights: Floats) -> dict[str, Floats]:
    positive, negative = weights * same, weights * ~same
    yes, no = values > NO_ANSWER, values < NO_ANSWER
    ties = np.unique(values, return_index=True)[1]
    tied_positive, tied_negative = (np.add.reduceat(side, ties, axis=1) for side in (positive, negative))
    tally = Tally(
        positives=positive.sum(axis=1),
        negatives=negative.sum(axis=1),
        true_positives=positive @ yes,
        false_positives=negative @ yes,
        true_negatives=negative @ no,
        false_negatives=positive @ no,
        concordant=np.vecdot(tied_positive, tied_negative.cumsum(axis=1) - tied_negative / 2),
        squared_error=weights @ (values - same) ** 2,
    )
    # An answer is read as a probability at even odds, so its likelihood ratio is value / (1 - value).
    bits = -np.log2(np.where(same, values, 1 - values).clip(_SUREST))
    costs = share(positive @ bits, tally.positives, np.nan) + share(negative @ bits, tally.negatives, np.nan)
    return tally.measures() | {"cllr": costs / 2}


def score_pairs(rows: list[Row], values: Floats) -> tuple[Row, list[Row]]:
    """A test's measures, and a prediction for each of its pairs."""
    pairs = pairs_of(rows)
    same = [one["author"] == other["author"] for one, other in pairs]
    guesses = np.select([values > NO_ANSWER, values < NO_ANSWER], ["same", "different"], "undecided").tolist()
    measures = {name: None if isnan(one) else one for name, one in verification_scores(same, values).items()}
    predictions = [
        one | {f"other_{name}": cell for name, cell in other.items()} | {"predicted": guess, "value": value}
        for (one, other), guess, value in zip(pairs, guesses, values.tolist(), strict=True)
    ]
    return measures | macro_scores(["same" if one else "different" for one in same], guesses), predictions
