"""FanFicFare's text files, wrapped or not, and so the stories of the Internet Archive's dump."""

import re

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError
from fanstyle.core.records.stories import Chapter, Note
from fanstyle.crawler.importers.corpora.plain_text import wrap_width
from fanstyle.crawler.importers.downloads.fanficfare.fields import (
    has_marked_notes,
    heading_number,
    numbered,
    stated_chapters,
    story_from,
    without_last_chapter,
)
from fanstyle.crawler.importers.downloads.fanficfare.markdown import chapter_text, unwrapped
from fanstyle.crawler.importers.downloads.fanficfare.notes import split_markdown_notes
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages.markup import squeezed
from fanstyle.crawler.pages.metadata import exact_count

_LABELS = (
    "Category|Genre|Language|Characters|Pairings|Relationships|Series|Status|Published|Updated|Packaged|"
    "Rating|Warnings|Chapters|Words|Publisher|Story URL|Author URL|Summary"
)
_FIELD = re.compile(rf"^({_LABELS}):(?: |$)", re.MULTILINE)
_NARROW_LABEL = re.compile(f"(?:{_LABELS}):".encode())
_OWN_FIELD = re.compile(
    r"^(?:(?:Packaged|Story URL|Author URL):\s|Publisher: (?:www\.)?fanfiction\.net$)", re.MULTILINE
)
_OTHER_FIELD = re.compile(r"\n[A-Z][\w ]{0,24}: ")
_BYLINE = re.compile(r"^by(?: |$)", re.MULTILINE)
_END_OF_FIELDS = re.compile(r"\n(?: *\n){3,}")
# Wrapping turns the heading's tab into spaces, and may continue it on further lines.
_HEADING = re.compile(r"\n *\n(?:\t(.*)| {8}((?:\S.{45,}\n(?=\S))*\S.*))")
_CONTENTS = "TABLE OF CONTENTS"
_END = "End file."
_WRAPPED_LINE = 55  # a field's line is at least so long if it goes on in the next
_LONGEST_SUMMARY = 500
_WHOLE_SHARE = 0.9  # the site counts a few more words than there are


def recognises(file: InputFile) -> bool:
    opening = file.opening
    # In a table or a page, these lines are a part of some story's text.
    is_other = opening.lstrip().startswith(("<!", "<?", "<html")) or file.has_suffix(".csv", ".tsv")
    first = None if is_other else _FIELD.search(opening, 0, 2000)
    return bool(first and _OWN_FIELD.search(opening, first.start()))


def read(file: InputFile) -> Finds:
    data = file.read()
    # The dump has stray NULs, which would pass for binary data. In UTF-16 no label is a run of bytes.
    whole = decode(data.replace(b"\0", b"") if _NARROW_LABEL.search(file.head) else data)
    text = whole.rstrip()
    has_end = text.endswith("\n" + _END)
    fields, body = _header(text.removesuffix(_END) if has_end else text)
    headings = _chapter_headings(body, fields)
    is_wrapped = (bool(headings) and headings[0][2] is not None) or _looks_wrapped(body)
    if headings:
        titles = [squeezed(unwrapped(heading[1] or heading[2] or "")) for heading in headings]
        stops = [heading.start() for heading in headings[1:]] + [len(body)]
        parts = [body[heading.end() : stop] for heading, stop in zip(headings, stops, strict=True)]
    elif (stated_chapters(fields) or 1) == 1 and not body.lstrip().startswith(_CONTENTS):
        titles, parts = [""], [body]  # wrapping leaves nothing of an empty title
    else:
        raise BadInputError("it has a story's title and details, but no chapter's heading")
    chapters, notes = [], []
    is_old, has_notes = fields.get("Packaged", "").startswith(("2015", "2016")), has_marked_notes(fields)
    for (number, title), part in zip(numbered(titles, fields), parts, strict=True):
        own, marked = split_markdown_notes(part) if has_notes else (part, [])
        notes += [Note(number, kind, chapter_text(note, is_wrapped=is_wrapped)[0]) for kind, note in marked]
        content, rules = chapter_text(own, is_wrapped=is_wrapped, is_old=is_old)
        chapters.append(Chapter(number, content, "txt", title, rules))
    stops_in_a_sentence = text[-1].isalnum() and not whole.endswith("\n")
    stated_words = exact_count(squeezed(fields.get("Words"))) or 0
    if has_end or (not stops_in_a_sentence and len(body.split()) >= _WHOLE_SHARE * stated_words):
        yield Found(file.place, story_from(fields, chapters, "txt", notes))
    else:
        yield from without_last_chapter(file.place, fields, chapters, "txt", notes)


def _header(text: str) -> tuple[dict[str, str], str]:
    """The fields, and all that follows them."""
    own = _OWN_FIELD.search(text)
    if own is None:
        raise BadInputError("it has no header with a story's details")
    start = max(0, text.rfind("\n\n", 0, own.start()))  # a title may look like a field
    if "\nCategory:" not in text[start : own.start()] and (above := text.rfind("\nCategory:", 0, start)) > 0:
        start = above  # a blank line among the fields
    bylines = list(_BYLINE.finditer(text, 0, start))
    if not bylines and (byline := _BYLINE.search(text, start, own.start())):  # no gap after the byline
        bylines, start = [byline], text.index("\n", byline.start())
    stop = _end_of_header(text, own.start())
    fields = {}
    if bylines:
        fields = {"Title": text[: bylines[-1].start()], "Author": text[bylines[-1].end() : start]}
    pieces = _FIELD.split(text[start:stop])
    for label, value in zip(pieces[1::2], pieces[2::2], strict=True):
        if "Summary" in fields and "Story URL" in fields:
            break  # the summary may hold lines such as `Rating: M later on`
        fields.setdefault(label, _own_lines(label, value))
    return {
        label: unwrapped(value.strip()) if "-\n" in value else value for label, value in fields.items()
    }, text[stop:]


def _end_of_header(text: str, start: int) -> int:
    """An indented line of the summary looks like a heading, but the real one follows a wide gap."""
    gap, heading = _END_OF_FIELDS.search(text, start), _HEADING.search(text, start)
    if gap and heading and not heading_number(heading[1] or heading[2] or ""):
        following = text[gap.end() : gap.end() + 40]
        if gap.start() - heading.start() < _LONGEST_SUMMARY and following.startswith(
            ("\t", " " * 8, _CONTENTS)
        ):
            return gap.start()
    return min([found.start() for found in (gap, heading) if found], default=len(text))


def _own_lines(label: str, value: str) -> str:
    """Users add fields with other labels, but `Senki: Saga of` may as well go on from a wrapped line."""
    for other in _OTHER_FIELD.finditer(value):
        line = f"{label}: {value[: other.start()]}".rpartition("\n")[2]
        if len(line) < _WRAPPED_LINE:
            return value[: other.start()]
    return value


def _chapter_headings(body: str, fields: dict[str, str]) -> list[re.Match[str]]:
    """An indented paragraph is no heading if the numbers show it."""
    found = list(_HEADING.finditer(body))
    count = stated_chapters(fields)
    after_gap = [one for one in found if body.endswith("\n", 0, one.start()) or one is found[0]]
    if len(after_gap) == count:
        found = after_gap
    numbers = [heading_number(heading[1] or heading[2] or "") or 0 for heading in found]
    if not found or (count == 1 and numbers[:2] != [1, 2]):
        return found[:1]
    if not any(numbers):
        return found if count else found[:1]
    headings, last = [], 0
    for index, (heading, number) in enumerate(zip(found, numbers, strict=True)):
        if number == last + 1 or (last < number <= (count or number) and last + 1 not in numbers[index:]):
            headings.append(heading)
            last = number
    return headings or found[:1]


def _looks_wrapped(body: str) -> bool:
    return wrap_width([line.rstrip() for line in body[:20_000].split("\n")]) is not None
