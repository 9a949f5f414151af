"""Notes in brackets inside a paragraph. Narrators use brackets too, so brackets alone prove nothing."""

import re

from fanstyle.cleaning.draft import Draft, Removal, merged, without
from fanstyle.cleaning.notes.markers import BRACKETED_MARKER, OPENING_BRACKETS, opens_with_marker

_FLAGS = re.IGNORECASE | re.VERBOSE
_BRACKET = re.compile(r"[(\[{（【]|[)\]}）】]")
_MARKED = re.compile(rf"[\s*_-]{{0,3}}{BRACKETED_MARKER}", _FLAGS)
_ASIDE = re.compile(
    r"""\b(?:lol|lmao|r&r|fanfic(?:tion)?|this\s(?:fic|chappie)|my\s(?:other\s)?(?:fic|profile|oc)|you\sguys
        |please\sreview|(?:sp|spelling)\?|i\s(?:do\snot|don['’]?t)\sown|sorry,?\s(?:i\s)?(?:had\sto|couldn['’]?t\sresist))
        (?!\w)""",
    _FLAGS,
)
_LONGEST_ASIDE = 300
_LEAST_STORY_WORDS = 2
_LONGEST_BARE_MARKER = 7  # "(A/N:)" marks what follows it


def mark(draft: Draft) -> None:
    for chapter in draft.chapters:
        for number in sorted({number for sign in OPENING_BRACKETS for number in chapter.lines_with(sign)}):
            line = chapter.lines[number]
            notes = _notes(line)
            # A paragraph that is all note is left to the later passes, as a sign that more may lie beside it.
            if not opens_with_marker(line) or _opens_story(line, notes):
                chapter.remove_parts(number, notes)


def _opens_story(line: str, notes: list[Removal]) -> bool:
    """Whether the line's opening note is closed, and a sentence follows it."""
    if not notes or any(map(str.isalnum, line[: notes[0].start])):
        return False
    return (
        len(without(line, notes).split()) >= _LEAST_STORY_WORDS
        and notes[0].stop - notes[0].start > _LONGEST_BARE_MARKER
    )


def _notes(line: str) -> list[Removal]:
    notes = []
    opened: list[tuple[int, bool]] = []  # where each open bracket stands, and whether a marker follows it
    innermost = False
    for bracket in _BRACKET.finditer(line):
        if bracket[0] in OPENING_BRACKETS:
            opened.append((bracket.start(), bool(_MARKED.match(line, bracket.end()))))
        elif opened:
            (start, marked), stop = opened.pop(), bracket.end()
            if marked or (innermost and stop - start < _LONGEST_ASIDE and _ASIDE.search(line, start, stop)):
                notes.append(_span(line, start, stop))
        innermost = bracket[0] in OPENING_BRACKETS
    return merged(notes)


def _span(line: str, start: int, stop: int) -> Removal:
    """With the space before it, where that would be left in front of punctuation."""
    spaced = line[start - 1 : start] == " " and not line[stop : stop + 1].isalnum()
    return Removal(start - spaced, stop, "note")
