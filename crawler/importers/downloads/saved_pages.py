"""Pages of fanfiction.net and of Archive of Our Own, as a browser or a script saved them."""

import re

from fanstyle.core.decoding import decode
from fanstyle.crawler.importers.downloads import ao3, ao3_pages
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages import Page, page_in
from fanstyle.crawler.pages.markup import parse_markup

_PAGE_MARK = re.compile(r"<!doctype html|<html|storytext", re.IGNORECASE)


def recognises(file: InputFile) -> bool:
    if not file.opening.lstrip().startswith("<"):
        return file.has_suffix(".html", ".htm") and "<" in file.opening
    # A plain text may well open with `<i>`.
    return not file.has_suffix(".txt") or bool(_PAGE_MARK.search(file.opening))


def read(file: InputFile) -> Finds:
    yield Found(file.place, read_saved_page(decode(file.read())))


def read_saved_page(text: str, source: str = "page") -> Page:
    """What a page of either site holds. `source` says where it was kept, such as `warc`."""
    document = parse_markup(text)
    if ao3.opens_work(document):
        return ao3.story_in([document], "ao3_html")
    if ao3_pages.is_from_ao3(document):
        return ao3_pages.story_in(document, "ao3_page" if source == "page" else source)
    return page_in(document, source)
