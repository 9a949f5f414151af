"""Any other format in gzip, such as `.warc.gz` and `.csv.gz`."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, cast

from fanstyle.crawler.importers.inputs import InputFile, check_member


class _LimitedGzip(gzip.GzipFile):
    """Gzip does not say how long its content is, so the limits are checked on the way."""

    def __init__(self, file: InputFile) -> None:
        super().__init__(fileobj=file.stream, mode="rb")
        self._file = file
        self._reached = 0
        self._damage: dict[int, Exception] = {}  # by its place in the content

    def read(self, size: int | None = -1) -> bytes:
        """What comes before a damaged place is handed over, and the next read raises the error."""
        pieces: list[bytes] = []
        left = size if size is not None and size >= 0 else sys.maxsize
        while left and self.tell() not in self._damage:
            try:
                pieces.append(self._read_piece(min(left, 2**20)))
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                self._damage[self.tell()] = error
            else:
                left = left - len(pieces[-1]) if pieces[-1] else 0
        if left and not pieces:
            raise self._damage[self.tell()]
        return b"".join(pieces)

    def _read_piece(self, size: int) -> bytes:
        piece = self.read1(size)
        if (reached := self.tell()) > self._reached:
            check_member(reached, self._file.stream.tell())
            self._file.allowance.spend(reached - self._reached)
            self._reached = reached
        return piece


def recognises(file: InputFile) -> bool:
    return file.head.startswith(b"\x1f\x8b\x08")


def read(file: InputFile) -> Iterator[InputFile]:
    name = file.names[-1][: -len(".gz")] if file.has_suffix(".gz") else file.names[-1]
    with _LimitedGzip(file) as content:
        stream = cast(IO[bytes], content)
        yield replace(file, names=(*file.names[:-1], name), stream=stream, size=None, depth=file.depth + 1)
