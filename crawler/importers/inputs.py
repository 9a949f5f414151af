"""What an importer is given, what it may give back, and the limits on both."""

from __future__ import annotations

import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Literal, Protocol

from fanstyle.core.decoding import decode_start
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.pages import Page

MAX_EXPANSION = 200  # prose packs to about a third, and pages to a tenth
_HARMLESS_MEMBER_BYTES = 128 * 2**20
_HARMLESS_ARCHIVE_BYTES = 512 * 2**20
_TOO_FAR = f"it expands more than {MAX_EXPANSION} times, which is the limit; unpack it first if you trust it"

MAX_TEXT_BYTES = 32 * 2**20
OFFICE_DOCUMENT = (
    "it is an office document that cannot be read; save a sheet as CSV or .xlsx, or a text as .txt or .docx"
)
_HEAD_BYTES = 16 * 2**10

# `import` builds a corpus. `attribute` reads known texts, and disputed ones, which need no author.
Purpose = Literal["corpus", "known", "disputed"]

FAILURES = (BadInputError, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class Allowance:
    """What a file on disk may still expand to, through all the archives in it."""

    def __init__(self, size: int = 0) -> None:
        self._left = max(_HARMLESS_ARCHIVE_BYTES, size * MAX_EXPANSION)

    def spend(self, size: int) -> None:
        if size > self._left:
            raise BadInputError(_TOO_FAR)
        self._left -= size


def check_member(size: int, packed_size: int) -> None:
    if size > max(_HARMLESS_MEMBER_BYTES, packed_size * MAX_EXPANSION):
        raise BadInputError(_TOO_FAR)


@dataclass(frozen=True)
class Label:
    """What is known of a plain text, which says nothing of itself."""

    story_id: str
    author_id: str
    author_name: str
    fandom: str | None = None
    title: str | None = None
    language: str | None = None


@dataclass(frozen=True)
class Member:
    """A file of a folder or a zip, not yet opened."""

    path: tuple[str, ...]  # in full, so that files of one folder differ only in the last name
    names: tuple[str, ...]  # as in `InputFile`
    place: str
    open: Callable[[], AbstractContextManager[InputFile]]
    is_wanted: bool = True  # false if it only lies beside a file that the user named


@dataclass(frozen=True)
class InputFile:
    """An open file, on disk or in an archive."""

    place: str  # for messages
    names: tuple[str, ...]  # its path below the imported folder, or in its archive
    stream: IO[bytes]
    size: int | None  # unknown in a gzip stream
    columns: Mapping[str, str] = field(default_factory=dict)  # `--column`, in case it is a table
    allowance: Allowance = field(default_factory=Allowance)
    depth: int = 0  # how many archives it lies in
    layout: str | None = None  # `--layout`, in case it is a plain text
    purpose: Purpose = "corpus"
    label: Label | None = None  # from PAN's JSON files
    neighbours: Callable[[], Iterable[Iterable[Member]]] = tuple  # groups of other files, the nearest first

    @cached_property
    def head(self) -> bytes:
        data = self.stream.read(_HEAD_BYTES)
        self.stream.seek(0)
        return data

    @cached_property
    def opening(self) -> str:
        """Its first lines, decoded well enough to tell the format."""
        return decode_start(self.head)

    def has_suffix(self, *suffixes: str) -> bool:
        return self.names[-1].lower().endswith(suffixes)

    def read(self, limit: int = MAX_TEXT_BYTES) -> bytes:
        """All of a file that holds one story."""
        if (self.size or 0) <= limit:
            data = self.stream.read((limit if self.size is None else self.size) + 1)
            if len(data) <= limit:
                self.stream.read(1)  # a gzip stream that was cut short says so only now
                return data
        raise BadInputError(f"it is larger than {limit >> 20} MiB, the limit for a page or a text")

    @contextmanager
    def random_access(self) -> Iterator[IO[bytes]]:
        """The stream, or a copy of a compressed one, in which each step back would start all over."""
        if not self.depth:
            yield self.stream
            return
        with tempfile.SpooledTemporaryFile(MAX_TEXT_BYTES) as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


@dataclass(frozen=True)
class Found:
    place: str
    content: Page
    table: str = field(default="", compare=False)  # the same for all that one table holds


@dataclass(frozen=True)
class Remark:
    """A fact for the summary. Unlike a skipped file, it is no fault."""

    place: str
    kind: Literal["left_out", "legacy_encoding"]
    detail: str = ""


@dataclass(frozen=True)
class Authorship:
    """Stories that are yet to come, and are by one person whom their files know only by a number."""

    story_ids: tuple[str, ...]


Outcome = Found | Skipped | Remark | Authorship
# An archive gives the files in it, each of which is read before the next is asked for.
Finds = Iterator[Outcome | InputFile]


class Importer(Protocol):
    """A module for one format."""

    def recognises(self, file: InputFile) -> bool: ...

    def read(self, file: InputFile) -> Finds:
        """Raise `BadInputError` to give up the rest of the file."""


def cause_of(error: Exception) -> str:
    if isinstance(error, BadInputError):
        return str(error)
    return f"it is damaged or cut short ({str(error) or 'it ends too early'})"
