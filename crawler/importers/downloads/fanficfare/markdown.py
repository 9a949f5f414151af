"""A chapter of a txt download, from html2text's Markdown back to the text that the site showed.

The marks are removed by hand, because markdown-it also strips an author's own `*sighs*`, and leaves
the spaces that html2text put around emphasis.
"""

import re
from collections import Counter
from itertools import pairwise

_RULE = "* * *"
_LINE_BREAK = "  "  # at the end of a line
_QUOTE = re.compile(r"^(?:>+(?: |$))+", re.MULTILINE)
_STRAY_TAG = re.compile(r"</?p(?: [^<>\n]*)?>|<br ?/?>", re.IGNORECASE)
_STRAY_INLINE_TAG = re.compile(r"</?(?:em|strong)>|</?span(?: [^<>\n]*)?>", re.IGNORECASE)
_STRAY_BRACKET = re.compile(r"^>+(?![_.]+<|:[()\[DP])", re.MULTILINE)  # `>_<` and `>:(` are faces
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}  # older versions left them
_ENTITY = re.compile("|".join(_ENTITIES))
_BLANK_LINES = re.compile(r"\n\s*\n")
_OPENING_DASH = re.compile(r"\n[_*]*—( ?)[^\s_*]")
_SPACES = re.compile("  +")

# Where Python's textwrap may break a line although there is no space.
_AT_HYPHEN = re.compile(r"-(?:(?<=[^\W\d]{2}-)|(?<=[^\W\d]-[^\W\d]-))\n(?=[^\W\d]-?[^\W\d])")
_AT_DASH = re.compile(r"""(?<=[\w!"'&.,?])(?:(-{2,})\n(?=\w)|\n(-{2,})(?=\w))""")
_HYPHENATED = re.compile(r"\b(\w+)(-+ ?)(?=(\w+))")

_OPEN, _CLOSE = "\x01", "\x02"  # stand in for the marks while the spaces are mended

_RUN = re.compile(r"[_*~](?:(?<=_)_*|(?<=\*)\*+|(?<=~)~+)")
_FACE = re.compile(
    r"(?<![^\W_])(?:([oO0TxXuUQn^><\-;.@=+$])_+\1|[oO0]_+[oO0]|>_+<)(?![^\W_])|(?<!\S)\*_\*(?!\S)"
)
_ADDRESS = re.compile(r"\b(?:https?://|www\.)\S*[^\s_*~]")
_ESCAPE = re.compile(r"\\([\\.+\-])")
_LINK = re.compile(r"\[([^\[\]\n]*)\]\(https?://[^\s()]*\)|<(https?://[^\s<>]*)>")

# After emphasis it adds a space before anything but a bracket and `.!?`.
_SPACE_AFTER = re.compile(
    rf"""{_CLOSE}[ ](?=
        {_OPEN}*[,;”\]] | {_OPEN}+[.!?](?![.\w]) | [:…/)]
        | ["'’*](?!\w|{_OPEN}|\.\.\.\w) | ['’](?:s|t|d|m|ll|re|ve)\b | (?:[—–]|-+)(?![ \-])
    )""",
    re.VERBOSE,
)
_MARKS_BEFORE_TEXT = re.compile(f"{_OPEN}(?: ?{_OPEN})*")
# Before emphasis it adds one after anything but ASCII punctuation; older versions after that too.
_OPENS = re.compile(r"""(?:(?<![^\s(\[])["']|[“‘„¿¡(\[]|(?<=\S)[—–]) \Z""")
_OPENS_SPEECH = re.compile(r"(?:\A|\n) ?[—–] \Z")
# It also strips the emphasised text, which loses a space that was inside the tag.
_CLOSES = re.compile(r"""(?:\w[,;:.!?)]|[,.!?]["'])\Z""")
_BEFORE_BRACKET = re.compile(rf"{_CLOSE}(?<=[\w,.:{_CLOSE}]{_CLOSE})(?=\()")


def chapter_text(markdown: str, *, is_wrapped: bool, is_old: bool = False) -> tuple[str, tuple[int, ...]]:
    """The text with a paragraph to a line, and the lines that follow a horizontal rule.

    `is_old` is for the versions of 2015 and 2016, which left tags and pieces of tags behind.
    """
    if ">" in markdown:
        markdown = _QUOTE.sub("", markdown)
        if is_old or _STRAY_TAG.search(markdown):
            markdown = _STRAY_INLINE_TAG.sub("", _STRAY_BRACKET.sub("", markdown))
        markdown = _STRAY_TAG.sub(_LINE_BREAK + "\n", markdown)
    if is_wrapped:
        markdown = unwrapped(markdown)
    gaps = _OPENING_DASH.findall(markdown) if "—" in markdown else []
    has_spaced_dashes = gaps.count(" ") > gaps.count("")
    lines: list[str] = []
    rules: set[int] = set()
    for block in _BLANK_LINES.split(markdown):
        if block.strip() == _RULE:
            rules.add(len(lines))
        else:
            plain = without_marks(block, has_spaced_dashes=has_spaced_dashes)
            lines += filter(None, map(str.strip, plain.split("\n")))
    text = "\n".join(lines)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], text)
    return _SPACES.sub(" ", text) if "  " in text else text, tuple(sorted(rules))


def unwrapped(text: str) -> str:
    """Joins the lines of each paragraph. A line that ends in two spaces ended on the site too."""
    if "-\n" in text or "\n--" in text:
        text = _rejoin_at_hyphens(text)
    return re.sub(rf"\n(?<!\n\n)(?<!{_LINE_BREAK}\n)(?! *\n)", " ", text)


def _rejoin_at_hyphens(text: str) -> str:
    """`well-` and `wait-` end a line alike. The same words elsewhere decide, or else the author's habit."""
    uses = Counter(_HYPHENATED.findall(text.lower()))
    habits = Counter(joint for _, joint, _ in uses)

    def at_hyphen(found: re.Match[str]) -> str:
        before = re.split(r"\W", text[max(0, found.start() - 40) : found.start()])[-1].lower()
        after = re.split(r"\W", text[found.end() : found.end() + 40])[0].lower()
        tight, spaced = ((uses[before, joint, after], habits[joint]) for joint in ("-", "- "))
        return "-" if tight >= spaced else "- "

    text = _AT_HYPHEN.sub(at_hyphen, text)
    return text if habits["-- "] > habits["--"] else _AT_DASH.sub(r"\1\2", text)


def without_marks(text: str, *, has_spaced_dashes: bool = False) -> str:
    """`has_spaced_dashes` says that the author puts a space after the dash that opens a speech."""
    if ("_" in text or "**" in text or "~~" in text) and (marks := _find_marks(text)):
        pieces, done = [], 0
        for start, stop, stand_in in sorted(marks):
            pieces += [text[done:start], stand_in]
            done = stop
        text = _SPACE_AFTER.sub("", "".join([*pieces, text[done:]]))
        text = _mend_openings(_BEFORE_BRACKET.sub(" ", text).replace(_CLOSE, ""), has_spaced_dashes)
    if "http" in text:
        text = _LINK.sub(lambda link: link[2] or link[1], text)
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def _mend_openings(text: str, has_spaced_dashes: bool) -> str:
    mended, *stretches = _MARKS_BEFORE_TEXT.split(text)
    for stretch in stretches:
        near = max(0, len(mended) - 4)
        if _OPENS.search(mended, near) or (not has_spaced_dashes and _OPENS_SPEECH.search(mended, near)):
            mended = mended[:-1]
        elif stretch[:1].isalpha() and _CLOSES.search(mended, near):
            mended += " "
        mended += stretch
    return mended


def _find_marks(text: str) -> list[tuple[int, int, str]]:
    addresses = _ADDRESS.finditer(text) if "http" in text or "www." in text else ()
    in_address = {place for address in addresses for place in range(*address.span())}
    runs: dict[str, list[tuple[int, int]]] = {}
    for run in _RUN.finditer(text):
        if run.start() not in in_address and not (run.start() and _FACE.match(text, run.start() - 1)):
            runs.setdefault(run[0][0], []).append(run.span())
    marks = []
    for sign, spans in runs.items():
        width = 1 if sign == "_" else 2
        for opening, closing in _pairs(text, spans, width):
            marks += [(opening, opening + width, _OPEN), (closing, closing + width, _CLOSE)]
    return marks


def _pairs(text: str, runs: list[tuple[int, int]], width: int) -> list[tuple[int, int]]:
    """Where the marks start that open and close an emphasis."""
    pairs: list[tuple[int, int]] = []
    opened: list[int] = []
    loose: list[int] = []
    for start, stop in runs:
        before, after = text[start - 1 : start] or " ", text[stop : stop + 1] or " "
        count = (stop - start) // width
        if count > (3 if width == 1 else 2):
            continue  # a line that the author drew
        if width == 2 and count == 2:  # one bold stretch ends where the next begins
            if opened and not before.isspace() and not after.isspace():
                pairs.append((opened.pop(), start))
                opened.append(stop - width)
            continue
        for index in range(count):
            # In `***sigh***` the author's asterisks are the inner ones.
            if opened and not before.isspace() and not after.isalnum():
                pairs.append((opened.pop(), stop - width * (count - index)))
            elif not after.isspace() and not before.isalnum():
                opened.append(start + width * index)
            elif stop - start <= 2:
                loose.append(start + index)
    return pairs + _loose_pairs(text, sorted(opened + loose), width)


def _loose_pairs(text: str, places: list[int], width: int) -> list[tuple[int, int]]:
    """Older versions wrote `_word _` and `_un_usual`. Neither `snake_case_name` nor `f**k s**t` is that."""

    def is_inside_word(place: int) -> bool:
        return text[place - 1 : place].isalnum() and text[place + width : place + width + 1].isalnum()

    def stands_alone(place: int) -> bool:
        return len(text[max(0, place - 1) : place + width + 1].strip()) == width

    pairs: list[tuple[int, int]] = []
    for one, other in pairwise(places):
        is_free = not pairs or pairs[-1][1] != one
        is_literal = all(map(is_inside_word, (one, other))) or all(map(stands_alone, (one, other)))
        if is_free and not is_literal and other > one + width:
            pairs.append((one, other))
    return pairs
