"""What FanFicFare's epub and html files share: the markup of the title page and of the chapters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from fanstyle.core.records.stories import Chapter, Note
from fanstyle.crawler.importers.downloads.epub_container import body_of, take_heading
from fanstyle.crawler.importers.downloads.fanficfare.fields import has_marked_notes, numbered
from fanstyle.crawler.importers.downloads.fanficfare.indentation import join_unindented
from fanstyle.crawler.importers.downloads.fanficfare.notes import take_notes
from fanstyle.crawler.importers.downloads.title_pages import labelled_values
from fanstyle.crawler.pages.markup import Document, Element, before_text, label, paragraphs

_HEADINGS = ("h1", "h2", "h3", "h4")
_USUAL_LABELS = frozenset({"Category", "Status", "Published", "Packaged", "Chapters", "Words", "Publisher"})
_MOST_AUTHORS = 100


def is_title_page(page: Document) -> bool:
    """Repacking removes file names and classes, so only what a reader sees counts."""
    fields = _byline(page)
    return bool(fields) and not _USUAL_LABELS.isdisjoint(labelled_values(page.root.iter("b", "strong")))


def title_page_fields(page: Document) -> dict[str, str]:
    return labelled_values(page.root.iter("b", "strong")) | _byline(page)


def _byline(page: Document) -> dict[str, str]:
    """From the heading "title by author"."""
    heading = next((one for one in before_text(page.root) if one.tag in _HEADINGS), None)
    links: list[Element] = [] if heading is None else list(islice(heading.iter("a"), _MOST_AUTHORS))
    if not links or not (
        by := re.match(r"by\b ?", rest := label(heading).removeprefix(label(links[0])).strip())
    ):
        return {}
    story, *authors = links
    is_archived = "[archived by" in rest
    return {
        "Title": label(story),
        "Story URL": story.get("href", ""),
        "Author": ", ".join(map(label, authors)) if authors and not is_archived else rest[by.end() :],
        "Author URL": ", ".join(filter(None, (author.get("href") for author in authors))),
    }


def read_chapters(
    sections: Iterable[Sequence[Document]], fields: Mapping[str, str], source: str
) -> tuple[list[Chapter], list[Note]]:
    """Each section is the pages of one chapter. The site's own parser reads them, for the same words."""
    has_notes = has_marked_notes(fields)
    headings, contents = [], []
    for pages in sections:
        body, *rest = map(body_of, pages)
        headings.append(take_heading(body))
        for part in rest:
            part.tag = "section"
            body.append(part)
        marked = take_notes(body) if has_notes else []
        is_bare = next(body.iter("p", "br"), None) is None
        contents.append((*paragraphs(body, join_unindented, is_bare=is_bare), marked))
    chapters, notes = [], []
    for (number, title), (text, rules, marked) in zip(numbered(headings, fields), contents, strict=True):
        chapters.append(Chapter(number, text, source, title, rules))
        notes += [Note(number, kind, note) for kind, note in marked]
    return chapters, notes
