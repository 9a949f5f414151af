"""FanFictionDownloader's text files, which are neither wrapped nor Markdown."""

import re

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError
from fanstyle.core.records.stories import Chapter
from fanstyle.crawler.importers.downloads.fanficfare.fields import (
    site_genres,
    story_from,
    without_last_chapter,
)
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages.metadata import exact_count

_FIELD = re.compile(r"^[ \t]*([A-Za-z][A-Za-z ]{0,20}):(.*)", re.MULTILINE)
_HEADING = re.compile(r"^\*Chapter ([0-9]{1,5})\*:(.*)", re.MULTILINE | re.IGNORECASE)
_CONTENT = re.compile(r"Chapter ([0-9]{1,5}) to ([0-9]{1,5}) of ([0-9]{1,5})", re.IGNORECASE)
_DAY = re.compile(r"([0-9]{1,2})/([0-9]{1,2})/([0-9]{4})")
_SPACES = re.compile("[ \t]{2,}|\t")
_WHOLE_SHARE = 0.8  # the site counts a few more words than there are


def recognises(file: InputFile) -> bool:
    lines = [line.strip().lower() for line in file.opening[:2000].split("\n") if line.strip()]
    labels = [line.partition(":")[0] for line in lines[:3]]
    return ["story", "storylink"] in (labels[:2], labels[1:]) and not file.has_suffix(".csv", ".tsv")


def read(file: InputFile) -> Finds:
    text = decode(file.read())
    headings: list[re.Match[str]] = []
    for heading in _HEADING.finditer(text):
        if int(heading[1]) > (int(headings[-1][1]) if headings else 0):  # others are the author's
            headings.append(heading)
    if not headings:
        raise BadInputError("it has a story's title and details, but no chapter's heading")
    stated = _header(text[: headings[0].start()])
    content = _CONTENT.search(stated.get("content", ""))
    first, last, total = map(int, content.groups()) if content else (0, 0, 0)
    stops = [heading.start() for heading in headings[1:]] + [len(text)]
    chapters = [
        Chapter(
            int(heading[1]),
            _paragraphs(text[heading.end() : stop]),
            "ffdownloader",
            None if total == 1 else heading[2].strip() or None,
        )
        for heading, stop in zip(headings, stops, strict=True)
    ]
    fields = _fields(stated, total)
    words = (exact_count(stated.get("words")) or 0) if (first, last) == (1, total) else 0
    # A whole file ends in blank lines, unless an editor has trimmed them.
    if not text.endswith("\n\n") and (
        chapters[-1].chapter < last or len(text.split()) < _WHOLE_SHARE * words
    ):
        yield from without_last_chapter(file.place, fields, chapters, "ffdownloader")
    else:
        yield Found(file.place, story_from(fields, chapters, "ffdownloader"))


def _header(text: str) -> dict[str, str]:
    stated: dict[str, str] = {}
    for label, value in _FIELD.findall(text):
        if label.lower() == "story" and "storylink" not in stated:
            stated.clear()  # the title above it may look like a field
        stated.setdefault(label.lower(), value.strip())
    return stated


def _fields(stated: dict[str, str], chapters: int) -> dict[str, str]:
    """The header under FanFicFare's labels."""
    day = _DAY.match(stated.get("last updated", ""))
    return {
        name: stated.get(name.lower(), "") for name in ("Author", "Category", "Words", "Rating", "Status")
    } | {
        "Title": stated.get("story", ""),
        "Story URL": stated.get("storylink", ""),
        "Author URL": stated.get("authorlink", ""),
        "Genre": site_genres(stated.get("genre", "")),
        "Updated": f"{day[3]}-{day[1]:0>2}-{day[2]:0>2}" if day else "",
        "Chapters": str(chapters),
    }


def _paragraphs(text: str) -> str:
    return _SPACES.sub(" ", "\n".join(filter(None, map(str.strip, text.split("\n")))))
