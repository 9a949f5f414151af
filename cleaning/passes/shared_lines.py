"""Notes that share a line with the story, without brackets to say where they end.

Some tables hold a whole story on one line. A line that is all note is left to the later passes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fanstyle.cleaning.draft import ChapterDraft, Draft, Removal
from fanstyle.cleaning.notes.markers import (
    BRACKETED_MARKER,
    MARKER,
    OPENING_BRACKETS,
    is_disclaimer,
    kind_of_note,
    opens_with_marker,
)
from fanstyle.cleaning.notes.sentences import Sentences

# A pattern that opens with a fixed character is found many times sooner, so these look back from theirs.
_SLASH = re.compile("/[NA]")
_LABELS = ("AN", "NDA", "ote", "otes", "laimer", "utor", "utora", "uteur", "uteure")
_COLON = re.compile(f":(?:{'|'.join(f'(?<={label}:)|(?<={label} :)' for label in _LABELS)})")
_LATER_MARKER = re.compile(
    rf"""(?-i:A/N\b(?<=[\s.!?"”*~-]A/N))|(?<=[.!?"”]\s)(?={MARKER})(?=[^:]{{2,25}}:)""",
    re.IGNORECASE | re.VERBOSE,
)
_OPEN_BRACKET = re.compile(rf"[(\[{{（【][\s*_-]{{0,3}}(?:{BRACKETED_MARKER})", re.IGNORECASE | re.VERBOSE)
_SHOP_TALK = re.compile(
    r"review|chap|cap[ií]t|kapitel|fic\b|fanfic|one-?shot|updat|enjoy|reading|read\b|comment|coment|kudos|own\b"
    r"|rights|belong|pertene|pertenc|appart|gehör|beta\b|r&r|leer|lecture|lesen|глав|отзыв"
)
# A note without a full stop ends where a sentence plainly begins.
_RUN_ON = re.compile(
    r"[^.!?]{10,300}?[a-z)] (?=(?:The|He|She|It|They|There|When) [a-z]|[\"“][A-Z][^\"”]*[,.!?][\"”])"
)
_OUTER = 200  # characters at either end of a chapter
_MOST_MARKERS = 100
_SURE = 2.0  # log-odds
# How clearly the rest of a line must read as story: if the chapter has little else, in its middle, at an end.
_ALONE, _IN_MIDDLE, _AT_END = 0.0, -1.0, -1.5
_END_LINES = 4


class _Suspect:
    """A line that may hold both a note and story, in a chapter with so many `characters` standing."""

    def __init__(self, draft: Draft, chapter: ChapterDraft, number: int, characters: int) -> None:
        first, last = next(iter(chapter.standing)), next(reversed(chapter.standing))
        self.draft, self.chapter, self.number = draft, chapter, number
        self.line = line = chapter.blanked(number)
        self.markers = _later_markers(line)
        self.is_marked = opens_with_marker(line.lstrip())
        self.may_open = self.is_marked or (number == first and bool(_SHOP_TALK.search(line[:_OUTER].lower())))
        self.may_close = number == last and bool(_SHOP_TALK.search(line[-_OUTER:].lower()))
        is_alone = 2 * len(chapter.standing[number]) > characters
        self.is_closed = not is_alone and _break_follows(chapter, number)
        among_others = _IN_MIDDLE if first + _END_LINES <= number <= last - _END_LINES else _AT_END
        self.most_odds = _ALONE if is_alone else among_others  # of the part that is to stay

    @property
    def breaks(self) -> list[int]:
        run_on = self.is_marked and _RUN_ON.match(self.line)
        return [*self.markers, run_on.end()] if run_on else self.markers


def mark_all(drafts: Sequence[Draft]) -> None:
    suspects = [one for draft in drafts for chapter in draft.chapters for one in _suspects(draft, chapter)]
    if suspects:
        divided = Sentences.of([(one.line, one.breaks) for one in suspects], drafts[0].model)
        for one, sentences in zip(suspects, divided, strict=True):
            one.chapter.remove_parts(one.number, _notes(one, sentences))


def _suspects(draft: Draft, chapter: ChapterDraft) -> Iterator[_Suspect]:
    if not chapter.standing:
        return
    ends = next(iter(chapter.standing)), next(reversed(chapter.standing))
    signed = {number for sign in ":/(" for number in chapter.lines_with(sign)}
    numbers = [number for number in signed if _later_markers(chapter.blanked(number))]
    characters = sum(map(len, chapter.standing.values()))
    for number in sorted({*numbers, *chapter.marked_lines(), *ends}):
        one = _Suspect(draft, chapter, number, characters)
        if one.markers or (not one.is_closed if one.may_open else one.may_close):
            yield one


def _notes(suspect: _Suspect, sentences: Sentences) -> list[Removal]:
    draft, markers = suspect.draft, suspect.markers
    if len(sentences.texts) == 1:
        return []
    count, most_odds = len(sentences.texts), suspect.most_odds
    openings = {sentences.bounds.index(start) for start in markers}
    is_labelled = suspect.is_marked or (
        suspect.may_open and suspect.line.startswith("Note:") and sentences.cues[:2].any()
    )
    if is_labelled or (suspect.may_open and _is_note(draft, sentences, range(min(2, count - 1)))):
        openings.add(0)
    end = count  # of what precedes a closing note without a marker
    if suspect.may_close and not markers and _is_note(draft, sentences, range(max(1, count - 2), count)):
        end -= sentences.note_length(range(count - 1, 0, -1))
        if not openings and not sentences.is_story(range(end - 1, -1, -1), most_odds):
            return []
    spans = [(end, count)] if end < count else []
    for start, limit in pairwise([*sorted(openings), end]):
        stop = start + sentences.note_length(range(start, limit))
        resumes = not (suspect.is_closed and limit == count) and sentences.is_story(
            range(stop, limit), most_odds
        )
        spans.append((start, stop if resumes else limit))
    if sum(stop - start for start, stop in spans) == count:
        return []
    offsets = [(sentences.bounds[start], sentences.bounds[stop]) for start, stop in spans]
    return [Removal(start, stop, kind_of_note(suspect.line[start:stop])) for start, stop in offsets]


def _break_follows(chapter: ChapterDraft, number: int) -> bool:
    """Whether a separator, a heading or the chapter's end closes the line, and so a note that opens in it."""
    following = next((at for at in range(number + 1, len(chapter.lines)) if chapter.lines[at].strip()), None)
    return following not in chapter.standing or following in chapter.rules


def _later_markers(line: str) -> list[int]:
    """Where notes announce themselves after the line's start. Those in closed brackets are gone by now."""
    has_bracket = any(map(line.__contains__, OPENING_BRACKETS))
    found = [one.start() for one in _OPEN_BRACKET.finditer(line)] if has_bracket else []
    if _SLASH.search(line) or _COLON.search(line):
        found += (one.start() for one in _LATER_MARKER.finditer(line))
    if not found:
        return []
    opening = next((at for at, character in enumerate(line) if character.isalnum()), len(line))
    return sorted(start for start in found if start > opening)[:_MOST_MARKERS]


def _is_note(draft: Draft, sentences: Sentences, indices: range) -> bool:
    """Whether one of these sentences is plainly a note, though it has no marker."""
    address = sentences.wording.odds(draft.model.prose_filter.address)
    return any(
        is_disclaimer(sentences.texts[index], draft.story.fandoms)
        or (sentences.odds[index] > _SURE and address[index] > _SURE and sentences.cues[index] > 0)
        for index in indices
    )
