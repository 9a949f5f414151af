"""The body of a response in a web archive, unpacked no further than a page may be long."""

import sys
from io import BytesIO
from typing import Any

import brotli
from warcio.bufferedreaders import ChunkedDataReader

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.pages.markup import MAX_PAGE_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

WarcRecord = Any  # warcio ships no types


def body_of(record: WarcRecord) -> bytes:
    """It is longer than `MAX_PAGE_BYTES` if the page is."""
    packing = _header(record, "Content-Encoding")
    if packing in ("br", "zstd"):  # warcio hands these over packed
        is_chunked = _header(record, "Transfer-Encoding") == "chunked"
        stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
        try:
            body = (_from_brotli if packing == "br" else _from_zstd)(stream.read(MAX_PAGE_BYTES + 1))
        except (brotli.error, zstd.ZstdError, EOFError):
            raise BadInputError(f"its body, packed as {packing}, is damaged or cut short") from None
    else:
        body = record.content_stream().read(MAX_PAGE_BYTES + 1)
    return body


def _header(record: WarcRecord, name: str) -> str:
    return str(record.http_headers.get_header(name, "")).strip().lower() if record.http_headers else ""


def _from_brotli(packed: bytes) -> bytes:
    decompressor = brotli.Decompressor()
    body: bytes = decompressor.process(packed, output_buffer_limit=MAX_PAGE_BYTES + 1)
    if len(body) <= MAX_PAGE_BYTES and not decompressor.is_finished():
        raise EOFError
    return body


def _from_zstd(packed: bytes) -> bytes:
    with zstd.ZstdFile(BytesIO(packed)) as frames:
        return frames.read(MAX_PAGE_BYTES + 1)
