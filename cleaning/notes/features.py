"""What the note model sees of any paragraphs: their n-grams, and the cues that give notes away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np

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
    if not (unusual := [head for head in heads if not head.isascii()]):
        return heads
    plain = iter(plain_punctuation("\n".join(unusual)).split("\n"))
    return [head if head.isascii() else next(plain) for head in heads]


class Wording:
    """The n-grams and cues of `readable` paragraphs."""

    def __init__(self, paragraphs: Sequence[str]) -> None:
        self.count = max(1, len(paragraphs))
        self._words = words = Words("\n" + "\n".join(paragraphs))
        self._odds: dict[NgramWeights, Floats] = {}
        opens = words.initials == ord("\n")
        self._firsts = opens.nonzero()[0]  # the first token of each paragraph
        self._sizes = sizes = _sizes(self._firsts, len(opens))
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
        long = self._ngrams[2]
        ngrams = 2 * (self._sizes + _sizes(long.searchsorted(self._firsts), len(long))) - 1
        scales: Floats = (ngrams + 4.0) ** -0.5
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
    def cues(self) -> Mapping[str, Floats]:
        """How often each kind of cue occurs outside quotation marks."""
        table, words = _cue_table(), self._words
        tokens = np.concatenate([words.hashes, np.zeros(_LONGEST_CUE, np.uint64)])
        longest = table.may_open.take(_slots(words.hashes, _CUE_TABLE_BITS)) * ~self._spoken
        at = (longest > 0).nonzero()[0]
        hashes, cells = tokens.take(at), []
        for length in range(1, _LONGEST_CUE + 1):
            hits, kinds = table.look_up(hashes)
            cells.append(kinds * self.count + self._paragraph.take(at.take(hits)))
            goes_on = (longest.take(at) > length).nonzero()[0]
            at = at.take(goes_on)
            hashes = hashes.take(goes_on) * ODD_MULTIPLIER + tokens.take(at + length)
        names = table.names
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
    def cues(self) -> Mapping[str, Floats]:
        return Part(self._whole.cues, self._part)

    def odds(self, weights: NgramWeights) -> Floats:
        return self._whole.odds(weights)[self._part]


class Part(Mapping[str, Floats]):
    """The same paragraphs of each array. Few of the arrays are ever asked for."""

    def __init__(self, arrays: Mapping[str, Floats], part: slice) -> None:
        self._arrays, self._part = arrays, part

    def __getitem__(self, name: str) -> Floats:
        return self._arrays[name][self._part]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


@dataclass(frozen=True, eq=False)
class NgramWeights:
    """A logistic regression on a paragraph's n-grams."""

    buckets: Floats
    bias: float


def _sizes(firsts: Positions, total: int) -> Positions:
    stops: Positions = np.concatenate([firsts[1:], [total]])
    return stops - firsts


def _slots(hashes: Hashes, bits: int) -> Positions:
    return (hashes >> np.uint64(64 - bits)).view(np.int64)


def _buckets(hashes: Hashes) -> Positions:
    return _slots(mix(hashes), BUCKET_BITS)


class _CueTable:
    """The cues' phrases by their hashes."""

    def __init__(self) -> None:
        rows = shipped_rows(__package__, "cues.tsv")
        self.names = list(dict.fromkeys(name for name, _ in rows))
        phrases = [(name, phrase) for name, some in rows for phrase in some.split("|")]
        words = Words("".join(f"{phrase}\n" for _, phrase in phrases))
        stops = (words.initials == ord("\n")).nonzero()[0]
        starts = np.append(0, stops[:-1] + 1)
        runs = [rolling_hashes(words.hashes, length).tolist() for length in range(1, _LONGEST_CUE + 1)]
        kinds = {
            runs[stop - start - 1][start]: self.names.index(name)
            for (name, _), start, stop in zip(phrases, starts.tolist(), stops.tolist(), strict=True)
        }
        self._known = np.array([*sorted(kinds), 2**64 - 1], np.uint64)
        self._kinds = np.array([kinds.get(phrase, 0) for phrase in self._known.tolist()])
        in_slot = np.bincount(_slots(self._known, _CUE_TABLE_BITS))
        self._first_in_slot, self._most_in_slot = (
            (in_slot.cumsum() - in_slot).astype(np.uint16),
            in_slot.max(),
        )
        self.may_open = np.zeros(1 << _CUE_TABLE_BITS, np.uint8)  # the longest phrase, by its first token
        np.maximum.at(self.may_open, _slots(words.hashes[starts], _CUE_TABLE_BITS), stops - starts)

    def look_up(self, hashes: Hashes) -> tuple[Positions, Positions]:
        """Which of them are cues, and the kinds of those."""
        found = self._first_in_slot.take(_slots(hashes, _CUE_TABLE_BITS)).astype(np.intp)
        for _ in range(1, self._most_in_slot):
            found += self._known.take(found) < hashes
        hits = (self._known.take(found) == hashes).nonzero()[0]
        return hits, self._kinds.take(found.take(hits))


_cue_table = cache(_CueTable)
