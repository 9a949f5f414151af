"""Titles, chapter headings, point-of-view tags and closing words. A repeated title names its story."""

import re
from itertools import islice

from fanstyle.cleaning.draft import Draft

_LONGEST = 120
_TITLE_LINES = 12  # a title may follow the notes
_NUMBER = (
    r"(?:\d+|[ivxlc]+|(?:(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|one|two|three|four|five|six"
    r"|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|the\s\w+(?:st|nd|rd|th)"
    r"|uno|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|un|deux|trois|quatre|cinq|eins|zwei|drei|um|dois"
    r"|único|unico|final|premier)[\s-]?){1,2})"
)
_SUBTITLE = r"(?:\s?[:.,~|(–—-].*)?"
_HEADING = re.compile(
    rf"""(?:chapter|chap\.?|chpt\.?|ch\.?|cap[ií]tulo|cap\.?|chapitre|kapitel|capitolo|hoofdstuk|rozdział
            |глава|bab|chương|luku)\s?\#?{_NUMBER}\b(?:{_SUBTITLE}|\s(?-i:[^a-z]).*)
        |(?:part|parte|partie|teil|book|act|episode|volume|arc)\s{_NUMBER}\b(?:\s?[:.~(–—-].*)?
        |(?:pr[oó]log(?:ue|o)?|[eé]p[ií]log(?:ue|o)?|interlude|omake|пролог|эпилог){_SUBTITLE}
        |第.{{1,5}}[章话話回].*
        |(?:[\w'’.]++\s){{0,3}}\(?(?:p\.?o\.?v|point\sof\sview)\b\.?\)?(?:\s?:?(?:\s[\w'’]+){{1,2}})?
        |(?:the\send|end|fin|finis|fim|ende|owari|tamat|конец|完|tbc|t\.b\.c|to\sbe\scontinued|continuar[aá]
            |[aà]\ssuivre|fortsetzung\sfolgt|bersambung|tsuzuku|待续|未完待续
            |end\s(?:of\s)?(?:the\s)?(?:chapter|part|prologue|book)(?:\s[\w-]+)?|fin\sd(?:el|u)\s(?:cap|chap).*
            |(?:(?:end|begin|start|fin)\s(?:of\s|del\s|du\s)?)?flash\s?back(?:\s(?:ends?|over|start))?
            |previously(?:\s(?:on|in)\s.{{1,50}})?|last\s(?:time|chapter)(?:\son\s.{{1,50}})?|recap)""",
    re.IGNORECASE | re.VERBOSE,
)
_DECORATION = " \t~*=_#+|<>/\\^:.…!?()[]{}–—-"
_LABEL = re.compile(r"[^:,]{1,30}:|\W*\w+\.?\s\#?[\w-]+\s?(?:\.|\s[–—-]|\|)\s(?![a-z])")
_HEADING_WORD = re.compile(
    rf"""{_NUMBER}|s|p|o|v|pov|point|of|view|the|end|ends|over|start|chapter|part|prologue|book|flash|back|flashback
    |to|be|continued|on|in|time|person|first|third|normal|suivre|folgt|del|du|cap[ií]tulo|chapitre|[a-z]""",
    re.VERBOSE,
)
_IN_A_STORY = re.compile(
    r"(?i:(?:last time|previously)(?: (?:on|in) .*[^.])?[.?!]|(?:his|her|my|their) point of view\W+)"
    r"|第.{1,5}[章话話回]\w.*"
)
_WORD = re.compile(r"[^\W_]+")


def mark(draft: Draft) -> None:
    for chapter in draft.chapters:
        titles = {_words(title) for title in (draft.story.title, chapter.raw.title) if title} - {()}
        opening = islice(chapter.standing.items(), _TITLE_LINES)
        titled = {number for number, text in opening if len(text) <= _LONGEST and _is_title(text, titles)}
        for number, text in [line for line in chapter.standing.items() if len(line[1]) <= _LONGEST]:
            if (number in titled and len(chapter.standing) > 1) or is_heading(text):
                chapter.remove_line(number, "heading")


def _is_title(text: str, titles: set[tuple[str, ...]]) -> bool:
    folded = text.casefold()
    return any(words[-1] in folded and words == _words(text) for words in titles) and not _is_speech(text)


def is_heading(text: str) -> bool:
    return (
        text[-1] not in '"”»' and bool(_HEADING.fullmatch(text.strip(_DECORATION))) and not _is_sentence(text)
    )


def _is_sentence(text: str) -> bool:
    """Whether it has a full stop and words of its own, as in "Chapter three, she decided, was the worst."."""
    text = text.strip(" *_")
    if text[-1] not in ".!?…。！？" or _LABEL.match(text):
        return False
    if _IN_A_STORY.fullmatch(text):
        return True
    own = [word for word in _WORD.findall(text) if word.islower() and not _HEADING_WORD.fullmatch(word)]
    return len(own) > text.endswith(("...", "…"))


def _is_speech(text: str) -> bool:
    return text[0] in '"“—' and text.rstrip('"”')[-1:] in ".,!?…"


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
