"""A story as it was published, before any cleaning."""

from __future__ import annotations

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

from fanstyle.core.records.sources import SOURCES
from fanstyle.core.storage.files import Row

# The user's own texts, under ids that the user chose. The site's conventions say nothing about them.
OWN_SOURCES = tuple(name for name, source in SOURCES.items() if source.is_own)
FICTIONPRESS = "fictionpress:"  # before its ids: it has the site's markup, but numbers of its own
TABLE_AUTHOR = "table:"  # before the ids that a table gives its authors


def named_author(name: str) -> str:
    """The id of an author who is known by name only."""
    return f"name:{name}"


def site_of(story_id: str, source: str) -> str | None:
    """The prefix of its site's ids, which is empty for fanfiction.net. None if the story names no site."""
    if source in OWN_SOURCES:
        return None
    site, colon, number = story_id.rpartition(":")
    return site + colon if colon or number.isdecimal() else None


@dataclass(frozen=True)
class Chapter:
    chapter: int  # from 1
    text: str  # a line is a paragraph
    source: str
    title: str | None = None
    rules: tuple[int, ...] = ()  # lines of the text, from 0, that follow a horizontal rule
    captured: datetime | None = None  # when an archive saw the page
    edition: datetime | None = None  # only if it fills a gap from an earlier edition than its story's


@dataclass(frozen=True)
class Note:
    """What the site itself marks as no part of the story. It never reaches a clean text."""

    chapter: int
    kind: Literal["summary", "before", "after"]
    text: str


@dataclass(frozen=True)
class Story:
    """One copy of a story, with the chapters that this copy has. Times are in UTC."""

    story_id: str
    source: str
    author_id: str
    author_name: str
    fandom: str | None  # the first of `fandoms`
    chapters: tuple[Chapter, ...]
    title: str | None = None
    is_crossover: bool = False
    site_language: str | None = None
    rating: str | None = None
    genres: tuple[str, ...] = ()
    characters: tuple[str, ...] = ()
    site_chapters: int | None = None
    site_words: int | None = None
    published: datetime | None = None
    updated: datetime | None = None
    is_complete: bool | None = None  # the author has marked it finished
    genre: str | None = None  # the label of an imported table
    fandoms: tuple[str, ...] = ()  # every tag as written; by default `fandom` alone
    site_rating: str | None = None  # in the site's own words, where `rating` is K, K+, T or M
    notes: tuple[Note, ...] = ()
    assumed: tuple[str, ...] = ()  # `author_id` or `fandom`, where no copy or listing states it
    fandom_address: str | None = None  # the path of its listing, which outlasts a change of its name

    def __post_init__(self) -> None:
        if self.fandoms[:1] != (self.fandom,):  # also after `replace(story, fandom=...)`
            object.__setattr__(self, "fandoms", () if self.fandom is None else (self.fandom,))

    @property
    def edition(self) -> datetime | None:
        """When the author last changed it."""
        return self.updated or self.published

    @property
    def missing_chapters(self) -> list[int]:
        present = {chapter.chapter for chapter in self.chapters}
        return [number for number in range(1, (self.site_chapters or 0) + 1) if number not in present]

    def as_row(self) -> Row:
        return vars(self) | {
            "chapters": list(map(vars, self.chapters)),
            "notes": list(map(vars, self.notes)),
            "missing_chapters": self.missing_chapters,
        }

    @classmethod
    def from_row(cls, row: Row) -> Story:
        """A shard of format 1 lacks the last columns, which then have their defaults."""
        values = {field.name: row[field.name] for field in fields(cls) if field.name in row}
        values["chapters"] = tuple(Chapter(**one | {"rules": tuple(one["rules"])}) for one in row["chapters"])
        values["notes"] = tuple(Note(**one) for one in row.get("notes") or ())
        for name in ("genres", "characters", "fandoms", "assumed"):
            values[name] = tuple(row.get(name) or ())
        return cls(**values)
