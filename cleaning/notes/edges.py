"""The paragraphs at the two ends of a chapter, described by numbers."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from fanstyle.cleaning.notes.wording import Wording, readable
from fanstyle.cleaning.signatures import PenName
from fanstyle.cleaning.words import Floats
from fanstyle.core.stories import Story

if TYPE_CHECKING:
    from fanstyle.cleaning.draft import ChapterDraft

FIRST_REACH = 16  # paragraphs at each end; notes that fill them are followed further

_FIELD = re.compile(r"""[^\s"][^:".!?,]{0,28}:""")
_NUMBERED = re.compile(r"[(\[]?(?:\d{1,2}[).\]]|\*+\s?\w[^*]*+$)")
_LEGEND = re.compile(r"(?:speech|speaking|talking|thoughts?|thinking|telepathy|flashbacks?)\W{0,3}$")
_SHORT_LINE, _SIGNATURE = 60, 25  # characters
_MOST_MENTIONS = 3
_SENTENCE_WORDS = 6
_BYLINES = ("by ", "by:", "written by", "por ", "par ")
_PERSONS = ("first_person", "second_person", "third_person", "past", "present")
_TOPICS = ("craft", "feedback", "posting", "ownership", "courtesy", "greeting", "chat")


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
