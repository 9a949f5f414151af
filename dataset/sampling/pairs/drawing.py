"""Divides the authors between training and test, and draws their pairs. It reads no text.

All of it works on arrays, since a corpus has millions of stories.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fanstyle.dataset.sampling.pairs.kinds import KINDS, Kind, Numbers

# An array of pairs has the shape (pairs, 2, 2): each side is a story's place and a chunk's number.
Pairs = dict[Kind, Numbers]
STORY, CHUNK = 0, 1

_DRAWS_PER_PAIR = 3  # some draws repeat a pair, or are not of their kind
_SPARE_SHARE = 1.25  # some pairs turn out to repeat other text
# Among few authors it matters who lands on which side, so several divisions are compared.
_FEW_AUTHORS, _COMPARED_DIVISIONS, _MOST_DIVISIONS = 200, 16, 100


@dataclass(frozen=True)
class Stories:
    """Those with a chunk or more, ordered by author and fandom. Both are numbered from 0."""

    authors: Numbers
    fandoms: Numbers
    chunks: Numbers
    namesakes: Numbers  # the `fandom_pairs` that share a title, in both orders


def fandom_pairs(one: Numbers, other: Numbers) -> Numbers:
    return one << 32 | other


def draw_pairs(stories: Stories, pairs: int, seed: int) -> dict[str, Pairs] | None:
    """For each split, the pairs that `balanced` chooses from, with some to spare.

    None if no division was found that leaves every kind of pair on both sides.
    """
    rng = np.random.default_rng(seed)
    cells = _Cells.of(stories)
    best, best_fill = None, 0.0
    for attempt in range(1, _MOST_DIVISIONS + 1):
        is_tested = _divide_authors(cells, rng)[cells.authors]
        trained, tested = cells.among(~is_tested), cells.among(is_tested)
        drawn, fill = {}, 1.0
        for split, kinds in KINDS.items():
            side, each = trained if split == "train" else tested, pairs // len(kinds)
            drawn[split] = {kind: _draw(stories, side, kind, each, rng) for kind in kinds}
            fill = min(fill, _fair_number(stories, drawn[split], each) / each)
            if fill <= best_fill:
                break
        else:
            best, best_fill = drawn, fill
        is_settled = attempt >= _COMPARED_DIVISIONS or stories.authors[-1] >= _FEW_AUTHORS
        if best_fill == 1 or (best and is_settled):
            break
    return best


def balanced(stories: Stories, drawn: Pairs, pairs: int) -> Numbers:
    """Up to so many of a split's pairs: equally many of each kind, with no author above their share."""
    each = _fair_number(stories, drawn, pairs // len(drawn))
    return np.concatenate([own[:each] for own in drawn.values()])


def lacking_kind(stories: Stories) -> Kind | None:
    """A kind of pair that fewer than four authors can supply, two for training and two for the test."""
    cells = _Cells.of(stories)
    return next((kind for kind in KINDS["train"] if len(_runs(cells.authors[cells.able(kind)])[0]) < 4), None)


@dataclass(frozen=True)
class _Cells:
    """Ordered by author, each as a stretch of the stories."""

    authors: Numbers
    fandoms: Numbers
    starts: Numbers
    lengths: Numbers

    @classmethod
    def of(cls, stories: Stories) -> "_Cells":
        starts, lengths = _runs(stories.authors << 32 | stories.fandoms)
        return cls(stories.authors[starts], stories.fandoms[starts], starts, lengths)

    def among(self, chosen: NDArray[np.bool_]) -> "_Cells":
        return _Cells(self.authors[chosen], self.fandoms[chosen], self.starts[chosen], self.lengths[chosen])

    def able(self, kind: Kind) -> Numbers:
        """The places of those that can supply the first text of such a pair."""
        if kind.is_one_author and kind.is_one_fandom:
            return np.flatnonzero(self.lengths > 1)
        if kind.is_one_author or kind.is_one_fandom:
            shared = self.authors if kind.is_one_author else self.fandoms
            return np.flatnonzero(np.bincount(shared)[shared] > 1)
        return np.arange(len(self.authors))


def _divide_authors(cells: _Cells, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Whether each is tested: half of those who cross fandoms, of those who stay in one, and so on."""
    crosses = np.bincount(cells.authors) > 1
    repeats = np.bincount(cells.authors, cells.lengths > 1) > 0
    shuffled = rng.permutation(len(crosses))
    strata = (2 * crosses + (repeats == crosses)).astype(np.int8)
    is_tested = np.zeros(len(crosses), bool)
    is_tested[shuffled[np.argsort(strata[shuffled], kind="stable")][rng.integers(2) :: 2]] = True
    return is_tested


def _draw(stories: Stories, cells: _Cells, kind: Kind, pairs: int, rng: np.random.Generator) -> Numbers:
    """Distinct pairs, ordered so that every prefix is spread evenly over the authors."""
    if not len(able := cells.able(kind)):
        return np.zeros((0, 2, 2), np.int64)
    starts, lengths = _runs(cells.authors[able])
    in_turn = np.resize(rng.permutation(len(starts)), _DRAWS_PER_PAIR * pairs + 100)
    first = able[starts[in_turn] + rng.integers(lengths[in_turn])]
    both = np.stack([first, _second_cells(cells, first, kind, rng)], axis=1)
    places = cells.starts[both] + rng.integers(cells.lengths[both])
    if kind.is_one_author and kind.is_one_fandom:
        places[:, 1] = _another(places[:, 0], cells.starts[first], cells.lengths[first], rng)
    authors, fandoms = cells.authors[both], cells.fandoms[both]
    places = places[
        ((authors[:, 0] == authors[:, 1]) == kind.is_one_author)
        & ((fandoms[:, 0] == fandoms[:, 1]) == kind.is_one_fandom)
        & ~np.isin(fandom_pairs(fandoms[:, 0], fandoms[:, 1]), stories.namesakes)
    ]
    drawn = _distinct(np.stack([places, rng.integers(stories.chunks[places])], axis=2))
    turns = _turns(stories, drawn, kind).max(axis=1)
    return drawn[np.argsort(turns, kind="stable")[: int(_SPARE_SHARE * pairs) + 10]]


def _second_cells(cells: _Cells, first: Numbers, kind: Kind, rng: np.random.Generator) -> Numbers:
    if kind.is_one_author and kind.is_one_fandom:
        return first
    if not (kind.is_one_author or kind.is_one_fandom):
        # As the first are drawn, so that one text alone says nothing about its pair.
        return rng.permutation(first)
    shared = cells.authors if kind.is_one_author else cells.fandoms
    order, lengths = _order(shared), np.bincount(shared)
    place_of = np.empty_like(order)
    place_of[order] = np.arange(len(order))
    starts = np.cumsum(lengths) - lengths
    return order[_another(place_of[first], starts[shared[first]], lengths[shared[first]], rng)]


def _another(places: Numbers, starts: Numbers, lengths: Numbers, rng: np.random.Generator) -> Numbers:
    """For each place, another in its stretch."""
    offsets: Numbers = np.mod(places - starts + rng.integers(1, lengths), lengths, dtype=np.int64)
    return starts + offsets


def _distinct(pairs: Numbers) -> Numbers:
    """Without those that repeat an earlier one, in either order."""
    sides = np.sort(pairs[:, :, STORY] << 32 | pairs[:, :, CHUNK], axis=1)
    order = np.lexsort(sides.T)
    is_repeated = (np.diff(sides[order], axis=0) == 0).all(axis=1)
    return np.delete(pairs, order[1:][is_repeated], axis=0)


def _turns(stories: Stories, pairs: Numbers, kind: Kind) -> Numbers:
    """For each author of each pair, how many earlier pairs they are in."""
    authors = stories.authors[pairs[:, : 1 if kind.is_one_author else 2, STORY]]
    order = _order(authors.ravel())
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order)) - np.repeat(*_runs(authors.ravel()[order]))
    return turns.reshape(authors.shape)


def _fair_number(stories: Stories, drawn: Pairs, most: int) -> int:
    """How many of each kind to take from the front: with several authors, and none above their share."""
    most = min(most, *map(len, drawn.values()))
    numbers, is_fair = np.arange(1, most + 1), np.ones(most, bool)
    for kind, pairs in drawn.items():
        turns = _turns(stories, pairs[:most], kind)
        authors, busiest = np.cumsum((turns == 0).sum(axis=1)), 1 + np.maximum.accumulate(turns.max(axis=1))
        is_fair &= (authors > 1) & (busiest <= kind.most_of_author(numbers, authors))
    return int(numbers[is_fair].max(initial=0))


def _order(values: Numbers) -> Numbers:
    """A stable argsort, several times as fast."""
    return np.sort(values << 32 | np.arange(len(values))) & 0xFFFFFFFF


def _runs(values: Numbers) -> tuple[Numbers, Numbers]:
    """Where each run of equal values starts, and how long it is."""
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    return starts, np.diff(starts, append=len(values))
