"""The ways in which an author writes their pen name."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from fanstyle.core.text.tokens import MARKS, UNSPACED_CHARACTER

_LONGEST = 60
_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_NOT_ALPHANUMERIC = re.compile(rf"(?:[^\w{MARKS}]|_)+")
_MARK = re.compile(f"[{MARKS}]")
_NOT_ASCII_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_LOWER, _DIVIDERS = bytes(range(256)).lower(), _NOT_ASCII_ALPHANUMERIC.replace(b"\n", b"")
_NOT_ASCII = bytes(range(128, 256))
_COINED = re.compile(r"[^\W\d_]{3}[-.]?\d|\d[^\W\d_]{3}|[^\W_]_[^\W_]|[a-z]{3}[A-Z][a-z]|[a-z]{2}\.[a-z]{2}")
_JOINT = r"(?:[ _.'’-]| ?[&+] ?)?"
_FRAMED = re.compile(r"[xX]{2,3}[\W_]*(.{4,}?)[\W_]*[xX]{2,3}|[Tt]he[ _]?([A-Z][a-z]+[ _]?[A-Z].+)")
_LATIN, _ACCENT = re.compile(r"[ -\u024f]+$"), re.compile(r"[\u0300-\u036f]")
_FILLERS = ("the", "of", "and", "xx", "xxx", "mr", "mrs", "ms", "miss")


@dataclass(frozen=True)
class PenName:
    name: str
    spellings: tuple[str, ...]  # in lower case, with and without spaces and digits
    short_forms: frozenset[str]  # without spaces or signs: "PenName42" signs "Pen", "Name" or "PN"

    @staticmethod
    @lru_cache(maxsize=64)
    def of(name: str) -> PenName:
        name = name.strip()[:_LONGEST]
        parts = [part.lower() for part in _PART.findall(name)]
        words = [part for part in parts if not part.isdigit()]
        digits = "".join(part for part in parts if part.isdigit())
        spellings = {name.lower(), *(joint.join(some) for some in (parts, words) for joint in ("", " "))}
        initials = "".join(word[0] for word in words)
        forms = {*words, initials, initials + digits, *("".join(words[:n]) for n in range(len(words)))}
        forms = {form for form in forms if len(form) > 1 and form not in _FILLERS}
        return PenName(
            name,
            tuple(sorted(spelling for spelling in spellings if len(spelling) > 3)),
            frozenset(forms | set(map(bare_letters, spellings))) - {""},
        )

    @property
    def is_coined(self) -> bool:
        """Whether it looks like an account's name, and unlike any word or personal name."""
        return bool(_COINED.search(self.name))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """The name in any case, with or without its spaces and its closing digits."""
        digits = bare_letters(self.name)[len(self._variants[0]) :]
        spelt = "|".join(_JOINT.join(map(re.escape, letters)) for letters in self._variants)
        ending = rf"(?:[ _.-]?{digits})?" if digits else ""
        edge = "" if UNSPACED_CHARACTER.search(spelt) else r"\w"
        return re.compile(rf"(?<![{edge}@])(?:{spelt}){ending}(?![{edge}@])", re.IGNORECASE)

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where it stands as a word of its own. A vowel sign after it makes another word."""
        return [one.span() for one in self._pattern.finditer(text) if not _MARK.match(text, one.end())]

    def may_be_in(self, text: str) -> bool:
        """A quick test, which spares most texts the pattern."""
        variants = [one for one in self._variants if len(one) > 1]
        squeezed = _squeezed(text, all(map(str.isascii, variants)))
        return any(one.encode() in squeezed for one in variants)

    def is_spelt_as_account(self, written: str) -> bool:
        """ "MoonLight" in lower case is a word, while "moonlight42" is none in any case."""
        return written == self.name if self.name.isalpha() else written.lower() == self.name.lower()

    @cached_property
    def _variants(self) -> list[str]:
        """Its letters, also without a frame such as "xX...Xx" or "The", without accents, and with "and"."""
        framed = _FRAMED.fullmatch(self.name)
        names = [self.name, *([framed[1] or framed[2]] if framed else [])]
        names += [name.replace("&", "and") for name in names]
        names += [_ACCENT.sub("", unicodedata.normalize("NFD", name)) for name in names if _LATIN.match(name)]
        return list(dict.fromkeys(one.rstrip("0123456789") or one for one in map(bare_letters, names)))

    def is_short_form(self, paragraph: str) -> bool:
        return len(paragraph) <= _LONGEST and bare_letters(paragraph) in self.short_forms


def _squeezed(text: str, ascii_only: bool) -> bytes:
    """In lower case, and without the signs that may divide a name. Bytes are far quicker at both."""
    encoded = (
        text.encode(errors="ignore") if ascii_only else text.lower().replace("’", "").encode(errors="ignore")
    )
    return encoded.translate(_LOWER, _DIVIDERS + _NOT_ASCII * ascii_only)


def bare_letters(text: str) -> str:
    """Its letters and digits, in lower case."""
    if text.isascii():
        return text.encode().lower().translate(None, _NOT_ASCII_ALPHANUMERIC).decode()
    return _NOT_ALPHANUMERIC.sub("", text.lower())
