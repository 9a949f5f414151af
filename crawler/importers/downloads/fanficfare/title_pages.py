"""The title page of FanFicFare's epub and html files: "title by author" over lines of labelled values."""

import re
from itertools import islice

from fanstyle.crawler.importers.downloads.labels import labelled_values
from fanstyle.crawler.pages.markup import Document, Element, before_text, label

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
