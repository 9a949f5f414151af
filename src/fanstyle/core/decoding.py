"""Bytes to text, for files as people save them. chardet names the encoding."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from io import BytesIO
from itertools import islice
from typing import IO

from fanstyle.core.errors import BadInputError

MAX_LINE_CHARACTERS = 32 * 2**20

_MOST_EMPTY_LINES = 1_200_000  # a spreadsheet may save all its 1,048,576 rows
_EMPTY_CELLS = ' \t,;|"'
_BLOCK_BYTES = 2**20
_MOST_DETECTED = 2**14
_SAMPLE_LINES = 2000
_SAMPLE_BYTES = 200_000  # chardet looks no further
_LINE = re.compile(rb"[^\n]{1,1000}\n?|\n")  # a long one counts as several, since its accent may come late
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

_legacy: ContextVar[set[str] | None] = ContextVar("legacy", default=None)
# By the hash of a sample. A file is decoded to tell its format and to read it, and PAN's to link authors too.
_detected: dict[bytes, str | None] = {}


def decode(data: bytes) -> str:
    """Text with `\\n` line ends."""
    encoding = _text_encoding(BytesIO(data))
    try:
        return plain_line_ends(data.decode(encoding).removesuffix("\x1a"))
    except UnicodeDecodeError as error:
        raise BadInputError(f"byte {error.start:,} is not valid {encoding.upper()}") from None


def decode_start(data: bytes) -> str:
    """The first bytes of a file, as text that is good enough to tell its format by."""
    return plain_line_ends(decode_name(data))


def decode_name(name: bytes) -> str:
    """A file's name, or other bytes that are never refused."""
    return name.decode(_encoding(BytesIO(name)) or "utf-8", "replace")


def decode_lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines of `decode(stream.read())`, with their ends, from a seekable stream of any length."""
    pieces: list[str] = []  # of a line that is longer than a block
    lines = empty = 0
    for text in decode_blocks(stream):
        *ended, rest = text.split("\n")
        lines += len(ended)
        empty += sum(not line.strip(_EMPTY_CELLS) for line in ended)
        if empty > max(_MOST_EMPTY_LINES, 0.9 * lines):
            raise BadInputError(
                f"it has over {_MOST_EMPTY_LINES:,} empty lines and few others, which is the limit"
            )
        for line in ended:
            yield "".join([*pieces, line, "\n"])
            pieces.clear()
        pieces.append(rest)
        if sum(map(len, pieces)) > MAX_LINE_CHARACTERS:
            raise BadInputError(
                f"a line has more than {MAX_LINE_CHARACTERS:,} characters, which is the limit"
            )
    if last := "".join(pieces).removesuffix("\x1a"):
        yield last


def decode_blocks(stream: IO[bytes]) -> Iterator[str]:
    """The same text in pieces of about a megabyte, for a format that has no lines."""
    encoding = _text_encoding(stream)
    stream.seek(0)
    returns = ""  # they may be the start of a line end that the next block completes
    try:
        for block in codecs.iterdecode(_blocks(stream), encoding):
            text = returns + block
            returns = text[len(text.rstrip("\r")) :][-2:]
            yield plain_line_ends(text.removesuffix(returns))
    except UnicodeDecodeError as error:
        place = stream.tell() - len(error.object) + error.start
        raise BadInputError(f"byte {place:,} is not valid {encoding.upper()}") from None
    yield plain_line_ends(returns)


def plain_line_ends(text: str) -> str:
    """The text with `\\n` line ends, and without NULs and byte-order marks."""
    text = text.replace("\x00", "").replace("\ufeff", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def storable(text: str) -> str:
    """The same for a string from a table or JSON, which holds half a character where it was cut to length."""
    return plain_line_ends(text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text))


@contextmanager
def legacy_encodings() -> Iterator[set[str]]:
    """The encodings other than Unicode's in which text is read meanwhile. Each is a guess, to be shown."""
    outer = _legacy.get()
    _legacy.set(met := set[str]())
    try:
        yield met
    finally:
        _legacy.set(outer)


def mended_name(name: str) -> str:
    """One stray byte makes UTF-8 pass for a legacy encoding. The cleaner mends texts, but not names."""
    if name.isascii() or not _legacy.get():
        return name
    import ftfy

    return ftfy.fix_encoding(name)


def _text_encoding(stream: IO[bytes]) -> str:
    if (encoding := _encoding(stream)) is None:
        raise BadInputError("it holds binary data, not text")
    if (met := _legacy.get()) is not None and not encoding.lower().startswith("utf"):
        met.add(encoding)
    return encoding


def _encoding(stream: IO[bytes]) -> str | None:
    import chardet

    sample = bytearray()
    for line in islice(_telling_lines(stream), _SAMPLE_LINES):
        sample += line
        if len(sample) > _SAMPLE_BYTES:
            break
    if (encoding := _detected.get(key := hashlib.sha256(sample).digest(), "")) == "":
        if len(_detected) >= _MOST_DETECTED:
            _detected.clear()
        found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
        encoding = _detected[key] = found["encoding"]
    return encoding


def _telling_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """The first accent may lie gigabytes into a file."""
    for block in filter(_tells, _blocks(stream)):
        yield from filter(_tells, (line[0] for line in _LINE.finditer(block)))


def _tells(data: bytes) -> bool:
    return not data.isascii() or b"\0" in data


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK_BYTES), b"")
