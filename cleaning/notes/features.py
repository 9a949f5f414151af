"""What the note model sees: the wording of any paragraphs, and the shape of those at a chapter's ends."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from fanstyle.cleaning.notes.signatures import PenName
from fanstyle.cleaning.typography import plain_punctuation
from fanstyle.cleaning.word_hashes import Floats, Hashes, Mask, Positions, Words, mix
from fanstyle.core.records.stories import Story
from fanstyle.core.text.shingles import rolling_hashes

if TYPE_CHECKING:
    from fanstyle.cleaning.draft import ChapterDraft

FIRST_REACH = 16  # paragraphs at each end; notes that fill them are followed further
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

_FIELD = re.compile(r"""[^\s"][^:".!?,]{0,28}:""")
_NUMBERED = re.compile(r"[(\[]?(?:\d{1,2}[).\]]|\*+\s?\w[^*]*+$)")
_LEGEND = re.compile(r"(?:speech|speaking|talking|thoughts?|thinking|telepathy|flashbacks?)\W{0,3}$")
_SHORT_LINE, _SIGNATURE = 60, 25  # characters
_MOST_MENTIONS = 3
_SENTENCE_WORDS = 6
_BYLINES = ("by ", "by:", "written by", "por ", "par ")
_PERSONS = ("first_person", "second_person", "third_person", "past", "present")
_TOPICS = ("craft", "feedback", "posting", "ownership", "courtesy", "greeting", "chat")


def readable(paragraph: str) -> str:
    """As much of a paragraph as the model reads, and in the form in which it reads it."""
    return plain_punctuation(paragraph[:_READ_CHARACTERS])


class Wording:
    """The n-grams and cues of `readable` paragraphs."""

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
            rolling_hashes(tokens, 2)[inner],
            words.span_hashes(starts, starts + _STEM) + _PREFIX,
            words.span_hashes(stops - 2, stops) + _SUFFIX,
        ]
        owner = self._paragraph
        paragraphs = np.concatenate([owner, owner[1:][inner], owner[long], owner[long]])
        buckets = _slots(mix(np.concatenate(hashes)), BUCKET_BITS)
        return paragraphs, buckets, (np.bincount(paragraphs, minlength=self.count) + 4.0) ** -0.5

    def odds(self, weights: NgramWeights) -> Floats:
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
            hashes = rolling_hashes(self._words.hashes, length)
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


class Edges:
    """The first and last `reach` standing paragraphs: all of them, if the chapter is short."""

    def __init__(self, chapter: ChapterDraft, story: Story, reach: int = FIRST_REACH) -> None:
        numbers = list(chapter.standing)
        self.is_whole = len(numbers) <= 2 * reach
        self.numbers = numbers if self.is_whole else numbers[:reach] + numbers[-reach:]
        self.reach = len(numbers) if self.is_whole else reach
        self.texts = texts = [readable(chapter.standing[number]) for number in self.numbers]
        self.wording = Wording(texts)
        marked = set(chapter.marked_lines())
        is_marked = np.array([number in marked for number in self.numbers], float)
        self.paragraphs = (
            {"marker": is_marked} | _shapes(texts) | _mentions(texts, story) | _voice(self.wording)
        )
        # One more gap than paragraphs: the first lies above them all, and the last below.
        self.gaps = _gaps(chapter, numbers)[[*np.searchsorted(numbers, self.numbers), len(numbers)]]


def _shapes(texts: list[str]) -> dict[str, Floats]:
    first, last = np.array([text[:1] for text in texts]), np.array([text[-1:] for text in texts])
    length = np.array([len(text) for text in texts])
    short = [text.lower() if len(text) < _SHORT_LINE else "" for text in texts]
    shapes = {
        "opens_speech": (first == '"') | (first == "'"),
        "ends_speech": (last == '"') | (last == "'"),
        "opens_dash": (first == "-") & (length > _SIGNATURE),
        "signed": ((first == "-") | (first == "~")) & (length <= _SIGNATURE),
        "bracketed": ((first == "(") & (last == ")")) | ((first == "[") & (last == "]")),
        "unstopped": np.strings.isalnum(last),
        "uncapitalised": np.strings.islower(first),
        "exclaims": last == "!",
        "field": [bool(_FIELD.match(text)) for text in texts],
        "numbered": [bool(_NUMBERED.match(text)) for text in texts],
        "legend": [bool(_LEGEND.search(text)) for text in short],
        "byline": [text.startswith(_BYLINES) and text[-1] not in ".," for text in short],
    }
    return dict(zip(shapes, np.array(list(shapes.values()), float), strict=True))


def _mentions(texts: list[str], story: Story) -> dict[str, Floats]:
    pen_name, lower = PenName.of(story.author_name), [text.lower() for text in texts]
    title, fandom = ((name or "\n").lower() for name in (story.title, story.fandom))
    mentions = {
        "pen_name": list(map(pen_name.is_in, lower)),
        "title": [title in text for text in lower],
        "fandom": [fandom in text for text in lower],
    }
    # A name that the story itself keeps using is a character's, or an ordinary word.
    return {name: np.array(found, float) * (sum(found) <= _MOST_MENTIONS) for name, found in mentions.items()}


def _voice(wording: Wording) -> dict[str, Floats]:
    cues, narrated = wording.cues, wording.words - wording.spoken_words
    features = {name: np.log1p(cues[name]) for name in _TOPICS}
    features |= {name: np.sqrt(cues[name] / (narrated + 4)) * 3 for name in _PERSONS}
    features["topics"] = np.sqrt(sum(cues[name] for name in _TOPICS) / (narrated + 4)) * 3
    features["length"] = np.log1p(wording.words) / 2
    features["spoken"] = wording.spoken_words / (wording.words + 1)
    in_own_voice = features["topics"] + cues["present"] + cues["first_person"] > 0
    features["narrates"] = 1.0 * ((wording.words >= _SENTENCE_WORDS) & (cues["past"] > 0) & ~in_own_voice)
    middle = slice(wording.count // 4, wording.count - wording.count // 4)
    features["shared_words"] = wording.shared_words(middle) * 2
    # "I" gives a note away only where the narrator does not say it, and so with the present tense.
    for name in ("first_person", "second_person", "present"):
        usual = cues[name][middle].sum() / (narrated[middle].sum() + 20)
        features[f"unusual_{name}"] = features[name] * np.exp(-usual * 50)
    return features


def _gaps(chapter: ChapterDraft, numbers: list[int]) -> Floats:
    """Whether a separator, and whether a heading, lies in each gap. A rule counts as a typed separator."""
    gaps = np.zeros((len(numbers) + 1, 2))
    for column, reason in enumerate(("separator", "heading")):
        lines = [number for number, why in chapter.removed.items() if why == reason]
        gaps[np.searchsorted(numbers, lines + list(chapter.raw.rules) * (column == 0)), column] = 1
    return gaps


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
            kinds[rolling_hashes(hashes, len(hashes))[0]] = names.index(name)
    known = np.array(sorted(kinds), np.uint64)
    may_be_known = np.zeros(1 << _CUE_TABLE_BITS, bool)
    may_be_known[_slots(known, _CUE_TABLE_BITS)] = True
    return names, known, np.array([kinds[phrase] for phrase in known]), may_be_known
