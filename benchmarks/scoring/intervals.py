"""95% intervals and p-values from a jackknife over authors, since texts of one author are not independent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import exp, fsum, log, sqrt
from statistics import fmean
from typing import Literal

from scipy.special import expit, stdtr, stdtrit

FEWEST_UNITS = 3
_TAIL = 0.025
_ROUNDING = 1e-9

Scale = Literal["percent", "difference", "positive"]


@dataclass(frozen=True)
class Estimate:
    """A mean over instances with its 95% interval, which takes three independent `groups` or more."""

    mean: float
    low: float | None
    high: float | None
    groups: int
    p: float | None = None  # of a difference, two-sided: under 0.05 just if the interval excludes 0
    # What the interval does not reach beyond, since it could not be left out.
    fixed_authors: tuple[str, ...] = ()
    are_instances_fixed: bool = False


@dataclass(frozen=True)
class Unit:
    """What an instance may have in common with others."""

    authors: frozenset[str]
    group: frozenset[str]  # instances of one group are left out together: its authors, or its own name


@dataclass(frozen=True)
class Measured:
    """One measure of one system. All three mappings are by instance."""

    values: dict[str, float]
    units: Mapping[str, Unit]
    chunks: Mapping[str, int]  # that were scored
    scale: Scale = "percent"
    # Where an author can be left out of an instance: by instance and author, the value without their texts.
    without: dict[str, dict[str, float]] = field(default_factory=dict)
    reach: float = 100  # how far from 0 a difference can lie

    def minus(self, other: Measured) -> Measured:
        """Paired, on the instances that both have."""
        values = {name: one - other.values[name] for name, one in self.values.items() if name in other.values}
        without = {
            name: {
                author: self._without(name, author) - other._without(name, author)
                for author in sorted({*self.without[name], *other.without[name]})
            }
            for name in values
            if name in self.without and name in other.without
        }
        reach = self.reach + other.reach if self.scale == "difference" else self.reach
        return Measured(values, self.units, self.chunks, "difference", without, reach)

    @property
    def mean(self) -> float:
        return fmean(self.values.values())

    @cached_property
    def estimate(self) -> Estimate:
        chunks = sum(self.chunks[name] for name in self.values)
        forth, back = _link(self.scale, chunks)
        centre = forth(self.mean)

        def shifts(means: Iterable[float]) -> list[float]:
            return [forth(mean) - centre for mean in means]

        by_group = shifts(self._means_without(self._groups))
        fixed: tuple[str, ...] = ()
        if self.without:
            by_author, by_cell = map(shifts, self._means_without_texts())
            variance, count = _two_way(by_author, by_group, by_cell)
        else:
            members, fixed = self._instances_by_author()
            by_author = shifts(self._means_without(members))
            variance, count = max(map(_variance, (by_author, by_group))), min(len(members), len(self._groups))
        if count < FEWEST_UNITS:
            return Estimate(self.mean, None, None, count)
        quantile, error = float(stdtrit(count - 1, 1 - _TAIL)), sqrt(variance)
        if error < _ROUNDING and self.scale != "positive":
            # Equal values on a few chunks are no certainty, so they are taken to be good to half a chunk.
            inward = 50 / chunks if self.mean < 50 else -50 / chunks
            error = abs(forth(self.mean + inward) - centre)
        low, high = self._bounded(back(centre - quantile * error), back(centre + quantile * error), chunks)
        p = float(2 * stdtr(count - 1, -abs(centre) / error)) if self.scale == "difference" else None
        is_alone = bool(self.without) and len(self._groups) < FEWEST_UNITS
        return Estimate(self.mean, low, high, count, p, fixed, is_alone)

    def _without(self, instance: str, author: str) -> float:
        return self.without[instance].get(author, self.values[instance])

    @cached_property
    def _groups(self) -> list[set[str]]:
        members = defaultdict(set)
        for name in self.values:
            members[self.units[name].group].add(name)
        return list(members.values())

    def _instances_by_author(self) -> tuple[list[frozenset[str]], tuple[str, ...]]:
        """Authors who always occur together count once. Those who are in every instance come second."""
        members = defaultdict(set)
        for name in self.values:
            for author in sorted(self.units[name].authors):
                members[author].add(name)
        everywhere = tuple(author for author, own in members.items() if len(own) == len(self.values))
        others = (frozenset(own) for own in members.values() if len(own) < len(self.values))
        return list(dict.fromkeys(others)), everywhere

    def _means_without(self, left_out: Iterable[Collection[str]]) -> list[float]:
        total, count = fsum(self.values.values()), len(self.values)
        return [
            (total - fsum(map(self.values.__getitem__, names))) / (count - len(names))
            for names in left_out
            if len(names) < count
        ]

    def _means_without_texts(self) -> tuple[list[float], list[float]]:
        """With each author's texts left out of all instances, and of one instance at a time."""
        shifts, mean = defaultdict(list), self.mean
        for name, values in self.without.items():
            for author, value in values.items():
                shifts[author].append((value - self.values[name]) / len(self.values))
        by_author = [mean + sum(own) for own in shifts.values()]
        return by_author, [mean + shift for own in shifts.values() for shift in own]

    def _bounded(self, low: float, high: float, chunks: int) -> tuple[float, float]:
        """A perfect score is no surer than so many independent chunks make it (Clopper and Pearson)."""
        if self.scale == "difference":
            return max(low, -self.reach), min(high, self.reach)
        if self.scale == "positive":
            return low, high
        perfect = 100 * _TAIL ** (1 / chunks)
        if self.mean > 100 - _ROUNDING:
            return min(low, perfect), 100.0
        return (0.0, max(high, 100 - perfect)) if self.mean < _ROUNDING else (low, high)


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, in the same order."""
    corrected, floor = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[place] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[place]))
    return corrected


def _link(scale: Scale, chunks: int) -> tuple[Callable[[float], float], Callable[[float], float]]:
    """To a scale without ends, on which a symmetric interval holds its level, and back."""
    if scale == "difference":
        return float, float
    if scale == "positive":
        return lambda value: log(max(value, _ROUNDING)), lambda value: exp(min(value, 100))
    margin = 0.5 / max(chunks, 2)

    def forth(percent: float) -> float:
        is_inside = _ROUNDING < percent < 100 - _ROUNDING
        share = percent / 100 if is_inside else margin if percent < 50 else 1 - margin
        return log(share / (1 - share))

    return forth, lambda value: 100 * float(expit(value))


def _variance(shifts: Sequence[float]) -> float:
    return (len(shifts) - 1) * fsum([shift**2 for shift in shifts]) / len(shifts) if shifts else 0.0


def _two_way(by_author: list[float], by_group: list[float], by_cell: list[float]) -> tuple[float, int]:
    """The variance and the number of units where authors and instances are crossed, as in folds.

    Both add to the variance, less what was counted twice (Cameron, Gelbach and Miller 2011).
    """
    authors, groups = _variance(by_author), _variance(by_group)
    if len(by_group) < FEWEST_UNITS:
        return authors, len(by_author)
    if len(by_author) < FEWEST_UNITS:
        return groups, len(by_group)
    return max(authors, groups, authors + groups - _variance(by_cell)), min(len(by_author), len(by_group))
