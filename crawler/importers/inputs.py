"""What an importer is given, and what it gives back."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Protocol

from fanstyle.core.decoding import decode_start
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers.expansion import Allowance
from fanstyle.crawler.pages import Page

MAX_TEXT_BYTES = 32 * 2**20
OFFICE_DOCUMENT = "it is an office document; save a sheet as CSV, or a text as .txt"
_HEAD_BYTES = 16 * 2**10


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

    def read(self) -> bytes:
        """All of a file that holds one story."""
        if (self.size or 0) <= MAX_TEXT_BYTES:
            data = self.stream.read((MAX_TEXT_BYTES if self.size is None else self.size) + 1)
            if len(data) <= MAX_TEXT_BYTES:
                self.stream.read(1)  # a gzip stream that was cut short says so only now
                return data
        raise BadInputError(f"it is larger than {MAX_TEXT_BYTES >> 20} MiB, the limit for a page or a text")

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


# An archive gives the files in it, each of which is read before the next is asked for.
Finds = Iterator[Found | Skipped | InputFile]


class Importer(Protocol):
    """A module for one format."""

    def recognises(self, file: InputFile) -> bool: ...

    def read(self, file: InputFile) -> Finds:
        """Raise `BadInputError` to give up the rest of the file."""
