"""Lines that an author repeats: standing disclaimers, titles and sign-offs, and house-style separators."""

import re
from collections import Counter
from itertools import islice

from fanstyle.cleaning.draft import ChapterDraft, Draft

_DEPTH = 3  # paragraphs at each end of a chapter
_LEAST_CHAPTERS = 3
_LONGEST = 500
_LEAST_ORNAMENTS = 3
_LONGEST_ORNAMENT = 60
_DIGITS = re.compile(r"\d\d*")  # `re` finds this sooner than `\d+`
_ORNAMENT = re.compile(
    r"[~=#+|<>/\\^\[({-].*[~=#+|<>/\\^\])}-]|[*_.:]{2}.*[*_.:]{2}|[^\W_]*[a-z][A-Z][^\W_]*"
)


def mark(draft: Draft) -> None:
    _mark_ornaments(draft.chapters)
    if len(draft.chapters) < _LEAST_CHAPTERS:
        return
    ends = [_ends(chapter) for chapter in draft.chapters]
    chapters_with = Counter(line for lines in ends for line in set(lines.values()))
    for chapter, lines in zip(draft.chapters, ends, strict=True):
        for number, line in lines.items():
            if chapters_with[line] >= max(_LEAST_CHAPTERS, len(draft.chapters) / 3):
                chapter.remove_line(number, "recurring")


def _ends(chapter: ChapterDraft) -> dict[int, str]:
    if len(chapter.standing) <= _DEPTH:
        return {}  # a chapter this short has no ends apart from its middle
    outer = [*islice(chapter.standing.items(), _DEPTH), *islice(reversed(chapter.standing.items()), _DEPTH)]
    return {
        number: _DIGITS.sub("0", text.casefold())
        for number, text in outer
        if len(text) <= _LONGEST and text[0] not in "\"“'‘—«「" and not _is_salutation(text)
    }


def _is_salutation(text: str) -> bool:
    """As in a story told in letters or in a diary."""
    return text.endswith(",") or text.startswith("Dear ")


def _mark_ornaments(chapters: list[ChapterDraft]) -> None:
    times = Counter(
        [text for one in chapters for text in one.standing.values() if len(text) <= _LONGEST_ORNAMENT]
    )
    repeated = (text for text, count in times.items() if count >= _LEAST_ORNAMENTS)
    if ornaments := {text for text in repeated if text[-1] not in '"”' and _ORNAMENT.fullmatch(text)}:
        for chapter in chapters:
            for number in [number for number, text in chapter.standing.items() if text in ornaments]:
                chapter.remove_line(number, "separator")
