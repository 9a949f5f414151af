"""Notes before and after the story, and chapters that are only a note: what the learned model finds."""

import re
from collections.abc import Sequence
from itertools import compress, islice

import numpy as np

from fanstyle.cleaning.draft import ChapterDraft, Draft
from fanstyle.cleaning.notes import exemptions
from fanstyle.cleaning.notes.crf import Readings
from fanstyle.cleaning.notes.edges import FIRST_REACH, Edges, edges_of
from fanstyle.cleaning.notes.markers import is_disclaimer, kind_of_note
from fanstyle.cleaning.notes.prose_filter import runs_of
from fanstyle.cleaning.notes.signatures import PenName
from fanstyle.cleaning.word_hashes import Floats, Mask

_Chapter = tuple[ChapterDraft, Draft]

_PARAGRAPHS_AT_ONCE = 512  # with more, the arrays outgrow the processor's cache
_FARTHEST_REACH = 256
_MARGIN = 3  # paragraphs of story that must be in view beyond a cut
_DOUBT = 0.03  # that one of those is a note, above which the model looks further
_DOUBTFUL_WORDS = 50  # a longer block must pass the prose filter by a wider margin
_MARGIN_FOR_SIZE = 1.5
_PLAINLY_NOTE = 5.0  # log-odds from the wording alone, at which a paragraph needs no second opinion
_BEYOND_DOUBT = 0.95
_OUTERMOST = 2  # paragraphs at each end, where a plain disclaimer or credit needs no model
_LONGEST_CREDIT = 250
_CREDIT = re.compile(
    r"\W{0,3}(?:(?:Dedicated to|Beta(?:['’]?e?d|[ -]read) by|Written for)\s[^\"“]*$"
    r"|(?:Written b|B|b)y:?(?: [A-Z][\w'’-]*+){2,3}$)"
)


def mark_all(drafts: Sequence[Draft]) -> None:
    """The drafts share one model."""
    pending, reach = [(one, draft) for draft in drafts for one in draft.chapters if one.standing], FIRST_REACH
    while pending:
        size = max(1, _PARAGRAPHS_AT_ONCE // (2 * reach))
        batches = (pending[start : start + size] for start in range(0, len(pending), size))
        pending, reach = [one for batch in batches for one in _mark_within(batch, reach)], 2 * reach


def _mark_within(chapters: list[_Chapter], reach: int) -> list[_Chapter]:
    """Returns the chapters whose notes may go on beyond the reach."""
    model = chapters[0][1].model
    found = edges_of([(chapter, draft.story) for chapter, draft in chapters], reach)
    all_odds = [model.odds(edges.wording) for edges in found]
    readings = Readings(found, all_odds)
    by_chapter = readings.note_probabilities(
        np.array([model.weights.get(name, 0.0) for name in readings.names])
    )
    unfinished = []
    for (chapter, draft), edges, odds, probabilities in zip(
        chapters, found, all_odds, by_chapter, strict=True
    ):
        outside = _filtered(edges, odds, probabilities, draft)
        can_reach_further = not edges.is_whole and reach < _FARTHEST_REACH and outside.any()
        if can_reach_further and probabilities[reach - _MARGIN : reach + _MARGIN].max() > _DOUBT:
            unfinished.append((chapter, draft))
            continue
        name = PenName.of(draft.story.author_name)
        for number in _outside_story(edges, odds, probabilities, outside, draft):
            text = chapter.standing[number]
            chapter.remove_line(number, "author_name" if name.is_short_form(text) else kind_of_note(text))
        _mark_plain_notes(chapter, draft)
    return unfinished


def _mark_plain_notes(chapter: ChapterDraft, draft: Draft) -> None:
    first, last = list(islice(chapter.standing, _OUTERMOST)), islice(reversed(chapter.standing), _OUTERMOST)
    for number in sorted({*first, *last}):
        text = chapter.standing[number]
        if len(text) > _LONGEST_CREDIT or len(chapter.standing) == 1:
            continue
        if is_disclaimer(text, draft.story.fandoms):
            chapter.remove_line(number, "disclaimer")
            # A story does not pause for its disclaimer after one paragraph, so that is front matter too.
            is_second = first[1:] == [number] and first[0] in chapter.standing and len(chapter.standing) > 1
            if is_second and len(chapter.standing[first[0]]) <= 2 * _LONGEST_CREDIT:
                chapter.remove_line(first[0], "note")
        elif number == first[0] and _CREDIT.match(text):
            chapter.remove_line(number, "note")


def _outside_story(
    edges: Edges, odds: Floats, probabilities: Floats, outside: Mask, draft: Draft
) -> list[int]:
    if not outside.any():
        return []
    if len(draft.chapters) == 1 and (probabilities > draft.threshold).all():
        outside &= ~exemptions.only_text(edges, odds)
    is_doubtful = outside & (probabilities < 2 * draft.threshold)
    outside &= ~exemptions.verse(edges, odds)
    if is_doubtful.any():
        outside &= ~exemptions.first_words(edges, odds, outside, is_doubtful)
    return list(compress(edges.numbers, outside.tolist()))


def _filtered(edges: Edges, odds: Floats, probabilities: Floats, draft: Draft) -> Mask:
    prose_filter, threshold = draft.model.prose_filter, draft.threshold
    outside = probabilities > threshold
    shapes = edges.paragraphs
    is_plain = (shapes["marker"] + shapes["signed"] * shapes["pen_name"] > 0) | (
        (odds > _PLAINLY_NOTE) & (edges.wording.fiction_cues > 1)
    )
    if is_plain[outside].all():
        return outside
    is_usual = prose_filter.is_fan_fiction(edges.wording, ~outside)
    filtered = None
    for index, block in enumerate(runs_of(outside)):
        if exemptions.is_narration(edges, odds, block):
            outside[block] = False
            continue
        size = edges.wording.words[block].sum() / _DOUBTFUL_WORDS
        is_doubtful = (
            size > 1 and probabilities[block].max() < _BEYOND_DOUBT and not edges.is_set_apart(block)
        )
        if not is_usual or is_doubtful:
            filtered = filtered or prose_filter.blocks(edges, odds, probabilities, threshold)
            least = np.log(threshold / (1 - threshold)) + _MARGIN_FOR_SIZE * np.log(max(1, size))
            is_note = prose_filter.odds(filtered[index][1]) > least
            outside[block] = is_note and ~exemptions.essay(edges, prose_filter, block)
        outside[block] &= ~(
            exemptions.story(edges, odds, block) | exemptions.foreign_story(edges, odds, block)
        )
    return outside
