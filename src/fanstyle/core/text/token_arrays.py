"""The tokens of a long text. Arrays find them many times as fast as `TOKEN` does."""

import re

import numpy as np

from fanstyle.core.text.characters import Characters, CharacterTable, Mask
from fanstyle.core.text.tokens import UNSPACED_CHARACTER, is_mark

_SIGN, _LETTER, _DIGIT, _APOSTROPHE, _SPACE, _UNSPACED, _MARK = range(7)


class TokenArrays:
    def __init__(self, text: str) -> None:
        self._characters = characters = Characters(text)
        self._kinds = _KINDS.of_others(characters)
        self._highest = self._kinds.max() if len(self._kinds) else _SIGN
        self._is_filled = ~self._joined(characters.is_ascii_space(), _SPACE)

    @property
    def has_marks(self) -> bool:
        """A mark's or a joiner's part depends on what precedes it, so only the pattern finds the tokens."""
        return bool(self._highest == _MARK)

    @property
    def is_spaced(self) -> bool:
        """Whether spaces alone divide its words."""
        return bool(self._highest < _UNSPACED)

    def count_words(self) -> int:
        return int(self._is_filled[0]) + int(np.count_nonzero(self._is_filled[1:] > self._is_filled[:-1]))

    def count_tokens(self) -> int:
        return int(np.count_nonzero(self.begins_token()))

    def begins_token(self) -> Mask:
        letter = self._joined(self._characters.is_ascii_letter(), _LETTER)
        digit = self._joined(self._characters.is_between("0", "9"), _DIGIT)
        apostrophe = self._joined(self._characters.ascii == ord("'"), _APOSTROPHE)
        letter[1:-1] |= apostrophe[1:-1] & letter[:-2] & letter[2:]
        begins = self._is_filled.copy()
        begins[1:] &= ~((letter[1:] & letter[:-1]) | (digit[1:] & digit[:-1]))
        return begins

    def _joined(self, in_ascii: Mask, kind: int) -> Mask:
        """With the other characters of that kind."""
        if len(self._kinds):
            in_ascii[self._characters.others] = self._kinds == kind
        return in_ascii


def _kind(character: str) -> int:
    if is_mark(character) or character in "\u200c\u200d":
        return _MARK
    if UNSPACED_CHARACTER.match(character):
        return _UNSPACED
    patterns = {_DIGIT: r"\d", _LETTER: r"\w", _APOSTROPHE: "’", _SPACE: r"\s"}
    return next((kind for kind, pattern in patterns.items() if re.match(pattern, character)), _SIGN)


_KINDS = CharacterTable(_kind)
