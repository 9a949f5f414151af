"""A language's commonest words: all that the masking systems and the encoders see of a vocabulary.

The English list is counted on NLTK's copy of the Brown corpus (Francis and Kučera, 1964):

    python -m fanstyle.models.word_lists NLTK_DATA/corpora/brown > models/brown_words.tsv
"""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fanstyle.core.delimited import shipped_rows
from fanstyle.core.text.tokens import TOKEN, fold_quotes

LONGEST_LIST = 5000
_LEAST_AUTHORS = 2
_UNSEEN_RATE = 1e-5
_BROWN_WORD = re.compile(r"[a-z]+(?:'[a-z]+)*")  # what can be a token: no digits, hyphens or stops

Written = tuple[Sequence[str], Sequence[str]]  # texts, and the author of each


@dataclass(frozen=True)
class WordList:
    words: tuple[str, ...]  # in lower case, the commonest first
    punctuation: tuple[str, ...] = ()  # likewise
    remark: str | None = None  # for the report: where a counted list is from
    is_from_background: bool = False


def english_word_list() -> WordList:
    return WordList(brown_words())


def word_list_for(language: str, training: Written, background: Callable[[], Written | None]) -> WordList:
    """Brown's for English. Otherwise it is counted on other authors, if there is as much of their text."""
    if language == "en":
        return english_word_list()
    others = background() or ((), ())
    is_enough = len(set(others[1])) >= _LEAST_AUTHORS and sum(map(len, others[0])) >= sum(
        map(len, training[0])
    )
    source = "the background" if is_enough else "the training texts"
    tokens = _shared_tokens(*(others if is_enough else training))
    return WordList(
        words=tuple(token for token in tokens if token[0].isalpha())[:LONGEST_LIST],
        punctuation=tuple(token for token in tokens if not token[0].isalnum()),
        remark=f"used a word list for {language} from {source}",
        is_from_background=is_enough,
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
    return tuple(row[0] for row in shipped_rows("fanstyle.models", "brown_words.tsv"))


def most_frequent_words(corpus: Path) -> list[tuple[str, int]]:
    """Lower-cased words by falling count, ties in alphabetical order."""
    counts: Counter[str] = Counter()
    for sample in corpus.glob("c[a-r][0-9][0-9]"):
        words = (tagged.rpartition("/")[0].lower() for tagged in sample.read_text("ascii").split())
        counts.update(word for word in words if _BROWN_WORD.fullmatch(word))
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:LONGEST_LIST]


if __name__ == "__main__":
    if len(sys.argv) != 2 or not (counted := most_frequent_words(Path(sys.argv[1]))):
        sys.exit("Name the unpacked folder corpora/brown of nltk_data, which holds the files ca01 to cr09.")
    print("word\tcount", *(f"{word}\t{count}" for word, count in counted), sep="\n")
