"""Text distortion (Stamatatos 2017): mask every word but the most frequent, which carry no topic."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import InitVar, dataclass
from functools import cache
from typing import Self

from fanstyle.core.text.tokens import MARK, WORD
from fanstyle.models.baselines.trigrams import Svm
from fanstyle.models.word_lists import LONGEST_LIST, WordList, english_word_list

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


@dataclass(kw_only=True)
class DistortedSvm(Svm):
    """Sees the `k` commonest words of the language, which is English unless `fit` gets a list."""

    view: InitVar[str]
    k: int = 300

    def __post_init__(self, view: str) -> None:
        if not 0 <= self.k <= LONGEST_LIST:
            raise ValueError(f"k must lie between 0 and {LONGEST_LIST}")
        self._view, self._word_list = view, english_word_list()

    def fit(self, texts: Sequence[str], authors: Sequence[str], word_list: WordList | None = None) -> Self:
        self._word_list = word_list or english_word_list()
        self.remark = self._word_list.remark
        return super().fit(texts, authors)

    def prepare(self, texts: Sequence[str]) -> list[str]:
        return list(map(distorter(self._view, self._word_list.words[: self.k]), texts))
