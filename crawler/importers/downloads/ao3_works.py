"""What AO3's downloads and pages share: a work's bylines, chapters and notes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from lxml import etree

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.accounts import AO3, account_in, ao3_author
from fanstyle.core.records.fandoms import is_crossover
from fanstyle.core.records.ratings import rating_of
from fanstyle.core.records.stories import Chapter, Note, Story
from fanstyle.crawler.importers.downloads.addresses import ao3_account
from fanstyle.crawler.importers.downloads.fanficfare.fields import NO_TEXT
from fanstyle.crawler.importers.downloads.fanficfare.notes import Kind
from fanstyle.crawler.pages.markup import Element, has_class, label, paragraphs
from fanstyle.crawler.pages.metadata import MAX_CHAPTERS, exact_count

_USERS_OWN = re.compile(r"(?<!\S)userstuff[0-9]*(?!\S)")  # Calibre numbers the class
_CHAPTER_BOX = re.compile(r"chapter-([1-9][0-9]{0,4})")
_HEADING = re.compile(r"Chapter ([0-9]{1,5})(?: ?: ?(.*))?")
_STATISTIC = re.compile(r"(Published|Updated|Completed|Words|Chapters): ?([0-9][0-9,. /?-]*)")


@dataclass
class Part:
    """A chapter as the markup shows it, or the preface."""

    number: int | None = None
    heading: str = ""
    texts: list[Element] = field(default_factory=list)
    notes: list[tuple[Kind, str]] = field(default_factory=list)


class Contents:
    """Walks the archive's own markup. What users wrote is never entered, since it may imitate that."""

    def __init__(self, roots: Iterable[Element]) -> None:
        self.preface = Part()
        self.chapters: list[Part] = []
        self.accounts: list[str | None] = []
        for root in roots:
            walk = etree.iterwalk(root, events=("start",))
            for _, element in walk:
                if self._take(element):
                    walk.skip_subtree()

    def _take(self, element: Element) -> bool:
        classes, name = element.get("class", ""), element.get("id", "")
        if box := _CHAPTER_BOX.fullmatch(name):
            self.chapters.append(Part(int(box[1])))
            return False
        if "byline" in classes:
            self._take_byline(element)
        elif element.tag == "blockquote":
            self._take_note(element)
        elif not element.xpath("ancestor::*[@id='chapters']"):
            return False
        elif element.tag == "h2":
            self.chapters.append(Part(heading=label(element)))
        elif element.tag == "h3" and "title" in classes.split() and self.chapters:
            self.chapters[-1].heading = label(element)
        elif element.tag == "div" and _USERS_OWN.search(classes):
            self.chapters = self.chapters or [Part()]
            for landmark in element.xpath(f"h3[{has_class('landmark')}]"):
                landmark.clear(keep_tail=True)
            self.chapters[-1].texts.append(element)
        else:
            return False
        return True

    def _take_byline(self, byline: Element) -> None:
        if self.accounts and not byline.xpath("ancestor::*[@id='chapters']"):
            return  # it is that of a related work
        shown, links = label(byline), byline.xpath(".//a[contains(@href, '/users/')]")
        if "[archived by" in shown:
            self.accounts.append(None)  # the link is to the archivist
        elif links:
            self.accounts += [ao3_account(label(link), link.get("href")) for link in links]
        elif not self.chapters:
            self.accounts += map(account_in, shown.removeprefix("by ").split(","))

    def _take_note(self, quote: Element) -> None:
        part = self.chapters[-1] if self.chapters else self.preface
        is_summary = label(quote.getprevious()).removesuffix(":").endswith("Summary")
        if text := paragraphs(quote)[0]:
            part.notes.append(("summary" if is_summary else "after" if part.texts else "before", text))


def work_story(
    work_id: str, title: str, tags: Mapping[str, Element], contents: Contents, source: str
) -> Story:
    """`tags` has any `dd` for `rating`, `fandom`, `character`, `language` and `stats`."""
    stats = dict(
        _STATISTIC.findall(" ".join(" ".join(tags["stats"].itertext()).split()) if "stats" in tags else "")
    )
    posted, slash, planned = stats.get("Chapters", "").replace(" ", "").partition("/")
    count = exact_count(posted, MAX_CHAPTERS)
    parts = _numbered(contents.chapters)
    is_one_shot = (count or len(parts)) == 1 and list(parts) == [1]
    chapters = [_chapter(number, part, source, is_one_shot) for number, part in parts.items()]
    if not (whole := tuple(chapter for chapter in chapters if chapter.text)):
        raise BadInputError(NO_TEXT)
    if not contents.accounts:
        raise BadInputError("it names no author")
    author_id, author_name = ao3_author(contents.accounts)
    fandoms, rating = _tags(tags.get("fandom")), ", ".join(_tags(tags.get("rating")))
    published, updated = _day(stats.get("Published")), _day(stats.get("Updated") or stats.get("Completed"))
    return Story(
        story_id=AO3 + work_id,
        source=source,
        author_id=author_id,
        author_name=author_name,
        title=title or None,
        fandom=fandoms[0] if fandoms else None,
        fandoms=fandoms,
        is_crossover=is_crossover(fandoms),
        site_language=label(tags.get("language")) or None,
        rating=rating_of(rating),
        site_rating=rating or None,
        characters=_tags(tags.get("character")),
        site_chapters=max(count or 1, *parts),
        site_words=exact_count(re.sub("[. ]", "", stats.get("Words", ""))),
        published=published,
        updated=None if updated == published else updated,
        is_complete=posted == planned if slash else is_one_shot or None,  # older one-shots state no count
        chapters=whole,
        notes=tuple(
            Note(number, kind, text)
            for number, part in [(1, contents.preface), *parts.items()]
            for kind, text in part.notes
        ),
    )


def _numbered(parts: list[Part]) -> dict[int, Part]:
    """A download has every chapter, but an older one heads them with the author's titles alone."""
    numbers = [
        part.number or (int(found[1]) if (found := _HEADING.fullmatch(part.heading)) else 0) for part in parts
    ]
    is_stated = all(part.number for part in parts) or numbers[0] == 1
    if not is_stated or numbers != sorted(set(numbers)):
        numbers = list(range(1, len(parts) + 1))
    return dict(zip(numbers, parts, strict=True))


def _chapter(number: int, part: Part, source: str, is_one_shot: bool) -> Chapter:
    found = _HEADING.fullmatch(part.heading)
    title = found[2] if found and int(found[1]) == number else None if is_one_shot else part.heading
    box = etree.Element("div")  # Calibre cuts a long chapter into several
    for text in part.texts:
        text.tail = None
        box.append(text)
    content, rules = paragraphs(box, is_bare=next(box.iter("p", "br"), None) is None)
    return Chapter(number, content, source, title or None, rules)


def _tags(listed: Element | None) -> tuple[str, ...]:
    if listed is None:
        return ()
    names = [label(link) for link in listed.iter("a")] or label(listed).split(",")
    return tuple(filter(None, map(str.strip, names)))


def _day(shown: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat((shown or "")[:10])
    except ValueError:
        return None
