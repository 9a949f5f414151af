"""Hashes of a text's runs of words. Stored sketches and models hold them, so they must never change."""

import re
import zlib
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.text.tokens import MARK

_WORD = re.compile(rf"[\u3040-\u9fff]|(?:[^\W\u3040-\u9fff]++|{MARK})+")
_ASCII_WORDS = bytes(code if _WORD.match(chr(code)) else ord(" ") for code in range(256))
ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

Integer = TypeVar("Integer", bound=np.integer)


def shingles_of(text: str, length: int) -> NDArray[np.uint64]:
    """Without regard to case and punctuation. A text of fewer than `length` words has none."""
    if text.isascii():
        words = text.lower().encode().translate(_ASCII_WORDS).split()
    else:
        words = " ".join(_WORD.findall(text.lower())).encode().split()
    return rolling_hashes(np.fromiter(map(zlib.crc32, words), np.uint64, len(words)), length) * ODD_MULTIPLIER


def rolling_hashes(hashes: NDArray[np.uint64], length: int) -> NDArray[np.uint64]:
    """A polynomial hash for each run of `length` neighbours."""
    count = max(0, len(hashes) - length + 1)
    combined = hashes[:count]
    for offset in range(1, length):
        combined = combined * ODD_MULTIPLIER + hashes[offset : offset + count]
    return combined


def distinct(hashes: NDArray[Integer]) -> NDArray[Integer]:
    """In order of size. `np.unique` takes several times as long."""
    ordered = np.sort(hashes)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
