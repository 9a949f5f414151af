"""Archive of Our Own's downloads. Its EPUB is its HTML, cut into pages by Calibre."""

import re
from collections.abc import Iterator, Sequence

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.core.records.stories import Story
from fanstyle.crawler.importers.downloads.ao3_works import Contents, work_story
from fanstyle.crawler.importers.downloads.epub_container import Work
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages.markup import Document, label, parse_markup

_PREFACE = re.compile(r"""<div id=["']?preface\b.{0,2000}?/works/[0-9]""", re.IGNORECASE | re.DOTALL)
_MESSAGE = "id('preface')//p[contains(@class, 'message')]"
_PLURAL = re.compile("(fandom|character)s")
_WORK = re.compile(r"/works/([0-9]{1,12})(?![0-9])")


def recognises(file: InputFile) -> bool:
    return file.opening.lstrip().startswith("<") and bool(_PREFACE.search(file.opening))


def read(file: InputFile) -> Finds:
    document = parse_markup(decode(file.read()))
    story = story_in([document], "ao3_html")
    yield Found(file.place, story)
    if _is_cut_off(document):
        yield Skipped(file.place, f"it is cut off after chapter {story.chapters[-1].chapter}")


def opens_work(page: Document) -> bool:
    return _work_id(page) is not None


def read_work(work: Work) -> Iterator[Story]:
    yield story_in([page.document for page in work.pages], "ao3_epub")


def story_in(pages: Sequence[Document], source: str) -> Story:
    preface = pages[0]
    if (work_id := _work_id(preface)) is None:
        raise BadInputError("its preface does not link to a work of Archive of Our Own")
    tags = {
        _PLURAL.sub(r"\1", label(name).lower().removesuffix(":")): value
        for name in preface.root.xpath("(id('preface')//dl)[1]/dt")
        if (value := name.getnext()) is not None
    }
    titles = (label(title) for page in pages for title in page.root.xpath("id('preface')//h1"))
    contents = Contents(page.root for page in pages)
    if _is_cut_off(pages[-1]):
        del contents.chapters[-1:]  # part of a chapter must not pass for all of it
        if not contents.chapters:
            raise BadInputError("it is cut off before the end of its first chapter")
    return work_story(work_id, next(titles, ""), tags, contents, source)


def _work_id(page: Document) -> str | None:
    found = _WORK.search(" ".join(page.root.xpath(f"{_MESSAGE}/a/@href")))
    return found[1] if found else None


def _is_cut_off(page: Document) -> bool:
    return not page.is_closed and page.by_id("afterword") is None
