"""Makes one story of two copies, which may come from different sources and times."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.accounts import AO3, ORPHAN, accounts_of, ao3_author
from fanstyle.core.records.sources import SOURCES
from fanstyle.core.records.stories import (
    OWN_SOURCES,
    TABLE_AUTHOR,
    Chapter,
    Note,
    Story,
    named_author,
    site_of,
)
from fanstyle.core.storage.files import Row

_UNDIVIDED = "ao3scraper"  # its one chapter is the whole work, and so mixes with no other copy's

# Old pages give only the day, and downloaders write their own time zone.
_SAME_EDITION = timedelta(hours=36)
_FILLED_FROM_EITHER = (
    "title",
    "site_language",
    "rating",
    "site_rating",
    "site_words",
    "published",
    "is_complete",
    "genre",
)


def merge(stored: Story, incoming: Story) -> Story:
    """A later, whole edition replaces the other. Otherwise each chapter comes from its better source.

    What was only assumed of the stored story stands until a copy states it.
    """
    require_same_author(stored, incoming)
    merged = _merge_stated(as_stated(stored), incoming)
    if "author_id" in stored.assumed and merged.author_id == named_author(stored.author_name):
        merged = assuming(merged, "author_id", stored.author_id)
    if stored.fandom and "fandom" in stored.assumed and merged.fandom is None:
        merged = assuming(merged, "fandom", stored.fandom)
    return merged


def correct(stored: Story, correction: Story) -> Story:
    """The user's own text replaces its earlier version whole, even where that had more chapters.

    One that lacks the first chapter is an excerpt, and replaces only the chapters that it has.
    """
    if correction.chapters[0].chapter > 1:
        by_number = {one.chapter: one for one in (*stored.chapters, *correction.chapters)}
        chapters = tuple(by_number[number] for number in sorted(by_number))
        correction = replace(correction, chapters=chapters, site_chapters=chapters[-1].chapter)
    if stored.author_name != correction.author_name or not _is_named(correction):
        stored = replace(stored, author_id=correction.author_id, author_name=correction.author_name)
    dates: Row = {
        name: getattr(correction, name) or getattr(stored, name) for name in ("published", "updated")
    }
    emptied = replace(stored, chapters=(), notes=(), site_chapters=None, **dates)
    return merge(emptied, replace(correction, **dates))


def without_revised_chapters(stored: Story, incoming: Story, numbers: set[int]) -> Story:
    """Sites do not date an edit. A chapter that comes again in the same form with other words was revised."""
    is_older = bool(stored.edition and incoming.edition and incoming.edition < stored.edition)
    fresh = {one.chapter: one for one in incoming.chapters if one.chapter in numbers and not is_older}
    revised = {
        old.chapter
        for old in stored.chapters
        if (new := fresh.get(old.chapter))
        and (old.source, old.captured, new.captured) == (new.source, None, None)
        and old.text != new.text
        and _letters(old) != _letters(new)
    }
    return replace(stored, chapters=tuple(one for one in stored.chapters if one.chapter not in revised))


def assuming(story: Story, field: str, value: str) -> Story:
    changes: Row = {field: value, "assumed": tuple(sorted({*story.assumed, field}))}
    return replace(story, **changes)


def as_stated(story: Story, fields: tuple[str, ...] = ("author_id", "fandom")) -> Story:
    """Without what was only assumed of these fields."""
    unstated: Row = {"author_id": named_author(story.author_name), "fandom": None}
    if not (undone := {name: unstated[name] for name in story.assumed if name in fields}):
        return story
    return replace(story, assumed=tuple(name for name in story.assumed if name not in undone), **undone)


def is_same_author(one: Story, other: Story) -> bool:
    one, other = as_stated(one), as_stated(other)
    if one.author_id.startswith(TABLE_AUTHOR) != other.author_id.startswith(TABLE_AUTHOR):
        numbers = {story.author_id.removeprefix(TABLE_AUTHOR) for story in (one, other)}
        return len(numbers) == 1 or one.author_name == other.author_name
    return (
        one.author_id == other.author_id
        or named_author(one.author_name) == other.author_id
        or named_author(other.author_name) == one.author_id
    )


def require_same_author(one: Story, other: Story) -> None:
    """On AO3 one work's byline changes: it is orphaned or revealed, or a chapter has a co-author."""
    if not (is_same_author(one, other) or all(site_of(it.story_id, it.source) == AO3 for it in (one, other))):
        raise BadInputError(f"the id {one.story_id!r} already belongs to a story by another author")


def _merge_stated(stored: Story, incoming: Story) -> Story:
    for undivided, divided in (incoming, stored), (stored, incoming):
        if undivided.source == _UNDIVIDED != divided.source:
            if divided.missing_chapters or _is_later(undivided, divided):
                return _with_labels(undivided, divided)
            return _with_labels(divided, undivided)
    for later, earlier in (incoming, stored), (stored, incoming):
        if _is_later(later, earlier):
            merged = _with_labels(_complete_from_earlier(later, earlier), earlier)
            return _with_notes(merged, [later], [earlier])
    other, best = sorted((stored, incoming), key=_quality)
    both = (*stored.chapters, *incoming.chapters)
    by_quality = sorted(both, key=lambda one: (_recency(one), _chapter_quality(one)))
    merged = replace(
        _with_chapters(best, {chapter.chapter: chapter for chapter in by_quality}),
        site_chapters=max(best.site_chapters or 0, other.site_chapters or 0) or None,
        **{name: getattr(other, name) for name in _FILLED_FROM_EITHER if getattr(best, name) is None},
    )
    return _with_notes(_with_labels(merged, other), [best, other])


def _with_labels(story: Story, other: Story) -> Story:
    """With the author and the fandom of the other copy, where that says more."""
    if story.fandom is None and other.fandom is not None:
        story = replace(story, fandom=other.fandom, fandoms=other.fandoms, is_crossover=other.is_crossover)
    if story.fandom == other.fandom:
        story = replace(story, fandom_address=story.fandom_address or other.fandom_address)
    if story.author_id == other.author_id or _is_named(other):
        return story
    if other.author_id.startswith(TABLE_AUTHOR) and not _is_named(story):
        return story
    if other.author_id == AO3 + ORPHAN:
        return replace(story, author_id=other.author_id, author_name=other.author_name)
    if _is_named(story) or story.author_id.startswith(TABLE_AUTHOR):
        is_ao3 = other.author_id.startswith(AO3)  # where the name is the account's, and never a pseud
        return replace(story, author_id=other.author_id, author_name=(other if is_ao3 else story).author_name)
    own, others = accounts_of(story.author_id), accounts_of(other.author_id)
    if story.author_id.startswith(AO3) and set(own) & set(others) and not set(others) <= set(own):
        accounts = others if set(own) <= set(others) else sorted({*own, *others})
        author_id, author_name = ao3_author(account.removeprefix(AO3) for account in accounts)
        return replace(story, author_id=author_id, author_name=author_name)
    return story


def _is_named(story: Story) -> bool:
    return story.author_id == named_author(story.author_name)


def _with_notes(story: Story, *editions: list[Story]) -> Story:
    """A chapter keeps its own copy's notes. Of equal chapters, the latest and then the fullest notes stay."""
    if not any(copy.notes for copies in editions for copy in copies):
        return story
    notes: dict[tuple[int, str, str], list[Note]] = {}
    for copies in reversed(editions):
        offers = defaultdict(list)
        for copy in copies:
            for one in copy.chapters:
                own = [note for note in copy.notes if note.chapter == one.chapter]
                offers[one.chapter, one.source, one.text].append(own)
        notes |= {key: max(offered, key=lambda own: (len(own), repr(own))) for key, offered in offers.items()}
    kept = (note for one in story.chapters for note in notes[one.chapter, one.source, one.text])
    return replace(story, notes=tuple(kept))


def is_same_edition(one: Story, other: Story) -> bool:
    return not (_is_later(one, other) or _is_later(other, one))


def _is_later(one: Story, other: Story) -> bool:
    if one.edition is None or other.edition is None:
        return False
    if one.site_chapters != other.site_chapters and SOURCES[one.source].rank == SOURCES[other.source].rank:
        return one.edition > other.edition
    return one.edition - other.edition > _SAME_EDITION


def _complete_from_earlier(later: Story, earlier: Story) -> Story:
    """Pages saved over time each belong to another edition, and together they are the story."""
    chapters = {chapter.chapter: chapter for chapter in later.chapters}
    missing = set(later.missing_chapters)
    for one in (replace(one, edition=one.edition or earlier.edition) for one in earlier.chapters):
        other = chapters.get(one.chapter)
        if other and _chapter_quality(one) > _chapter_quality(other) and _letters(one) == _letters(other):
            chapters[one.chapter] = replace(one, edition=other.edition)  # a truer copy of the same text
        elif one.chapter in missing or (other and _is_fresher(one, other)):
            chapters[one.chapter] = one
    return _with_chapters(later, chapters)


def _is_fresher(one: Chapter, other: Chapter) -> bool:
    if one.captured and other.captured:
        return one.captured > other.captured
    return _recency(one) > _recency(other)


def _recency(chapter: Chapter) -> datetime:
    return chapter.edition or datetime.max


def _with_chapters(story: Story, chapters: dict[int, Chapter]) -> Story:
    """An inserted chapter renumbers the rest, and an earlier edition must not bring a text in twice."""
    ordered = [chapters[number] for number in sorted(chapters)]
    if any(chapter.edition for chapter in ordered):
        latest = {_letters(one): _recency(one) for one in sorted(ordered, key=_recency)}
        ordered = [one for one in ordered if _recency(one) == latest[_letters(one)]]
    return replace(story, chapters=tuple(ordered))


def _letters(chapter: Chapter) -> str:
    return "".join(filter(str.isalnum, chapter.text))


def _quality(story: Story) -> tuple[object, ...]:
    """No two copies are equal, so the order of import does not matter. The user's own may correct theirs."""
    if story.source in OWN_SOURCES:
        return (SOURCES[story.source].rank,)
    return (
        SOURCES[story.source].rank,
        story.site_words is not None,  # mobile pages round the count, and so have none
        story.edition or datetime.min,
        list(SOURCES).index(story.source),
        story.site_words or 0,
        repr(
            (story.author_name, story.title, story.fandom, story.genres, story.characters, story.is_complete)
        ),
    )


def _chapter_quality(chapter: Chapter) -> tuple[object, ...]:
    if chapter.source in OWN_SOURCES:
        return (SOURCES[chapter.source].rank,)
    return (
        SOURCES[chapter.source].rank,
        chapter.captured or datetime.max,
        list(SOURCES).index(chapter.source),
        len(chapter.title or ""),
        -len(chapter.text) if chapter.source == "txt" else len(chapter.text),  # wrapping only adds spaces
        chapter.text,
        chapter.rules,
    )
