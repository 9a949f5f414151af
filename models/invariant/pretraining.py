"""Fits the shipped background on excerpts of books."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fanstyle.core.text.tokens import fold_quotes
from fanstyle.models.invariant.background import StyleBackground
from fanstyle.models.invariant.fingerprints import fingerprints_of


def pretrained(excerpts: Mapping[str, Sequence[str]]) -> StyleBackground:
    """`excerpts` has for each author one text of each book."""
    texts = [fold_quotes(text) for author in sorted(excerpts) for text in excerpts[author]]
    authors = [author for author in sorted(excerpts) for _ in excerpts[author]]
    fitted = StyleBackground.fit(texts, authors, list(map(str, range(len(texts)))), "en")
    return replace(fitted, fingerprints=fingerprints_of(texts))
