"""A language's commonest words: all that the masking systems and the encoders see of a vocabulary."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from fanstyle.core.text.tokens import TOKEN, fold_quotes

LONGEST_LIST = 5000
_LEAST_AUTHORS = 2
_UNSEEN_RATE = 1e-5

Written = tuple[Sequence[str], Sequence[str]]  # texts, and the author of each


@dataclass(frozen=True)
class WordList:
    words: tuple[str, ...]  # in lower case, the commonest first
    punctuation: tuple[str, ...] = ()  # likewise
    remark: str | None = None  # for the report: where a counted list is from


def english_word_list() -> WordList:
    return WordList(brown_words())


def word_list_for(language: str, training: Written, background: Callable[[], Written | None]) -> WordList:
    """Brown's for English. Otherwise it is counted on other authors, if there is as much of their text."""
    if language == "en":
        return english_word_list()
    source, (texts, authors) = "the training texts", training
    others = background()
    if others and len(set(others[1])) >= _LEAST_AUTHORS and sum(map(len, others[0])) >= sum(map(len, texts)):
        source, (texts, authors) = "the background", others
    tokens = _shared_tokens(texts, authors)
    return WordList(
        words=tuple(token for token in tokens if token[0].isalpha())[:LONGEST_LIST],
        punctuation=tuple(token for token in tokens if not token[0].isalnum()),
        remark=f"used a word list for {language} from {source}",
    )


def plain_tokens(text: str) -> list[str]:
    """With one kind of quotation mark and of apostrophe, as in a list."""
    return TOKEN.findall(fold_quotes(text).replace("’", "'"))


def _shared_tokens(texts: Sequence[str], authors: Sequence[str]) -> list[str]:
    """First those that most authors use often. What only one uses is a subject, and stays out."""
    written: dict[str, Counter[str]] = defaultdict(Counter)
    for text, author in zip(texts, authors, strict=True):
        written[author].update(plain_tokens(text))
    evidence: dict[str, list[float]] = defaultdict(list)
    for counts in written.values():
        own: Counter[str] = Counter()
        for token, count in counts.items():
            if token.isupper() or not token[0].isupper():  # names are left out by their capitals
                own[token.lower()] += count
        total = counts.total()
        for token, count in own.items():
            evidence[token].append(math.log1p(count / total / _UNSEEN_RATE))
    shared = (token for token, by_author in evidence.items() if len(by_author) >= _LEAST_AUTHORS)
    return sorted(shared, key=lambda token: (-math.fsum(evidence[token]), token))


@cache
def brown_words() -> tuple[str, ...]:
    """5,000 lower-case words, the commonest first."""
    lines = files("fanstyle.models").joinpath("brown_words.tsv").read_text("utf-8").splitlines()
    return tuple(line.partition("\t")[0] for line in lines[1:])
