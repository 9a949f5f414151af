"""A Project Gutenberg file to the author's prose, without licence, front and back matter or headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, product

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError
from fanstyle.crawler.classics.catalogue import Book, fingerprint, is_same_paragraph
from fanstyle.crawler.pages.errors import TemporaryFaultError

_START = re.compile(r"^\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG E[^*]{0,400}\*\*\*", re.M | re.I)
_END = re.compile(r"^\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG E", re.M | re.I)
_OLDER_END = re.compile(r"^ *End of (?:the |this )?Project Gutenberg", re.M | re.I)
_BLOCK = re.compile(r"(\n*)((?:.+\n?)+)")
# Typography tells the edition, and so the book. An underscore marks italics.
_PLAIN = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "`": "'", "—": "--", "…": "...", "_": None})
_INSERT = re.compile(r"\[(?:Illustration|Picture|Footnote|Sidenote|Transcriber)", re.I)
_BRACKET = re.compile(r"[\[\]]")
_LONGEST_INSERT = 20_000  # characters; a bracket that is still open then was never closed

# Headings and footnotes.
_NUMBER = (
    r"(?:\d+|[IVXLC]+|(?i:(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|twenty|thirty|forty|fifty|first|second|third|\w+th|last)))\b"
)
_NAMED_DIVISION = re.compile(
    rf"(?:Chapter|CHAPTER|Book|BOOK|Part|PART|Volume|VOLUME|Section|Sec\.|§) ?{_NUMBER}"
)
_NUMBERED_TITLE = re.compile(r"(?:[IVXL]+|\d+)(?:[.:]|--|$)|[IVXL]{2,} |[VX] ")
_MARK = r"\[(?:\d{1,3}|[A-Z*])\]|\{\d{1,3}\}"
_FOOTNOTE = re.compile(rf"{_MARK}|\*+ |\(\d\) ")
_FOOTNOTE_MARK = re.compile(rf" ?(?:{_MARK})")
_QUOTES = ('"', "'")
_SECTION_GAP = 2  # blank lines; paragraphs have one between them
_CAPITALS_PER_SMALL_LETTER = 3  # a line in capitals may still hold a "Mc" or a date
_HEADING_WORDS = 25
_TITLE_WORDS = 12

# Front and back matter, in an edition that the catalogue does not know.
_FIRST_DIVISION = re.compile(
    r"(?i:(?:chapter|book|part|adventure) (?:1|i|one|the first)\b)|[I1](?:[.:]|--|$)|I [A-Z]{2}"
)
_FRONT = re.compile(
    r"(?:author's )?(?:preface|foreword|dedication|note)|(?:table of )?contents|list of", re.I
)
_CREDIT = re.compile(r"produced by|e-?text|transcri|this e-?book|copyright|project gutenberg", re.I)
_BACK = re.compile(
    r"(?:the end|finis|index|(?:foot|end)?notes)\W*$|appendix\b|transcriber'?s?'? notes?\b", re.I
)
_PAGE_NUMBERS = re.compile(r" \d+ [IVX]+\. ")
_EDGE = 0.15  # the share of a book's words within which front matter ends, or back matter begins
_PROSE_WORDS = 25  # the lines of a title page or a table of contents are shorter
_OPENING_BLOCKS = 8

_TOLERANCE = 0.02  # of the word count


@dataclass(frozen=True)
class Block:
    text: str  # on one line, in plain typography
    gap: int  # blank lines above it
    indent: int  # of its first line
    lines: int


@dataclass(frozen=True)
class Stripped:
    text: str  # a paragraph to a line, with blank lines between
    differences: tuple[str, ...]  # from the edition that the catalogue describes


def strip_book(data: bytes, book: Book) -> Stripped:
    blocks = read_blocks(decode(data))
    paragraphs = dict(_prose(blocks))
    prints = {index: fingerprint(text) for index, text in paragraphs.items()}
    starts = [index for index, found in prints.items() if is_same_paragraph(found, book.first)]
    stops = [index + 1 for index, found in prints.items() if is_same_paragraph(found, book.last)]
    words_before = [0, *accumulate(len(paragraphs.get(index, "").split()) for index in range(len(blocks)))]
    # A short paragraph may recur, and a preface may quote one. The book's length tells which is meant.
    start, stop = min(
        product(starts or [_body_start(blocks)], stops or [_body_stop(blocks)]),
        key=lambda span: abs(words_before[span[1]] - words_before[span[0]] - book.words),
    )
    words = words_before[stop] - words_before[start]
    if words <= 0:
        raise BadInputError("no text is left without its front and back matter")

    differences = [
        f"its {edge} paragraph was not recognised"
        for edge, found in (("first", starts), ("last", stops))
        if not found
    ]
    if abs(words - book.words) > _TOLERANCE * book.words:
        differences.append(f"it has {words:,} words instead of {book.words:,}")
    text = "\n\n".join(text for index, text in paragraphs.items() if start <= index < stop)
    return Stripped(text + "\n", tuple(differences) if book.words else ())


def read_blocks(text: str) -> list[Block]:
    """The blocks of lines that stand between the header and the licence."""
    body = _without_inserts(_body(text).translate(_PLAIN))
    body = "\n".join(line.rstrip() for line in body.split("\n"))
    return [
        Block(" ".join(lines.split()), len(gap), len(lines) - len(lines.lstrip()), len(lines.splitlines()))
        for gap, lines in _BLOCK.findall(body)
    ]


def _body(text: str) -> str:
    start = _START.search(text)
    if not start:
        raise BadInputError("it is no Project Gutenberg book, since it has no START line")
    end = _END.search(text, start.end())
    if not end:  # a connection that breaks without a Content-Length looks like a whole answer
        raise TemporaryFaultError("it was cut short, since it has no END line")
    return _OLDER_END.split(text[start.end() : end.start()])[0]


def _without_inserts(text: str) -> str:
    """Captions and notes in brackets, which may hold brackets and blank lines of their own."""
    kept, position = [], 0
    while insert := _INSERT.search(text, position):
        before = text[position : insert.start()]
        # Within a paragraph, the line that an insert leaves empty must not part it in two.
        kept.append(before if before.rstrip(" ").endswith("\n\n") else before.rstrip())
        position = _end_of_insert(text, insert.start())
    return "".join([*kept, text[position:]])


def _end_of_insert(text: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start, start + _LONGEST_INSERT):
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end()
    return end if (end := text.find("\n\n", start)) > 0 else len(text)


def _prose(blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """Each paragraph without its footnote marks, after its index in `blocks`."""
    for index, block in enumerate(blocks):
        if not (_is_heading(block) or _FOOTNOTE.match(block.text)):
            yield index, _FOOTNOTE_MARK.sub("", block.text)


def _is_heading(block: Block) -> bool:
    """Ornaments, and captions and signatures in capitals, count as headings."""
    text = block.text
    if text.startswith(_QUOTES):
        return False
    if sum(map(str.isupper, text)) >= _CAPITALS_PER_SMALL_LETTER * sum(map(str.islower, text)):
        return True
    if len(text.split()) > _HEADING_WORDS:
        return False
    if _NAMED_DIVISION.match(text) and (block.gap >= _SECTION_GAP or _is_capitalised(text)):
        return True
    if _NUMBERED_TITLE.match(text) and block.gap >= _SECTION_GAP:
        return True
    return text[-1].isalnum() and len(text.split()) <= _TITLE_WORDS and _is_capitalised(text)


def _is_capitalised(text: str) -> bool:
    """As titles are, which leave only short words in lower case."""
    return not text[0].islower() and not any(word[0].islower() and len(word) > 4 for word in text.split())


def _body_start(blocks: Sequence[Block]) -> int:
    """At chapter one, or else at the first heading above prose that is no preface."""
    front = blocks[: _blocks_at_edge(blocks)]
    openings = [
        index for index, block in enumerate(front) if _is_heading(block) and _opens_prose(blocks, index)
    ]
    numbered = [index for index in openings if _FIRST_DIVISION.match(blocks[index].text)]
    uncredited = (index for index, block in enumerate(blocks) if not _CREDIT.search(block.text))
    return next(iter(numbered or openings), next(uncredited, 0))


def _body_stop(blocks: Sequence[Block]) -> int:
    for index in range(len(blocks) - _blocks_at_edge(blocks[::-1]), len(blocks)):
        block = blocks[index]
        if _BACK.match(block.text) and (_is_heading(block) or block.gap > 1):
            return index
    return len(blocks)


def _opens_prose(blocks: Sequence[Block], index: int) -> bool:
    """In a table of contents, one entry follows another instead."""
    heading, *below = section = blocks[index : index + _OPENING_BLOCKS]
    if heading.lines > 3 or _FRONT.match(heading.text):
        return False
    for position, text in _prose(section):
        if any(_ends_opening(block) for block in below[:position]) or _CREDIT.search(text):
            return False
        if len(text.split()) >= _PROSE_WORDS or text.startswith('"'):
            return not section[position].indent and not _PAGE_NUMBERS.search(text)
    return False


def _ends_opening(block: Block) -> bool:
    return _is_heading(block) and bool(
        _FRONT.match(block.text) or re.match(r"(?i:chapter )?(II|2)\b", block.text)
    )


def _blocks_at_edge(blocks: Sequence[Block]) -> int:
    words_left = _EDGE * sum(len(block.text.split()) for block in blocks)
    for index, block in enumerate(blocks):
        if (words_left := words_left - len(block.text.split())) < 0:
            return max(index + 1, min(len(blocks) // 2, _OPENING_BLOCKS))
    return len(blocks)
