"""The paragraphs at the two ends of chapters, described by numbers."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import numpy as np

from fanstyle.cleaning.notes.features import Part, Wording, WordingOfText, readable
from fanstyle.cleaning.notes.markers import opens_with_label, stands_alone
from fanstyle.cleaning.notes.signatures import PenName
from fanstyle.cleaning.word_hashes import Floats, Mask, Positions
from fanstyle.core.records.stories import Story

if TYPE_CHECKING:
    from fanstyle.cleaning.draft import ChapterDraft

FIRST_REACH = 16  # paragraphs at each end; notes that fill them are followed further

_FIELD = re.compile(r"""[^\s"][^:".!?,]{0,28}:""")
_NUMBERED = re.compile(r"[(\[]?(?:\d{1,2}[).\]]|\*+\s?\w[^*]*+$)")
_LEGEND = re.compile(r"(?:speech|speaking|talking|thoughts?|thinking|telepathy|flashbacks?)\W{0,3}$")
_SHORT_LINE, _SIGNATURE = 60, 25  # characters
_LABEL_ENDS = 32  # characters, within which a label has its colon
_MOST_MENTIONS = 3
_SENTENCE_WORDS = 6
_BYLINES = ("by ", "by:", "written by", "por ", "par ")
_PERSONS = ("first_person", "second_person", "third_person", "past", "present")
_TOPICS = ("craft", "feedback", "posting", "ownership", "courtesy", "greeting", "chat")
_LEAST_WORDS = 40  # to judge a text's language by
_ENGLISH_SHARE = 0.08  # of the words of an English text, at least, are among the cues for English


@dataclass(frozen=True)
class Edges:
    """The first and last `reach` standing paragraphs of a chapter: all of them, if it is short."""

    numbers: list[int]  # of their lines
    is_whole: bool
    reach: int
    texts: list[str]
    wording: WordingOfText
    names: list[str]
    features: Floats  # a row for each name, and a column for each paragraph
    gaps: Floats  # one more than paragraphs: the first lies above them all, and the last below
    paragraphs: Mapping[str, Floats]  # the features by their names


class View:
    """The edges of several chapters, laid end to end. Arrays are slow on as few paragraphs as one has."""

    def __init__(self, chapters: list[Edges], wording: Wording, paragraphs: Mapping[str, Floats]) -> None:
        self.chapters, self.wording, self.paragraphs = chapters, wording, paragraphs
        self.texts = [text for one in chapters for text in one.texts]
        bounds = [0, *accumulate(len(one.texts) for one in chapters)]
        self.parts = [slice(*pair) for pair in pairwise(bounds)]
        self.firsts = np.array(bounds[:-1])
        self.owners = np.arange(len(chapters)).repeat(np.diff(bounds))  # the chapter of each paragraph
        self.foreignness = np.array([one.wording.foreignness for one in chapters])
        self.opens_chapter = np.zeros(len(self.texts), bool)
        self.opens_chapter[self.firsts] = True
        # Whether a separator or a heading divides each paragraph from the one above it.
        self.follows_mark = np.concatenate([one.gaps[:-1] for one in chapters]).any(1) & ~self.opens_chapter

    def sum(self, values: Floats | Mask) -> Floats:
        """For each chapter, from a value for each paragraph."""
        return np.add.reduceat(values, self.firsts, dtype=float)


def edges_of(chapters: Sequence[tuple[ChapterDraft, Story]], reach: int = FIRST_REACH) -> list[Edges]:
    return view_of(chapters, reach).chapters


def view_of(chapters: Sequence[tuple[ChapterDraft, Story]], reach: int) -> View:
    """No chapter's numbers depend on the others."""
    standing = [list(chapter.standing) for chapter, _ in chapters]
    in_view = [lines if len(lines) <= 2 * reach else lines[:reach] + lines[-reach:] for lines in standing]
    bounds = [0, *accumulate(map(len, in_view))]
    parts = [slice(*pair) for pair in pairwise(bounds)]
    texts = readable(
        one.standing[n] for (one, _), lines in zip(chapters, in_view, strict=True) for n in lines
    )
    wording, owners = Wording(texts), np.arange(len(chapters)).repeat(np.diff(bounds))
    named = {name: np.zeros(len(texts)) for name in ("marker", "pen_name", "title", "fandom")}
    for (chapter, story), lines, part in zip(chapters, in_view, parts, strict=True):
        marked = [lines.index(number) for number in chapter.marked_lines() if number in lines]
        for name, indices in {"marker": marked, **_mentions(texts[part], story)}.items():
            for index in indices:
                named[name][part.start + index] = 1
    features = named | _shapes(texts) | _voice(wording, owners, np.array(bounds))
    gaps = [
        _gaps(chapter, every, len(lines))
        for (chapter, _), every, lines in zip(chapters, standing, in_view, strict=True)
    ]
    hidden = [
        part.start + reach for part, every in zip(parts, standing, strict=True) if len(every) > 2 * reach
    ]
    features |= _sections(texts, features, wording.words, owners, gaps, hidden)
    names, matrix = list(features), np.array(list(features.values()))
    narrated, english = (
        np.bincount(owners, one) for one in (wording.narrated_words, wording.cues["english"])
    )
    foreignness = (1 - english / (_ENGLISH_SHARE * narrated.clip(1))).clip(0) * (narrated >= _LEAST_WORDS)
    edges = [
        Edges(
            lines,
            lines is every,
            len(lines) if lines is every else reach,
            texts[part],
            WordingOfText(wording, part, foreign),
            names,
            matrix[:, part],
            its_gaps,
            Part(features, part),
        )
        for its_gaps, every, lines, part, foreign in zip(
            gaps, standing, in_view, parts, foreignness.tolist(), strict=True
        )
    ]
    return View(edges, wording, features)


def _shapes(texts: list[str]) -> dict[str, Floats]:
    first, last = np.array([text[:1] for text in texts], "U1"), np.array([text[-1:] for text in texts], "U1")
    length = np.array(list(map(len, texts)))
    short = np.where((length > 0) & (length < _SHORT_LINE))[0].tolist()

    def among(indices: Iterable[int], test: Callable[[str], object]) -> Mask:
        found = np.zeros(len(texts), bool)
        found[[index for index in indices if test(texts[index])]] = True
        return found

    fields = [index for index, text in enumerate(texts) if ":" in text]
    may_be_label = (length < _LABEL_ENDS) & (first != '"') & (last != ".")
    may_be_label[[index for index in fields if ":" in texts[index][:_LABEL_ENDS]]] = True
    may_be_label[[index for index, text in enumerate(texts) if "- " in text[:_LABEL_ENDS]]] = True
    shapes = {
        "opens_speech": (first == '"') | (first == "'"),
        "ends_speech": (last == '"') | (last == "'"),
        "opens_dash": (first == "-") & (length > _SIGNATURE),
        "signed": ((first == "-") | (first == "~")) & (length <= _SIGNATURE),
        "bracketed": ((first == "(") & (last == ")")) | ((first == "[") & (last == "]")),
        "unstopped": np.strings.isalnum(last),
        "uncapitalised": np.strings.islower(first),
        "exclaims": last == "!",
        "field": among(fields, _FIELD.match),
        "label": among(may_be_label.nonzero()[0].tolist(), opens_with_label),
        "numbered": among(np.where((first == "[") | ((first >= "(") & (first <= "9")))[0], _NUMBERED.match),
        "legend": among(short, lambda text: _LEGEND.search(text.lower())),
        "byline": among(short, lambda text: text[-1] not in ".," and text.lower().startswith(_BYLINES)),
    }
    return dict(zip(shapes, np.array(list(shapes.values()), float), strict=True))


def _mentions(texts: list[str], story: Story) -> dict[str, list[int]]:
    """The paragraphs that hold each name."""
    pen_name, joined = PenName.of(story.author_name), "\n".join(texts).lower()

    def holding(*names: str | None) -> set[int]:
        present = [name.lower() for name in names if name and name.lower() in joined]
        return {index for name in present for index, text in enumerate(texts) if name in text.lower()}

    short = [(index, text.lower()) for index, text in enumerate(texts) if len(text) <= _SHORT_LINE]
    signed = {index for index, text in short if pen_name.is_short_form(text)}
    found = {
        "pen_name": holding(*pen_name.spellings) | signed,
        "title": holding(story.title),
        "fandom": holding(story.fandom),
    }
    # A name that the story itself keeps using is a character's, or an ordinary word.
    return {name: list(indices) for name, indices in found.items() if len(indices) <= _MOST_MENTIONS}


def _voice(wording: Wording, owners: Positions, bounds: Positions) -> dict[str, Floats]:
    cues, narrated = wording.cues, wording.narrated_words
    features = {name: np.log1p(cues[name]) for name in _TOPICS}
    features |= {name: np.sqrt(cues[name] / (narrated + 4)) * 3 for name in _PERSONS}
    features["topics"] = np.sqrt(sum(cues[name] for name in _TOPICS) / (narrated + 4)) * 3
    features["length"] = np.log1p(wording.words) / 2
    features["spoken"] = (wording.words - narrated) / (wording.words + 1)
    in_own_voice = features["topics"] + cues["present"] + cues["first_person"] > 0
    features["narrates"] = 1.0 * ((wording.words >= _SENTENCE_WORDS) & (cues["past"] > 0) & ~in_own_voice)
    rank, count = np.arange(len(owners)) - bounds[owners], np.diff(bounds)[owners]
    middle = (count // 4 <= rank) & (rank < count - count // 4)
    features["shared_words"] = wording.shared_words(owners, middle) * 2
    # "I" gives a note away only where the narrator does not say it, and so with the present tense.
    for name in ("first_person", "second_person", "present"):
        usual = np.bincount(owners, cues[name] * middle) / (np.bincount(owners, narrated * middle) + 20)
        features[f"unusual_{name}"] = features[name] * np.exp(-usual[owners] * 50)
    return features


def _sections(
    texts: list[str],
    shapes: Mapping[str, Floats],
    words: Floats,
    owners: Positions,
    gaps: list[Floats],
    hidden: list[int],
) -> dict[str, Floats]:
    """What a marker or a label announces may read like story, as a summary does, and is a note all the same.

    A section runs from one separator or heading to the next. Unread paragraphs lie above each of `hidden`.
    """
    opens = np.concatenate([one[:-1] for one in gaps]).any(1) | (np.diff(owners, prepend=-1) > 0)
    opens[hidden] = True
    announces = shapes["marker"] + shapes["label"] > 0
    announced = np.zeros(len(texts) + 1, bool)
    announced[[index + 1 for index in announces.nonzero()[0].tolist() if stands_alone(texts[index])]] = True
    # The rest of a section, after its first such paragraph, if that is short, in view and free of dialogue.
    firsts, sections = opens.nonzero()[0], opens.cumsum() - 1
    before = announces.cumsum() - announces
    follows = before > before[firsts][sections]
    is_quiet = np.add.reduceat(follows * shapes["opens_speech"], firsts) == 0
    is_quiet[sections[hidden] - 1] = False
    is_quiet &= 2 * np.add.reduceat(follows * words, firsts) < np.bincount(owners, words)[owners[firsts]]
    return {"announced": 1.0 * (announced[:-1] & ~opens), "enclosed": 1.0 * (follows & is_quiet[sections])}


def _gaps(chapter: ChapterDraft, standing: list[int], in_view: int) -> Floats:
    """Whether a separator, and whether a heading, lies in each gap. A rule counts as a typed separator."""
    gaps, hidden = np.zeros((in_view + 1, 2)), len(standing) - in_view
    for number, reason in (*chapter.removed.items(), *((rule, "separator") for rule in chapter.rules)):
        gap = bisect_left(standing, number)
        if reason in ("separator", "heading") and not in_view // 2 <= gap < in_view // 2 + hidden:
            gaps[gap if gap < in_view // 2 else gap - hidden, int(reason == "heading")] = 1
    return gaps
