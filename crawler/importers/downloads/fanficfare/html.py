"""FanFicFare's html files: one page with all of a story."""

import re

from fanstyle.core.decoding import decode
from fanstyle.crawler.importers.downloads.fanficfare.fields import story_from, without_last_chapter
from fanstyle.crawler.importers.downloads.fanficfare.xhtml import read_chapters, title_page_fields
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages.markup import DOCUMENT_END, parse_markup

_TITLE = re.compile(r"<h1>\s*<a href=[^<>]*>[^<>]*</a>\s+by\s+<a ", re.IGNORECASE)
# Each chapter is parsed alone: a failed one holds a whole document, whose end would hide the rest.
_SECTION = re.compile(r"""<a name=["']?section[0-9]+["']?>""", re.IGNORECASE)


def recognises(file: InputFile) -> bool:
    return file.opening.lstrip().startswith("<") and bool(_TITLE.search(file.opening))


def read(file: InputFile) -> Finds:
    title_page, *sections = _SECTION.split(decode(file.read()))
    fields = title_page_fields(parse_markup(title_page))
    chapters, notes = read_chapters(([parse_markup(f"<div>{one}")] for one in sections), fields, "html")
    if not sections or DOCUMENT_END.search(sections[-1]):
        yield Found(file.place, story_from(fields, chapters, "html", notes))
    else:
        yield from without_last_chapter(file.place, fields, chapters, "html", notes)
