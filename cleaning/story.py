"""Cleans stories. The outcome for each depends on that story and the options, and on nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from fanstyle.cleaning.dedup.minhash import fingerprint
from fanstyle.cleaning.draft import Draft, Removal
from fanstyle.cleaning.filters import flags_of, reason_to_exclude
from fanstyle.cleaning.language import detect_language
from fanstyle.cleaning.notes.model import NoteModel
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.passes import PASSES, run_passes
from fanstyle.cleaning.typography import normalise
from fanstyle.core.digests import digest
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.pseudonyms import author_pseudonym, story_pseudonym
from fanstyle.core.text.languages import declared_language
from fanstyle.core.text.tokens import count_tokens, count_words

# Raise the number with any change that gives some story another outcome. A new pass does that by itself.
RULES_VERSION = f"6-{digest(PASSES, length=6)}"

_STORIES_AT_ONCE = 16  # the note model is several times as fast on many chapters as on one

Tables = dict[str, list[Row]]


@dataclass(frozen=True)
class CleanChapter:
    raw: Chapter
    removals: list[Removal]
    text: str  # the raw text less the removals, repaired and normalised


def clean_chapters(
    stories: Sequence[Story], options: CleanOptions, model: NoteModel
) -> list[list[CleanChapter]]:
    """Those of each story."""
    drafts = [Draft(story, model, options.threshold, keep_notes=options.keep_notes) for story in stories]
    run_passes(drafts)
    tidy = partial(normalise, keep_typography=options.keep_typography)
    return [
        [CleanChapter(one.raw, one.removals(), tidy(one.remainder())) for one in draft.chapters]
        for draft in drafts
    ]


def stories_rows(
    stories: Iterable[Story], options: CleanOptions, model: NoteModel, key: bytes
) -> Iterator[Tables]:
    """What each story adds to each clean table, without the column `story_id`."""
    remaining = iter(stories)
    while batch := [
        (story, reason_to_exclude(story, options)) for story in islice(remaining, _STORIES_AT_ONCE)
    ]:
        cleaned = iter(clean_chapters([story for story, reason in batch if not reason], options, model))
        for story, reason in batch:
            yield {"dropped": [{"reason": reason}]} if reason else _rows(story, next(cleaned), options, key)


def story_rows(story: Story, options: CleanOptions, model: NoteModel, key: bytes) -> Tables:
    return next(stories_rows([story], options, model, key))


def _rows(story: Story, chapters: list[CleanChapter], options: CleanOptions, key: bytes) -> Tables:
    removals = [{"chapter": one.raw.chapter, **vars(span)} for one in chapters for span in one.removals]
    text = "\n".join(one.text for one in chapters if one.text)
    if not any(map(str.isalnum, text)):
        return {"dropped": [{"reason": "empty"}], "removals": removals}

    declared = declared_language(story.site_language)
    language = detect_language(text, declared)
    flags: list[Row] = [{"flag": "language_mismatch"}] if declared not in (None, language) else []
    for one in chapters:
        flags += ({"chapter": one.raw.chapter, "flag": flag} for flag in flags_of(one.raw.text, one.removals))
    author_id, pseudonym = _author(story, options, key)
    summary = {
        "author": story.author_name if options.keep_names else pseudonym,
        "story": story.story_id if options.keep_names else story_pseudonym(key, story.story_id),
        "author_id": author_id,
        "fandom": story.fandom,
        "genre": story.genre,
        "language": language,
        "words": count_words(text),
        "tokens": count_tokens(text),
    }
    origin = {"author_id": author_id, "published": story.published}
    return {
        "stories": [summary],
        "chapters": [{"chapter": one.raw.chapter, "text": one.text} for one in chapters if one.text],
        "removals": removals,
        "flags": flags,
        "fingerprints": [origin | found] if (found := fingerprint(text)) else [],
    }


def _author(story: Story, options: CleanOptions, key: bytes) -> tuple[str, str]:
    """The id and the pseudonym, which merged accounts share."""
    pseudonym = author_pseudonym(key, story.author_id)
    merged = options.merged_authors.author_of(pseudonym) if options.merged_authors else None
    return merged or (story.author_id, pseudonym)
