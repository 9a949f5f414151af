"""A chapter's page, in the desktop markup of 2009 to today, or the mobile site's."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.stories import FICTIONPRESS, Chapter, Story
from fanstyle.crawler.pages import links, metadata
from fanstyle.crawler.pages.errors import TemporaryFaultError
from fanstyle.crawler.pages.markup import (
    Document,
    Element,
    UnrecognisedPageError,
    first,
    has_class,
    label,
    paragraphs,
    squeezed,
)

_RATING_LINK = "(//a[contains(@href, 'fictionratings.com')])[1]"
_SHARE_BUTTON = f"div[{has_class('a2a_kit')}]"  # the AddToAny widget is no part of the text
_END_OF_LINE = frozenset({"hr", "div", "table", "p", "br", "form"})
_MOBILE_PAGER = re.compile(r"Ch ([0-9]{1,5}) of ([0-9]{1,5})")


def read_story(document: Document, source: str) -> Story | None:
    """The story with the one chapter that the page shows, or None if this is no story's page."""
    if (container := document.by_id("storycontent")) is not None:
        return _MobilePage(document, container).story(source)
    if (container := document.by_id("storytext")) is not None:
        return _DesktopPage(document, container).story(source)
    if document.by_id("profile_top") is not None:
        raise BadInputError("it has a story's title and details, but no text")
    return None


class _DesktopPage:
    """Everything is found from the text and the line of details, which all eras have."""

    def __init__(self, document: Document, container: Element) -> None:
        self.document = document
        self.container = container

    def story(self, source: str) -> Story:
        if self.document.is_cut_off_in(self.container):
            raise TemporaryFaultError("it is cut off in the middle of the story")
        details = self.details()
        for button in self.container.xpath(_SHARE_BUTTON):
            button.clear(keep_tail=True)
        text, rules = paragraphs(self.container)
        if not text:
            raise BadInputError("it has a story's title and details, but no text")
        author, fandom = self.author_link(), self.fandom_link()
        address = fandom.get("href")
        number, title, count = self.position()
        series = FICTIONPRESS if re.search("/(fiction|poetry)/", address) else ""
        fields: dict[str, Any] = details.fields | {
            "site_chapters": max(details.fields["site_chapters"] or 1, count, number),
            "site_words": details.fields["site_words"] or self.scripted_words(),
        }
        return Story(
            story_id=series + (details.story_id or self.canonical_id()),
            source=source,
            author_id=series + links.AUTHOR.findall(author.get("href"))[0],
            author_name=label(author),
            title=self.title(fandom),
            fandom=label(fandom),
            fandom_address=links.fandom_address(address),
            is_crossover=bool(links.CROSSOVER.search(address)) or metadata.is_crossover_shelf(label(fandom)),
            chapters=(Chapter(number, text, source, title, rules),),
            **fields,
        )

    def details(self) -> metadata.Details:
        rating = self.document.first(_RATING_LINK)
        if rating is None:
            raise UnrecognisedPageError("it has a story's text, but no line of details")
        line = metadata.line_of(rating) + self.line_after(rating)
        return metadata.parse_details(line if "Rated:" in metadata.line_of(rating) else f"Rated: {line}")

    def line_after(self, start: Element) -> str:
        line: str = start.tail or ""
        for sibling in start.itersiblings():
            if sibling.tag in _END_OF_LINE:
                break
            line += metadata.line_of(sibling) + (sibling.tail or "")
        return line

    def link_above_text(self, what: str, *patterns: re.Pattern[str]) -> Element:
        """The nearest one: the menus further up may link to the reader's own profile."""
        for link in reversed(self.links_above_text):
            if any(pattern.search(link.get("href")) for pattern in patterns) and label(link):
                return link
        raise UnrecognisedPageError(f"it has a story's text, but no link to its {what}")

    @cached_property
    def links_above_text(self) -> list[Element]:
        return list(self.container.xpath("preceding::a[@href]"))

    def author_link(self) -> Element:
        return self.link_above_text("author", links.AUTHOR)

    def fandom_link(self) -> Element:
        return self.link_above_text("fandom", links.FANDOM, links.CROSSOVER)

    def title(self, fandom_link: Element) -> str | None:
        title = self.document.first("(id('profile_top')/b | id('gui_table1i')//b)[1]")
        if title is None:
            title = first(fandom_link, "following-sibling::b[1]")  # the end of the breadcrumb, before 2012
        return None if title is None else label(title)

    def position(self) -> tuple[int, str | None, int]:
        """The chapter's number and title, and how many chapters there are."""
        menu = self.document.first("(//select[@name='chapter'])[1]")
        if menu is None:
            return 1, None, 1
        options = list(menu.iter("option"))
        for option in options:
            if option.get("selected") is not None and (
                number := metadata.exact_count(option.get("value"), metadata.MAX_CHAPTERS)
            ):
                return number, squeezed(option.text).removeprefix(f"{number}.").strip() or None, len(options)
        raise UnrecognisedPageError("its menu of chapters does not say which one this is")

    def scripted_words(self) -> int | None:
        script = self.document.first("//script[contains(., 'var words')]")
        found = re.search(r"var words = ([0-9]+);", script.text) if script is not None else None
        return metadata.exact_count(found[1]) if found else None

    def canonical_id(self) -> str:
        if found := links.STORY.search(self.document.canonical_address):
            return found[1]
        raise UnrecognisedPageError("it has a story's text, but no id")


class _MobilePage(_DesktopPage):
    def details(self) -> metadata.Details:
        line = self.line_after(self.fandom_link())
        details = metadata.parse_details(re.sub(r"(?<!,)\s+Updated:", ", Updated:", line), ", ")
        return replace(details, fields=details.fields | {"is_complete": None})  # the line does not say

    def title(self, fandom_link: Element) -> str | None:
        title = first(self.author_link(), "preceding-sibling::b[1]")
        return None if title is None else label(title)

    def position(self) -> tuple[int, str | None, int]:
        for below in self.container.xpath("following::div[@align='center']"):
            if pager := _MOBILE_PAGER.search(label(below)):
                above = squeezed(
                    self.document.root.xpath("string(id('content')/br[last()]/preceding::text()[1])")
                )
                title = re.fullmatch(r"Chapter [0-9]+: (.+)", above)
                return max(1, int(pager[1])), title[1] if title else None, int(pager[2])
        return 1, None, 1
