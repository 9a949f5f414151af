"""FanFicFare's epub files, also after they were repacked or split by Calibre."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fanstyle.crawler.importers.downloads.epub_container import (
    BookPage,
    Work,
    body_of,
    heading_of,
    is_contents,
)
from fanstyle.crawler.importers.downloads.fanficfare.fields import is_from_the_site, story_from
from fanstyle.crawler.importers.downloads.fanficfare.xhtml import read_chapters, title_page_fields
from fanstyle.crawler.importers.storing.crossovers import splits
from fanstyle.crawler.pages import Page
from fanstyle.crawler.pages.listing import Directory
from fanstyle.crawler.pages.markup import Document, label, paragraphs

_SPLIT = re.compile(r"(?:_split_[0-9]+)+(?=\.\w+\Z)", re.IGNORECASE)


def read_work(work: Work) -> Iterator[Page]:
    fields = title_page_fields(work.pages[0].document)
    chapters, notes = read_chapters(_sections(work.pages), fields, "epub")
    story = story_from(fields, chapters, "epub", notes)
    if story.fandom and is_from_the_site(fields):
        # The subjects list a crossover's fandoms one by one, and so settle what a comma means.
        pair = next((pair for pair in splits(story.fandom) if work.subjects.issuperset(pair)), None)
        if pair or story.fandom in work.subjects:
            yield Directory({name: name for name in pair or [story.fandom]})
        story = replace(story, is_crossover=story.is_crossover or bool(pair))
    yield story


def _sections(pages: Sequence[BookPage]) -> list[list[Document]]:
    """The pages of each chapter. Calibre cuts `a.xhtml` into `a_split_000.xhtml`, `a_split_001.xhtml`, ..."""
    title_file = last_file = _SPLIT.sub("", pages[0].name)
    sections: list[list[Document]] = [[]]  # the first takes the rest of the title page
    for page in pages[1:]:
        file, document = _SPLIT.sub("", page.name), page.document
        # If the whole story was one file, only headings show where chapters start.
        if file == last_file and (file != title_file or heading_of(body_of(document)) is None):
            sections[-1].append(document)
        elif not (is_contents(document) or _is_cover(document) or _is_log(document)):
            sections.append([document])
            last_file = file
    return sections[1:]


def _is_cover(page: Document) -> bool:
    """A chapter of pictures has a heading, and keeps its place in the numbering."""
    body = body_of(page)
    has_picture = next(body.iter("img", "svg"), None) is not None
    return has_picture and heading_of(body) is None and not paragraphs(body)[0]


def _is_log(page: Document) -> bool:
    body = body_of(page)
    if "fff_logpage" in body.get("class", ""):
        return True
    is_named_so = (heading := heading_of(body)) is not None and label(heading) == "Update Log"
    return is_named_so and any(label(bold) in ("Packaged:", "Updated:") for bold in body.iterfind("p/b"))
