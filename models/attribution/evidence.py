"""The terms that a calibration weighs. What a likeness shows depends on how much text there is."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fanstyle.models.attribution.likeness import Likeness
from fanstyle.models.invariant.features import Matrix
from fanstyle.models.invariant.passages import Numbers

Floats = NDArray[np.float64]

_USUAL_PASSAGES, _USUAL_SQUARE = 6, 3000


def pair_terms(likeness: Likeness, first: Numbers, second: Numbers) -> Floats:
    """Pairs x terms, which are the same in either order."""
    lengths, remoteness = _logarithms(likeness)
    cosines, both = likeness.cosines[first, second], remoteness[first] + remoteness[second]
    # Two texts of an unknown kind have a high cosine for that alone, but their distance is unmoved.
    distances = _distances(likeness, first, second)
    measures: list[ArrayLike] = [1, cosines, both, distances, cosines * both, cosines**2]
    a, b = lengths[first], lengths[second]
    return _products(measures, [1, a + b, a * b, a**2 + b**2])


def candidate_terms(likeness: Likeness, asked: Numbers, known: Numbers) -> Floats:
    """Asked texts x candidates x terms. The other candidates show how alike any two such writers are."""
    lengths, remoteness = _logarithms(likeness)
    text, rivals = asked[:, None], len(known) - 1
    cosines = _with_rivals(likeness.cosines[text, known], likeness.cosines[known[:, None], known])
    distances = _with_rivals(_distances(likeness, text, known), _distances(likeness, known[:, None], known))
    measures: list[ArrayLike] = [1, remoteness[text], remoteness[known], *cosines, *distances]
    measures += [mean / rivals for mean in (*cosines[1:], *distances[1:])]
    measures += [cosines[0] * other for other in (remoteness[text], remoteness[known], cosines[0])]
    a, b = lengths[text], lengths[known]
    return _products([*measures, cosines[1] * cosines[2]], [1, a, b, a * b, a**2, b**2])


def shared_likeness(likeness: Likeness, known: Numbers) -> float:
    """The mean cosine of two candidates. It is high where all write a kind of text that the space lacks."""
    return float(likeness.cosines[np.ix_(known, known)][np.triu_indices(len(known), 1)].mean())


def _with_rivals(to_text: Matrix, among: Matrix) -> list[Matrix]:
    """A measure between the text and a candidate, and its mean from each of the two to the rivals."""
    rivals = len(among) - 1
    text_to_rivals = (to_text.sum(axis=1, keepdims=True) - to_text) / rivals
    return [to_text, text_to_rivals, (among.sum(axis=1) - among.diagonal()) / rivals]


def _logarithms(likeness: Likeness) -> tuple[Floats, Matrix]:
    return np.log(likeness.passages / _USUAL_PASSAGES), np.log(likeness.squares / _USUAL_SQUARE)


def _distances(likeness: Likeness, first: Numbers, second: Numbers) -> Matrix:
    a, b = likeness.squares[first], likeness.squares[second]
    squares = np.maximum(a + b - 2 * likeness.cosines[first, second] * np.sqrt(a * b), 1)
    logarithms: Matrix = np.log(squares / (2 * _USUAL_SQUARE))
    return logarithms


def _products(measures: Sequence[ArrayLike], lengths: Sequence[ArrayLike]) -> Floats:
    left, right = (np.stack(np.broadcast_arrays(*terms), axis=-1) for terms in (measures, lengths))
    products: Floats = left[..., :, None] * right[..., None, :]
    return products.reshape(*products.shape[:-2], left.shape[-1] * right.shape[-1])
