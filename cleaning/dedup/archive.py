"""A file of named pieces, each of which can be read alone and has its own checksum."""

import json
import struct
import zlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import replacing

_PREFIX = struct.Struct("<II")  # the size and the checksum of the table of contents
_ROW_WORDS = 512


class DamagedIndexError(FanstyleError):
    """The search then makes the index again, so a user sees this only if new files fail too."""


def write_archive(path: Path, pieces: Mapping[str, bytes]) -> None:
    places, start = {}, 0
    for name, piece in pieces.items():
        places[name] = start, len(piece), _checksum(piece)
        start += len(piece)
    contents = json.dumps(places).encode()
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines([_PREFIX.pack(len(contents), _checksum(contents)), contents, *pieces.values()])


def _checksum(piece: bytes) -> int:
    """A CRC of all the bytes would be the largest cost of a small change. So they are laid out as a table,
    whose sums by row and by column stand for them.
    """
    rows = len(piece) // (8 * _ROW_WORDS)
    table = np.frombuffer(piece, "<u8", rows * _ROW_WORDS).reshape(rows, _ROW_WORDS)
    return zlib.crc32(table.sum(axis=0).tobytes() + table.sum(axis=1).tobytes() + piece[table.nbytes :])


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self, name: str) -> bytes:
        first, places = self._contents
        if name not in places:
            raise self._damage()
        start, size, checksum = places[name]
        return self._read(first + start, size, checksum)

    @cached_property
    def _contents(self) -> tuple[int, dict[str, list[int]]]:
        size, checksum = _PREFIX.unpack(self._read(0, _PREFIX.size))
        if not 0 < size < 1 << 20:
            raise self._damage()
        return _PREFIX.size + size, json.loads(self._read(_PREFIX.size, size, checksum))

    def _read(self, start: int, size: int, checksum: int | None = None) -> bytes:
        try:
            with self.path.open("rb", buffering=0) as file:
                file.seek(start)
                piece = file.read(size)
        except OSError as error:
            raise self._damage() from error
        if len(piece) != size or checksum not in (None, _checksum(piece)):
            raise self._damage()
        return piece

    def _damage(self) -> DamagedIndexError:
        return DamagedIndexError(
            f"{self.path} does not read as it was written. Check the disk, and try again."
        )
