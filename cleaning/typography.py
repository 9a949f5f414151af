"""The normalisation that follows the removals. Editors and converters leave marks that are not style."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fanstyle.core.text.characters import Characters, CharacterTable, Mask, beyond_ascii

_ASCII = {
    **dict.fromkeys("‘’‚‛‹›′ʼ´", "'"),
    **dict.fromkeys("“”„‟«»″「」『』《》〝〞", '"'),
    **dict.fromkeys("—―⸺⸻─", "--"),  # what word processors make of two hyphens
    **dict.fromkeys("。｡।۔·・", "."),
    **dict.fromkeys("、､،", ","),
    **dict.fromkeys("¿؟‽", "?"),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff\ufffd", ""),
    "¡": "!",
    "؛": ";",
    "−": "-",
}
_BY_CATEGORY = {"Pd": "-", "Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"', "Pc": "_", "Po": "*"}
_STAND_INS = {"--": 0x81, "...": 0x82}  # control codes, for the common forms of more than one character
_LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆ"
# Composition sorts a run of accents in quadratic time, so it gets bounded pieces.
_PIECE = re.compile(".{1,200}[\u0300-\u036f]{0,4}|\n")
_ODD_ASCII_SPACES = "\t\r\x0b\x0c\x1c\x1d\x1e\x1f"
_SPACE = re.compile(r"\s")
_LONG_DASH = re.compile("---+")
_SPACED_DOTS = re.compile(r"\. \.(?>(?: \.)+)")
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.](?![.\w]))")  # typically where italics ended


def normalise(text: str, *, keep_typography: bool = False) -> str:
    """Single spaces and no blank lines; and, unless the typography is kept, punctuation in ASCII."""
    if keep_typography:
        return _tidy_spaces(text)
    text = plain_punctuation(text)
    # Most texts need none of the slow patterns, and arrays show that sooner.
    codes = Characters(f" {text} ").ascii
    is_space, is_dash, is_apostrophe = codes <= ord(" "), codes == ord("-"), codes == ord("'")
    has_odd_spaces = _has_odd_spaces(text)
    if has_odd_spaces or np.count_nonzero(is_space[1:] & is_space[:-1]):
        text = _tidy_spaces(text)
    if np.count_nonzero(is_dash[2:] & is_dash[1:-1] & is_dash[:-2]):
        text = _LONG_DASH.sub("--", text)
    if np.count_nonzero(is_apostrophe[1:] & is_apostrophe[:-1]):
        text = text.replace("''", '"')
    if has_odd_spaces or np.count_nonzero(_is_space_before_stop(codes)):
        text = _without_stray_spaces(_SPACED_DOTS.sub(lambda dots: dots[0].replace(" ", ""), text))
    return text


def _is_space_before_stop(codes: NDArray[np.uint8]) -> Mask:
    found: Mask = (codes[:-1] == ord(" ")) & ((codes[1:] == ord(",")) | (codes[1:] == ord(".")))
    return found


def _without_stray_spaces(text: str) -> str:
    suspects = _is_space_before_stop(Characters(text).ascii).nonzero()[0].tolist()
    stray = [at for at in suspects if _SPACE_BEFORE_STOP.match(text, at)]
    return "".join(text[before + 1 : after] for before, after in pairwise([-1, *stray, len(text)]))


def _has_odd_spaces(text: str) -> bool:
    return any(map(text.__contains__, _ODD_ASCII_SPACES)) or bool(_SPACE.search(beyond_ascii(text)))


def plain_punctuation(text: str) -> str:
    if text.isascii():
        return text
    characters = Characters(text)
    as_bytes = _BYTES.of_others(characters)
    return _by_bytes(characters, as_bytes) if as_bytes.all() else _by_characters(text)


def _by_bytes(characters: Characters, as_bytes: NDArray[np.int32]) -> str:
    """Most western text comes out in Latin-1, where all characters are replaced at once."""
    codes = characters.ascii.copy()
    codes[characters.others] = as_bytes
    encoded = codes.tobytes()
    for plain, stand_in in _STAND_INS.items():
        encoded = encoded.replace(bytes([stand_in]), plain.encode())
    return encoded.decode("latin-1")


def _byte(character: str) -> int:
    """Its plain form in Latin-1, or a stand-in for that; or 0 if it has neither."""
    plain = _plain(character)
    is_latin_1 = len(plain) == 1 and (plain.isascii() or "\xa0" <= plain <= "\xff")
    return (ord(plain) if is_latin_1 else _STAND_INS.get(plain, 0)) if _is_composed(character) else 0


_BYTES = CharacterTable(_byte)


def _by_characters(text: str) -> str:
    others = set(beyond_ascii(text))
    if not all(map(_is_composed, others)):
        text = "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))
        others = set(beyond_ascii(text))
    for character in sorted(others):
        if _plain(character) != character:
            text = text.replace(character, _plain(character))
    return text


@cache
def _is_composed(character: str) -> bool:
    """Whether composition leaves it alone, whatever stands before it."""
    may_combine = (
        unicodedata.category(character)[0] == "M" or "\u1100" <= character <= "\u11ff"
    )  # or is a jamo
    return not may_combine and unicodedata.is_normalized("NFC", character)


@cache
def _plain(character: str) -> str:
    if character in _ASCII:
        return _ASCII[character]
    category = unicodedata.category(character)
    if category in _BY_CATEGORY or character in _LIGATURES or "！" <= character <= "～":
        compatible = unicodedata.normalize("NFKC", character)
        return compatible if compatible.isascii() else _BY_CATEGORY[category]
    return " " if character.isspace() else character


def _tidy_spaces(text: str) -> str:
    lines = filter(None, map(str.strip, text.split("\n")))
    if _has_odd_spaces(text):
        return "\n".join(" ".join(line.split()) for line in lines)
    return "\n".join([" ".join(line.split()) if "  " in line else line for line in lines])
