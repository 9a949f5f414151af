"""Cleans one story. The outcome depends on that story and the options, and on nothing else."""

from dataclasses import dataclass

from fanstyle.cleaning.draft import Draft, Removal
from fanstyle.cleaning.notes.model import NoteModel
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.passes import PASSES, run_passes
from fanstyle.cleaning.typography import normalise
from fanstyle.core.digests import digest
from fanstyle.core.records.stories import Chapter, Story

# Raise the number with any change that gives some story another outcome. A new pass does that by itself.
RULES_VERSION = f"4-{digest(PASSES, length=6)}"


@dataclass(frozen=True)
class CleanChapter:
    raw: Chapter
    removals: list[Removal]
    text: str  # the raw text less the removals, repaired and normalised


def clean_chapters(story: Story, options: CleanOptions, model: NoteModel) -> list[CleanChapter]:
    draft = Draft(story, model, options.threshold, keep_notes=options.keep_notes)
    run_passes(draft)
    cleaned = []
    for chapter in draft.chapters:
        text = normalise(chapter.remainder(), keep_typography=options.keep_typography)
        cleaned.append(CleanChapter(chapter.raw, chapter.removals(), text))
    return cleaned
