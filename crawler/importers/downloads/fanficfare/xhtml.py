"""The chapters of FanFicFare's epub and html files."""

from collections.abc import Iterable, Mapping, Sequence

from fanstyle.core.records.stories import Chapter, Note
from fanstyle.crawler.importers.downloads.books import body_of, take_heading
from fanstyle.crawler.importers.downloads.fanficfare.fields import has_marked_notes, numbered
from fanstyle.crawler.importers.downloads.fanficfare.indentation import join_unindented
from fanstyle.crawler.importers.downloads.fanficfare.notes import take_notes
from fanstyle.crawler.pages.markup import Document, paragraphs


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
