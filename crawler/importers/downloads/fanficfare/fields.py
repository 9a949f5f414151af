"""The labelled fields that head a download in every format, and the story that they describe."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from fanstyle.core.digests import digest
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.core.records.accounts import AO3
from fanstyle.core.records.fandoms import is_crossover
from fanstyle.core.records.ratings import rating_of
from fanstyle.core.records.stories import FICTIONPRESS, Chapter, Note, Story
from fanstyle.crawler.importers.downloads.addresses import FANFICTION_NET, author_of, site_of, story_id_of
from fanstyle.crawler.importers.inputs import Finds, Found
from fanstyle.crawler.pages.markup import squeezed
from fanstyle.crawler.pages.metadata import MAX_CHAPTERS, exact_count, is_crossover_shelf, parse_details

NO_TEXT = "it has a story's title and details, but no whole chapter with text (pictures and video are none)"

_NUMBERED = re.compile(r"([0-9]{1,5})\.(?: |$)")
_UNTITLED = re.compile(r"Chapter ([0-9]{1,5})")
_RANGE = re.compile(r" ?\(Ch ([0-9]{1,5}) ?- ?([0-9]{1,5})\)\Z")
_FAILURE_TITLE = "(CHAPTER ERROR)"  # users can change it, but not the notice
_FAILURE_TEXT = re.compile(r"Error\s+FanFicFare (?:failed|didn't try) to download this chapter")


def story_from(
    fields: Mapping[str, str], chapters: Sequence[Chapter], source: str, notes: Sequence[Note] = ()
) -> Story:
    """`fields` go by FanFicFare's labels, with `Title` and `Author`. Failed chapters become missing ones."""
    if not (whole := tuple(chapter for chapter in chapters if chapter.text and not _has_failed(chapter))):
        raise BadInputError(NO_TEXT)
    if has_marked_notes(fields):
        notes = [Note(1, "summary", fields.get("Summary", "").strip()), *notes]
    fields = {label: squeezed(_unescaped(value)) for label, value in fields.items()}
    address, title = _address(fields), _RANGE.sub("", fields.get("Title", ""))
    links = re.split(",(?=https?:)", fields.get("Author URL", "").replace(" ", ""))
    author_id, author_name = author_of(site_of(address), fields.get("Author", ""), list(filter(None, links)))
    is_site = is_from_the_site(fields)
    fandoms, crosses = (_site_fandoms if is_site else _tagged_fandoms)(fields.get("Category", ""))
    published, updated = _time(fields.get("Published")), _time(fields.get("Updated"))
    genres = _items(fields.get("Genre", "").replace("Hurt-Comfort", "Hurt/Comfort"))
    return Story(
        story_id=story_id_of(address) or f"hash-{digest(author_name, title, str(published)[:10])}",
        source=source,
        author_id=author_id,
        author_name=author_name,
        title=title or None,
        fandom=fandoms[0] if fandoms else None,
        fandoms=fandoms,
        is_crossover=crosses,
        site_language=fields.get("Language") or None,
        rating=rating_of(fields.get("Rating")),
        site_rating=fields.get("Rating") or None,
        genres=genres if is_site else (),  # other sites have free tags there
        characters=_items(fields.get("Characters", "")),
        site_chapters=max(stated_chapters(fields) or 1, *(chapter.chapter for chapter in chapters)),
        site_words=exact_count(fields.get("Words")),
        published=published,
        updated=None if updated == published else updated,  # it repeats the date where the site has none
        is_complete=fields["Status"].lower().startswith("complete") if fields.get("Status") else None,
        chapters=whole,
        notes=tuple(note for note in notes if note.text),
    )


def without_last_chapter(
    place: str,
    fields: Mapping[str, str],
    chapters: Sequence[Chapter],
    source: str,
    notes: Sequence[Note] = (),
) -> Finds:
    """What a file that is cut off gives. Part of a chapter must not pass for all of it."""
    *whole, cut = chapters
    if whole:
        kept = [note for note in notes if note.chapter != cut.chapter]
        yield Found(place, story_from(fields, [*whole, replace(cut, text="")], source, kept))
    yield Skipped(place, f"it is cut off in chapter {cut.chapter}, which is left out")


def is_from_the_site(fields: Mapping[str, str]) -> bool:
    """Whether fanfiction.net's conventions hold, as they do for the dump's files that name no site."""
    return _site(fields) in (FANFICTION_NET, FICTIONPRESS, None)


def has_marked_notes(fields: Mapping[str, str]) -> bool:
    """AO3 keeps notes apart from the text, and so do the archives that run its software."""
    return _site(fields) == AO3 or bool(re.search("/works/[0-9]", _address(fields)))


def site_genres(shown: str) -> str:
    """The site's genres in a field such as `Drama/Humor`, where other details may stand in their place."""
    if ":" in shown:
        return ""
    return ", ".join(parse_details("Rated: K - " + re.sub(" ?[,/] ?", "/", shown)).fields["genres"])


def stated_chapters(fields: Mapping[str, str]) -> int | None:
    return exact_count(squeezed(fields.get("Chapters")), MAX_CHAPTERS)


def heading_number(heading: str) -> int | None:
    found = _NUMBERED.match(heading)
    return int(found[1]) if found else None


def numbered(headings: Sequence[str], fields: Mapping[str, str]) -> list[tuple[int, str | None]]:
    """Each chapter's number and title. A download of some chapters only keeps the site's numbers."""
    title, stated = squeezed(fields.get("Title")), stated_chapters(fields)
    span = _RANGE.search(title)
    if len(headings) == 1 and (stated == 1 or (headings[0] == title and not span)):
        return [(1, None)]
    numbers = [heading_number(heading) or 0 for heading in headings]
    # In a whole story, numbers that skip are the author's own.
    if _rise(numbers) and (len(headings) != stated or numbers[-1] == stated):
        return [
            (number, one.partition(" ")[2] or None) for number, one in zip(numbers, headings, strict=True)
        ]
    numbers = [int(found[1]) if (found := _UNTITLED.fullmatch(one)) else 0 for one in headings]
    if span or not _rise(numbers) or max(numbers, default=0) > (stated or 0):
        first = max(1, int(span[1])) if span else 1
        numbers = list(range(first, first + len(headings)))
    return [(number, heading or None) for number, heading in zip(numbers, headings, strict=True)]


def _rise(numbers: list[int]) -> bool:
    return all(before < number for before, number in zip([0, *numbers], numbers, strict=False))


def _address(fields: Mapping[str, str]) -> str:
    return "".join(fields.get("Story URL", "").split())  # a long address is wrapped


def _site(fields: Mapping[str, str]) -> str | None:
    site = site_of(_address(fields))
    return site_of(squeezed(fields.get("Publisher"))) if site is None else site


def _site_fandoms(category: str) -> tuple[tuple[str, ...], bool]:
    """A comma may be part of a name, which `FandomNames` judges. So may a plus: `Rosario + Vampire`."""
    if category.endswith(" Crossover") and " + " in category:
        pair = tuple(category.removesuffix(" Crossover").split(" + "))
        return pair if len(pair) == 2 else (category,), True
    return (category,) if category else (), is_crossover_shelf(category)


def _tagged_fandoms(category: str) -> tuple[tuple[str, ...], bool]:
    tags = _items(category)
    return tags, is_crossover(tags)


def _has_failed(chapter: Chapter) -> bool:
    return (chapter.title or "").endswith(_FAILURE_TITLE) or bool(_FAILURE_TEXT.match(chapter.text))


def _unescaped(value: str) -> str:
    """Some fields are escaped once too often. Only whole entities count: `R&notes` holds none."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value) if "&" in value else value


def _items(value: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in value.split(",") if item.strip())


def _time(shown: str | None) -> datetime | None:
    """In the downloader's zone, which is not stated. Users can choose other formats, which are ambiguous."""
    try:
        return datetime.fromisoformat(shown or "").replace(tzinfo=None, microsecond=0)
    except ValueError:
        return None
