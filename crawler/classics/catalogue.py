"""Which books make up the classics and the pool, and how to know where the text of each begins and ends."""

import re
from dataclasses import dataclass

from fanstyle.core.delimited import shipped_rows
from fanstyle.core.digests import digest

_TELLING_WORDS = 8
_DIGITS = 8


@dataclass(frozen=True)
class Book:
    path: str  # author/domain/work.txt
    gutenberg_id: int
    words: int = 0  # between spaces, in the reference edition without its front and back matter; 0 if none
    first: str = ""  # the fingerprints of that edition's first and last paragraph
    last: str = ""


def read_catalogue() -> tuple[Book, ...]:
    rows = shipped_rows(__package__, "catalogue.tsv")
    return tuple(Book(path, int(number), int(words), *edges) for path, number, words, *edges in rows)


def read_pool() -> dict[str, list[Book]]:
    """The books of the shipped background, by author. Their domains are model-labelled."""
    pool: dict[str, list[Book]] = {}
    for number, author, domain, _ in shipped_rows(__package__, "pool.tsv"):
        folder = "-".join(re.findall("[a-z]+", author.lower()))
        pool.setdefault(author, []).append(Book(f"{folder}/{domain}/{number}.txt", int(number)))
    return pool


def fingerprint(paragraph: str) -> str:
    """A hash of its first words and one of its last. Editions differ in case and punctuation."""
    words = re.findall("[a-z]+", paragraph.lower())
    return digest(words[:_TELLING_WORDS], length=_DIGITS) + digest(words[-_TELLING_WORDS:], length=_DIGITS)


def is_same_paragraph(one: str, other: str) -> bool:
    """By fingerprints. Either half will do, since a proofreader may have corrected the other."""
    return one[:_DIGITS] == other[:_DIGITS] or one[_DIGITS:] == other[_DIGITS:]
