"""Notes in the middle of a chapter: those that say what they are, and what plainly belongs to them."""

import re

from fanstyle.cleaning.draft import NOTE_REASONS, ChapterDraft, Draft
from fanstyle.cleaning.notes.features import Wording, readable
from fanstyle.cleaning.notes.markers import kind_of_note

_ROUNDS = 12  # each takes in one more paragraph on each side of a note
_SURE = 1.0  # log-odds from the wording alone, since no edge of the chapter supports it
_ADDRESSED = 0.0  # log-odds against any other prose, since a reviewer speaks of chapters too
_SHOP_TALK = re.compile(
    r"\b(?=[rcfuytod])(?:review|chap|cap[ií]tulo|fic\b|fanfic|updat|readers|you guys"
    r"|for reading|this story|own\b|disclaim)"
)


def mark(draft: Draft) -> None:
    for chapter in draft.chapters:
        marked = chapter.marked_lines()
        for number in marked:
            chapter.remove_line(number, kind_of_note(chapter.standing[number]))
        suspects = _set_apart(chapter) | _beside(chapter, marked)
        for _ in range(_ROUNDS):
            if not suspects:
                break
            numbers = sorted(suspects)
            wording = Wording(readable(chapter.standing[number] for number in numbers))
            odds = draft.model.odds(wording)
            is_note = (odds > _SURE) & (wording.odds(draft.model.prose_filter.address) > _ADDRESSED)
            notes = [number for number, its in zip(numbers, is_note, strict=True) if its]
            for number in notes:
                chapter.remove_line(number, kind_of_note(chapter.standing[number]))
            suspects = _beside(chapter, notes)


def _set_apart(chapter: ChapterDraft) -> set[int]:
    """Paragraphs that speak of writing, and stand in brackets or next to a separator or heading."""
    marks = [number for number, reason in chapter.removed.items() if reason not in NOTE_REASONS]
    apart = _beside(chapter, marks) | {n for n, text in chapter.standing.items() if text[0] in "(["}
    for rule in chapter.raw.rules:
        apart |= {rule - 1, rule} & chapter.standing.keys()
    return {number for number in apart if _SHOP_TALK.search(chapter.standing[number][:400].lower())}


def _beside(chapter: ChapterDraft, numbers: list[int]) -> set[int]:
    """The standing paragraphs next to these lines, blank lines aside."""
    found = set()
    for number in numbers:
        for step in (-1, 1):
            lines = range(number + step, len(chapter.lines) if step > 0 else -1, step)
            near = next((at for at in lines if at in chapter.standing or at in chapter.removed), -1)
            if near in chapter.standing and not _rule_between(chapter, number, near):
                found.add(near)
    return found


def _rule_between(chapter: ChapterDraft, one: int, other: int) -> bool:
    return not chapter.rules.isdisjoint(range(min(one, other) + 1, max(one, other) + 1))
