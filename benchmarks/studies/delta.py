"""Burrows's Delta from faststylometry, as a plug-in. The library is a peer, and no dependency of fanstyle."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any, Self

from fanstyle.core.errors import FanstyleError


class Delta:
    def __init__(self, words: int = 50) -> None:
        self.words, self._deltas = words, _library().calculate_burrows_delta

    def fit(self, texts: Sequence[str], authors: Sequence[str]) -> Self:
        self._known = _corpus(authors, texts)
        return self

    def predict(self, texts: Sequence[str]) -> list[str]:
        # The library sorts the disputed texts by name.
        disputed = _corpus([f"{number:09}" for number in range(len(texts))], texts)
        deltas = self._deltas(self._known, disputed, vocab_size=self.words)
        return list(deltas.index[deltas.to_numpy().argmin(axis=0)])


def _library() -> Any:
    try:
        return import_module("faststylometry")
    except ImportError as error:
        raise FanstyleError("Burrows's Delta needs another library: pip install faststylometry.") from error


def _corpus(authors: Sequence[str], texts: Sequence[str]) -> Any:
    return _library().Corpus(list(authors), ["text"] * len(texts), list(map(_tokens, texts)))


@lru_cache(2**15)
def _tokens(text: str) -> list[str]:
    return list(map(sys.intern, _library().tokenise_remove_pronouns_en(text)))
