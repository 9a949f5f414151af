"""Notes in the middle of a chapter: those that say what they are, and what plainly belongs to them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

from fanstyle.cleaning.draft import NOTE_REASONS, ChapterDraft, Draft
from fanstyle.cleaning.notes.features import Wording, readable
from fanstyle.cleaning.notes.markers import kind_of_note
from fanstyle.cleaning.notes.model import NoteModel
from fanstyle.cleaning.phrases import Phrases
from fanstyle.cleaning.word_hashes import Mask

_ROUNDS = 12  # each takes in one more paragraph on each side of a note
_SURE = 1.0  # log-odds from the wording alone, since no edge of the chapter supports it
_ADDRESSED = 0.0  # log-odds against any other prose, since a reviewer speaks of chapters too
_SHOP_TALK = Phrases(
    r"review|chap|cap[ií]tulo|fic\b|fanfic|updat|readers|you guys|for reading|this story|own\b|disclaim"
)


def mark_all(drafts: Sequence[Draft]) -> None:
    """The drafts share one model."""
    suspects = {}
    for chapter in (chapter for draft in drafts for chapter in draft.chapters):
        marked = chapter.marked_lines()
        _remove(chapter, marked)
        suspects[chapter] = _set_apart(chapter) | _beside(chapter, marked)
    for _ in range(_ROUNDS):
        lines = [(chapter, number) for chapter, numbers in suspects.items() for number in sorted(numbers)]
        if not lines:
            break
        notes = defaultdict(list)
        texts = [chapter.standing[number] for chapter, number in lines]
        for chapter, number in compress(lines, _are_notes(texts, drafts[0].model)):
            notes[chapter].append(number)
        for chapter, numbers in notes.items():
            _remove(chapter, numbers)
        suspects = {chapter: _beside(chapter, numbers) for chapter, numbers in notes.items()}


def _are_notes(texts: list[str], model: NoteModel) -> Mask:
    wording = Wording(readable(texts))
    return (model.odds(wording) > _SURE) & (wording.odds(model.prose_filter.address) > _ADDRESSED)


def _remove(chapter: ChapterDraft, numbers: list[int]) -> None:
    for number in numbers:
        chapter.remove_line(number, kind_of_note(chapter.standing[number]))


def _set_apart(chapter: ChapterDraft) -> set[int]:
    """Paragraphs that speak of writing, and stand in brackets or next to a separator or heading."""
    marks = [number for number, reason in chapter.removed.items() if reason not in NOTE_REASONS]
    apart = _beside(chapter, marks) | {n for n, text in chapter.standing.items() if text[0] in "(["}
    for rule in chapter.raw.rules:
        apart |= {rule - 1, rule} & chapter.standing.keys()
    return {number for number in apart if _SHOP_TALK.occur_in(chapter.standing[number][:400].lower())}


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
