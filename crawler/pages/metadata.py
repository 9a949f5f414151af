"""The line of details under a title: `Rated: Fiction T - English - Drama - Words: 1,204 - ...`."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from lxml import etree

from fanstyle.crawler.pages.markup import Element, UnrecognisedPageError, squeezed

MAX_CHAPTERS = 100_000

_GENRE = re.compile(
    "Adventure|Angst|Crime|Drama|Family|Fantasy|Friendship|General|Horror|Humor|Hurt/Comfort|Mystery|"
    "Parody|Poetry|Romance|Sci-Fi|Spiritual|Supernatural|Suspense|Tragedy|Western"
)
_GENRE_PIECE = re.compile(rf"(?:{_GENRE.pattern})(?:(?:/| & )(?:{_GENRE.pattern}))*")
_RATING = re.compile(r"(?:Fiction )?Rated: ?(?:Fiction )?(K\+|K|T|M)(?![\w+])")
_LABELLED = re.compile(r"(Chapters|Words|Reviews|Favs|Follows|Updated|Published|Status|id): ?(.*)")
_DAY = re.compile(r"([0-9]{1,2})[-/]([0-9]{1,2})[-/]([0-9]{4}|[0-9]{2})")
_FIRST_YEAR = 98  # the site opened in 1998


@dataclass(frozen=True)
class Details:
    prefix: str  # what stands before the rating: in some listings, the fandom
    story_id: str | None
    fields: dict[str, Any]  # by their names in `Story`


def line_of(element: Element) -> str:
    """The element's text, with each shown date (`4m`, `Mar 22`) replaced by `@` and its exact time."""
    pieces = []
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, part in walk:
        if event == "end":
            pieces.append("" if part is element else part.tail or "")
        elif (time := part.get("data-xutime")) or part.tag in ("script", "style"):
            pieces.append(f"@{time}" if time else "")
            walk.skip_subtree()
        else:
            pieces.append(part.text or "")
    return "".join(pieces)


def parse_details(line: str, separator: str = " - ") -> Details:
    """Genres and characters have no label and may be absent, so pieces are classified, never counted."""
    line = squeezed(line)
    rating = _RATING.search(line)
    if not rating:
        raise UnrecognisedPageError(f"its line of details has no rating: {line[:80]!r}")
    labelled: dict[str, str] = {}
    loose: list[str] = []
    for piece in filter(None, (piece.strip() for piece in line[rating.end() :].split(separator))):
        if found := _LABELLED.fullmatch(piece):
            labelled[found[1]] = found[2]
        elif piece == "Complete":
            labelled["Status"] = piece
        else:
            loose.append(piece)
    language = loose.pop(0) if loose and not _GENRE_PIECE.fullmatch(loose[0]) else None
    genres = _GENRE.findall(loose.pop(0)) if loose and _GENRE_PIECE.fullmatch(loose[0]) else []
    fields = {
        "rating": rating[1],
        "site_language": language,
        "genres": tuple(genres),
        "characters": _characters(separator.join(loose), labelled),
        "site_chapters": exact_count(labelled.get("Chapters"), MAX_CHAPTERS),
        "site_words": exact_count(labelled.get("Words")),
        "published": _time(labelled.get("Published")),
        "updated": _time(labelled.get("Updated")),
        "is_complete": labelled.get("Status") == "Complete",
    }
    story_id = exact_count(labelled.get("id"))
    return Details(
        line[: rating.start()].removesuffix(separator), str(story_id) if story_id else None, fields
    )


def is_crossover_shelf(fandom: str) -> bool:
    """Before the site had pairs of fandoms, it filed crossovers under names such as `Book X-overs`."""
    return fandom.endswith("X-overs")


def exact_count(shown: str | None, most: int = 10**12) -> int | None:
    """None for a rounded count such as `254k+`."""
    digits = (shown or "").replace(",", "")
    return int(digits) if re.fullmatch("[0-9]{1,13}", digits) and int(digits) <= most else None


def _characters(piece: str, labelled: dict[str, str]) -> tuple[str, ...]:
    # Until 2013, while dates were written with hyphens, there were two at most, joined by an ampersand.
    is_old = bool(re.match("[0-9]+-", labelled.get("Published", ""))) and not re.search(r"[,\[]", piece)
    names = re.split(" & " if is_old else r"[,\[\]]", piece)
    return tuple(name.strip() for name in names if name.strip())


def _time(shown: str | None) -> datetime | None:
    try:
        if shown and shown.startswith("@"):
            return datetime.fromtimestamp(int(shown[1:]), UTC).replace(tzinfo=None)
        if shown and (found := _DAY.fullmatch(shown)):
            month, day, year = map(int, found.groups())
            return datetime(year + (0 if year > 99 else 1900 if year >= _FIRST_YEAR else 2000), month, day)
    except (ValueError, OverflowError, OSError):
        raise UnrecognisedPageError(f"its date {shown!r} is no date") from None
    return None
