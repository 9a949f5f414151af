"""A linear discriminant between authors that discounts the directions in which one author's works differ."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from fanstyle.models.invariant.features import Matrix, group_means
from fanstyle.models.invariant.passages import Numbers

_MOST_DIRECTIONS = 128
_LEAST_SPREAD = 0.1  # added to every feature's, or the rarest would count most
_MOST_RESIDUALS = 600
_RIDGE = 0.3
_WORKS_LIKE_A_BACKGROUND = 100  # with so many, the training works' own drift has half a background's weight


@dataclass(frozen=True)
class Scatter:
    """How features vary within a work, between one author's works, and between authors."""

    variance: Matrix  # of passages about their author's mean
    drift: Matrix  # directions x features; `drift.T @ drift` is the covariance of an author's works
    distinction: Matrix  # variance between authors over that between an author's works; 1 if unknown
    degrees: int  # of freedom in `drift`: works less authors

    @classmethod
    def of(cls, vectors: csr_array, authors: Numbers, works: Numbers) -> "Scatter":
        """Authors and works are numbered without gaps, and no work has two authors."""
        of_works = group_means(vectors, works)
        writers = np.zeros(len(of_works), np.intp)
        writers[works] = authors
        of_authors = group_means(of_works, writers)
        squares = group_means(group_means(vectors.power(2), works), writers)
        variance = np.maximum(squares - of_authors**2, 0).mean(axis=0)
        degrees = len(of_works) - len(of_authors)
        drift = (of_works - of_authors[writers])[np.bincount(writers)[writers] > 1]
        drift /= np.sqrt(max(1, degrees))
        distinction = np.ones_like(variance)
        if degrees and len(of_authors) > 2 and len(variance):
            floor = 0.02 * variance + 1e-4
            ratios = np.log((of_authors.var(axis=0, ddof=1) + floor) / ((drift**2).sum(axis=0) + floor))
            trust = 1 - 2 / len(of_authors)  # few authors say little
            distinction = np.exp((ratios - ratios.mean()) * trust)
        return cls(variance, _largest(drift, variance), distinction, degrees)


def _largest(drift: Matrix, variance: Matrix) -> Matrix:
    """The principal directions, with each feature in units of its own spread."""
    if len(drift) <= _MOST_DIRECTIONS:
        return drift
    scaled = drift / (np.sqrt(variance) + _LEAST_SPREAD)
    _, mixtures = np.linalg.eigh(scaled @ scaled.T)
    largest: Matrix = mixtures[:, -_MOST_DIRECTIONS:].T @ drift
    return largest


class Metric:
    """The inverse of the covariance I + U.T @ U, with features multiplied by `scale`. U is `nuisance`."""

    def __init__(self, scale: Matrix, nuisance: Matrix) -> None:
        self._scale, self._nuisance = scale, nuisance * scale
        gram = (self._nuisance @ self._nuisance.T).astype(np.float64)
        self._factor: Any = cho_factor(gram + np.eye(len(gram)) * (1 + 1e-6 * gram.max()))

    def weights(self, differences: Matrix) -> Matrix:
        """By Woodbury's identity, which never builds a matrix of features x features."""
        scaled = differences * self._scale
        shares = cho_solve(self._factor, self._nuisance @ scaled.T).astype(np.float32)
        weights: Matrix = (scaled - shares.T @ self._nuisance) * self._scale
        return weights

    def squares(self, differences: Matrix) -> Matrix:
        squares: Matrix = (self.weights(differences) * differences).sum(axis=1)
        return squares


@dataclass(frozen=True)
class Discriminant:
    metric: Metric
    means: Matrix  # authors x features
    noise: Matrix  # the squared length of the sampling error in each mean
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
    ) -> "Discriminant":
        """The background's features are the first columns of `vectors`."""
        means = group_means(vectors, authors)
        centre = means.mean(axis=0)
        own = Scatter.of(vectors, authors, works)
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
            centre * np.exp(-(centre**2)),  # how square roots of counts move with a passage's length
        ]
        if has_drift:
            nuisance.append(
                own.drift * (suppression / (1 + _WORKS_LIKE_A_BACKGROUND / max(1, own.degrees))) ** 0.5
            )
        if background:
            shared = len(background.variance)
            variance[:shared] = (variance[:shared] + background.variance) / 2
            distinction[:shared] = background.distinction
            nuisance.append(np.pad(background.drift, ((0, 0), (0, len(centre) - shared))) * suppression**0.5)
        scale = emphasis * distinction ** (selectivity / 2) / (np.sqrt(variance) + _LEAST_SPREAD)
        metric = Metric(scale, np.vstack(nuisance, dtype=np.float32))

        noise = _noise(metric.squares(differences), authors)
        weights = metric.weights(means - centre)
        mixing = _mixing(weights @ (means - centre).T)
        offsets = (noise - noise.mean()) / len(means) - weights @ centre
        return cls(metric, means, noise, mixing @ weights, mixing @ offsets)

    def scores(self, vectors: csr_array | Matrix) -> Matrix:
        """About 1 at an author's own mean, and 0 amid all authors."""
        scores: Matrix = vectors @ self.weights.T + self.offsets
        return scores

    def distances(self, vectors: csr_array) -> Matrix:
        """Squared, from the mean of two or more passages to each author's, less the noise in both."""
        first, second = group_means(vectors, np.arange(vectors.shape[0]) % 2)
        products = self.metric.weights(first - self.means) * (second - self.means)
        distances: Matrix = products.sum(axis=1) - self.noise
        return distances


def _mixing(products: Matrix) -> Matrix:
    """Puts all authors' scores on one scale, and takes from each some of what a similar author explains."""
    count = len(products)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    correlations = products / np.outer(lengths, lengths)
    inverse = np.linalg.inv(correlations + _RIDGE * np.eye(count)) * (count / max(1, count - 1) + _RIDGE)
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
