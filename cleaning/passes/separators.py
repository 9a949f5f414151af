"""Scene breaks. Their shape is the author's house style, or the converter's."""

import re

from fanstyle.cleaning.draft import Draft

_LONGEST = 400
_LONGEST_NAMED = 40
_ENDS_SPEECH = '"”?!'
_PROSE = re.compile(r" [a-z]{2,}+ (?<![xo]{2} )")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_SILENCE = re.compile(
    r"""["“”'‘’«「—–-] ?[.…?! ]++["“”'‘’»」]?|(?:\.{3,4}|…{1,2}\.?|\. \. \.)[?!]*+|[?!]{1,4}"""
)
_ORNAMENT = re.compile(r"[\W_]*+(?:[xo08][\W_]*+){3,}", re.IGNORECASE)
_REPEATED = re.compile(r"[\W_]*+([^\W_]{1,8}?)(?>(?:[\W_]*+\1){2,})[^\W_]{0,7}[\W_]*+", re.IGNORECASE)
_NAMED = re.compile(
    r"[\W_]*+(?:(?:this is a|insert|i am a|i'm a) )?"
    r"(?:(?:line|page|scene|section) ?-?(?:break(?:er)?|change)|break|time ?skip)[\W_]*+",
    re.IGNORECASE,
)
_FRAMED = re.compile(
    r"[~*=_#+|<>/\\^:.o0x-]{2,}+ ?[^\W_]{1,6}(?:[/&+x][^\W_]{1,6})? ?[~*=_#+|<>/\\^:.o0x-]{2,}"
)
_DOUBLED = re.compile(r"[~=_#+|-]++([^\W_]{1,8})[~*=_#+|-]++\1[~=_#+|-]++")
_SPEECH = re.compile(r"""["“”«»!?,]|^['‘—]|[^\W_]\.+$""")


def mark(draft: Draft) -> None:
    for chapter in draft.chapters:
        for number in [number for number, text in chapter.standing.items() if is_separator(text)]:
            chapter.remove_line(number, "separator")


def is_separator(text: str) -> bool:
    if text[-1] in _ENDS_SPEECH and text[1:2].isalnum():
        return False
    if len(text) > _LONGEST_NAMED and (" the " in text or _PROSE.search(text)):  # `in` is far quicker
        return False
    if not _ALPHANUMERIC.search(text):
        return len(text) > _LONGEST or not _SILENCE.fullmatch(text)
    if len(text) > _LONGEST or text.count(" ") > 2 + len(text) // 2 or text[-1] in _ENDS_SPEECH:
        return False
    if _ORNAMENT.fullmatch(text) or _NAMED.fullmatch(text):
        return True
    if _SPEECH.search(text):
        return False
    if repeated := _REPEATED.fullmatch(text):
        unit = repeated[1]
        is_word = len(unit) > 2 and re.search("[aeiouy]", unit, re.IGNORECASE) and re.search("[ .-]", text)
        return (
            not is_word
            and unit.lower() not in ("ha", "he", "ho", "ja", "la", "na", "no", "z", "a")
            and text != "III"
        )
    return bool(_DOUBLED.fullmatch(text) or _FRAMED.fullmatch(text)) and not text.startswith("..")
