"""Makes one story of two copies, which may come from different sources and times."""

from dataclasses import replace
from datetime import datetime, timedelta

from fanstyle.core.errors import BadInputError
from fanstyle.core.records.sources import SOURCES
from fanstyle.core.stories import OWN_SOURCES, Chapter, Story, named_author

SOURCE_RANKS = {name: source.rank for name, source in SOURCES.items()}
_SOURCES = list(SOURCE_RANKS)

# Old pages give only the day, and downloaders write their own time zone.
_SAME_EDITION = timedelta(hours=36)
_FILLED_FROM_EITHER = ("title", "site_language", "rating", "site_words", "published", "is_complete", "genre")


def merge(stored: Story, incoming: Story) -> Story:
    """A later, whole edition replaces the other. Otherwise each chapter comes from its better source."""
    require_same_author(stored, incoming)
    for later, earlier in (incoming, stored), (stored, incoming):
        if _is_later(later, earlier):
            return _complete_from_earlier(later, earlier)
    other, best = sorted((stored, incoming), key=_quality)
    both = (*stored.chapters, *incoming.chapters)
    by_quality = sorted(both, key=lambda one: (_recency(one), _chapter_quality(one)))
    return replace(
        _with_chapters(best, {chapter.chapter: chapter for chapter in by_quality}),
        author_id=other.author_id if best.author_id == named_author(best.author_name) else best.author_id,
        site_chapters=max(best.site_chapters or 0, other.site_chapters or 0) or None,
        **{name: getattr(other, name) for name in _FILLED_FROM_EITHER if getattr(best, name) is None},
    )


def require_same_author(one: Story, other: Story) -> None:
    by_name = (
        named_author(one.author_name) == other.author_id or named_author(other.author_name) == one.author_id
    )
    if not (by_name or one.author_id == other.author_id):
        raise BadInputError(f"the id {one.story_id!r} already belongs to a story by another author")


def is_same_edition(one: Story, other: Story) -> bool:
    return not (_is_later(one, other) or _is_later(other, one))


def _is_later(one: Story, other: Story) -> bool:
    if one.edition is None or other.edition is None:
        return False
    if one.site_chapters != other.site_chapters and SOURCE_RANKS[one.source] == SOURCE_RANKS[other.source]:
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
        return (SOURCE_RANKS[story.source],)
    return (
        SOURCE_RANKS[story.source],
        story.site_words is not None,  # mobile pages round the count, and so have none
        story.edition or datetime.min,
        _SOURCES.index(story.source),
        story.site_words or 0,
        repr(
            (story.author_name, story.title, story.fandom, story.genres, story.characters, story.is_complete)
        ),
    )


def _chapter_quality(chapter: Chapter) -> tuple[object, ...]:
    if chapter.source in OWN_SOURCES:
        return (SOURCE_RANKS[chapter.source],)
    return (
        SOURCE_RANKS[chapter.source],
        chapter.captured or datetime.max,
        _SOURCES.index(chapter.source),
        len(chapter.title or ""),
        -len(chapter.text) if chapter.source == "txt" else len(chapter.text),  # wrapping only adds spaces
        chapter.text,
        chapter.rules,
    )
