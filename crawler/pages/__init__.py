"""Parsers for the pages of fanfiction.net, shared by the spiders and the importers."""

from fanstyle.core.records.stories import Story
from fanstyle.crawler.pages.errors import raise_site_message
from fanstyle.crawler.pages.listing import Directory, Listing, read_directory, read_listing
from fanstyle.crawler.pages.markup import Document, UnrecognisedPageError, parse_html
from fanstyle.crawler.pages.story import read_story

Page = Story | Listing | Directory


def read_page(data: bytes, source: str = "page") -> Page:
    return page_in(parse_html(data), source)


def page_in(document: Document, source: str) -> Page:
    """What a page holds. Error pages and unknown markup raise a `BadInputError` of their kind."""
    page = read_story(document, source) or read_listing(document) or read_directory(document)
    if page is None:
        raise_site_message(document)
        raise UnrecognisedPageError("it is no story, listing, profile or directory in markup that is known")
    return page
