"""How features vary within a work, between one author's works, and between authors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from fanstyle.models.invariant.features import Matrix, group_means
from fanstyle.models.invariant.passages import Numbers, numbered_in_turn

LEAST_DEVIATION = 0.1  # added to every feature's, or the rarest would count most

_DIRECTIONS, _WORKS_AT_ONCE = 128, 1000
# With so many authors a corpus counts as much as the shipped background. A few show where it lies, but it
# takes many to show which features are reliable.
_AUTHORS_FOR_PLACE, _AUTHORS_FOR_TRUST = 2, 50


@dataclass(frozen=True)
class Sums:
    """Over some authors. Those of different authors add up, and their drifts stack."""

    authors: int
    works: int
    total: Matrix  # of works' means
    squares: Matrix  # of works' mean squares
    author_total: Matrix
    author_squares: Matrix
    within: Matrix  # of each author's variance of passages
    drift_squares: Matrix
    products: Matrix  # of the means of two different cells of one author
    product_total: Matrix  # of cells' means, weighted as in `products`
    pairs: float
    drift: Matrix  # the main directions in which works differ from their author's mean

    @classmethod
    def of(
        cls, vectors: csr_array, authors: Numbers, works: Numbers, cells: Numbers, directions: int
    ) -> "Sums":
        """A cell is an author's fandom, or a work. No work or cell has two authors."""
        authors, works, cells = (np.unique(one, return_inverse=True)[1] for one in (authors, works, cells))
        of_works, writers = group_means(vectors, works), _owners(works, authors)
        of_authors, work_counts = group_means(of_works, writers), np.bincount(writers)
        shares = (1 / np.bincount(works)[works] / work_counts[authors]).astype(np.float32)
        mean_squares = (_summing(authors, shares) @ vectors.power(2)).toarray()
        within = np.maximum(mean_squares - of_authors**2, 0).sum(axis=0)
        drift = (of_works - of_authors[writers])[work_counts[writers] > 1]

        of_cells, owners = group_means(vectors, cells), _owners(cells, authors)
        sizes = np.bincount(cells)
        trust = (sizes / (sizes + 2)).astype(np.float32)
        totals = np.bincount(owners, trust).astype(np.float32)
        products = (1 / totals) @ (_summing(owners, trust) @ of_cells) ** 2
        partners = trust * (1 - trust / totals[owners])  # 0 for an author's only cell
        return cls(
            authors=len(of_authors),
            works=len(of_works),
            total=of_works.sum(axis=0),
            squares=work_counts.astype(np.float32) @ mean_squares,
            author_total=of_authors.sum(axis=0),
            author_squares=(of_authors**2).sum(axis=0),
            within=within,
            drift_squares=np.einsum("ij,ij->j", drift, drift),
            products=products - (trust**2 / totals[owners]) @ of_cells**2,
            product_total=partners @ of_cells,
            pairs=float(partners.sum()),
            drift=_largest(drift, within / len(of_authors), directions),
        )

    @classmethod
    def added(cls, parts: Sequence["Sums"]) -> "Sums":
        names = [field.name for field in fields(cls) if field.name != "drift"]
        sums: dict[str, Any] = {name: sum(getattr(part, name) for part in parts) for name in names}
        return cls(**sums, drift=np.vstack([part.drift for part in parts]))


@dataclass(frozen=True)
class Population:
    """Where writers lie, and in which features each stays true to their own place."""

    authors: int
    centre: Matrix
    spread: Matrix  # the variance of passages about the centre
    reliability: Matrix  # the covariance of an author's means in two cells, over the spread

    @property
    def sureness(self) -> float:
        """How well so many authors show the centre, from 0 to 1."""
        return self.authors / (self.authors + _AUTHORS_FOR_PLACE)


@dataclass(frozen=True)
class Scatter:
    variance: Matrix  # of passages about their author's mean
    drift: Matrix  # directions x features; `drift.T @ drift` is the covariance of an author's works
    distinction: Matrix  # variance between authors over that between an author's works; 1 if unknown
    degrees: int  # of freedom in `drift`: works less authors
    population: Population | None  # a file of the first format has none

    @classmethod
    def of(cls, vectors: csr_array, authors: Numbers, works: Numbers, cells: Numbers) -> "Scatter":
        """Many works are taken a group of authors at a time, so the cost grows only with their number."""
        count = min(-(-len(np.unique(works)) // _WORKS_AT_ONCE), authors.max() + 1)
        directions = min(_DIRECTIONS, max(8, 2 * _DIRECTIONS // count))
        turns = numbered_in_turn(authors.tolist())
        groups = (np.flatnonzero(turns % count == group) for group in range(count))
        parts = [Sums.of(vectors[at], authors[at], works[at], cells[at], directions) for at in groups]
        return cls.from_sums(Sums.added(parts))

    @classmethod
    def from_sums(cls, sums: Sums) -> "Scatter":
        # NumPy's annotations take a quotient for float64, though it stays float32.
        centre, variance = cast(Matrix, sums.total / sums.works), cast(Matrix, sums.within / sums.authors)
        spread = np.maximum(sums.squares / sums.works - centre**2, 0)
        reliability, distinction = np.zeros_like(centre), np.ones_like(centre)
        if sums.pairs:
            covariance = (sums.products - 2 * centre * sums.product_total) / sums.pairs + centre**2
            reliability = cast(Matrix, covariance / (spread + 0.05))
        degrees = sums.works - sums.authors
        if degrees and sums.authors > 2 and len(centre):
            between = np.maximum(sums.author_squares - sums.author_total**2 / sums.authors, 0)
            floor = 0.02 * variance + 1e-4
            ratios = np.log((between / (sums.authors - 1) + floor) / (sums.drift_squares / degrees + floor))
            trust = 1 - 2 / sums.authors  # few authors say little
            distinction = np.exp((ratios - ratios.mean()) * trust)
        population = Population(sums.authors, centre, spread, reliability)
        return cls(variance, sums.drift / max(1, degrees) ** 0.5, distinction, degrees, population)

    def joined(self, shipped: "Scatter") -> "Scatter":
        """A corpus's own with the shipped one, whose features are the first of its own."""
        own, other = self.population, shipped.population
        assert own and other
        near = own.sureness
        sure = own.authors / (own.authors + _AUTHORS_FOR_TRUST)
        further = len(self.variance) - len(shipped.variance)
        return Scatter(
            _mixed(self.variance, shipped.variance, near),
            np.vstack([self.drift, np.pad(shipped.drift * (1 - sure), ((0, 0), (0, further)))]),
            np.exp(_mixed(np.log(self.distinction), np.log(shipped.distinction), sure)),
            self.degrees + shipped.degrees,
            Population(
                own.authors + other.authors,
                _mixed(own.centre, other.centre, near),
                _mixed(own.spread, other.spread, near),
                _mixed(own.reliability, other.reliability, sure),
            ),
        )


def _mixed(own: Matrix, other: Matrix, share: float) -> Matrix:
    return np.concatenate([share * own[: len(other)] + (1 - share) * other, own[len(other) :]])


def _owners(groups: Numbers, authors: Numbers) -> Numbers:
    owners = np.zeros(groups.max() + 1, np.intp)
    owners[groups] = authors
    return owners


def _summing(groups: Numbers, weights: Matrix) -> csr_array:
    return csr_array((weights, (groups.astype(np.int32), np.arange(len(groups), dtype=np.int32))))


def _largest(drift: Matrix, variance: Matrix, count: int) -> Matrix:
    """The principal directions, with each feature in units of its own deviation."""
    if len(drift) <= count:
        return drift
    scaled = drift / (np.sqrt(variance) + LEAST_DEVIATION)
    _, mixtures = np.linalg.eigh(scaled @ scaled.T)
    largest: Matrix = np.ascontiguousarray(mixtures[:, -count:].T) @ drift
    return largest
