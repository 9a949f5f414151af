"""Words as arrays of hashes, for the note model and for fingerprints. The hashes never vary by machine."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.text.characters import Characters, CharacterTable
from fanstyle.core.text.shingles import ODD_MULTIPLIER
from fanstyle.core.text.tokens import UNSPACED_CHARACTER

Hashes = NDArray[np.uint64]
Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

_SPACE, _LETTER, _UNSPACED, _SIGN = range(4)
_LAST = "\uffff"  # it stands for all characters beyond it
_KEPT_POWERS = 1 << 20
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


class Words:
    """The words, signs and line ends of a text, in lower case. A Han or kana character is a word."""

    def __init__(self, text: str) -> None:
        characters = Characters(text)
        is_letter, kinds = _letters(characters)
        codes = characters.ascii + characters.is_between("A", "Z").view(np.uint8) * np.uint8(32)
        is_space = characters.is_ascii_space() & (characters.ascii != ord("\n"))
        is_word = is_letter.copy()
        if len(others := characters.others):
            codes = codes.astype(np.uint16)
            codes[others], is_space[others] = _LOWER.of_others(characters), kinds == _SPACE
            is_word[others] |= kinds == _UNSPACED
        joined = np.zeros(len(codes) + 2, bool)  # with a margin on each side
        joined[1:-1] = _with_apostrophes(is_letter, characters)
        single = ~(is_space | joined[1:-1])
        self.starts = (single | (joined[1:-1] > joined[:-2])).nonzero()[0]
        self.stops = (single | (joined[1:-1] > joined[2:])).nonzero()[0] + 1
        self.initials = codes.take(self.starts)
        self.is_word = is_word.take(self.starts)
        powers, self._inverses = _powers(len(codes))
        self._sums = np.empty(len(codes) + 1, np.uint64)
        self._sums[0] = 0
        np.multiply(codes, powers[: len(codes)], out=self._sums[1:])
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
    characters = Characters(f" {text}{' ' * 8}")
    (is_letter, kinds), letters = _letters(characters), characters.ascii_lower
    joined = _with_apostrophes(is_letter, characters)
    before = (joined[1:] != joined[:-1]).nonzero()[0]
    starts, stops = before[::2] + 1, before[1::2] + 1
    if len(characters.others):
        lower = _LOWER.of_others(characters)
        letters[characters.others] = np.where(lower < 128, lower, lower % 127 + 128)
        if len(single := characters.others[kinds == _UNSPACED]):
            starts, stops = np.sort(np.append(starts, single)), np.sort(np.append(stops, single + 1))
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))  # the bytes from each position on
    lengths = stops - starts
    hashes = eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    long = (lengths > 8).nonzero()[0]
    hashes[long] += mix(eights[stops[long] - 8]) * lengths[long].astype(np.uint64)
    return mix(hashes)


def _letters(characters: Characters) -> tuple[Mask, NDArray[np.int32]]:
    """Which are letters, digits or marks; and the kinds of those beyond ASCII."""
    is_letter, kinds = (
        characters.is_ascii_letter() | characters.is_between("0", "9"),
        _KINDS.of_others(characters),
    )
    is_letter[characters.others] = kinds == _LETTER
    return is_letter, kinds


def _with_apostrophes(is_letter: Mask, characters: Characters) -> Mask:
    is_letter[1:-1] |= (characters.ascii[1:-1] == ord("'")) & is_letter[:-2] & is_letter[2:]
    return is_letter


def _kind(character: str) -> int:
    if character > _LAST:
        return _SIGN
    if character.isalnum():
        return _UNSPACED if UNSPACED_CHARACTER.match(character) else _LETTER
    if character.isspace():
        return _SPACE
    return _LETTER if unicodedata.category(character).startswith("M") else _SIGN


_KINDS = CharacterTable(_kind)
_LOWER = CharacterTable(lambda character: ord(min(character, _LAST).lower()[0]))


def _powers(count: int) -> tuple[Hashes, Hashes]:
    """At least so many, of the multiplier and of its inverse modulo 2^64."""
    return _kept_powers(1 << count.bit_length()) if count < _KEPT_POWERS else _fresh_powers(count)


def _fresh_powers(count: int) -> tuple[Hashes, Hashes]:
    inverse = pow(int(ODD_MULTIPLIER), -1, 2**64)
    return np.full(count, ODD_MULTIPLIER).cumprod(), np.full(count, inverse, np.uint64).cumprod()


_kept_powers = cache(_fresh_powers)
