"""What the note model sees of any paragraphs: their n-grams, and the cues that give notes away."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from fanstyle.cleaning.typography import plain_punctuation
from fanstyle.cleaning.word_hashes import Floats, Hashes, Mask, Positions, Words, mix
from fanstyle.core.delimited import shipped_rows
from fanstyle.core.text.shingles import ODD_MULTIPLIER, rolling_hashes

BUCKET_BITS = 16
FICTION_CUES = ("craft", "feedback", "ownership")
READER_CUES = ("posting", "courtesy", "greeting")

_READ_CHARACTERS = 1000
_LONGEST_CUE = 3  # in words and signs
_CUE_TABLE_BITS, _WORD_TABLE_BITS = 16, 14
_STEM = 4
_SPOKEN, _PREFIX, _SUFFIX = map(np.uint64, (0x51ED27, 0x2545F4, 0x7F4A7C))


def readable(paragraphs: Iterable[str]) -> list[str]:
    """As much of each as the model reads, and in the form in which it reads it."""
    heads = [paragraph[:_READ_CHARACTERS] for paragraph in paragraphs]
    return plain_punctuation("\n".join(heads)).split("\n") if heads else []


class Wording:
    """The n-grams and cues of `readable` paragraphs."""

    def __init__(self, paragraphs: Sequence[str]) -> None:
        self.count = max(1, len(paragraphs))
        self._words = words = Words("\n" + "\n".join(paragraphs))
        self._odds: dict[NgramWeights, Floats] = {}
        opens = words.initials == ord("\n")
        self._firsts = opens.nonzero()[0]  # the first token of each paragraph
        sizes = np.diff(self._firsts, append=len(opens))
        self._paragraph = np.arange(self.count).repeat(sizes)  # of each token
        in_quotes = np.bitwise_xor.accumulate(words.initials == ord('"'))
        self._spoken = in_quotes ^ in_quotes[self._firsts].repeat(sizes)
        self.words = self._sum(words.is_word)
        self.narrated_words = self._sum(words.is_word & ~self._spoken)

    @cached_property
    def _ngrams(self) -> tuple[Positions, Positions, Positions, Positions, Positions]:
        """The buckets of each token and of the pair that it ends; the long words; those of their affixes."""
        words = self._words
        # A character may thank anybody for anything, so quoted words are other words.
        tokens = words.hashes + self._spoken * _SPOKEN
        long = ((words.stops - words.starts > _STEM) & ~self._spoken).nonzero()[0]
        starts, stops = words.starts.take(long), words.stops.take(long)
        prefixes = words.span_hashes(starts, starts + _STEM) + _PREFIX
        suffixes = words.span_hashes(stops - 2, stops) + _SUFFIX
        pairs = np.concatenate([tokens[:1], rolling_hashes(tokens, 2)])
        return _buckets(tokens), _buckets(pairs), long, _buckets(prefixes), _buckets(suffixes)

    @cached_property
    def _scales(self) -> Floats:
        tokens = np.diff(self._firsts, append=len(self._paragraph))
        long = np.diff(self._ngrams[2].searchsorted(self._firsts), append=len(self._ngrams[2]))
        scales: Floats = (2 * (tokens + long) + 3.0) ** -0.5  # of the number of n-grams, plus four
        return scales

    def ngrams(self) -> tuple[Positions, Positions, Floats]:
        """The paragraph and the bucket of each n-gram, and a scale for each paragraph."""
        tokens, pairs, long, prefixes, suffixes = self._ngrams
        owner, inner = self._paragraph, self._words.initials != ord("\n")
        paragraphs = np.concatenate([owner, owner[inner], owner[long], owner[long]])
        return paragraphs, np.concatenate([tokens, pairs[inner], prefixes, suffixes]), self._scales

    def odds(self, weights: NgramWeights) -> Floats:
        """The log-odds for each paragraph."""
        if weights not in self._odds:
            tokens, pairs, long, prefixes, suffixes = self._ngrams
            weight_of = weights.buckets.take
            by_token = weight_of(pairs)
            by_token[self._firsts] = 0  # no pair spans two paragraphs
            by_token += weight_of(tokens)
            by_token[long] += weight_of(prefixes) + weight_of(suffixes)
            self._odds[weights] = np.add.reduceat(by_token, self._firsts) * self._scales + weights.bias
        return self._odds[weights]

    @cached_property
    def cues(self) -> dict[str, Floats]:
        """How often each kind of cue occurs outside quotation marks."""
        names, known, kinds, may_open = _cue_table()
        tokens = np.concatenate([self._words.hashes, np.zeros(_LONGEST_CUE, np.uint64)])
        longest = may_open.take(_slots(self._words.hashes, _CUE_TABLE_BITS)) * ~self._spoken
        at = longest.nonzero()[0]
        hashes, cells = tokens.take(at), []
        for length in range(1, _LONGEST_CUE + 1):
            found = known.searchsorted(hashes) % len(known)
            hit = known.take(found) == hashes
            cells.append(kinds.take(found[hit]) * self.count + self._paragraph.take(at[hit]))
            goes_on = longest.take(at) > length
            at = at[goes_on]
            hashes = hashes[goes_on] * ODD_MULTIPLIER + tokens.take(at + length)
        counts = np.bincount(np.concatenate(cells), None, len(names) * self.count).astype(float)
        return dict(zip(names, counts.reshape(len(names), self.count), strict=True))

    @cached_property
    def fiction_cues(self) -> Floats:
        """Those that speak of a story as a story."""
        return reduce(np.add, (self.cues[name] for name in FICTION_CUES))

    def shared_words(self, texts: Positions, is_sampled: Mask) -> Floats:
        """For each paragraph, the share of its longer words that another sampled one of its text has too."""
        words = self._words
        long = (words.stops - words.starts >= _STEM).nonzero()[0]
        paragraphs = self._paragraph.take(long)
        slots = _slots(words.hashes.take(long), _WORD_TABLE_BITS) + (texts << _WORD_TABLE_BITS).take(
            paragraphs
        )
        sampled = is_sampled.take(paragraphs).nonzero()[0]
        known, holders = slots.take(sampled), paragraphs.take(sampled)
        # One paragraph of the sample that has each word, or a number of its own if several have it.
        holder = np.zeros((texts[-1] + 1) << _WORD_TABLE_BITS, np.uint16)
        holder[known] = holders + 1
        holder[known[holder.take(known) != holders + 1]] = self.count + 1
        found = holder.take(slots)
        shared = (found > 0) & (found != paragraphs + 1)
        return np.bincount(paragraphs, shared, self.count) / (np.bincount(paragraphs, None, self.count) + 1)

    def _sum(self, values: Mask) -> Floats:
        return np.add.reduceat(values, self._firsts, dtype=np.int32).astype(float)


class WordingOfText(Wording):
    """One text's part of a wording. Arrays are quick only if they hold the paragraphs of many texts."""

    def __init__(self, whole: Wording, part: slice, foreignness: float = 0.0) -> None:
        self._whole, self._part = whole, part
        self.words = whole.words[part]
        self.fiction_cues = whole.fiction_cues[part]
        self.foreignness = foreignness  # from 0 for English, which most examples are in, to 1

    @cached_property
    def cues(self) -> dict[str, Floats]:
        return {name: counts[self._part] for name, counts in self._whole.cues.items()}

    def odds(self, weights: NgramWeights) -> Floats:
        return self._whole.odds(weights)[self._part]


@dataclass(frozen=True, eq=False)
class NgramWeights:
    """A logistic regression on a paragraph's n-grams."""

    buckets: Floats
    bias: float


def _slots(hashes: Hashes, bits: int) -> Positions:
    return (hashes >> np.uint64(64 - bits)).view(np.int64)


def _buckets(hashes: Hashes) -> Positions:
    return _slots(mix(hashes), BUCKET_BITS)


@cache
def _cue_table() -> tuple[list[str], Hashes, Positions, NDArray[np.uint8]]:
    """The kinds of cue; their phrases' sorted hashes and kinds; and the longest that each token may open."""
    rows = shipped_rows(__package__, "cues.tsv")
    names = list(dict.fromkeys(name for name, _ in rows))
    kinds, may_open = {}, np.zeros(1 << _CUE_TABLE_BITS, np.uint8)
    for name, phrases in rows:
        for hashes in (Words(phrase).hashes for phrase in phrases.split("|")):
            kinds[rolling_hashes(hashes, len(hashes))[0]] = names.index(name)
            slot = _slots(hashes[:1], _CUE_TABLE_BITS)[0]
            may_open[slot] = max(may_open[slot], len(hashes))
    known = np.array(sorted(kinds), np.uint64)
    return names, known, np.array([kinds[phrase] for phrase in known]), may_open
