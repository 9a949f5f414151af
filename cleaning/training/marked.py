"""Labelled chapters for free, from the notes that a site such as AO3 marks in its pages."""

import heapq
from collections.abc import Iterator
from dataclasses import replace

from fanstyle.cleaning.draft import Draft
from fanstyle.cleaning.language import UNDETERMINED
from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.passes import run_passes
from fanstyle.cleaning.training.labelled import LabelledChapter
from fanstyle.core.digests import digest, seeded
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.stories import Story
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.raw_index import superseded_stories
from fanstyle.core.storage.shards import raw_shards, shard_number
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.languages import declared_language

_MOST_STORIES = 500  # training keeps them all in memory
_MOST_CHAPTERS = 2  # of one story, since a serial repeats its notes
_SEPARATED_SHARE = 0.7  # of typed notes, about, have a separator between them and the story


def marked_chapters(workspace: Workspace) -> list[LabelledChapter]:
    """A fixed sample of the chapters that have a note before or after them. A summary may quote the story."""
    stories = heapq.nsmallest(_MOST_STORIES, _annotated(workspace), lambda story: digest(story.story_id))
    if chapters := [chapter for story in stories for chapter in _labelled(story)]:
        return chapters
    raise FanstyleError(f"{workspace.root} holds no marked notes to learn from. Import downloads from AO3.")


def _annotated(workspace: Workspace) -> Iterator[Story]:
    superseded = superseded_stories(workspace)
    for shard in raw_shards(workspace):
        for row in {row["story_id"]: row for row in read_rows(shard)}.values():  # the last copy of each
            is_annotated = any(note["kind"] != "summary" for note in row.get("notes") or ())
            if is_annotated and row["story_id"] not in superseded[shard_number(shard)]:
                yield Story.from_row(row)


def _labelled(story: Story) -> Iterator[LabelledChapter]:
    numbers = sorted({note.chapter for note in story.notes if note.kind != "summary"})[:_MOST_CHAPTERS]
    draft = Draft(
        replace(story, chapters=tuple(one for one in story.chapters if one.chapter in numbers)), load_model()
    )
    run_passes([draft])
    for chapter in draft.chapters:
        # Authors type notes into the body too, so what the cleaner takes for one there gets no label at all.
        body = [(text, "story") for text in chapter.standing.values()]
        rng = seeded("marked notes", story.story_id, chapter.raw.chapter)
        before, after = (_lines(story, chapter.raw.chapter, kind) for kind in ("before", "after"))
        above, below = (
            [("* * *", "separator")] * (bool(one) and rng.random() < _SEPARATED_SHARE)
            for one in (before, after)
        )
        if body:
            paragraphs, labels = zip(*before, *above, *body, *below, *after, strict=True)
            language = declared_language(story.site_language) or UNDETERMINED
            yield LabelledChapter(
                paragraphs, labels, (), story.author_name, story.title, story.fandom or "", language
            )


def _lines(story: Story, chapter: int, kind: str) -> list[tuple[str, str]]:
    texts = (note.text for note in story.notes if (note.chapter, note.kind) == (chapter, kind))
    return [(line, "note") for text in texts for line in text.split("\n") if line.strip()]
