"""A linear discriminant between authors that discounts the directions in which one author's works differ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from fanstyle.models.invariant.features import Matrix, group_means
from fanstyle.models.invariant.passages import Numbers
from fanstyle.models.invariant.scatter import LEAST_DEVIATION, Scatter

RIDGE = 0.3

_MOST_RESIDUALS = 600
_WORKS_LIKE_A_BACKGROUND = 100  # with so many, the training works' own drift has half a background's weight
_CROWD_SUPPRESSION = 0.005  # the weight of a background's drift among very many candidates, against two
_REGRESSION = 0.8  # how far a pair's boundary follows a text towards the background's centre


class Metric:
    """The inverse of the covariance I + U.T @ U, with features multiplied by `scale`. U is `nuisance`."""

    def __init__(self, scale: Matrix, nuisance: Matrix) -> None:
        self.scale, self.nuisance = scale, nuisance * scale  # the second is scaled already
        gram = (self.nuisance @ self.nuisance.T).astype(np.float64)
        self._gram = gram + np.eye(len(gram)) * (1 + 1e-6 * gram.max())
        self._factor: Any = cho_factor(self._gram)

    def weights(self, differences: Matrix) -> Matrix:
        """By Woodbury's identity, which never builds a matrix of features x features."""
        scaled = differences * self.scale
        shares = cho_solve(self._factor, self.nuisance @ scaled.T).astype(np.float32)
        weights: Matrix = (scaled - shares.T @ self.nuisance) * self.scale
        return weights

    def squares(self, differences: Matrix) -> Matrix:
        squares: Matrix = (self.weights(differences) * differences).sum(axis=1)
        return squares

    def whitened(self, differences: Matrix) -> Matrix:
        """Rows whose plain products are those of the metric."""
        scaled = differences * self.scale
        whitened: Matrix = scaled - scaled @ self.nuisance.T @ self._shrinking @ self.nuisance
        return whitened

    @cached_property
    def _shrinking(self) -> Matrix:
        values, axes = np.linalg.eigh(self._gram)
        shrinking: Matrix = ((axes / (values + np.sqrt(values))) @ axes.T).astype(np.float32)
        return shrinking


def length_direction(centre: Matrix) -> Matrix:
    """How square roots of counts move with a passage's length."""
    direction: Matrix = centre * np.exp(-(centre**2))
    return direction


@dataclass(frozen=True)
class Discriminant:
    """`vectors @ weights.T + offsets` is about 1 at an author's own mean, and 0 amid all authors."""

    scatter: Scatter  # of the training passages
    means: Matrix  # authors x features
    weights: Matrix
    offsets: Matrix

    @classmethod
    def fit(
        cls,
        vectors: csr_array,
        emphasis: Matrix,
        authors: Numbers,
        works: Numbers,
        background: Scatter | None,
        *,
        suppression: float,
        decorrelation: float,
        selectivity: float,
        say: float = 1,
    ) -> "Discriminant":
        """The background's features are the first columns of `vectors`.

        `say` is this model's share of the final score. The cosine has the rest, and regresses by itself.
        """
        means = group_means(vectors, authors)
        centre = means.mean(axis=0)
        own = Scatter.of(vectors, authors, works, cells=authors)
        variance, distinction = own.variance.copy(), np.ones_like(centre)
        # Few passages give a noisy mean, which lies far from every text. The difference between two halves
        # of an author's passages measures that noise, so it is kept out of the covariance.
        has_drift = np.bincount(works).mean() >= 4  # shorter works are little more than passages
        signs = _contrast(authors, works, within=works if has_drift else authors)
        differences = (csr_array((signs, (authors, np.arange(len(authors))))) @ vectors).toarray()
        some = np.unique(np.linspace(0, len(authors) - 1, _MOST_RESIDUALS).astype(np.intp))
        expected = means[authors[some]] + signs[some, None] * differences[authors[some]]
        nuisance = [
            (vectors[some].toarray() - expected) * (decorrelation / len(some)) ** 0.5,
            length_direction(centre),
        ]
        if has_drift:
            nuisance.append(
                own.drift * (suppression / (1 + _WORKS_LIKE_A_BACKGROUND / max(1, own.degrees))) ** 0.5
            )
        if background:
            shared = len(background.variance)
            variance[:shared] = (variance[:shared] + background.variance) / 2
            distinction[:shared] = background.distinction
            drift = np.pad(background.drift, ((0, 0), (0, len(centre) - shared)))
            nuisance.append(drift * (suppression * _easing(len(means))) ** 0.5)
        scale = emphasis * distinction ** (selectivity / 2) / (np.sqrt(variance) + LEAST_DEVIATION)
        metric = Metric(scale, np.vstack(nuisance, dtype=np.float32))

        noise = _noise(metric.squares(differences), authors)
        weights = metric.weights(means - centre)
        mixing = _mixing(weights @ (means - centre).T)
        offsets = (noise - noise.mean()) / len(means)
        if background and background.population:
            strength = _REGRESSION * say * background.population.sureness / max(1, len(means) - 1)
            usual = background.population.centre
            weights -= strength * _regression(metric, weights, centre, usual, differences, authors)
        return cls(own, means, mixing @ weights, mixing @ (offsets - weights @ centre))


def _regression(
    metric: Metric, weights: Matrix, centre: Matrix, usual: Matrix, differences: Matrix, authors: Numbers
) -> Matrix:
    """The part of `weights` that only reads how far a text lies from the `usual` towards the candidates.

    Some of what sets known works apart is their subject, so an author's next work lies nearer to other
    writers. Without this correction, it would go to whichever candidate is the more ordinary.
    """
    known = np.arange(len(centre)) < len(usual)
    common = (centre - np.pad(usual, (0, len(centre) - len(usual)))) * known
    (along,) = metric.weights(common[None])
    noise = _noise(metric.squares(differences * known), authors)
    leanings = weights @ common - (noise - noise.mean()) / len(weights)
    part: Matrix = np.outer(leanings, along / max(float(along @ common), 1e-9))
    return part


def _easing(candidates: int) -> float:
    """Authors also differ along the drift. Against one rival that evidence can be spared, but a crowd holds
    close rivals, so the drift is only damped. The exponent is the share of a candidate's rivals beyond one.
    """
    return float(_CROWD_SUPPRESSION ** (1 - 1 / max(1, candidates - 1)))


def _mixing(products: Matrix) -> Matrix:
    """Puts all authors' scores on one scale, and takes from each some of what a similar author explains."""
    count = len(products)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    correlations = products / np.outer(lengths, lengths)
    inverse = np.linalg.inv(correlations + RIDGE * np.eye(count)) * (count / max(1, count - 1) + RIDGE)
    mixing: Matrix = (inverse / lengths / np.sqrt(np.mean(lengths**2))).astype(np.float32)
    return mixing


def _contrast(authors: Numbers, works: Numbers, within: Numbers) -> Matrix:
    """Plus and minus in turn, at unit length for each author. A group's odd passage gets 0, or the
    difference between two works would pass for noise.
    """
    ranks = np.argsort(np.lexsort((works, within)))
    sizes = np.bincount(within)
    ranks -= (np.cumsum(sizes) - sizes)[within]
    signs = (1 - 2 * (ranks % 2)) * (ranks < (sizes // 2 * 2)[within])
    lengths = np.sqrt(np.maximum(np.bincount(authors, signs**2), 1))
    contrast: Matrix = (signs / lengths[authors]).astype(np.float32)
    return contrast


def _noise(of_passage: Matrix, authors: Numbers) -> Matrix:
    """The squared distance of each author's mean from its true place. One passage has the others' noise."""
    known = of_passage[of_passage > 0]
    filled = np.where(of_passage > 0, of_passage, known.mean() if len(known) else 0)
    noise: Matrix = (filled / np.bincount(authors)).astype(np.float32)
    return noise
