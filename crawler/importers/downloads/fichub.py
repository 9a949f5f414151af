"""FicHub's epub files. They state no fandom and no author's id, and their `dc:language` is always `en`."""

import re
from collections.abc import Iterator

from fanstyle.core.records.stories import Chapter, Story
from fanstyle.crawler.importers.downloads.epub_container import Work, body_of, is_contents, take_heading
from fanstyle.crawler.importers.downloads.fanficfare.fields import site_genres, story_from
from fanstyle.crawler.pages.markup import Document, label, paragraphs

_SOURCE = "body/p[starts-with(normalize-space(text()), 'Original source:')]/a/@href"
_AUTHOR = "body/p[starts-with(normalize-space(), 'By:')]"
_FIELD = re.compile(r"(Status|Published|Updated|Words|Chapters): (.*)")
_DETAIL = re.compile(r"(?:\A| - )([A-Z][a-z]+|id): ")
_CHAPTER_FILE = re.compile(r"chap_([1-9][0-9]{0,4})\.\w+\Z")


def is_title_page(page: Document) -> bool:
    return page.first("body/h1") is not None and bool(page.first(_SOURCE)) and page.first(_AUTHOR) is not None


def read_work(work: Work) -> Iterator[Story]:
    introduction, *pages = work.pages
    chapters: list[Chapter] = []
    for page in pages:
        if not is_contents(page.document):
            body, last = body_of(page.document), chapters[-1].chapter if chapters else 0
            named = _CHAPTER_FILE.search(page.name)
            title = take_heading(body) or None
            text, rules = paragraphs(body)
            chapters.append(
                Chapter(max(last + 1, int(named[1]) if named else 0), text, "fichub", title, rules)
            )
    yield story_from(_fields(introduction.document), chapters, "fichub")


def _fields(page: Document) -> dict[str, str]:
    fields: dict[str, str] = {}
    details: dict[str, str] = {}
    for line in paragraphs(body_of(page))[0].split("\n"):  # later lines win over those of the summary
        if found := _FIELD.fullmatch(line):
            fields[found[1]] = found[2]
        elif line.startswith(("Rated: ", "Language: ")):
            pieces = _DETAIL.split(line)
            details = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    return fields | {
        "Title": label(page.first("body/h1")),
        "Author": label(page.first(_AUTHOR)).removeprefix("By:"),
        "Story URL": str(page.root.xpath(_SOURCE)[-1]),
        "Rating": details.get("Rated", ""),
        "Language": details.get("Language", ""),
        "Genre": site_genres(details.get("Genre", "")),
        "Characters": re.sub(r"[\[\]]", ",", details.get("Characters", "")),
    }
