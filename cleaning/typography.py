"""The normalisation that follows the removals. Editors and converters leave marks that are not style."""

import re
import unicodedata
from functools import cache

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
_COMMONEST = "“”’‘…—–"  # replaced first, which is far quicker and mostly enough
_LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆ"
# Composition sorts a run of accents in quadratic time, so it gets bounded pieces.
_PIECE = re.compile(".{1,200}[\u0300-\u036f]{0,4}", re.DOTALL)
_ODD_ASCII_SPACES = "\t\r\x0b\x0c\x1c\x1d\x1e\x1f"
_LONG_DASH = re.compile("---+")
_SPACED_DOTS = re.compile(r"\. \.(?: \.)++")
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.](?![.\w]))")  # typically where italics ended


def normalise(text: str, *, keep_typography: bool = False) -> str:
    """Single spaces and no blank lines; and, unless the typography is kept, punctuation in ASCII."""
    if keep_typography:
        return _tidy_spaces(text)
    text = _LONG_DASH.sub("--", _tidy_spaces(plain_punctuation(text))).replace("''", '"')
    text = _SPACED_DOTS.sub(lambda dots: dots[0].replace(" ", ""), text)
    return _SPACE_BEFORE_STOP.sub("", text) if " ," in text or " ." in text else text


def plain_punctuation(text: str) -> str:
    if text.isascii():
        return text
    for mark in _COMMONEST:
        text = text.replace(mark, _plain(mark))
    if text.isascii():
        return text
    text = "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))
    for character in set(text):
        if not character.isascii() and _plain(character) != character:
            text = text.replace(character, _plain(character))
    return text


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
    if text.isascii() and not any(space in text for space in _ODD_ASCII_SPACES):
        return "\n".join(" ".join(line.split()) if "  " in line else line for line in lines)
    return "\n".join(" ".join(line.split()) for line in lines)
