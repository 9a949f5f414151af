"""Looks for phrases at the start of a word."""

import re


class Phrases:
    """Alternatives of a pattern, each of which opens with a letter.

    After `\\b`, `re` would try them all at every character. After a sign, it skips to the next word.
    """

    def __init__(self, pattern: str, flags: int = 0, *, unspaced: str = "") -> None:
        """Those that are `unspaced` are in a script without spaces, and count anywhere."""
        self._spaced = re.compile(rf"[^a-zA-Z0-9_](?<!\w)(?:{pattern})", flags)  # `\W`, but sooner
        self._unspaced = re.compile(unspaced) if unspaced else None

    def occur_in(self, text: str) -> bool:
        if self._spaced.search(f" {text}"):
            return True
        return not text.isascii() and self._unspaced is not None and bool(self._unspaced.search(text))
