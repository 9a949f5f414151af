"""Words as arrays of hashes, for the note model and for fingerprints. The hashes never vary by machine."""

import unicodedata
from functools import cache
from typing import Any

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
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


class Words:
    """The words, signs and line ends of a text, in lower case. A Han or kana character is a word."""

    def __init__(self, text: str) -> None:
        kinds, codes = _characters(text)
        joined = np.zeros(len(codes) + 2, bool)  # with a margin on each side
        joined[1:-1] = kinds == _LETTER
        joined[1:-1] |= (codes == ord("'")) & joined[:-2] & joined[2:]
        single = (kinds > _LETTER) & ~joined[1:-1]
        self.starts = (single | (joined[1:-1] > joined[:-2])).nonzero()[0]
        self.stops = (single | (joined[1:-1] > joined[2:])).nonzero()[0] + 1
        self.initials = codes.take(self.starts)
        self.is_word = kinds.take(self.starts) != _SIGN
        powers, self._inverses = _powers(len(codes)) if len(codes) > _KEPT_POWERS else _kept_powers()
        self._sums = np.empty(len(codes) + 1, np.uint64)
        self._sums[0], self._sums[1:] = 0, codes
        self._sums[1:] *= powers[: len(codes)]
        self._sums.cumsum(out=self._sums)
        self.hashes = self.span_hashes(self.starts, self.stops)

    def span_hashes(self, starts: Positions, stops: Positions) -> Hashes:
        """A polynomial hash modulo 2^64, so that any span takes the same few steps."""
        return mix((self._sums.take(stops) - self._sums.take(starts)) * self._inverses.take(starts))


def mix(values: Hashes) -> Hashes:
    """Let every bit depend on all the others."""
    mixed = values >> np.uint64(31)
    mixed ^= values
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(29)
    return mixed


def word_hashes(text: str) -> Hashes:
    """A hash for each word alone, several times as fast as `Words`. It reads at most 16 letters of a word."""
    kinds, codes = _characters(f" {text}{' ' * 8}")
    letters = (
        codes if codes.itemsize == 1 else np.where(codes < 128, codes, codes % 127 + 128).astype(np.uint8)
    )
    joined = kinds == _LETTER
    joined[1:-1] |= (letters[1:-1] == ord("'")) & joined[:-2] & joined[2:]
    ends = (joined[1:] != joined[:-1]).nonzero()[0] + 1
    starts, stops = ends[::2], ends[1::2]
    if len(single := (kinds == _UNSPACED).nonzero()[0]):
        starts, stops = np.sort(np.append(starts, single)), np.sort(np.append(stops, single + 1))
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))  # the bytes from each position on
    lengths = stops - starts
    hashes = eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    long = (lengths > 8).nonzero()[0]
    hashes[long] += mix(eights[stops[long] - 8]) * lengths[long].astype(np.uint64)
    return mix(hashes)


def _characters(text: str) -> tuple[NDArray[np.uint8], NDArray[np.unsignedinteger[Any]]]:
    """The kind and the lower case of each."""
    kinds, lower = _tables()
    if text.isascii():
        encoded = text.encode()
        return np.frombuffer(encoded.translate(kinds[:256].data), np.uint8), np.frombuffer(
            encoded.lower(), np.uint8
        )
    written = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.intp)
    return kinds.take(written, mode="clip"), lower.take(written, mode="clip")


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
