"""Tells running prose from verse, code, lists and repetition, on which nothing was calibrated."""

import re
import zlib
from collections.abc import Sequence

from fanstyle.models.invariant.function_words import english_function_words

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_SENTENCE_END = re.compile(r"""[.!?…:"'”’)*_—–-]$""")
_CODE_SIGN = re.compile(r"[=_{}<>\[\]|\\/#$%^&+`\d]")
_LONGEST_VERSE = 90  # characters

_MOST_IN_OPEN_LINES = 0.25  # of the characters, in short lines that end no sentence
_MOST_SIGNS = 0.06  # of the characters
_LEAST_FUNCTION_WORDS = 0.28  # of the words
_LEAST_COMPRESSED = 0.3  # of a passage's size


def why_not_prose(passages: Sequence[str]) -> str | None:
    """For English. It goes by most of the passages, so a song in a story does not count."""
    causes = [cause for passage in passages if (cause := _flaw(passage))]
    return max(causes, key=causes.count) if 2 * len(causes) >= len(passages) else None


def _flaw(passage: str) -> str | None:
    if len(_CODE_SIGN.findall(passage)) > _MOST_SIGNS * len(passage):
        return "is full of figures or signs, as code and tables are"
    open_lines = (
        line
        for line in passage.split("\n")[:-1]
        if len(line) <= _LONGEST_VERSE and not _SENTENCE_END.search(line.rstrip())
    )
    if sum(map(len, open_lines)) > _MOST_IN_OPEN_LINES * len(passage):
        return "is in short lines, as verse and lists are"
    words, function_words = _WORD.findall(passage.lower()), english_function_words()
    if sum(word in function_words for word in words) <= _LEAST_FUNCTION_WORDS * len(words):
        return "has too few of the small words that sentences are made of"
    encoded = passage.encode(errors="replace")
    if len(zlib.compress(encoded)) < _LEAST_COMPRESSED * len(encoded):
        return "repeats itself"
    return None
