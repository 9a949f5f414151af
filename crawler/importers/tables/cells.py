"""What the cells of one row say about its story."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote

from fanstyle.core.decoding import mended_name, storable
from fanstyle.core.delimited import plain_name
from fanstyle.core.errors import BadInputError
from fanstyle.core.records import ao3scraper
from fanstyle.core.records.accounts import ANONYMOUS, AO3
from fanstyle.core.records.fandoms import is_crossover
from fanstyle.core.records.ratings import rating_of
from fanstyle.core.records.stories import TABLE_AUTHOR, Chapter, Story, named_author
from fanstyle.core.text.numerals import whole_number
from fanstyle.crawler.importers.inputs import Purpose
from fanstyle.crawler.pages.metadata import MAX_CHAPTERS

DATES = ("published", "updated")

_DETAILS = (*DATES, "rating", "characters", "words", "chapters")  # not worth losing a story for
_NUMBERED = ("id", "author", "author_id", "is_crossover", "words", *DATES)
_CHAPTER = re.compile(r"(?:chapter|ch\.?)? ?(\d{1,9}(?:[.,]\d{0,20})?(?:e\+?0*\d)?)", re.IGNORECASE)
_PROFILE = re.compile(r"fanfiction\.net/u/(?P<number>[0-9]+)|archiveofourown\.org/users/(?P<account>[\w%-]+)")
_PREFIXED = re.compile(r"(?!https?:)[a-z][a-z0-9.]*:.+")
_POSTED = re.compile(r"([0-9]+)/([0-9]+|\?)")
# A spreadsheet saves them in its own language.
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "wahr", "vrai", "verdadero"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "", "falsch", "faux", "falso"), False
)


def texts_of(cells: Mapping[str, object]) -> dict[str, str]:
    """By field. All but the story's text are spelt as the corpus spells them."""
    texts = {}
    for field, cell in cells.items():
        text = _as_text(field, cell)
        if field == "title":
            text = unicodedata.normalize("NFC", mended_name(text).strip())
        elif field != "text":
            text = plain_name(mended_name(text))
        if field in _NUMBERED:
            text = whole_number(text)
        texts[field] = "" if text == ao3scraper.MISSING and "work_id" in cells else text
    return texts


def story_of(texts: Mapping[str, str], purpose: Purpose) -> Story:
    """The row as a story of one chapter, without its dates, and with an empty id if it has none."""
    given_id = texts.get("author_id")
    name = texts.get("author") or given_id or (ANONYMOUS if purpose == "disputed" else "")
    if not name and "work_id" not in texts:
        raise BadInputError("its author is empty")
    if not texts["text"] or texts["text"].isspace():
        raise BadInputError("its text is empty")
    story = Story(
        story_id=texts.get("id", ""),
        source="table",
        author_id=_author_id(given_id) if given_id else named_author(name),
        author_name=name,
        fandom=texts.get("fandom") or None,
        is_crossover=_flag(texts.get("is_crossover", "")),
        title=texts.get("title") or None,
        site_language=texts.get("language") or None,
        genre=texts.get("genre") or None,
        rating=rating_of(texts.get("rating")),
        site_rating=texts.get("rating") or None,
        characters=ao3scraper.listed_tags(texts.get("characters", "")),
        chapters=(Chapter(_chapter_number(texts.get("chapter") or "1"), texts["text"], "table"),),
    )
    return _scraped(story, texts) if "work_id" in texts else story


def _scraped(story: Story, texts: Mapping[str, str]) -> Story:
    """Its body is the whole work, so no chapter counts as missing."""
    author_id, author_name = ao3scraper.listed_author(texts["author"])
    tags = ao3scraper.listed_tags(texts.get("fandom", ""))
    posted = _POSTED.fullmatch(texts.get("chapters", ""))
    words = re.sub("[, ]", "", texts.get("words", ""))
    return replace(
        story,
        story_id=story.story_id and AO3 + story.story_id.removeprefix(AO3),
        source="ao3scraper",
        author_id=author_id,
        author_name=author_name,
        fandom=tags[0] if tags else None,
        fandoms=tags,
        is_crossover=story.is_crossover or is_crossover(tags),
        site_words=int(words) if re.fullmatch("[0-9]{1,9}", words) else None,
        is_complete=posted[1] == posted[2] if posted else None,
        chapters=(replace(story.chapters[0], source="ao3scraper"),),
    )


def _author_id(cell: str) -> str:
    """An id is a site's only if it says so, by a profile's address or by a prefix such as `ao3:`."""
    if profile := _PROFILE.search(cell):
        return profile["number"] or AO3 + unquote(profile["account"])
    # In an id, a comma would part co-writers.
    return cell if _PREFIXED.fullmatch(cell) else TABLE_AUTHOR + cell.replace(",", "%2C")


def _flag(cell: str) -> bool:
    if (flag := _FLAGS.get(cell.lower())) is None:
        raise BadInputError(f"its is_crossover {cell[:40]!r} is neither true nor false")
    return flag


def _chapter_number(cell: str) -> int:
    """Spreadsheets write 3 as `3.0`, `3,00` and `3E+00` too."""
    found = _CHAPTER.fullmatch(cell)
    if not found or not (number := float(found[1].replace(",", "."))).is_integer() or number > MAX_CHAPTERS:
        raise BadInputError(f"its chapter {cell[:40]!r} is no whole number up to {MAX_CHAPTERS:,}")
    return int(number)


def _as_text(field: str, cell: object) -> str:
    if cell is None or cell != cell:  # pandas writes NaN for an empty cell
        return ""
    if isinstance(cell, list | dict):
        if field not in _DETAILS:
            raise BadInputError(f"its {field} is a list or an object, not a text")
        cell = ", ".join(one for one in cell if isinstance(one, str)) if isinstance(cell, list) else ""
    if isinstance(cell, float) and cell.is_integer():  # and 7.0 for 7, in a column that has an empty cell
        return str(int(cell))
    return storable(str(cell))
