"""The ways in which an author writes their pen name."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from fanstyle.core.text.tokens import MARKS, UNSPACED_CHARACTER

_LONGEST = 60
_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_NOT_ALPHANUMERIC = re.compile(rf"(?:[^\w{MARKS}]|_)+")
_MARK = re.compile(f"[{MARKS}]")
_NOT_ASCII_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_COINED = re.compile(r"[^\W\d_]{3}[-.]?\d|\d[^\W\d_]{3}|[^\W_]_[^\W_]|[a-z]{3}[A-Z][a-z]|[a-z]{2}\.[a-z]{2}")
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
        letters = self._letters
        digits = bare_letters(self.name)[len(letters) :]
        spelt = r"[ _.'’-]?".join(map(re.escape, letters)) + (rf"(?:[ _.-]?{digits})?" if digits else "")
        edge = "" if UNSPACED_CHARACTER.search(letters) else r"\w"
        return re.compile(rf"(?<![{edge}@]){spelt}(?![{edge}@])", re.IGNORECASE)

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where it stands as a word of its own. A vowel sign after it makes another word."""
        return [one.span() for one in self._pattern.finditer(text) if not _MARK.match(text, one.end())]

    def may_be_in(self, text: str) -> bool:
        """A quick test, which spares most texts the pattern."""
        return len(self._letters) > 1 and self._letters.encode() in _squeezed(text, self._letters.isascii())

    def is_spelt_as_account(self, written: str) -> bool:
        """ "MoonLight" in lower case is a word, while "moonlight42" is none in any case."""
        return written == self.name if self.name.isalpha() else written.lower() == self.name.lower()

    @property
    def _letters(self) -> str:
        letters = bare_letters(self.name)
        return letters.rstrip("0123456789") or letters

    def is_short_form(self, paragraph: str) -> bool:
        return len(paragraph) <= _LONGEST and bare_letters(paragraph) in self.short_forms


def _squeezed(text: str, ascii_only: bool) -> bytes:
    """In lower case, and without the signs that may divide a name. Bytes are far quicker at both."""
    encoded = (
        text.encode("ascii", "ignore").lower()
        if ascii_only
        else text.lower().replace("’", "").encode(errors="ignore")
    )
    return encoded.translate(None, b" _.'-")


def bare_letters(text: str) -> str:
    """Its letters and digits, in lower case."""
    if text.isascii():
        return text.encode().lower().translate(None, _NOT_ASCII_ALPHANUMERIC).decode()
    return _NOT_ALPHANUMERIC.sub("", text.lower())
