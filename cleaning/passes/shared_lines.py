"""Notes that share a line with the story, without brackets to say where they end.

Some tables hold a whole story on one line. A line that is all note is left to the later passes.
"""

import re
from itertools import pairwise

from fanstyle.cleaning.draft import ChapterDraft, Draft, Removal
from fanstyle.cleaning.notes.markers import (
    BRACKETED_MARKER,
    MARKER,
    is_disclaimer,
    kind_of_note,
    opens_with_marker,
)
from fanstyle.cleaning.notes.sentences import Sentences, sentence_starts

_SIGNS = re.compile(r"/[NA]|(?:AN|NDA|otes?|laimer|utora?|uteure?) ?:")
_LATER_MARKER = re.compile(
    rf"""(?-i:A/N\b(?<=[\s.!?"”*~-]A/N))|(?<=[.!?"”]\s)(?={MARKER})(?=[^:]{{2,25}}:)""",
    re.IGNORECASE | re.VERBOSE,
)
_OPEN_BRACKET = re.compile(rf"[(\[{{（【][\s*_-]{{0,3}}(?:{BRACKETED_MARKER})", re.IGNORECASE | re.VERBOSE)
_SHOP_TALK = re.compile(
    r"review|chap|cap[ií]t|kapitel|fic\b|fanfic|one-?shot|updat|enjoy|reading|read\b|comment|coment|kudos|own\b"
    r"|rights|belong|pertene|pertenc|appart|gehör|leer|lecture|lesen|глав|отзыв"
)
_OUTER = 200  # characters at either end of a chapter
_MOST_MARKERS = 100
_SURE = 2.0  # log-odds
# How clearly the rest of a line must read as story: if the chapter has little else, and otherwise.
_ALONE, _AMONG_OTHERS = 0.0, -1.5


def mark(draft: Draft) -> None:
    for chapter in draft.chapters:
        if not chapter.standing:
            continue
        first, last = next(iter(chapter.standing)), next(reversed(chapter.standing))
        numbers = {n for n, text in chapter.standing.items() if ":" in text or "/" in text or "(" in text}
        for number in sorted({*numbers, *chapter.marked_lines(), first, last}):
            chapter.remove_parts(number, _notes(draft, chapter, number, number == first, number == last))


def _notes(draft: Draft, chapter: ChapterDraft, number: int, is_first: bool, is_last: bool) -> list[Removal]:
    line = chapter.blanked(number)
    is_marked = opens_with_marker(line.lstrip())
    markers = _later_markers(line)
    may_open = is_marked or (is_first and _SHOP_TALK.search(line[:_OUTER].lower()))
    may_close = is_last and _SHOP_TALK.search(line[-_OUTER:].lower())
    if not (markers or may_open or may_close):
        return []
    is_alone = 2 * len(chapter.standing[number]) > sum(map(len, chapter.standing.values()))
    is_closed = not is_alone and _break_follows(chapter, number)
    if not markers and ((may_open and is_closed) or len(sentence_starts(line)) == 1):
        return []

    sentences = Sentences(line, draft.model, markers)
    count, most_odds = len(sentences.texts), _ALONE if is_alone else _AMONG_OTHERS
    openings = {sentences.bounds.index(start) for start in markers}
    if is_marked or (may_open and _is_note(draft, sentences, range(min(2, count - 1)))):
        openings.add(0)
    end = count  # of what precedes a closing note without a marker
    if may_close and not markers and _is_note(draft, sentences, range(max(1, count - 2), count)):
        end -= sentences.note_length(range(count - 1, 0, -1))
        if not openings and not sentences.is_story(range(end - 1, -1, -1), most_odds):
            return []
    spans = [(end, count)] if end < count else []
    for start, limit in pairwise([*sorted(openings), end]):
        stop = start + sentences.note_length(range(start, limit))
        resumes = not (is_closed and limit == count) and sentences.is_story(range(stop, limit), most_odds)
        spans.append((start, stop if resumes else limit))
    if sum(stop - start for start, stop in spans) == count:
        return []
    offsets = [(sentences.bounds[start], sentences.bounds[stop]) for start, stop in spans]
    return [Removal(start, stop, kind_of_note(line[start:stop])) for start, stop in offsets]


def _break_follows(chapter: ChapterDraft, number: int) -> bool:
    """Whether a separator, a heading or the chapter's end closes the line, and so a note that opens in it."""
    following = next((at for at in range(number + 1, len(chapter.lines)) if chapter.lines[at].strip()), None)
    return following not in chapter.standing or following in chapter.rules


def _later_markers(line: str) -> list[int]:
    """Where notes announce themselves after the line's start. Those in closed brackets are gone by now."""
    found = [one.start() for one in _OPEN_BRACKET.finditer(line)]
    if _SIGNS.search(line):
        found += (one.start() for one in _LATER_MARKER.finditer(line))
    if not found:
        return []
    opening = next((at for at, character in enumerate(line) if character.isalnum()), len(line))
    return sorted(start for start in found if start > opening)[:_MOST_MARKERS]


def _is_note(draft: Draft, sentences: Sentences, indices: range) -> bool:
    """Whether one of these sentences is plainly a note, though it has no marker."""
    address = draft.model.prose_filter.address.odds(sentences.wording)
    return any(
        is_disclaimer(sentences.texts[index], draft.story.fandoms)
        or (sentences.odds[index] > _SURE and address[index] > _SURE and sentences.cues[index] > 0)
        for index in indices
    )
