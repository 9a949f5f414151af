"""Texts as arrays of token numbers, cut into passages of about equal length."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.text.tokens import MARK, TOKEN

PASSAGE_TOKENS = 500

# A token keeps the space before it, and line breaks are tokens: both are habits.
_TOKEN = re.compile(rf" ?(?:--+|\.\.+|{TOKEN.pattern})|\n+")
_ENDS_IN_MARK = re.compile(rf"\S{MARK}$")

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Passages:
    types: list[str]  # the distinct tokens
    tokens: Numbers  # positions in `types`, passage after passage
    lengths: Numbers  # of each passage
    texts: Numbers  # which text each passage is from

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Passages":
        """Every text gives at least one passage, if only an empty one."""
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        tokens: list[int] = []
        lengths: list[int] = []
        sources: list[int] = []
        for source, text in enumerate(texts):
            found = _TOKEN.findall(text)
            tokens += map(numbers.__getitem__, found)
            parts = max(1, round(len(found) / PASSAGE_TOKENS))
            lengths += [(len(found) + part) // parts for part in range(parts)]
            sources += [source] * parts
        return cls(list(numbers), *(np.array(one, np.intp) for one in (tokens, lengths, sources)))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def rows(self) -> Numbers:
        """The passage of each token."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def taken(self, chosen: NDArray[np.bool_]) -> "Passages":
        tokens = self.tokens[np.repeat(chosen, self.lengths)]
        return Passages(self.types, tokens, self.lengths[chosen], self.texts[chosen])

    def where(self, test: Callable[[str], Any]) -> NDArray[np.bool_]:
        """Which tokens pass a test."""
        return np.array([bool(test(token)) for token in self.types], bool)[self.tokens]


def is_word(token: str) -> bool:
    return token[-1].isalpha() or bool(_ENDS_IN_MARK.search(token))


def numbered(labels: Sequence[Any]) -> Numbers:
    """Each label's rank among the distinct labels."""
    ranks = {label: rank for rank, label in enumerate(sorted(set(labels)))}
    return np.array([ranks[label] for label in labels], np.intp)


def numbered_in_turn(labels: Sequence[Any]) -> Numbers:
    """By their first appearance. Ranks would follow the pseudonyms, which differ in every workspace."""
    turns = {label: turn for turn, label in enumerate(dict.fromkeys(labels))}
    return np.array([turns[label] for label in labels], np.intp)
