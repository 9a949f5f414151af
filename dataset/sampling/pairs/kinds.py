"""The four kinds of pair, which split holds which, and how many of them one author may be in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_LEAST_SHARE = 0.05


class Kind(NamedTuple):
    is_one_author: bool
    is_one_fandom: bool

    def __str__(self) -> str:
        authors = "one author" if self.is_one_author else "two authors"
        return f"by {authors} in {'one fandom' if self.is_one_fandom else 'two fandoms'}"

    def most_of_author(self, pairs: Numbers | int, authors: Numbers | int) -> Numbers:
        """Of so many pairs of this kind by so many authors: a twentieth, or more where authors are few.

        That is then one and a half times an even share, or twice it for pairs by two authors.
        """
        share = np.maximum(_LEAST_SHARE, (1.5 if self.is_one_author else 4) / authors)
        most: Numbers = np.ceil(share * pairs).astype(np.int64)
        return most


_NORMAL, _SWAPPED = (Kind(True, True), Kind(False, False)), (Kind(True, False), Kind(False, True))
KINDS = {"train": _NORMAL + _SWAPPED, "test": _NORMAL, "test_swapped": _SWAPPED}  # equally many of each
