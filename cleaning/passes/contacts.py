"""Links, e-mail addresses and handles, also as authors spell them to get past the site's filter."""

import re

from fanstyle.cleaning.draft import ChapterDraft, Draft, Removal
from fanstyle.cleaning.notes.features import Wording, readable
from fanstyle.cleaning.notes.signatures import PenName

# Every repetition is bounded, or ends the match, so that time stays linear.
_DOT = r"(?:\.|\s\.\s?|\s?[(\[]dot[)\]]\s?|\sdot\s)"
_HOST = rf"(?:[a-zA-Z0-9][\w-]{{0,40}}+{_DOT}){{1,4}}"
_PATH = r"""(?:/(?:[^\s<>"”)\]]*[^\s<>"”)\].,!?;:'])?)?"""
_CONTACT = re.compile(
    rf"""(?<![\w@.+-])(?:
        (?P<email>[\w.+-]{{1,64}}+(?:@{_HOST}[a-zA-Z]{{2,12}}|(?:\s?[(\[]at[)\]]\s?|\s@\s){_HOST}(?:com|net|org|edu))\b)
        |(?P<link>(?i:https?\s?:\s?//\s?|www\s?\.\s?)[^\s<>"”)\]]*[^\s<>"”)\].,!?;:'](?:{_DOT}(?:com|net|org)\b{_PATH})?
            |{_HOST}(?:com|net|org|edu|co\.uk|io|ly|gg)\b(?!['’-]){_PATH})
        |(?P<handle>@[^\W\d][\w-]{{1,40}})
    )""",
    re.VERBOSE,
)
_SAMPLE = 20  # paragraphs
_LEAST_PROSE_WORDS = 50
_SIGNS = ("@", "//", "dot)", "dot]", " dot com")
_ENDING = re.compile(
    r"\.(?:(?:(?<=\s\.)\s)?(?:com|net|org|edu|co\.uk|io|ly|gg)\b|(?<=[wW]{3}\.)|(?<=[wW]{3}\s\.))"
)


def mark(draft: Draft) -> None:
    name = PenName.of(draft.story.author_name)
    for chapter in draft.chapters:
        signs = {*_SIGNS, *_ENDING.findall(chapter.text)}  # a bare stop, if "www" comes before it
        found = {
            number: list(_CONTACT.finditer(chapter.lines[number]))
            for number in sorted({number for sign in signs for number in chapter.lines_with(sign)})
        }
        cites = any(found.values()) and _is_prose(chapter, draft)
        for number, in_line in found.items():
            # A report or an essay cites other people's sites, and those do not lead to its author.
            own = (one for one in in_line if not (cites and one["link"]) or name.may_be_in(one[0]))
            chapter.remove_parts(number, [Removal(*one.span(), str(one.lastgroup)) for one in own])


def _is_prose(chapter: ChapterDraft, draft: Draft) -> bool:
    texts = list(chapter.standing.values())
    sample = Wording(readable(texts[:: len(texts) // _SAMPLE + 1]))
    return sample.words.sum() >= _LEAST_PROSE_WORDS and draft.model.prose_filter.is_prose(sample)
