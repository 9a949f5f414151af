"""The words that carry grammar and no subject: a list for English, and a count for any other language."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from fanstyle.core.delimited import shipped_rows
from fanstyle.models.invariant.passages import Numbers, Passages, is_word, numbered

FunctionWords = Mapping[str, str]  # each with its word class

_COUNTED_WORDS = 200
_ENGLISH_SHARE = 0.3  # English prose has over 0.5 of its words on the list, and its neighbours under 0.2


@cache
def english_function_words() -> FunctionWords:
    rows = shipped_rows("fanstyle.models.invariant", "function_words.tsv")
    return {word: word_class for word_class, words in rows for word in words.split()}


def looks_english(passages: Passages) -> bool:
    listed = passages.where(lambda token: spelling(token) in english_function_words())
    return bool(listed.sum() > _ENGLISH_SHARE * passages.where(is_word).sum())


def function_words(language: str | None, passages: Passages, authors: Numbers) -> FunctionWords:
    """Without a list, the words that most authors use often: one author's subject does not get in."""
    if language == "en":
        return english_function_words()
    spellings = [spelling(token) for token in passages.types]
    words = sorted(set(spellings))
    # Names are left out by their capitals.
    kept = passages.where(lambda token: is_word(token) and token == token.lower())
    tokens, writers = numbered(spellings)[passages.tokens[kept]], authors[passages.rows[kept]]
    spread = np.zeros(len(words))
    for author in np.unique(writers):
        own = tokens[writers == author]
        spread += np.log(np.bincount(own, minlength=len(words)) / len(own) + 1e-5)
    commonest = np.argsort(-spread, kind="stable")[: min(_COUNTED_WORDS, len(np.unique(tokens)))]
    return {words[number]: "function" for number in commonest}


def spelling(token: str) -> str:
    return token.lstrip(" ").lower().replace("’", "'")
