"""What paragraphs say: hashed n-grams, whose weights are learned, and counts of listed cues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from importlib.resources import files

import numpy as np

from fanstyle.cleaning.typography import plain_punctuation
from fanstyle.cleaning.words import Floats, Hashes, Mask, Positions, Words, mix, runs

BUCKET_BITS = 16
FICTION_CUES = ("craft", "feedback", "ownership")
READER_CUES = ("posting", "courtesy", "greeting")

_READ_CHARACTERS = 1000
_LONGEST_CUE = 3  # in words and signs
_CUE_TABLE_BITS, _WORD_TABLE_BITS = 18, 14
_STEM = 4
_LEAST_WORDS = 40  # to judge a text's language by
_ENGLISH_SHARE = 0.08  # of the words of an English text, at least, are among the cues for English
_SPOKEN, _PREFIX, _SUFFIX = map(np.uint64, (0x51ED27, 0x2545F4, 0x7F4A7C))


def readable(paragraph: str) -> str:
    """As much of a paragraph as the model reads, and in the form in which it reads it."""
    return plain_punctuation(paragraph[:_READ_CHARACTERS])


class Wording:
    """Of `readable` paragraphs."""

    def __init__(self, paragraphs: Sequence[str]) -> None:
        self.count = len(paragraphs)
        self._words = words = Words("\n" + "\n".join(paragraphs))
        self._odds: dict[NgramWeights, Floats] = {}
        opens = words.initials == ord("\n")
        self._paragraph = np.cumsum(opens) - 1  # of each token
        quotes = np.cumsum(words.initials == ord('"'))
        self._spoken = (quotes - quotes[opens][self._paragraph]) % 2 == 1
        self.words = self._sum(words.is_word)
        self.spoken_words = self._sum(words.is_word & self._spoken)

    @cached_property
    def ngrams(self) -> tuple[Positions, Positions, Floats]:
        """The paragraph and the bucket of each n-gram, and a scale for each paragraph."""
        words = self._words
        # A character may thank anybody for anything, so quoted words are other words.
        tokens = words.hashes + self._spoken * _SPOKEN
        long = np.flatnonzero((words.stops - words.starts > _STEM) & ~self._spoken)
        starts, stops = words.starts[long], words.stops[long]
        inner = words.initials[1:] != ord("\n")
        hashes = [
            tokens,
            runs(tokens, 2)[inner],
            words.span_hashes(starts, starts + _STEM) + _PREFIX,
            words.span_hashes(stops - 2, stops) + _SUFFIX,
        ]
        owner = self._paragraph
        paragraphs = np.concatenate([owner, owner[1:][inner], owner[long], owner[long]])
        buckets = _slots(mix(np.concatenate(hashes)), BUCKET_BITS)
        return paragraphs, buckets, (np.bincount(paragraphs, minlength=self.count) + 4.0) ** -0.5

    def odds(self, weights: "NgramWeights") -> Floats:
        if weights not in self._odds:
            paragraphs, buckets, scales = self.ngrams
            sums = np.bincount(paragraphs, weights.buckets.take(buckets), self.count)
            self._odds[weights] = sums * scales + weights.bias
        return self._odds[weights]

    @cached_property
    def cues(self) -> dict[str, Floats]:
        """How often each kind of cue occurs outside quotation marks."""
        names, known, kinds, may_be_known = _cue_table()
        counts = np.zeros(len(names) * self.count)
        for length in range(1, _LONGEST_CUE + 1):
            hashes = runs(self._words.hashes, length)
            at = np.flatnonzero(may_be_known[_slots(hashes, _CUE_TABLE_BITS)] & ~self._spoken[: len(hashes)])
            found = np.searchsorted(known, hashes[at]) % len(known)
            hit = known[found] == hashes[at]
            counts += np.bincount(
                kinds[found[hit]] * self.count + self._paragraph[at[hit]], None, len(counts)
            )
        return dict(zip(names, counts.reshape(len(names), self.count), strict=True))

    @cached_property
    def fiction_cues(self) -> Floats:
        """Those that speak of a story as a story."""
        return reduce(np.add, (self.cues[name] for name in FICTION_CUES))

    @cached_property
    def foreignness(self) -> float:
        """From 0 for English, which most of the model's examples are in, to 1."""
        narrated = (self.words - self.spoken_words).sum()
        if narrated < _LEAST_WORDS:
            return 0.0
        return float(max(0, 1 - self.cues["english"].sum() / (_ENGLISH_SHARE * narrated)))

    def shared_words(self, sample: slice) -> Floats:
        """For each paragraph, the share of its longer words that another paragraph of the sample has too."""
        words = self._words
        long = np.flatnonzero(words.stops - words.starts >= _STEM)
        slots, paragraphs = _slots(words.hashes[long], _WORD_TABLE_BITS), self._paragraph[long]
        sampled = (sample.start <= paragraphs) & (paragraphs < sample.stop)
        # The first and the last paragraph of the sample that has each word.
        first, last = np.full((2, 1 << _WORD_TABLE_BITS), -1, np.int16)
        last[slots[sampled]] = paragraphs[sampled]
        first[slots[sampled][::-1]] = paragraphs[sampled][::-1]
        shared = (last[slots] >= 0) & ((first[slots] != paragraphs) | (last[slots] != paragraphs))
        return np.bincount(paragraphs, shared, self.count) / (np.bincount(paragraphs, None, self.count) + 1)

    def _sum(self, values: Mask) -> Floats:
        return np.bincount(self._paragraph, values, self.count).astype(float)


@dataclass(frozen=True, eq=False)
class NgramWeights:
    """A logistic regression on a paragraph's n-grams."""

    buckets: Floats
    bias: float

    def odds(self, wording: Wording) -> Floats:
        """The log-odds for each paragraph."""
        return wording.odds(self)


def _slots(hashes: Hashes, bits: int) -> Positions:
    return (hashes >> np.uint64(64 - bits)).astype(np.intp)


@cache
def _cue_table() -> tuple[list[str], Hashes, Positions, Mask]:
    """The kinds of cue; the sorted hashes of their phrases, with each one's kind; and a filter for them."""
    rows = [
        line.split("\t") for line in (files(__package__) / "cues.tsv").read_text("utf-8").splitlines()[1:]
    ]
    names = list(dict.fromkeys(name for name, _ in rows))
    kinds = {}
    for name, phrases in rows:
        for hashes in (Words(phrase).hashes for phrase in phrases.split("|")):
            kinds[runs(hashes, len(hashes))[0]] = names.index(name)
    known = np.array(sorted(kinds), np.uint64)
    may_be_known = np.zeros(1 << _CUE_TABLE_BITS, bool)
    may_be_known[_slots(known, _CUE_TABLE_BITS)] = True
    return names, known, np.array([kinds[phrase] for phrase in known]), may_be_known
