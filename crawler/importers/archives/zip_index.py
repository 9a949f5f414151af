"""Reads a zip's index as a stream.

`zipfile` holds all of it in memory: 77 MB for 100,000 members, where this takes 0.1 MB.
"""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any, cast

from fanstyle.core.errors import BadInputError

# APPNOTE.TXT, sections 4.3.7 to 4.3.16, with the fields that are not needed skipped.
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_ENTRY_CONTENT = struct.Struct("<4s4xHH4xIII")
_ENTRY_PLACE = struct.Struct("<HHH4xII")
_END = struct.Struct("<12xII2x")
_END_64 = struct.Struct("<4s36xQQ20x")  # with its locator
_LONGEST_COMMENT = 2**16
_IN_ZIP64_FIELD = 0xFFFFFFFF
_IS_ENCRYPTED, _IS_UTF8 = 0x1, 0x800
_ZIP64_FIELD, _UNICODE_PATH_FIELD = 0x0001, 0x7075
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def entries(stream: IO[bytes]) -> Iterator[zipfile.ZipInfo]:
    position, end, shift = _index_span(stream)
    while position < end:
        stream.seek(position)
        mark, flags, method, crc, packed, size = _unpack(_ENTRY_CONTENT, stream)
        name_length, extra_length, comment_length, attributes, offset = _unpack(_ENTRY_PLACE, stream)
        if mark != b"PK\x01\x02":
            raise zipfile.BadZipFile("its index is broken")
        name, extra = stream.read(name_length), dict(_extra_fields(stream.read(extra_length)))
        entry = zipfile.ZipInfo(_name(name, flags, extra.get(_UNICODE_PATH_FIELD, b"")))
        size, packed, offset = _widened([size, packed, offset], extra.get(_ZIP64_FIELD, b""))
        entry.flag_bits, entry.compress_type, entry.CRC, entry.external_attr = flags, method, crc, attributes
        entry.file_size, entry.compress_size, entry.header_offset = size, packed, offset + shift
        position += _ENTRY_CONTENT.size + _ENTRY_PLACE.size + name_length + extra_length + comment_length
        yield entry


def open_entry(stream: IO[bytes], entry: zipfile.ZipInfo) -> IO[bytes]:
    """The member's content. Other members may be read meanwhile."""
    if entry.flag_bits & _IS_ENCRYPTED:
        raise BadInputError("it is encrypted; unpack it with its password first")
    if entry.compress_type not in _METHODS:
        raise BadInputError(
            f"it is packed by method {entry.compress_type}, which cannot be read; unpack it first"
        )
    stream.seek(max(0, entry.header_offset))
    mark, name_length, extra_length = _unpack(_LOCAL_HEADER, stream)
    if mark != b"PK\x03\x04":
        raise zipfile.BadZipFile("it is not where the index says")
    stream.seek(name_length + extra_length, 1)
    return cast(IO[bytes], zipfile.ZipExtFile(cast(IO[bytes], _Cursor(stream)), "r", entry))


class _Cursor:
    """A position of its own in a stream that others move too."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._position = stream, stream.tell()

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (self._position if whence else 0)
        return self._position

    def read(self, size: int) -> bytes:
        self._stream.seek(self._position)
        data = self._stream.read(size)
        self._position += len(data)
        return data


def _index_span(stream: IO[bytes]) -> tuple[int, int, int]:
    """Where the index starts and ends, and how many bytes have been put before the archive."""
    tail_start = stream.seek(max(0, stream.seek(0, 2) - _LONGEST_COMMENT - _END.size - _END_64.size))
    tail = stream.read()
    end = tail.rfind(b"PK\x05\x06", 0, len(tail) - _END.size + 4)
    if end < 0:
        raise zipfile.BadZipFile("a zip ends with an index, and this one has none")
    length, start = _END.unpack_from(tail, end)
    if end >= _END_64.size and tail.startswith(b"PK\x06\x06", end - _END_64.size):
        end -= _END_64.size
        _, length, start = _END_64.unpack_from(tail, end)
    end += tail_start
    if length > end:
        raise zipfile.BadZipFile("its index is broken")
    return end - length, end, end - length - start


def _extra_fields(extra: bytes) -> Iterator[tuple[int, bytes]]:
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        yield kind, extra[4 : 4 + length]
        extra = extra[4 + length :]


def _widened(numbers: list[int], field: bytes) -> list[int]:
    """Zip64 keeps the numbers that need 64 bits in an extra field."""
    wide = iter(struct.unpack_from(f"<{len(field) // 8}q", field))
    return [next(wide, one) if one == _IN_ZIP64_FIELD else one for one in numbers]


def _name(name: bytes, flags: int, unicode_path: bytes) -> str:
    # Section 4.6.9: the field holds a version and the checksum of the name that it stands for.
    if unicode_path[5:] and unicode_path.startswith(struct.pack("<BI", 1, zlib.crc32(name))):
        name, flags = unicode_path[5:], _IS_UTF8
    try:
        text = name.decode()  # macOS writes UTF-8 without saying so
    except UnicodeDecodeError:
        text = name.decode("utf-8" if flags & _IS_UTF8 else "cp437", "replace")
    return text.replace("\\", "/")


def _unpack(layout: struct.Struct, stream: IO[bytes]) -> tuple[Any, ...]:
    data = stream.read(layout.size)
    if len(data) < layout.size:
        raise zipfile.BadZipFile("it ends too early")
    return layout.unpack(data)
