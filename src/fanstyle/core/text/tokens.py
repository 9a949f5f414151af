"""Tokens and chunks, the units of every size (Bischoff et al., section 4.1), and quotation marks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import filterfalse, groupby, islice, pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fanstyle.core.text.token_arrays import TokenArrays

TOKENS_VERSION = 2  # raise it when some text gets other tokens


def is_mark(character: str) -> bool:
    """Variation selectors go with emoji, and so do the marks beyond them."""
    is_with_emoji = "\ufe00" <= character <= "\ufe0f" or character >= "\U0001f000"
    return unicodedata.category(character)[0] == "M" and not is_with_emoji


def _marks() -> str:
    """Ranges for a pattern, since `re` has no class for them."""
    signs = filter(str.isprintable, filterfalse(str.isalnum, map(chr, range(0x300, 0x1F000))))
    kept = enumerate(map(ord, filter(is_mark, signs)))
    runs = ([chr(code) for _, code in run] for _, run in groupby(kept, lambda one: one[1] - one[0]))
    return "".join(f"{run[0]}-{run[-1]}" for run in runs)


MARKS = _marks()  # accents, vowel signs and the like, which combine with the letter before them
# Han and kana are written without spaces, so each such character is a token, and a word, of its own.
_UNSPACED = r"\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
# Persian and the Indic scripts also spell with joiners. The look ahead spares Latin text the long class.
MARK = rf"(?=[^\x00-\u02ff])(?:[{MARKS}]|(?<=[\u0600-\u0dff])[\u200c\u200d])"
LETTERS = rf"{_LETTER}++(?:{MARK}{_LETTER}*+)*"
_UNSPACED_WORD = rf"[{_UNSPACED}][\u3099\u309a]*"  # with the marks that voice kana
WORD = rf"{LETTERS}(?:['’]{LETTERS})*|{_UNSPACED_WORD}"

TOKEN = re.compile(rf"{WORD}|\d+|\S")
UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# Any single quote but the apostrophe inside a word.
_SINGLE_QUOTE = re.compile(rf"['‘’](?:(?<![\w{MARKS}].)|(?!\w))")
_DOUBLE_QUOTE = re.compile("[“”„]")
_LEAST_FOR_ARRAYS = 500  # characters; on longer texts, arrays count twenty times as fast as TOKEN


def count_tokens(text: str) -> int:
    """Runs of letters with their marks and inner apostrophes, runs of digits, and other single characters."""
    return _count_tokens(text, _arrays(text))


def count_words(text: str) -> int:
    """Runs of characters between spaces."""
    return _count_words(text, _arrays(text))


def count_words_and_tokens(text: str) -> tuple[int, int]:
    arrays = _arrays(text)
    return _count_words(text, arrays), _count_tokens(text, arrays)


def chunks(text: str, size: int) -> Iterator[str]:
    """Consecutive spans of `size` tokens, with their case and spacing. The remainder is dropped."""
    text += "."  # a chunk ends where the next token begins, so the last needs one too
    if (arrays := _arrays(text)) is None:
        bounds = [token.start() for token in islice(TOKEN.finditer(text), 0, None, size)]
    else:
        bounds = arrays.begins_token().nonzero()[0][::size].tolist()
    return (text[start:end].rstrip() for start, end in pairwise(bounds))


def is_chunk(text: str, size: int) -> bool:
    """Whether it has `size` tokens, as they are counted now or were in format 1, which cut at every mark."""
    format_1_token = rf"{_LETTER}+(?:['’]{_LETTER}+)*|\d+|\S"
    return count_tokens(text) == size or len(re.findall(format_1_token, text)) == size


def fold_quotes(text: str) -> str:
    return _SINGLE_QUOTE.sub('"', _DOUBLE_QUOTE.sub('"', text))


def _arrays(text: str) -> TokenArrays | None:
    """None where the pattern counts sooner, or where it alone can."""
    if len(text) < _LEAST_FOR_ARRAYS:
        return None
    from fanstyle.core.text.token_arrays import TokenArrays

    arrays = TokenArrays(text)
    return None if arrays.has_marks else arrays


def _count_tokens(text: str, arrays: TokenArrays | None) -> int:
    return arrays.count_tokens() if arrays else len(TOKEN.findall(text))


def _count_words(text: str, arrays: TokenArrays | None) -> int:
    if arrays and arrays.is_spaced:
        return arrays.count_words()
    spaced, unspaced = re.subn(_UNSPACED_WORD, " ", text)
    return len(spaced.split()) + unspaced
