"""Web archives (WARC): the pages of the two sites among their records."""

import re
import sys
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import brotli
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from fanstyle.core.decoding import decode
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.core.records.stories import Story
from fanstyle.crawler.importers.downloads.saved_pages import read_saved_page
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile
from fanstyle.crawler.pages import Page, links
from fanstyle.crawler.pages.markup import MAX_PAGE_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

WarcRecord = Any  # warcio ships no types

# An archive also holds reviews, pictures and scripts, which are nothing to report.
_WANTED = (
    links.STORY,
    links.AUTHOR,
    links.FANDOM,
    links.CROSSOVER,
    re.compile(rf"/(?:{'|'.join(links.SECTIONS)}|search)/?$|/crossovers/|/read\.php$"),
    re.compile(r"archiveofourown\.org(?:/collections/[^/]+)?(?:/(?:works|chapters)/[0-9]+){1,2}/?$"),
)
_NOT_A_PAGE = re.compile(r"image/|text/css|.*(javascript|json|rss|atom)")


def recognises(file: InputFile) -> bool:
    return bool(re.match(rb"WARC/[01]\.", file.head))


def read(file: InputFile) -> Finds:
    is_empty = True
    records = WARCIterator(file.stream)
    records.INC_RECORD = ""  # its warning, which would print a line of the file, of any length
    try:
        for record in records:
            address = record.rec_headers.get_header("WARC-Target-URI", "")
            if _is_wanted(record, address):
                is_empty = False
                body = b""
                try:
                    body = _body(record)
                    yield Found(f"{file.place}, {address}", _page(record, body))
                except BadInputError as error:
                    yield Skipped(f"{file.place}, {address}", str(error))
                file.allowance.spend(max(0, len(body) - (record.length or 0)))
            if _is_cut(record):
                raise BadInputError(f"it is cut short, in the record of {address or 'its description'}")
    # warcio meets a record that ends within its headers with an AttributeError, and an absurd length
    # with an OverflowError.
    except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError, OverflowError):
        raise BadInputError("one of its records is damaged, and those after it cannot be found") from None
    if records.err_count:
        yield Skipped(file.place, f"the ends of records that are longer than they say ({records.err_count})")
    if is_empty:
        raise BadInputError("it holds no story, listing, profile or directory of the site")


def _is_cut(record: WarcRecord) -> bool:
    """Read to the record's stated end."""
    while record.raw_stream.read(2**16):
        pass
    return bool(getattr(record.raw_stream, "limit", 0))


def _is_wanted(record: WarcRecord, address: str) -> bool:
    if record.rec_type not in ("response", "resource") or _NOT_A_PAGE.match(_content_type(record)):
        return False
    path = re.split("[?#]", address)[0]
    return any(kind.search(path) for kind in _WANTED) and not _status(record).startswith("3")


def _page(record: WarcRecord, body: bytes) -> Page:
    if (status := _status(record)) != "200":
        raise BadInputError(f"the site answered with status {status}")
    if len(body) > MAX_PAGE_BYTES:
        raise BadInputError(f"it is larger than {MAX_PAGE_BYTES >> 20} MiB, the limit for a page")
    page = read_saved_page(decode(body), "warc")
    if not isinstance(page, Story):
        return page
    return replace(page, chapters=tuple(replace(one, captured=_date(record)) for one in page.chapters))


def _status(record: WarcRecord) -> str:
    return str(record.http_headers.get_statuscode()) if record.http_headers else "200"


def _content_type(record: WarcRecord) -> str:
    return str((record.http_headers or record.rec_headers).get_header("Content-Type", ""))


def _date(record: WarcRecord) -> datetime:
    stated = record.rec_headers.get_header("WARC-Date", "")
    try:
        time = datetime.fromisoformat(stated)
    except ValueError:
        raise BadInputError(f"its WARC-Date {stated!r} is no date") from None
    return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None, microsecond=0)


def _body(record: WarcRecord) -> bytes:
    """Unpacked only until it is longer than `MAX_PAGE_BYTES`."""
    packing = _header(record, "Content-Encoding")
    if packing not in ("br", "zstd"):  # warcio hands only these over packed
        return bytes(record.content_stream().read(MAX_PAGE_BYTES + 1))
    is_chunked = _header(record, "Transfer-Encoding") == "chunked"
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    try:
        return (_from_brotli if packing == "br" else _from_zstd)(stream.read(MAX_PAGE_BYTES + 1))
    except (brotli.error, zstd.ZstdError, EOFError):
        raise BadInputError(f"its body, packed as {packing}, is damaged or cut short") from None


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
