"""The EPUB container: its pages in reading order, whichever program wrote them."""

import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import unescape
from typing import IO
from urllib.parse import unquote

from lxml import etree

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError
from fanstyle.crawler.importers.inputs import MAX_TEXT_BYTES
from fanstyle.crawler.pages.markup import (
    DOCUMENT_END,
    Document,
    Element,
    before_text,
    label,
    parse_markup,
    squeezed,
)

_MAX_BOOK_BYTES = 4 * MAX_TEXT_BYTES
_IS_ENCRYPTED = 0x1
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_OWN_PAGE = re.compile(r"(?![a-z]+:|/)[^#]*\.x?html?(?:#|\Z)", re.IGNORECASE)


@dataclass(frozen=True)
class BookPage:
    name: str
    document: Document


@dataclass(frozen=True)
class Work:
    """One story's share of a book, from its title page on."""

    pages: Sequence[BookPage]
    subjects: frozenset[str]


class Book:
    def __init__(self, stream: IO[bytes]) -> None:
        with _damage_named():
            self._archive = zipfile.ZipFile(stream)
        self._entries = {_key(entry.filename): entry for entry in self._archive.infolist()}
        self._bytes_read = 0
        named = self._references("META-INF/container.xml", "rootfile", "full-path")
        self._package_name = next((name for name in (*named, *self._entries) if name.endswith(".opf")), "")
        self._package = self._xml(self._package_name or "content.opf")

    @property
    def subjects(self) -> frozenset[str]:
        return frozenset(squeezed(unescape(one.text or "")) for one in self._package.iter("{*}subject"))

    def pages(self) -> Iterator[BookPage]:
        folder = posixpath.dirname(self._package_name)
        files = {
            item.get("id"): _key(posixpath.join(folder, unquote(item.get("href", ""))))
            for item in self._package.iter("{*}item")
            if not item.get("media-type", "").startswith("image/")
        }
        spine = (files.get(item.get("idref")) for item in self._package.iter("{*}itemref"))
        names = dict.fromkeys(filter(None, spine))
        # Many books list only their fonts there, which does no harm.
        if not names.keys().isdisjoint(self._references("META-INF/encryption.xml", "CipherReference", "URI")):
            raise BadInputError("it is an epub that is encrypted (DRM)")
        for name in names:
            # A chapter may hold a whole document, whose end would hide the rest from the parser.
            markup = DOCUMENT_END.sub("", decode(data)) if (data := self._read(name)) else ""
            yield BookPage(
                name, parse_markup(markup + "</body>" if "<" in markup else f"<body>{markup}</body>")
            )

    def _references(self, name: str, tag: str, attribute: str) -> list[str]:
        if _key(name) not in self._entries:
            return []
        return [_key(unquote(one.get(attribute, ""))) for one in self._xml(name).iter("{*}" + tag)]

    def _xml(self, name: str) -> Element:
        try:
            return etree.fromstring(self._read(name).lstrip(), etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            raise BadInputError(f"its {name} is damaged ({error.msg})") from None

    def _read(self, name: str) -> bytes:
        if (entry := self._entries.get(_key(name))) is None:
            raise BadInputError(f"it is a damaged epub, which lacks {name}")
        if entry.flag_bits & _IS_ENCRYPTED:
            raise BadInputError("it is encrypted; unpack it with its password first")
        if entry.file_size > MAX_TEXT_BYTES:
            raise BadInputError(f"its {name} is larger than {MAX_TEXT_BYTES >> 20} MiB, the limit for a page")
        self._bytes_read += entry.file_size
        if self._bytes_read > _MAX_BOOK_BYTES:
            raise BadInputError(f"it expands to more than {_MAX_BOOK_BYTES >> 20} MiB, the limit for an epub")
        with _damage_named(), self._archive.open(entry) as member:
            return member.read(entry.file_size + 1)


def body_of(page: Document) -> Element:
    body = page.root.find("body")
    return etree.SubElement(page.root, "body") if body is None else body


def heading_of(body: Element) -> Element | None:
    """A heading that follows some text, or lies in the site's own box for the text, is the author's."""
    for element in before_text(body):
        if element.get("id") == "storytext":
            break
        if element.tag in _HEADINGS:
            return element
    return None


def take_heading(body: Element) -> str:
    """Remove the chapter's title from the page, and give it."""
    if (heading := heading_of(body)) is None:
        return ""
    title = label(heading)
    heading.clear(keep_tail=True)
    return title


def is_contents(page: Document) -> bool:
    """It has nothing but links to the book's pages. An author's own table of contents links to the site."""
    body = body_of(page)
    links = [link for link in body.iter("a") if _OWN_PAGE.match(link.get("href", ""))]
    if not links:
        return False
    heading = heading_of(body)
    shown = "".join(map(label, links if heading is None else [heading, *links]))
    return len("".join(label(body).split())) <= len("".join(shown.split()))


def _key(name: str) -> str:
    """Books that were packed by hand on Windows differ from their index in case and slashes."""
    return posixpath.normpath(name.replace("\\", "/")).lower()


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (NotImplementedError, ValueError, OverflowError, struct.error) as error:
        raise zipfile.BadZipFile(str(error)) from None
