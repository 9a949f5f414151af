"""Uncertainty from resampling whole groups, since instances with the same authors are not independent."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

ENOUGH_GROUPS = 10
_FEWEST_GROUPS = 3
_DRAWS = 10_000


@dataclass(frozen=True)
class Estimate:
    """A mean over instances with its 95% interval, which takes three groups or more."""

    mean: float
    low: float | None
    high: float | None
    groups: int


def estimate(values: Mapping[str, float], groups: Mapping[str, Hashable]) -> Estimate:
    """Both are by instance. The bootstrap's percentiles are widened for few groups (Hesterberg 2015)."""
    sums, sizes = _by_group(values, groups)
    mean, count = float(sums.sum() / sizes.sum()), len(sums)
    if count < _FEWEST_GROUPS:
        return Estimate(mean, None, None, count)
    drawn = np.random.default_rng(0).integers(count, size=(_DRAWS, count))
    tail = ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025))
    low, high = np.quantile(sums[drawn].sum(1) / sizes[drawn].sum(1), [tail, 1 - tail])
    return Estimate(mean, float(low), float(high), count)


def paired_p(differences: Mapping[str, float], groups: Mapping[str, Hashable]) -> float:
    """Two-sided: how often flipping the signs of whole groups gives a mean as far from 0."""
    sums, _ = _by_group(differences, groups)
    if 2 ** len(sums) <= 2 * _DRAWS:
        signs = np.array(list(product((1, -1), repeat=len(sums))))
    else:
        signs = np.random.default_rng(0).choice((1, -1), (_DRAWS, len(sums)))
        signs[0] = 1
    return float(np.mean(abs(signs @ sums) >= abs(sums.sum()) - 1e-9))


def _by_group(values: Mapping[str, float], groups: Mapping[str, Hashable]) -> NDArray[np.float64]:
    """Each group's sum, and its number of instances."""
    members = defaultdict(list)
    for instance in sorted(values):
        members[groups[instance]].append(values[instance])
    return np.array([(sum(group), len(group)) for group in members.values()]).T
