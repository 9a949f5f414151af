"""Chooses runs of symbols as features, and counts them. A run is looked up by a 64-bit code."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from fanstyle.core.text.shingles import rolling_hashes
from fanstyle.models.invariant.function_words import FunctionWords, english_function_words, spelling
from fanstyle.models.invariant.passages import PASSAGE_TOKENS, Numbers, Passages
from fanstyle.models.invariant.views import BLOCKS, COSINE_EMPHASIS, Block, Symbols, symbols_of

Codes = NDArray[np.uint64]
Matrix = NDArray[np.float32]

_BUCKET_EMPHASIS = 0.5
_PASSAGES_AT_ONCE = 2000


class Vocabulary:
    """Features in the order of their columns. Each is named by its view and symbols: "frame of the *".

    Buckets come after them. Any other run is counted in the one that its code picks, so that no text has to
    be read to choose them.
    """

    def __init__(self, features: Iterable[str], *, has_buckets: bool = False) -> None:
        self.features = list(dict.fromkeys(features))
        self.size = len(self.features)
        self.buckets: dict[Block, int] = {}  # the first column of each block's
        for block in BLOCKS:
            if has_buckets and block.buckets:
                self.buckets[block] = self.size
                self.size += block.buckets
        members = defaultdict(list)
        for column, feature in enumerate(self.features):
            view, *symbols = feature.split(" ")
            members[view, len(symbols)].append((column, symbols))
        self.blocks: dict[Block, tuple[pa.Array, Numbers]] = {}  # the codes of its runs, and their columns
        self.emphasis, self.cosine_emphasis = np.ones((2, self.size), np.float32)
        for block in BLOCKS:
            own = members[block.view, block.n]
            codes = rolling_hashes(codes_of(symbol for _, symbols in own for symbol in symbols), block.n)
            columns = np.array([column for column, _ in own], np.intp)
            self.blocks[block] = pa.array(codes[:: block.n]), columns
            self.emphasis[columns] = block.emphasis
            self.cosine_emphasis[columns] = COSINE_EMPHASIS.get(block.view, 1)
        for block, first in self.buckets.items():
            self.emphasis[first : first + block.buckets] = block.emphasis * _BUCKET_EMPHASIS
            self.cosine_emphasis[first : first + block.buckets] = (
                COSINE_EMPHASIS.get(block.view, 1) * _BUCKET_EMPHASIS
            )

    @property
    def names(self) -> list[str]:
        """Of each column. A bucket's is empty."""
        return self.features + [""] * (self.size - len(self.features))


class Views:
    """Passages in every view."""

    def __init__(self, passages: Passages, function_words: FunctionWords) -> None:
        self.passages, self._rows = passages, passages.rows
        is_english = function_words == english_function_words()
        read = [_read(token, function_words.get(spelling(token)), is_english) for token in passages.types]
        self._symbols = [symbols for symbols, _ in read]
        codes = np.frombuffer(b"".join(codes for _, codes in read), np.uint64).reshape(
            -1, len(Symbols._fields)
        )
        self._codes = dict(zip(Symbols._fields, codes.T.copy(), strict=True))

    def common_features(self, authors: Numbers, least_authors: int, least_count: int = 1) -> list[str]:
        """Of those that spell words, only such as `least_authors` use. `authors` is that of each passage."""
        features = []
        for block in BLOCKS:
            codes, rows, starts, tokens = self._runs(block)
            encoded = pc.dictionary_encode(pa.array(codes))
            runs = encoded.indices.to_numpy().astype(np.intp)
            counts = np.bincount(runs)
            if block.spells_words:
                uses = pc.unique(pa.array(authors[rows] * len(counts) + runs)).to_numpy()
                counts[np.bincount(uses % max(1, len(counts))) < least_authors] = 0
            chosen = np.lexsort((encoded.dictionary.to_numpy(), -counts))[: block.size]
            chosen = chosen[counts[chosen] >= least_count]
            example = np.zeros(len(counts), np.intp)
            example[runs] = starts
            for run in tokens[example[chosen, None] + np.arange(block.n)].tolist():
                symbols = [getattr(self._symbols[token], block.view) for token in run]
                features.append(" ".join([block.view, *symbols]))
        return features

    def vectors(self, vocabulary: Vocabulary) -> csr_array:
        """Passages x features: square roots of counts, which have about the same noise whatever the rate."""
        shape = len(self.passages), vocabulary.size
        cell_type = np.min_scalar_type(shape[0] * shape[1])  # narrow numbers sort faster
        cells = []
        for block, (wanted, columns) in vocabulary.blocks.items():
            codes, rows, _, _ = self._runs(block)
            found = pc.index_in(pa.array(codes), wanted).fill_null(-1).to_numpy()
            known = found >= 0
            cells.append((rows[known] * shape[1] + columns[found[known]]).astype(cell_type))
            if block in vocabulary.buckets:
                buckets = ((codes[~known] >> 32) % block.buckets).astype(np.intp) + vocabulary.buckets[block]
                cells.append((rows[~known] * shape[1] + buckets).astype(cell_type))
        filled, counts = np.unique(np.concatenate(cells), return_counts=True)
        row_starts = np.searchsorted(filled, (np.arange(shape[0] + 1) * shape[1]).astype(cell_type))
        rates = PASSAGE_TOKENS / np.maximum(self.passages.lengths, 1)
        values = np.sqrt(counts * np.repeat(rates, np.diff(row_starts)), dtype=np.float32)
        column = (filled % max(1, shape[1])).astype(np.int32)
        return csr_array((values, column, row_starts.astype(np.int32)), shape=shape)

    def _runs(self, block: Block) -> tuple[Codes, Numbers, Numbers, Numbers]:
        """Each run's code, passage and start; and the view's tokens, in which the starts count."""
        tokens, rows, of_types = self.passages.tokens, self._rows, self._codes[block.view]
        if not of_types.all():
            shown = (of_types != 0)[tokens]
            tokens, rows = tokens[shown], rows[shown]
        codes = rolling_hashes(of_types[tokens], block.n)
        starts = np.flatnonzero(rows[: len(codes)] == rows[block.n - 1 :])
        return codes[starts], rows[starts], starts, tokens


@dataclass(frozen=True, eq=False)
class Reader:
    """All that it takes to turn passages into vectors."""

    function_words: FunctionWords
    vocabulary: Vocabulary

    def vectors(self, passages: Passages) -> csr_array:
        batches = np.arange(len(passages)) // _PASSAGES_AT_ONCE
        parts = (Views(passages.taken(batches == one), self.function_words) for one in np.unique(batches))
        return csr_array(vstack([views.vectors(self.vocabulary) for views in parts], format="csr"))

    def means(self, passages: Passages) -> Matrix:
        """Texts x features."""
        return group_means(self.vectors(passages), passages.texts)


def codes_of(symbols: Iterable[str]) -> Codes:
    """The same on every machine; 0 for the empty symbol."""
    return np.fromiter(map(_code, symbols), np.uint64)


def group_means(vectors: csr_array | Matrix, groups: Numbers) -> Matrix:
    """The mean of the rows of each group, where groups are numbered without gaps."""
    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    means = csr_array((shares, (groups.astype(np.int32), np.arange(len(groups), dtype=np.int32)))) @ vectors
    dense: Matrix = means if isinstance(means, np.ndarray) else means.toarray()
    return dense


@lru_cache(2**17)
def _read(token: str, word_class: str | None, is_english: bool) -> tuple[Symbols, bytes]:
    symbols = symbols_of(token, word_class, is_english)
    return symbols, codes_of(symbols).tobytes()


@lru_cache(2**17)
def _code(symbol: str) -> int:
    encoded = symbol.encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8).digest()) if symbol else 0
