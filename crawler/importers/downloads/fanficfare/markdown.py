"""A chapter of a txt download, back to the text that the site showed."""

import re
from collections import Counter

from fanstyle.crawler.importers.downloads.fanficfare.marks import without_marks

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
