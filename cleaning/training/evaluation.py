"""Scores the cleaner on labelled chapters. Headings and separators count neither as leaks nor as story."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fanstyle.cleaning.notes.model import NoteModel, load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import clean_chapters
from fanstyle.cleaning.training.labelled import LEAKING_LABELS, LabelledChapter, read_labelled
from fanstyle.core.text.tokens import count_words

OVERALL = "all"
PROSE = "prose"  # scored apart, since its many words would hide what the chapters lose


@dataclass(frozen=True)
class Tally:
    """The words of one chapter."""

    language: str
    note_words: int
    note_words_left: int
    story_words: int
    story_words_lost: int


@dataclass(frozen=True)
class Score:
    """Shares run from 0 to 1, and are None where there is nothing to take a share of."""

    language: str  # or "all", or "prose"
    chapters: int
    note_words: int
    story_words: int
    notes_removed: float | None
    story_lost: float | None
    leak_free: float  # the share of chapters in which no word of a note is left


def evaluate(path: Path, options: CleanOptions) -> list[Score]:
    """The overall score, and then one for each language."""
    model = load_model(options.model)
    return scores([tally(chapter, model, options.threshold) for chapter in read_labelled(path)])


def tally(chapter: LabelledChapter, model: NoteModel, threshold: float | None = None) -> Tally:
    ((cleaned,),) = clean_chapters([chapter.as_story()], CleanOptions(threshold=threshold), model)
    left = list(cleaned.raw.text)
    for removal in cleaned.removals:
        left[removal.start : removal.stop] = " " * (removal.stop - removal.start)
    notes, story = _spans(chapter)
    before, after = (
        [sum(count_words(text[start:stop]) for start, stop in spans) for spans in (notes, story)]
        for text in (cleaned.raw.text, "".join(left))
    )
    group = PROSE if chapter.is_prose else chapter.language
    return Tally(group, before[0], min(before[0], after[0]), before[1], max(0, before[1] - after[1]))


def scores(tallies: Sequence[Tally]) -> list[Score]:
    languages = sorted({one.language for one in tallies})
    apart = [_score(code, [one for one in tallies if one.language == code]) for code in languages]
    chapters = [one for one in tallies if one.language != PROSE] or tallies
    apart.sort(key=lambda score: (score.language == PROSE, -score.chapters))
    return [_score(OVERALL, chapters), *apart]


def _score(language: str, tallies: Sequence[Tally]) -> Score:
    notes, story = sum(one.note_words for one in tallies), sum(one.story_words for one in tallies)
    return Score(
        language,
        len(tallies),
        notes,
        story,
        notes_removed=1 - sum(one.note_words_left for one in tallies) / notes if notes else None,
        story_lost=sum(one.story_words_lost for one in tallies) / story if story else None,
        leak_free=sum(not one.note_words_left for one in tallies) / len(tallies),
    )


def _spans(chapter: LabelledChapter) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Where the notes lie in the chapter's text, and where the story does."""
    notes, story = [], []
    start = 0
    for number, (paragraph, label) in enumerate(chapter.lines):
        if label in LEAKING_LABELS:
            notes.append((start, start + len(paragraph)))
        elif label == "story":
            position = start
            inline = [
                (start + paragraph.find(words), len(words)) for at, words in chapter.inline if at == number
            ]
            for opening, length in sorted(inline):
                story.append((position, opening))
                notes.append((opening, position := opening + length))
            story.append((position, start + len(paragraph)))
        start += len(paragraph) + 1
    return notes, story
