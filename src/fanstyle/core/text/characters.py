"""A text as arrays over its characters. Arithmetic sorts those of ASCII, and a table the few others."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.unsignedinteger[Any]]
Mask = NDArray[np.bool_]

_NOT_ASCII = 0x80
_LOWER_CASE = 0x20  # the bit that tells "a" from "A"; digits and the apostrophe have it too


class Characters:
    def __init__(self, text: str) -> None:
        if text.isascii():
            self.codes: Codes = np.frombuffer(text.encode(), np.uint8)
            self.others = np.empty(0, np.intp)
        else:
            self.codes = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
            if len(self.codes) > len(text):  # some take two units, as emoji do
                self.codes = np.array([text]).view(np.uint32)
            self.others = (self.codes >= _NOT_ASCII).nonzero()[0]  # the positions of those beyond ASCII

    @cached_property
    def ascii(self) -> NDArray[np.uint8]:
        """A byte for each, which is 128 for all that lie beyond ASCII."""
        narrow = self.codes.astype(np.uint8, copy=False)
        if len(self.others):
            narrow[self.others] = _NOT_ASCII
        return narrow

    @cached_property
    def ascii_lower(self) -> NDArray[np.uint8]:
        """Right for letters, digits and the apostrophe only."""
        return self.ascii | np.uint8(_LOWER_CASE)

    def is_between(self, first: str, last: str) -> Mask:
        """Of two ASCII characters. What lies below the first wraps around to a high number."""
        return self.ascii - ord(first) <= ord(last) - ord(first)

    def is_ascii_letter(self) -> Mask:
        return self.ascii_lower - ord("a") <= ord("z") - ord("a")

    def is_ascii_space(self) -> Mask:
        return self.is_between("\t", "\r") | self.is_between("\x1c", " ")

    def at(self, positions: NDArray[np.intp]) -> str:
        return self.codes.take(positions).astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


class CharacterTable:
    """A number for each character, worked out when it is first met. All of Unicode would take a second."""

    def __init__(self, number_of: Callable[[str], int]) -> None:
        self._number_of = number_of
        self._successors = np.zeros(0x110000, np.int32)  # 0 for a character that was not yet met

    def of_others(self, characters: Characters) -> NDArray[np.int32]:
        """For those beyond ASCII."""
        codes = characters.codes.take(characters.others)
        found = self._successors.take(codes)
        if np.count_nonzero(found) < len(found):
            for code in set(codes[found == 0].tolist()):
                self._successors[code] = self._number_of(chr(code)) + 1
            found = self._successors.take(codes)
        return found - 1


def beyond_ascii(text: str) -> str:
    """Its other characters, in order. An array finds them far sooner than a pattern or a set does."""
    if text.isascii():
        return ""
    characters = Characters(text)
    return characters.at(characters.others)
