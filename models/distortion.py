"""Text distortion (Stamatatos 2017): mask every word but the most frequent, which carry no topic."""

import re
from collections.abc import Callable, Collection
from functools import cache

from fanstyle.core.tokens import MARK, WORD

_LETTERS = re.compile("[^'’]+")  # of a word
_CHARACTER = re.compile(f".(?:{MARK})*")  # with its combining marks
_WORD_OR_NUMBER = re.compile(rf"({WORD}|\d+)")


def _mask_letters(word: str, *, first: int, last: int) -> str:
    """Mask all but the first and last so many letters. Apostrophes stay, and are not counted."""
    characters = _CHARACTER.findall(word)
    letters = [position for position, character in enumerate(characters) if character not in "'’"]
    masked = set(letters[first : max(0, len(letters) - last)])
    return "".join("*" if position in masked else character for position, character in enumerate(characters))


_WORD_MASKS: dict[str, Callable[[str], str]] = {
    "ma": lambda word: _mask_letters(word, first=0, last=0),  # multiple asterisks
    "sa": lambda word: _LETTERS.sub("*", word),  # single asterisk
    "ex": lambda word: _mask_letters(word, first=1, last=1),  # exterior letters
    "l2": lambda word: _mask_letters(word, first=0, last=2),  # last two letters
}


def distorter(view: str, frequent: Collection[str]) -> Callable[[str], str]:
    """A function that gives a text in the view `ma`, `sa`, `ex` or `l2`, sparing the `frequent` words."""
    mask_word, spared = _WORD_MASKS[view], frozenset(frequent)

    @cache
    def mask(token: str) -> str:
        if token.isdecimal():
            return "#" if view == "sa" else "#" * len(token)
        return token if token.lower().replace("’", "'") in spared else mask_word(token)

    def distort(text: str) -> str:
        pieces = _WORD_OR_NUMBER.split(text)
        pieces[1::2] = map(mask, pieces[1::2])
        return "".join(pieces)

    return distort
