"""Views of a text. Each turns every token into a symbol, and hides something that follows the subject."""

from dataclasses import dataclass
from typing import NamedTuple

from fanstyle.models.invariant.function_words import spelling

# Who tells a story, and about whom, is its subject.
_PERSONAL = ("subject", "object", "possessive", "reflexive")
_SUFFIXES = (
    *("'s", "ing", "ed", "ly", "tion", "ness", "ment", "ous", "ful", "less", "able", "ive", "est", "er"),
    *("al", "ity", "ic", "y", "s"),
)
_PLAIN_MARKS = {
    **dict.fromkeys("'‘’“”„«»", '"'),
    **dict.fromkeys(("--", "—", "–", "―"), "--"),
    **dict.fromkeys(("..", "…"), "..."),
    **dict.fromkeys(("\n", "\n\n"), "¶"),
}
_NAME, _MASK = "<Name>", "*"
_LONGEST = 12
_WORDINGS = {"length": "{} (word lengths)", "marks": "{} (marks in turn)", "typing": "{} (as typed)"}


class Symbols(NamedTuple):
    """One token in every view. An empty symbol leaves the token out."""

    frame: str  # function words and marks; a mask for the rest
    suffix: str  # the same, with the suffix on the mask
    word: str  # every word but names
    classes: str  # the classes of function words, and suffixes
    opening: str  # the function words that begin a sentence
    length: str
    marks: str  # punctuation alone
    typing: str  # punctuation and spacing, as typed
    ending: str
    beginning: str


@dataclass(frozen=True)
class Block:
    """The commonest runs of `n` symbols in one view."""

    view: str
    n: int
    size: int
    spells_words: bool = False  # and so may show a subject
    emphasis: float = 1.0
    buckets: int = 0  # columns shared by the runs that the shipped background lacks


BLOCKS = (
    Block("frame", 2, 1500, buckets=400),
    Block("frame", 3, 1500),
    Block("suffix", 2, 1500),
    Block("word", 1, 3000, spells_words=True, emphasis=1.5, buckets=1500),
    Block("word", 2, 2000, spells_words=True, emphasis=1.5),
    Block("classes", 2, 500),
    Block("classes", 3, 1000),
    Block("opening", 1, 150),
    Block("opening", 2, 400),
    Block("length", 1, 30),
    Block("length", 2, 200),
    Block("marks", 2, 100, buckets=100),
    Block("marks", 3, 200, buckets=200),
    Block("typing", 1, 60, buckets=100),
    Block("typing", 2, 200, buckets=300),
    Block("typing", 3, 400, buckets=500),
    Block("ending", 1, 600, spells_words=True),
    Block("beginning", 1, 400, spells_words=True),
)
# In a cosine, unlike the discriminant, nothing else tones down the views that repeat each other.
COSINE_EMPHASIS = {"word": 1.5, "marks": 1.5, "typing": 1.5, "ending": 0.5, "beginning": 0.5}


def symbols_of(token: str, word_class: str | None, is_english: bool) -> Symbols:
    """Only a function word has a class."""
    word = spelling(token)
    if not word[0].isalpha():
        mark = "#" if word.isalnum() else _PLAIN_MARKS.get(word[:2], word)
        typed = "#" if word.isalnum() else token[:4].replace(" ", "␣").replace("\n", "¶")
        return Symbols(mark, mark, mark, mark, mark, mark, mark, typed, "", "")
    is_capital = token.lstrip(" ")[0].isupper()
    length = _MASK * min(len(word), _LONGEST)
    typed = "␣" * (token[0] == " ") + "aA"[is_capital] + "".join(mark for mark in "'’" if mark in token)
    if word_class:
        shown = f"<{word_class}>" if word_class in _PERSONAL else word
        opening = shown.capitalize() if is_capital else _MASK
        return Symbols(shown, shown, shown, f"<{word_class}>", opening, length, "", typed, "", "")
    if is_capital:
        return Symbols(_MASK, _NAME, _NAME, _NAME, _NAME, _NAME, "", typed, "", "")
    suffix = _MASK + (_english_suffix(word) if is_english else word[2:][-2:])
    ending, beginning = (f"-{word[-3:]}", f"{word[:3]}-") if len(word) > 3 else ("", "")
    return Symbols(_MASK, suffix, word, suffix, _MASK, length, "", typed, ending, beginning)


def describe(feature: str) -> str:
    """A feature's name for people."""
    view, _, symbols = feature.partition(" ")
    return _WORDINGS.get(view, "{}").format(symbols.replace(" ", "") if view == "typing" else symbols)


def _english_suffix(word: str) -> str:
    if word.endswith(_SUFFIXES):
        return next((one for one in _SUFFIXES if word.endswith(one) and len(word) > len(one) + 2), "")
    return ""
