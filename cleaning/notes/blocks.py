"""Runs of neighbouring paragraphs, such as those that the boundaries take for a note."""

import numpy as np

from fanstyle.cleaning.notes.edges import View
from fanstyle.cleaning.word_hashes import Floats, Mask


class Blocks:
    """The runs of chosen paragraphs in a view. None goes on past a chapter's end, or past one of `cuts`."""

    def __init__(self, view: View, chosen: Mask, cuts: Mask | bool = False) -> None:
        self.view, self.chosen = view, chosen
        opens = view.opens_chapter | cuts
        opens[1:] |= ~chosen[:-1]
        self._members = chosen.nonzero()[0]
        self._firsts = opens[self._members].nonzero()[0]
        self.sizes = np.append(self._firsts[1:], len(self._members))[: len(self._firsts)] - self._firsts
        self.starts = self._members[self._firsts]
        self.stops = self.starts + self.sizes
        self.owners = view.owners[self.starts]  # the chapter of each

    @property
    def is_set_apart(self) -> Mask:
        """Whether a separator or a heading divides each from the rest of its chapter."""
        follows_mark = np.append(self.view.follows_mark, False)
        found: Mask = follows_mark[self.starts] | follows_mark[self.stops]
        return found

    def slices(self, among: Mask | slice = slice(None)) -> list[slice]:
        return list(map(slice, self.starts[among].tolist(), self.stops[among].tolist()))

    def sum(self, values: Floats | Mask) -> Floats:
        """For each block, from a value for each paragraph, or from rows of such."""
        return np.add.reduceat(values[..., self._members], self._firsts, -1, float)

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values[..., self._members], self._firsts, -1)

    def paragraphs_of(self, blocks: Mask) -> Mask:
        found = np.zeros_like(self.chosen)
        found[self._members] = blocks.repeat(self.sizes)
        return found


def runs_of(mask: Mask) -> list[slice]:
    padded = np.concatenate([[False], mask, [False]])
    changes = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(map(slice, changes[::2], changes[1::2]))
