"""Tokens and chunks, the units of every size (Bischoff et al., section 4.1), and quotation marks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice, pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

TOKENS_VERSION = 2  # raise it when some text gets other tokens


def _marks() -> str:
    """Ranges for a pattern, since `re` has no class for them. Variation selectors go with emoji."""
    codes = (code for code in range(0x300, 0x1F000) if unicodedata.category(chr(code))[0] == "M")
    kept = enumerate(code for code in codes if not 0xFE00 <= code <= 0xFE0F)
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
_MOST_REPLACED = 100  # distinct characters beyond ASCII, each of which costs a pass over the text
_LEAST_FOR_ARRAYS = 500  # characters; on longer texts, arrays count twenty times as fast as TOKEN


def count_tokens(text: str) -> int:
    """Runs of letters with their marks and inner apostrophes, runs of digits, and other single characters."""
    if (kinds := _kinds(text)) is None:
        return len(TOKEN.findall(text))
    return _count(_begins_token(kinds))


def count_words(text: str) -> int:
    """Runs of characters between spaces."""
    if (kinds := _kinds(text)) is not None and not UNSPACED_CHARACTER.search(beyond_ascii(text)):
        filled = kinds != ord(" ")
        return _count(filled) - _count(filled[1:] & filled[:-1])
    spaced, unspaced = re.subn(_UNSPACED_WORD, " ", text)
    return len(spaced.split()) + unspaced


def chunks(text: str, size: int) -> Iterator[str]:
    """Consecutive spans of `size` tokens, with their case and spacing. The remainder is dropped."""
    text += "."  # a chunk ends where the next token begins, so the last needs one too
    if (kinds := _kinds(text)) is None:
        bounds = [token.start() for token in islice(TOKEN.finditer(text), 0, None, size)]
    else:
        bounds = _begins_token(kinds).nonzero()[0][::size].tolist()
    return (text[start:end].rstrip() for start, end in pairwise(bounds))


def is_chunk(text: str, size: int) -> bool:
    """Whether it has `size` tokens, as they are counted now or were in format 1, which cut at every mark."""
    format_1_token = rf"{_LETTER}+(?:['’]{_LETTER}+)*|\d+|\S"
    return count_tokens(text) == size or len(re.findall(format_1_token, text)) == size


def beyond_ascii(text: str) -> str:
    """Its other characters, in order. An array finds them far sooner than a pattern or a set does."""
    if text.isascii():
        return ""
    import numpy as np

    codes = np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
    return codes[codes > 127].tobytes().decode(errors="surrogatepass")


def fold_quotes(text: str) -> str:
    return _SINGLE_QUOTE.sub('"', _DOUBLE_QUOTE.sub('"', text))


def _begins_token(kinds: np.ndarray) -> np.ndarray:
    letter, digit, apostrophe = (kinds == ord(kind) for kind in "a0'")
    begins: np.ndarray = kinds != ord(" ")
    begins[1:] &= ~((letter[1:] & letter[:-1]) | (digit[1:] & digit[:-1]))
    is_outer = ~(apostrophe[1:-1] & letter[:-2] & letter[2:])
    begins[1:-1] &= is_outer
    begins[2:] &= is_outer
    return begins


def _kinds(text: str) -> np.ndarray | None:
    """The `_kind` of each character, as a byte; or None where a pattern would count sooner."""
    if len(text) < _LEAST_FOR_ARRAYS:
        return None
    if not text.isascii():
        others = beyond_ascii(text)
        if len(others) > 0.1 * len(text) or len(distinct := set(others)) > _MOST_REPLACED:
            return None
        for character in distinct:
            text = text.replace(character, _kind(character))
        if not text.isascii():
            return None
    import numpy as np

    return np.frombuffer(text.encode().translate(_ascii_kinds()), np.uint8)


@cache
def _kind(character: str) -> str:
    """An ASCII character that takes the same part in tokens. There is none for a mark or a joiner."""
    if re.match(rf"[{MARKS}\u200c\u200d]", character):
        return character
    patterns = {"a": _LETTER, "0": r"\d", "'": "['’]", " ": r"\s"}
    return next((kind for kind, pattern in patterns.items() if re.match(pattern, character)), ".")


@cache
def _ascii_kinds() -> bytes:
    return "".join(_kind(chr(code)) for code in range(256)).encode()


def _count(flags: np.ndarray) -> int:
    import numpy as np

    return int(np.count_nonzero(flags))
