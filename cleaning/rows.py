"""The rows that one story adds to the clean tables."""

from fanstyle.cleaning.dedup.minhash import fingerprint
from fanstyle.cleaning.filters import reason_to_exclude
from fanstyle.cleaning.flags import chapter_flags
from fanstyle.cleaning.language import detect_language
from fanstyle.cleaning.notes.model import NoteModel
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import clean_chapters
from fanstyle.core.records.stories import Story
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.pseudonyms import author_pseudonym, story_pseudonym
from fanstyle.core.text.languages import declared_language
from fanstyle.core.text.tokens import count_tokens, count_words

Tables = dict[str, list[Row]]


def story_rows(story: Story, options: CleanOptions, model: NoteModel, key: bytes) -> Tables:
    """By table, and without the column `story_id`."""
    if reason := reason_to_exclude(story, options):
        return {"dropped": [{"reason": reason}]}
    chapters = clean_chapters(story, options, model)
    removals = [{"chapter": one.raw.chapter, **vars(span)} for one in chapters for span in one.removals]
    text = "\n".join(one.text for one in chapters if one.text)
    if not any(map(str.isalnum, text)):
        return {"dropped": [{"reason": "empty"}], "removals": removals}

    declared = declared_language(story.site_language)
    language = detect_language(text, declared)
    flags: list[Row] = [{"flag": "language_mismatch"}] if declared not in (None, language) else []
    flags += ({"chapter": one.raw.chapter, "flag": flag} for one in chapters for flag in chapter_flags(one))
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
