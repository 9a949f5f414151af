"""Notes before and after the story, and chapters that are only a note: what the learned model finds."""

import re
from itertools import islice

import numpy as np

from fanstyle.cleaning.draft import ChapterDraft, Draft
from fanstyle.cleaning.notes import exemptions
from fanstyle.cleaning.notes.crf import readings
from fanstyle.cleaning.notes.features import FIRST_REACH, Edges
from fanstyle.cleaning.notes.markers import is_disclaimer, kind_of_note
from fanstyle.cleaning.notes.prose_filter import runs_of
from fanstyle.cleaning.notes.signatures import PenName, bare_letters
from fanstyle.cleaning.word_hashes import Floats, Mask

_FARTHEST_REACH = 256
_MARGIN = 3  # paragraphs of story that must be in view beyond a cut
_DOUBT = 0.03  # that one of those is a note, above which the model looks further
_WORDS_PER_CUE = 30
_ADDRESSED = 0.5  # log-odds
_DOUBTFUL_WORDS = 50  # a longer block must pass the prose filter by a wider margin
_MARGIN_FOR_SIZE = 1.5
_BEYOND_DOUBT = 0.95
_OUTERMOST = 2  # paragraphs at each end, where a plain disclaimer or credit needs no model
_LONGEST_CREDIT = 250
_CREDIT = re.compile(
    r"\W{0,3}(?:(?:Dedicated to|Beta(?:['’]?e?d|[ -]read) by|Written for)\s[^\"“]*$"
    r"|(?:Written b|B|b)y:?(?: [A-Z][\w'’-]*+){2,3}$)"
)


def mark(draft: Draft) -> None:
    name = PenName.of(draft.story.author_name)
    for chapter in draft.chapters:
        for number in _outside_story(chapter, draft) if chapter.standing else []:
            text = chapter.standing[number]
            is_signature = bare_letters(text[:100]) in name.short_forms
            chapter.remove_line(number, "author_name" if is_signature else kind_of_note(text))
        _mark_plain_notes(chapter, draft)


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


def _outside_story(chapter: ChapterDraft, draft: Draft) -> list[int]:
    model, reach = draft.model, FIRST_REACH
    while True:
        edges = Edges(chapter, draft.story, reach)
        odds = model.odds(edges.wording)
        found = readings(edges, odds)
        weights = np.array([model.weights.get(name, 0.0) for name in found.names])
        probabilities = found.note_probabilities(weights)
        outside = _filtered(edges, odds, probabilities, draft)
        may_go_on = outside.any() and (probabilities[reach - _MARGIN : reach + _MARGIN] > _DOUBT).any()
        if edges.is_whole or reach >= _FARTHEST_REACH or not may_go_on:
            break
        reach *= 2
    # A letter addresses its reader too, and a review speaks of fiction. A text vanishes only if it does both.
    is_whole = (probabilities > draft.threshold).all()
    if is_whole and len(draft.chapters) == 1 and not _to_readers(edges, draft).any():
        return []
    if outside.any():
        is_doubtful = probabilities < 2 * draft.threshold
        outside &= ~(exemptions.verse(edges, odds) | exemptions.first_words(edges, odds, is_doubtful))
    return [edges.numbers[index] for index in np.flatnonzero(outside)]


def _filtered(edges: Edges, odds: Floats, probabilities: Floats, draft: Draft) -> Mask:
    prose_filter, threshold = draft.model.prose_filter, draft.threshold
    outside = probabilities > threshold
    if not outside.any():
        return outside
    is_usual = prose_filter.is_fan_fiction(edges.wording, ~outside)
    filtered = None
    for index, block in enumerate(runs_of(outside)):
        size = edges.wording.words[block].sum() / _DOUBTFUL_WORDS
        if not is_usual or (size > 1 and probabilities[block].max() < _BEYOND_DOUBT):
            filtered = filtered or prose_filter.blocks(edges, odds, probabilities, threshold)
            least = np.log(threshold / (1 - threshold)) + _MARGIN_FOR_SIZE * np.log(max(1, size))
            is_note = prose_filter.odds(filtered[index][1]) > least
            outside[block] = is_note and ~exemptions.essay(edges, prose_filter, block)
        outside[block] &= ~(
            exemptions.story(edges, odds, block) | exemptions.foreign_story(edges, odds, block)
        )
    return outside


def _to_readers(edges: Edges, draft: Draft) -> Mask:
    cues = edges.wording.fiction_cues + edges.wording.cues["posting"]
    is_addressed = draft.model.prose_filter.address.odds(edges.wording) > _ADDRESSED
    return (edges.paragraphs["marker"] > 0) | (is_addressed & (cues * _WORDS_PER_CUE > edges.wording.words))
