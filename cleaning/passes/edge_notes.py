"""Notes before and after the story, and chapters that are only a note: what the learned model finds."""

import re
from collections.abc import Sequence
from itertools import compress, islice

import numpy as np

from fanstyle.cleaning.draft import ChapterDraft, Draft
from fanstyle.cleaning.notes import exemptions
from fanstyle.cleaning.notes.announcements import Address
from fanstyle.cleaning.notes.blocks import Blocks
from fanstyle.cleaning.notes.crf import Readings
from fanstyle.cleaning.notes.edges import FIRST_REACH, Edges, View, view_of
from fanstyle.cleaning.notes.markers import is_disclaimer, kind_of_note
from fanstyle.cleaning.notes.prose_filter import ProseFilter
from fanstyle.cleaning.notes.signatures import PenName
from fanstyle.cleaning.word_hashes import Floats, Mask

_Chapter = tuple[ChapterDraft, Draft]

_PARAGRAPHS_AT_ONCE = 1024  # with more, the arrays outgrow the processor's cache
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
    """The drafts share one model and one threshold."""
    pending, reach = [(one, draft) for draft in drafts for one in draft.chapters if one.standing], FIRST_REACH
    while pending:
        size = max(1, _PARAGRAPHS_AT_ONCE // (2 * reach))
        batches = (pending[start : start + size] for start in range(0, len(pending), size))
        pending, reach = [one for batch in batches for one in _mark_within(batch, reach)], 2 * reach


def _mark_within(chapters: list[_Chapter], reach: int) -> list[_Chapter]:
    """Returns the chapters whose notes may go on beyond the reach."""
    model, threshold = chapters[0][1].model, chapters[0][1].threshold
    view = view_of([(chapter, draft.story) for chapter, draft in chapters], reach)
    odds = model.odds(view.wording)
    readings = Readings(view.chapters, [odds[part] for part in view.parts])
    weights = np.array([model.weights.get(name, 0.0) for name in readings.names])
    probabilities = np.concatenate(readings.note_probabilities(weights))
    outside = _filtered(view, odds, probabilities, model.prose_filter, threshold)
    is_verse, has_notes = exemptions.verse(view, odds, outside), view.sum(outside) > 0
    unfinished = []
    for index, (chapter, draft) in enumerate(chapters):
        edges, part = view.chapters[index], view.parts[index]
        can_reach_further = not edges.is_whole and reach < _FARTHEST_REACH and has_notes[index]
        if can_reach_further and probabilities[part][reach - _MARGIN : reach + _MARGIN].max() > _DOUBT:
            unfinished.append((chapter, draft))
            continue
        name = PenName.of(draft.story.author_name)
        for number in _outside_story(
            edges, odds[part], probabilities[part], outside[part], is_verse[part], draft
        ):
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
    edges: Edges, odds: Floats, probabilities: Floats, outside: Mask, is_verse: Mask, draft: Draft
) -> list[int]:
    if probabilities.min() > draft.threshold:
        address, prose_filter = Address(edges, odds), draft.model.prose_filter
        if address.announces and address.is_of_own_fiction and not prose_filter.is_prose(edges.wording):
            outside |= ~address.text()
        if len(draft.chapters) == 1:
            outside &= ~address.text()
    is_doubtful = outside & (probabilities < 2 * draft.threshold)
    outside &= ~is_verse
    if np.count_nonzero(is_doubtful):
        outside &= ~exemptions.first_words(edges, odds, outside, is_doubtful)
    return list(compress(edges.numbers, outside.tolist()))


def _filtered(
    view: View, odds: Floats, probabilities: Floats, prose_filter: ProseFilter, threshold: float
) -> Mask:
    """The paragraphs that the boundaries put outside the story, less those that a second look spares."""
    outside, shapes = probabilities > threshold, view.paragraphs
    is_plain = (shapes["marker"] + shapes["signed"] * shapes["pen_name"] > 0) | (
        (odds > _PLAINLY_NOTE) & (view.wording.fiction_cues > 1)
    )
    blocks = Blocks(view, outside & (view.sum(outside & ~is_plain) > 0)[view.owners])
    if not len(blocks.sizes):
        return outside
    stays = exemptions.narration(blocks, odds) | exemptions.story(blocks, odds)
    stays |= exemptions.foreign_story(blocks, odds)
    size = blocks.sum(view.wording.words) / _DOUBTFUL_WORDS
    is_doubtful = (size > 1) & (blocks.max(probabilities) < _BEYOND_DOUBT) & ~blocks.is_set_apart
    is_tested = is_doubtful | ~prose_filter.are_fan_fiction(view, ~outside)[blocks.owners]
    if is_tested.any():
        least = np.log(threshold / (1 - threshold)) + _MARGIN_FOR_SIZE * np.log(np.maximum(1, size))
        fails = blocks.paragraphs_of(prose_filter.odds(blocks, odds, probabilities) <= least)
        stays |= blocks.paragraphs_of(is_tested) & (fails | exemptions.essay(view, prose_filter))
    return outside & ~stays
