"""A work's page on Archive of Our Own, with one chapter or all of them."""

import re

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.stories import Story
from fanstyle.crawler.importers.downloads.ao3_works import Contents, work_story
from fanstyle.crawler.pages.markup import Document, first, has_class, label

_TITLE = re.compile(r"Archive of Our Own\]?\Z")
_OWN_LINKS = "//a[not(ancestor::*[contains(@class, 'userstuff')])]/@href"
# A work that may not be downloaded has the other links still.
_WORK_LINKS = (
    re.compile(r"/downloads/([0-9]{1,12})/[^/\s]+(?!\S)"),
    re.compile(r"/works/([0-9]{1,12})/(?:chapters|navigate|comments|bookmarks|kudos|share)"),
)
_TAGS = f"(//dl[{has_class('work')} and {has_class('meta')}])[1]/dd[normalize-space(@class)]"


def is_from_ao3(page: Document) -> bool:
    return _has_work(page) or bool(_TITLE.search(label(page.first("head/title"))))


def story_in(page: Document, source: str) -> Story:
    if not _has_work(page):
        raise BadInputError(
            "it is a page of AO3 without a work, such as a login, an adult warning or a listing"
        )
    if page.is_cut_off_in(page.by_id("chapters")):
        raise BadInputError("it is cut off in the middle of the story")
    links = " ".join(page.root.xpath(_OWN_LINKS))
    if not (work := next(filter(None, (pattern.search(links) for pattern in _WORK_LINKS)), None)):
        raise BadInputError("it has no link to its work, which is the only source of its id")
    tags = {value.get("class").split()[0]: value for value in page.root.xpath(_TAGS)}
    skin = page.by_id("workskin")
    title = first(skin, f".//h2[{has_class('title')}]")
    return work_story(work[1], label(title), tags, Contents([skin]), source)


def _has_work(page: Document) -> bool:
    return page.by_id("workskin") is not None and page.by_id("chapters") is not None
