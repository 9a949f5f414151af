"""Pages that list things: stories (listings, searches, authors' profiles) or fandoms (directories)."""

import re
from dataclasses import dataclass
from datetime import datetime

from fanstyle.core.records.stories import FICTIONPRESS
from fanstyle.crawler.pages import links
from fanstyle.crawler.pages.errors import TemporaryFaultError
from fanstyle.crawler.pages.markup import Document, Element, UnrecognisedPageError, has_class, label, squeezed
from fanstyle.crawler.pages.metadata import is_crossover_shelf, line_of, parse_details

# On a profile the favourites are other people's stories.
_ROWS = f"//div[{has_class('z-list')} and not({has_class('favstories')})][.//a[{has_class('stitle')}]]"
_NEXT = "//center/a[starts-with(normalize-space(), 'Next')]/@href"
_PAGE_NUMBER = re.compile(r"[?&]p=([0-9]{1,9})")
_HEADING = "id('content_wrapper_inner')"
_LISTING_MARKS = "id('filters') | id('st_inside') | id('bio_text')"  # present even where there is no row


@dataclass(frozen=True)
class ListedStory:
    story_id: str
    author_id: str
    fandom: str
    is_crossover: bool
    site_language: str | None
    site_chapters: int | None
    site_words: int | None
    updated: datetime | None  # or published, if it was never updated


@dataclass(frozen=True)
class Listing:
    stories: tuple[ListedStory, ...]
    next_page: str | None
    pages: int  # the highest number that the pager links to


@dataclass(frozen=True)
class Directory:
    names: dict[str, str]  # by the path that each entry links to


def read_listing(document: Document) -> Listing | None:
    rows = document.root.xpath(_ROWS)
    if not rows and not _is_empty_listing(document):
        return None
    if rows and document.is_cut_off_in(rows[-1]):
        raise TemporaryFaultError("it is cut off in the middle of the listing")
    next_page = document.first(_NEXT)
    numbers = _PAGE_NUMBER.findall(" ".join(document.root.xpath("//center/a/@href")))
    series = FICTIONPRESS if "fictionpress.com" in document.canonical_address else ""
    stories = tuple(_read_row(row, document, series) for row in rows)
    return Listing(stories, next_page and str(next_page), max([1, *map(int, numbers)]))


def _is_empty_listing(document: Document) -> bool:
    address = document.canonical_address
    is_addressed = any(kind.search(address) for kind in (links.FANDOM, links.CROSSOVER, links.AUTHOR))
    # Links to stories outside known rows mean that the markup has changed, not that there are none.
    strays = document.root.xpath(
        f"//a[contains(@href, '/s/')][not(ancestor::*[{has_class('favstories')} or @id='bio'])]"
    )
    return is_addressed and document.first(_LISTING_MARKS) is not None and not strays


def _read_row(row: Element, document: Document, series: str) -> ListedStory:
    story = links.STORY.search(row.xpath(f"string(.//a[{has_class('stitle')}]/@href)"))
    # A profile's own rows name no author.
    author = links.AUTHOR.search(row.xpath("string(a[contains(@href, '/u/')]/@href)") or _owner(document))
    lines = row.xpath(f".//div[{has_class('z-padtop2')}]")
    if not story or not author or not lines:
        raise UnrecognisedPageError("a row of the listing lacks its story, its author or its details")
    details = parse_details(line_of(lines[0]))
    if details.prefix:
        fandom = details.prefix.removeprefix("Crossover - ")
        is_crossover = fandom != details.prefix
    else:
        fandom, is_crossover = _listed_fandom(document)
    fields = details.fields
    return ListedStory(
        story_id=series + story[1],
        author_id=series + author[1],
        fandom=fandom,
        is_crossover=is_crossover or is_crossover_shelf(fandom),
        site_language=fields["site_language"],
        site_chapters=fields["site_chapters"],
        site_words=fields["site_words"],
        updated=fields["updated"] or fields["published"],
    )


def _owner(document: Document) -> str:
    feed = "string(//a[contains(@href, '/atom/u/')]/@href)"
    return document.canonical_address or str(document.root.xpath(feed))


def _listed_fandom(document: Document) -> tuple[str, bool]:
    """The fandom in the page's heading, and whether it is a pair of them."""
    pair = document.root.xpath(f"{_HEADING}/a[contains(@href, '/crossovers/')]")
    if len(pair) == 2:
        return " & ".join(map(label, pair)), True
    arrow = document.first(f"{_HEADING}/span[{has_class('xicon-section-arrow')}]")
    if arrow is None or not squeezed(arrow.tail):
        raise UnrecognisedPageError("the listing does not name its fandom")
    return squeezed(arrow.tail), False


def read_directory(document: Document) -> Directory | None:
    entries = document.by_id("list_output")
    if entries is None:
        return None
    return Directory({link.get("href"): _name(link) for link in entries.xpath(".//a[@href]")})


def _name(link: Element) -> str:
    """A long name is whole only in the link's title, where `\\"` ends the attribute too early."""
    title = squeezed(link.get("title")).replace("\\'", "'")
    return title if title and not title.endswith("\\") else label(link)
