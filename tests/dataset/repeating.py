"""Tiny corpora in which chosen stories repeat a passage, too little of each for `clean` to drop them."""

from dataclasses import replace

import fanstyle
from fanstyle.core.records.stories import Chapter
from tests.corpora import make_story, store_stories

PASSAGE = make_story(999, 0, 0, words=130).chapters[0].text


def repeating(story):
    """It opens with the passage."""
    return replace(story, chapters=(Chapter(1, f"{PASSAGE}\n{story.chapters[0].text}", "page"),))


def clean_corpus(folder, stories):
    store_stories(folder, stories)
    fanstyle.clean(data=folder, workers=1, keep_names=True, keep_notes=True, keep_typography=True)
    return folder


def holds_passage(rows):
    return any(PASSAGE.split()[:20] == row["text"].split()[:20] for row in rows)
