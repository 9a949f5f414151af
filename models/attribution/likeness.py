"""How alike two texts are in style. Unlike a system's scores, this does not depend on the candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from fanstyle.models.invariant.background import SHIPPED, stored_background
from fanstyle.models.invariant.discriminant import Metric
from fanstyle.models.invariant.features import Matrix
from fanstyle.models.invariant.passages import Numbers, Passages
from fanstyle.models.invariant.scatter import Population, Scatter
from fanstyle.models.invariant.space import Space

_BATCH = 2000  # passages
_DRIFT_WEIGHT = 0.1


def passage_vectors(texts: Sequence[str]) -> csr_array:
    """A row for each passage, in the features of the shipped background."""
    reader, batches = stored_background(SHIPPED).reader, []
    for start in range(0, len(texts), _BATCH):
        cut = Passages.of(texts[start : start + _BATCH])
        lengths = np.bincount(cut.texts, cut.lengths).astype(np.intp)
        batches.append(reader.vectors(Passages(cut.types, cut.tokens, lengths, np.arange(len(lengths)))))
    return csr_array(vstack(batches))


@dataclass(frozen=True)
class Likeness:
    """Of some texts, each with each."""

    cosines: Matrix
    squares: Matrix  # of each text's distance from the centre of its kind
    passages: Numbers
    places: Matrix  # texts x kinds: from the centre of one kind to that of another is a distance of 1


@dataclass(frozen=True)
class StyleSpace:
    """A metric in which subject and kind of text count for little."""

    centres: Matrix  # of each kind of text, such as books and news
    scale: Matrix
    nuisance: Matrix

    @classmethod
    def of(cls, kinds: Sequence[Scatter]) -> "StyleSpace":
        """Each kind counts alike, however many authors it has."""
        populations = [kind.population for kind in kinds if kind.population]
        means = (
            np.mean([getattr(one, name) for one in populations], axis=0)
            for name in ("centre", "spread", "reliability")
        )
        drift = np.vstack([kind.drift for kind in kinds]) / len(kinds) ** 0.5
        mixed = replace(kinds[0], drift=drift, population=Population(0, *means))
        emphasis = stored_background(SHIPPED).reader.vocabulary.cosine_emphasis
        metric = Space(mixed, emphasis, _DRIFT_WEIGHT, selectivity=1).metric
        return cls(
            np.array([one.centre for one in populations]), metric.scale, metric.nuisance / metric.scale
        )

    @cached_property
    def _metric(self) -> Metric:
        return Metric(self.scale, self.nuisance)

    def likeness(self, vectors: csr_array, texts: Sequence[Numbers]) -> Likeness:
        """Each text is some rows of `vectors`."""
        sizes = np.array(list(map(len, texts)))
        shares = np.repeat(1 / sizes, sizes).astype(np.float32)
        means = csr_array(
            (shares, np.concatenate(texts), [0, *sizes.cumsum()]), (len(texts), vectors.shape[0])
        )
        centre = self.centres.mean(axis=0)
        apart, kinds = (means @ vectors).toarray() - centre, self.centres - centre
        # All that two texts share by being of one kind would pass for one author's style.
        weights = self._metric.weights(kinds)
        places = apart @ weights.T @ np.linalg.pinv(weights @ kinds.T, rcond=1e-4)
        apart -= places @ kinds
        products = self._metric.weights(apart) @ apart.T
        squares = np.maximum(products.diagonal(), 1e-9)
        return Likeness(products / np.sqrt(np.outer(squares, squares)), squares, sizes, places / 2**0.5)
