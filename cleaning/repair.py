"""Undoes what converters did to a text: HTML left in a table's cell, and UTF-8 read in another encoding."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from html.entities import html5
from html.parser import HTMLParser
from itertools import accumulate

import numpy as np

from fanstyle.core.records.stories import OWN_SOURCES
from fanstyle.core.text.characters import Characters, CharacterTable

# No importer has parsed these as HTML. In the other sources, a tag in the text is one that the author typed.
UNPARSED_SOURCES = (*OWN_SOURCES, "ao3scraper")

Edit = tuple[int, int, str]  # a span, and what replaces it

_BLOCKS = (
    "p|br|div|h[1-6]|blockquote|center|pre|ul|ol|li|dl|dt|dd|table|tbody|thead|tr|td|th|section|article"
    "|details|summary|figure|figcaption|html|head|body"
)
_HIDDEN = "script|style|title"
_INLINE = (
    "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|strike|del|ins|cite|code|tt|q|abbr|img|wbr|meta|o:p"
)
# Authors write `<3`, and put telepathy in angle brackets. Only this much is shown to the parser as markup.
_MARKUP = re.compile(
    rf"""</?(?:{_BLOCKS}|{_HIDDEN}|{_INLINE}|hr)
        (?>(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)|noshade|nowrap))*)\s*+/?>
    |<!--[^<>]*-->|<!doctype\s[^<>]*+>""",
    re.IGNORECASE | re.VERBOSE,
)
_SURELY_HTML = re.compile(r"</[a-z]|<(?:p|br|hr|div|img)\b", re.IGNORECASE)
_WRAP = re.compile(r"(?<!\n)(?<!\n\r)\n(?!\r?\n)")
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};)")
# ftfy is slow, so it sees only lines with two bytes of UTF-8 as Windows or a Mac would show them.
_FOLLOWING_BYTES = bytes(range(0x80, 0xC0))
_WESTERN, _CENTRAL, _CYRILLIC = (
    _FOLLOWING_BYTES.decode(name, "ignore") for name in ("cp1252", "cp1250", "cp1251")
)
_LEADING_BYTE = re.compile("[Â-ôĂĹРСГв‚√¬]")
_MAY_LEAD = CharacterTable(lambda character: bool(_LEADING_BYTE.match(character)))
_GARBLED = re.compile(
    f"{_LEADING_BYTE.pattern}(?:(?<=[Â-ô])[\x80-\x9f{_WESTERN}]|(?<=[ÂÃ]) |(?<=[ĂÄĹ])[{_CENTRAL}]"
    f"|(?<=[РСГ])[{_CYRILLIC}]|(?<=в)Ђ|(?<=‚)Ä|(?<=[√¬])[^\x00-\x7f])"
)
_UNLIKE_ASCII = re.compile("[^\x00-\x7f][^!->@-~]*+")  # a garbled character may take in a space or a "?"


class Repaired:
    """A text as its author wrote it, and the way back to offsets into the stored one."""

    def __init__(self, stored: str, *, may_be_html: bool = False) -> None:
        self.text = stored
        self._steps: list[tuple[list[Edit], list[int], list[int]]] = []
        if may_be_html:
            self._apply(_tags(self.text))
            self._apply(_entities(self.text))
        self._apply(_garbled(self.text))

    def stored_span(self, start: int, stop: int) -> tuple[int, int]:
        for edits, starts, stops in reversed(self._steps):
            # Tags that were deleted right at either end stay outside the span.
            start = _before(start, bisect_right(starts, start) - 1, edits, stops)
            stop = _before(stop, bisect_left(starts, stop) - 1, edits, stops)
        return start, stop

    def _apply(self, found: Iterable[Edit]) -> None:
        if edits := list(found):
            pieces, position = [], 0
            for start, stop, replacement in edits:
                pieces += [self.text[position:start], replacement]
                position = stop
            ends = list(accumulate(map(len, pieces)))
            self._steps.append((edits, ends[::2], ends[1::2]))
            self.text = "".join(pieces) + self.text[position:]


def _before(position: int, last: int, edits: list[Edit], stops: list[int]) -> int:
    """Where a position lay before the edits. `last` is the last one that begins ahead of it."""
    if last < 0:
        return position
    start, stop, _ = edits[last]
    return stop + position - stops[last] if position >= stops[last] else start


class _Tags(HTMLParser):
    """Collects the edits that leave a line for each paragraph, and no tag."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.edits: list[Edit] = []
        self._closes_paragraphs = "</p>" in text or "</P>" in text
        self._in_paragraph = self._is_hidden = False
        self._replacement = ""
        position = 0
        for markup in _MARKUP.finditer(text):
            self._text(text, position, markup.start())
            self._replacement = ""
            self.feed(markup[0])
            self.reset()  # a script that is never closed must not swallow the story
            self.edits.append((*markup.span(), self._replacement))
            position = markup.end()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._tag(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._tag(tag, opens=False)

    def _tag(self, tag: str, *, opens: bool) -> None:
        self._is_hidden = opens and tag in _HIDDEN.split("|")
        if tag == "p":
            self._in_paragraph = opens and self._closes_paragraphs
        self._replacement = (
            "\n* * *\n" if tag == "hr" else "\n" * (tag in _BLOCKS.split("|") or tag[0] == "h")
        )

    def _text(self, text: str, start: int, stop: int) -> None:
        if self._is_hidden and text.startswith("</", stop):
            self.edits.append((start, stop, ""))
        elif self._in_paragraph:
            self.edits += ((*wrap.span(), " ") for wrap in _WRAP.finditer(text, start, stop))


def _tags(text: str) -> list[Edit]:
    return _Tags(text).edits if "<" in text and _SURELY_HTML.search(text) else []


def _entities(text: str) -> Iterator[Edit]:
    for entity in _ENTITY.finditer(text) if "&" in text else ():
        if entity[1][0] == "#" or entity[1] in html5:
            yield *entity.span(), html.unescape(f"&{entity[1]}")
        elif entity[0].startswith("&amp;"):
            yield entity.start(), entity.start(1), "&"


def _garbled(text: str) -> Iterator[Edit]:
    if text.isascii() or not _may_be_garbled(text):
        return
    import ftfy

    start = 0
    for line in text.split("\n"):
        if _GARBLED.search(line) and (fixed := ftfy.fix_encoding(line)) != line:
            yield from _differences(line, fixed, start)
        start += len(line) + 1


def _may_be_garbled(text: str) -> bool:
    """The pattern is slow, so it sees only the characters that may lead, each with the one after it."""
    characters = Characters(f"{text}\n")
    leading = characters.others[_MAY_LEAD.of_others(characters) > 0]
    pairs = characters.at(np.column_stack([leading, leading + 1]).ravel()) if len(leading) else ""
    return bool(_GARBLED.search(pairs))


def _differences(line: str, fixed: str, offset: int) -> Iterator[Edit]:
    """Word by word where that is possible, so that a part of the line can still be removed."""
    if _UNLIKE_ASCII.split(line) != _UNLIKE_ASCII.split(fixed):
        yield from _by_word(line, fixed, offset)
        return
    for old, new in zip(_UNLIKE_ASCII.finditer(line), _UNLIKE_ASCII.findall(fixed), strict=True):
        yield from _by_word(old[0], new, offset + old.start())


def _by_word(old: str, new: str, start: int) -> Iterator[Edit]:
    pairs = (
        zip(old.split(" "), new.split(" "), strict=True) if old.count(" ") == new.count(" ") else [(old, new)]
    )
    for before, after in pairs:
        if before != after:
            yield start, start + len(before), after
        start += len(before) + 1
