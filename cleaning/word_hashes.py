"""Words as arrays of hashes, for the note model and for fingerprints. The hashes never vary by machine."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.text.shingles import ODD_MULTIPLIER
from fanstyle.core.text.tokens import UNSPACED_CHARACTER

Hashes = NDArray[np.uint64]
Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

_SPACE, _LETTER, _UNSPACED, _SIGN = range(4)
_KEPT_POWERS = 1 << 18


class Words:
    """The words, signs and line ends of a text, in lower case. A Han or kana character is a word."""

    def __init__(self, text: str) -> None:
        written = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.intp)
        kinds, codes = (table.take(written, mode="clip") for table in _tables())
        joined = np.zeros(len(codes) + 2, bool)  # with a margin on each side
        joined[1:-1] = kinds == _LETTER
        joined[1:-1] |= (codes == ord("'")) & joined[:-2] & joined[2:]
        single = (kinds > _LETTER) & ~joined[1:-1]
        self.starts = np.flatnonzero(single | (joined[1:-1] & ~joined[:-2]))
        self.stops = np.flatnonzero(single | (joined[1:-1] & ~joined[2:])) + 1
        self.initials = codes[self.starts]
        self.is_word = kinds[self.starts] != _SIGN
        powers, self._inverses = _powers(len(codes)) if len(codes) > _KEPT_POWERS else _kept_powers()
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(codes * powers[: len(codes)], out=self._sums[1:])
        self.hashes = self.span_hashes(self.starts, self.stops)

    def span_hashes(self, starts: Positions, stops: Positions) -> Hashes:
        """A polynomial hash modulo 2^64, so that any span takes the same few steps."""
        return mix((self._sums[stops] - self._sums[starts]) * self._inverses[starts])


def mix(values: Hashes) -> Hashes:
    """Let every bit depend on all the others."""
    values = (values ^ (values >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return values ^ (values >> np.uint64(29))


@cache
def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """The kind and the lower case of each character up to U+FFFF, which stands for all that lie beyond."""

    def kind(character: str) -> int:
        if character.isalnum():
            return _UNSPACED if UNSPACED_CHARACTER.match(character) else _LETTER
        if character.isspace() and character != "\n":
            return _SPACE
        return _LETTER if unicodedata.category(character).startswith("M") else _SIGN

    characters = list(map(chr, range(0x10000)))
    lower = [ord(character.lower()[0]) for character in characters]
    return np.array(list(map(kind, characters)), np.uint8), np.array(lower, np.uint16)


def _powers(count: int) -> tuple[Hashes, Hashes]:
    """Of the multiplier, and of its inverse modulo 2^64."""
    inverse = pow(int(ODD_MULTIPLIER), -1, 2**64)
    return np.full(count, ODD_MULTIPLIER).cumprod(), np.full(count, inverse, np.uint64).cumprod()


@cache
def _kept_powers() -> tuple[Hashes, Hashes]:
    return _powers(_KEPT_POWERS)
