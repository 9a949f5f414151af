"""Fits a background on a corpus's other authors, and shares the work between trainings.

Each training has the corpus less its own authors. The rest are dealt into folds by their text, and a fold's
sums are kept in memory, so only the folds that have lost an author are summed again. Whatever is kept is a
function of the authors who remain: no name, no other author and no earlier training has a say.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.text.tokens import TOKENS_VERSION
from fanstyle.models.invariant.background import BACKGROUND_FORMAT, StyleBackground, chosen_reader
from fanstyle.models.invariant.features import Reader, Vocabulary
from fanstyle.models.invariant.passages import Numbers, Passages, numbered_in_turn
from fanstyle.models.invariant.scatter import Scatter, Sums

Labelled = tuple[Sequence[str], Sequence[str], Sequence[str], Sequence[str]]  # texts, authors, domains, works

FOLDS = 16
_FOLD_DIRECTIONS = 24
_PANEL = 24  # authors who choose the features. The fewer, the more seldom a training lacks one of them.
_LEAST_CROSSING = 3  # authors in two domains; with fewer, works stand in for domains
_KEPT_SUMS = 3 * FOLDS


@dataclass(frozen=True)
class Writer:
    """One author's texts in their own order, with numbers for their domains and works."""

    key: str
    texts: tuple[str, ...] = field(compare=False)
    domains: Numbers = field(compare=False)
    works: Numbers = field(compare=False)

    @property
    def fold(self) -> int:
        return int(self.key, 16) % FOLDS


def writers_of(given: Labelled, barred_domains: Collection[str] = ()) -> dict[str, Writer]:
    """By name, in the order of their keys."""
    rows = defaultdict(list)
    for text, author, domain, work in zip(*given, strict=True):
        if domain not in barred_domains:
            rows[author].append((text, domain, work))
    writers = {author: _writer(own) for author, own in rows.items()}
    return dict(sorted(writers.items(), key=lambda item: item[1].key))


def show_drift(writers: Iterable[Writer]) -> bool:
    """Only an author with two works shows what moves with the subject."""
    return any(writer.works.any() for writer in writers)


def joined_background(writers: Sequence[Writer], shipped: StyleBackground) -> StyleBackground:
    """In the shipped features, with buckets for the corpus's other habits."""
    reader = _with_buckets(shipped.reader)
    scatter = tally_of(reader).scatter(writers).joined(shipped.scatter)
    return StyleBackground(shipped.language, reader, scatter, shipped.fingerprints)


def own_background(writers: Sequence[Writer], language: str | None, cache: Path | None) -> StyleBackground:
    """In features that some of the writers choose."""
    name = digest([writer.key for writer in writers], language, BACKGROUND_FORMAT, TOKENS_VERSION)
    path = cache and cache / "invariant" / f"{name}.npz"
    if path:
        with suppress(FanstyleError):
            return StyleBackground.load(path)
    reader = panel_reader(writers, language)
    fitted = StyleBackground(language, reader, tally_of(reader).scatter(writers)).rounded()
    if path:
        own = path.with_suffix(f".{os.getpid()}.npz")  # another job may be writing the same background
        fitted.save(own)
        own.replace(path)
    return fitted


def panel_reader(writers: Sequence[Writer], language: str | None) -> Reader:
    several = [writer for writer in writers if writer.works.any()]
    return _chosen_by(tuple(several[:_PANEL] if len(several) >= _PANEL else writers), language)


class Tally:
    """What one reader has counted and summed so far."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._counted: dict[Writer, tuple[csr_array, Numbers]] = {}  # vectors, and the text of each
        self._sums = lru_cache(_KEPT_SUMS)(self._sum)

    def scatter(self, writers: Sequence[Writer]) -> Scatter:
        if len(self._counted) > 2 * len(writers) + FOLDS:  # they are of another corpus
            self._counted = {one: self._counted[one] for one in writers if one in self._counted}
        by_domain = sum(bool(writer.domains.any()) for writer in writers) >= _LEAST_CROSSING
        folds = defaultdict(list)
        for writer in writers:
            folds[writer.fold].append(writer)
        parts = [self._sums(tuple(folds[fold]), by_domain) for fold in sorted(folds)]
        return Scatter.from_sums(Sums.added(parts))

    def _sum(self, writers: tuple[Writer, ...], by_domain: bool) -> Sums:
        self._count([writer for writer in writers if writer not in self._counted])
        vectors, sources = zip(*map(self._counted.__getitem__, writers), strict=True)
        authors = np.repeat(np.arange(len(writers)), list(map(len, sources)))
        pairs = list(zip(writers, sources, strict=True))
        works = np.concatenate([writer.works[at] for writer, at in pairs]) * len(writers) + authors
        domains = np.concatenate([writer.domains[at] for writer, at in pairs]) * len(writers) + authors
        cells = domains if by_domain else works
        return Sums.of(vstack(vectors, format="csr"), authors, works, cells, _FOLD_DIRECTIONS)

    def _count(self, writers: list[Writer]) -> None:
        if not writers:
            return
        passages = Passages.of([text for writer in writers for text in writer.texts])
        vectors, first = self._reader.vectors(passages), 0
        for writer in writers:
            start, stop = np.searchsorted(passages.texts, [first, first + len(writer.texts)])
            self._counted[writer] = vectors[start:stop], passages.texts[start:stop] - first
            first += len(writer.texts)


tally_of = lru_cache(2)(Tally)


def _writer(rows: list[tuple[str, str, str]]) -> Writer:
    texts, *labels = zip(*sorted(rows, key=lambda row: row[0]), strict=True)
    domains, works = map(numbered_in_turn, labels)
    return Writer(_key(texts, tuple(domains.tolist()), tuple(works.tolist())), texts, domains, works)


_key = lru_cache(4096)(digest)


@lru_cache(1)
def _with_buckets(reader: Reader) -> Reader:
    return Reader(reader.function_words, Vocabulary(reader.vocabulary.features, has_buckets=True))


@lru_cache(4)
def _chosen_by(writers: tuple[Writer, ...], language: str | None) -> Reader:
    passages = Passages.of([text for writer in writers for text in writer.texts])
    authors = np.repeat(np.arange(len(writers)), [len(writer.texts) for writer in writers])
    return chosen_reader(passages, authors[passages.texts], language)
