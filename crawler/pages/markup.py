"""HTML to a tree, and a tree to the text that a reader sees."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lxml import etree

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError

Element = Any  # lxml ships no types

MAX_PAGE_BYTES = 32 * 2**20
MAX_NESTING = 2000
DOCUMENT_END = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)

_CLOSED = re.compile(rf"{DOCUMENT_END.pattern}|</div>\s*\Z", re.IGNORECASE)
_SPACES = re.compile("[ \t\n\f\r]+")  # HTML's; a no-break space is a character
_BLANK_LINE = re.compile(r"\n\s*\n")
_INVISIBLE = frozenset({"script", "style", "head", "title", "template", "noscript", "iframe"})
_BLOCKS = frozenset(
    "address article aside blockquote br center dd div dl dt figure footer h1 h2 h3 h4 h5 h6 header hr li "  # noqa: SIM905
    "ol p pre section table td th tr ul caption details figcaption main nav summary".split()
)


class UnrecognisedPageError(BadInputError):
    """The markup is none that fanstyle knows."""


@dataclass(frozen=True)
class Document:
    root: Element
    is_closed: bool  # the markup has an ending, so the page was not cut short

    def first(self, path: str) -> Element | None:
        return first(self.root, path)

    def by_id(self, name: str) -> Element | None:
        return self.first(f"id('{name}')")

    def is_cut_off_in(self, element: Element) -> bool:
        return not self.is_closed and first(element, "following::*[1]") is None

    @property
    def canonical_address(self) -> str:
        return str(self.root.xpath("string(//link[@rel='canonical']/@href)"))


def parse_html(data: bytes) -> Document:
    """A response from the site."""
    if len(data) > MAX_PAGE_BYTES:
        raise BadInputError(f"it is larger than {MAX_PAGE_BYTES >> 20} MiB, the limit for a page")
    return parse_markup(decode(data))


def parse_markup(text: str) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(), parser)
    if root is None:
        raise UnrecognisedPageError("it is empty")
    # At its limit of depth the parser drops the rest of the page, and says so only in its log.
    if any(entry.level == etree.ErrorLevels.FATAL for entry in parser.error_log):
        raise BadInputError(f"its tags are nested more than {MAX_NESTING:,} deep, the limit for a page")
    return Document(root, bool(_CLOSED.search(text, max(0, len(text) - 4096))))


def first(element: Element, path: str) -> Element | None:
    found = element.xpath(path)
    return found[0] if found else None


def has_class(name: str) -> str:
    """An XPath predicate."""
    return f"contains(concat(' ', @class, ' '), ' {name} ')"


def squeezed(text: str | None) -> str:
    return " ".join((text or "").split())


def label(element: Element | None) -> str:
    """The text of an element, on one line. One that was not found has none."""
    return "" if element is None else squeezed("".join(element.itertext()))


def before_text(container: Element) -> list[Element]:
    """The elements that open before the first character that a reader sees."""
    opened = []
    walk = etree.iterwalk(container, events=("start", "end"))
    for event, element in walk:
        if event == "start" and element.tag in _INVISIBLE:
            walk.skip_subtree()
            continue
        if event == "start":
            opened.append(element)
        if ((element.text if event == "start" else element.tail) or "").strip():
            break
    return opened


def paragraphs(
    container: Element, join: Callable[[list[str]], str] = "".join, *, is_bare: bool = False
) -> tuple[str, tuple[int, ...]]:
    """The text with a paragraph to a line, and the lines that follow a horizontal rule.

    Only blocks and line breaks end a line. An inline tag adds nothing, and a rule is no character.
    `join` is given the pieces of a line between its inline tags. In bare text a blank line ends one too.
    """
    lines: list[str] = []
    rules: set[int] = set()
    pieces: list[str] = []

    def end_line() -> None:
        for part in _BLANK_LINE.split(join(pieces)) if is_bare else (join(pieces),):
            if line := part.strip():
                is_plain = not ("  " in line or "\n" in line or "\t" in line or "\r" in line or "\f" in line)
                lines.append(line if is_plain else _SPACES.sub(" ", line))
        pieces.clear()

    walk = etree.iterwalk(container, events=("start", "end"))
    for event, element in walk:
        if pieces and element.tag in _BLOCKS:
            end_line()
        if event == "end":
            if element.tail and element is not container:
                pieces.append(element.tail)
        elif element.tag in _INVISIBLE:
            walk.skip_subtree()
        elif element.tag == "hr":
            rules.add(len(lines))
        elif element.text:
            pieces.append(element.text)
    end_line()
    return "\n".join(lines), tuple(sorted(rules))
