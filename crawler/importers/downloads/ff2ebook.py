"""ff2ebook's epub files. Any label can be missing, and their `dc:language` is always `en`."""

import re
from collections.abc import Iterator

from fanstyle.core.records.stories import Chapter, Story
from fanstyle.crawler.importers.downloads.epub_container import Work
from fanstyle.crawler.importers.downloads.fanficfare.fields import numbered, site_genres, story_from
from fanstyle.crawler.importers.downloads.title_pages import labelled_values
from fanstyle.crawler.pages.markup import Document, Element, has_class, label, paragraphs

# Its labels, and FanFicFare's for the same.
_LABELS = {
    "Fandom": "Category",
    "Chapters count": "Chapters",
    "Words count": "Words",
    "Last updated": "Updated",
    "Rated": "Rating",
    "Fic type": "Genre",
}


def is_title_page(page: Document) -> bool:
    return _part(page, "fic-title") is not None and _part(page, "fic-author") is not None


def read_work(work: Work) -> Iterator[Story]:
    fields = _fields(work.pages[0].document)
    headings, contents = [], []
    for page in work.pages[1:]:
        if (text := _part(page.document, "chap-text")) is not None:
            headings.append(label(_part(page.document, "chap-title")))
            contents.append(paragraphs(text))
    chapters = [
        Chapter(number, text, "ff2ebook", title, rules)
        for (number, title), (text, rules) in zip(numbered(headings, fields), contents, strict=True)
    ]
    yield story_from(fields, chapters, "ff2ebook")


def _fields(page: Document) -> dict[str, str]:
    stated = labelled_values(page.root.xpath(f"//span[{has_class('bold')}]"))
    fields = {_LABELS.get(name, name): value for name, value in stated.items()}
    title, author = _part(page, "fic-title"), _part(page, "fic-author")
    return fields | {
        "Title": label(title),
        "Story URL": str(title.xpath("string(.//a/@href)")),
        "Author": re.sub(r"\A[Bb]y: ?", "", label(author)),
        "Author URL": str(author.xpath("string(.//a/@href)")),
        "Genre": site_genres(fields.get("Genre", "")),
    }


def _part(page: Document, name: str) -> Element:
    return page.first(f"body//*[contains(@class, '{name}')][{has_class(name)}]")
