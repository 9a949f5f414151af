"""Cleans stories. The outcome for each depends on that story and the options, and on nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import numpy as np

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
from fanstyle.core.text.tokens import count_words_and_tokens

# Raise the number with any change that gives some story another outcome. A new pass does that by itself.
RULES_VERSION = f"7-{digest(PASSES, length=6)}"

_STORIES_AT_ONCE = 64  # the note model is several times as fast on many chapters as on one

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
    _keep_freed_memory()
    remaining = iter(stories)
    while batch := [
        (story, reason_to_exclude(story, options)) for story in islice(remaining, _STORIES_AT_ONCE)
    ]:
        kept = [story for story, reason in batch if not reason]
        cleaned = clean_chapters(kept, options, model)
        texts = ["\n".join(one.text for one in chapters if one.text) for chapters in cleaned]
        # In a row, so that langdetect's tables stay in the processor's cache.
        languages = list(map(detect_language, texts, (declared_language(one.site_language) for one in kept)))
        rows = map(partial(_rows, options=options, key=key), kept, cleaned, texts, languages)
        for _, reason in batch:
            yield {"dropped": [{"reason": reason}]} if reason else next(rows)


def story_rows(story: Story, options: CleanOptions, model: NoteModel, key: bytes) -> Tables:
    return next(stories_rows([story], options, model, key))


@cache
def _keep_freed_memory() -> None:
    """Linux's allocator hands each batch's arrays back to the system, and the next pays for every page anew.

    Once a block this large has been freed, it keeps twice as much (mallopt(3), M_MMAP_THRESHOLD).
    """
    np.empty(30 << 20, np.uint8)


def _rows(
    story: Story, chapters: list[CleanChapter], text: str, language: str, options: CleanOptions, key: bytes
) -> Tables:
    removals = [{"chapter": one.raw.chapter, **vars(span)} for one in chapters for span in one.removals]
    if not any(map(str.isalnum, text)):
        return {"dropped": [{"reason": "empty"}], "removals": removals}

    declared = declared_language(story.site_language)
    flags: list[Row] = [{"flag": "language_mismatch"}] if declared not in (None, language) else []
    for one in chapters:
        flags += ({"chapter": one.raw.chapter, "flag": flag} for flag in flags_of(one.raw.text, one.removals))
    author_id, pseudonym = _author(story, options, key)
    words, tokens = count_words_and_tokens(text)
    summary = {
        "author": story.author_name if options.keep_names else pseudonym,
        "story": story.story_id if options.keep_names else story_pseudonym(key, story.story_id),
        "author_id": author_id,
        "fandom": story.fandom,
        "genre": story.genre,
        "language": language,
        "words": words,
        "tokens": tokens,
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
