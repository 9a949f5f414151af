"""Gives each file to the importer that recognises its content, and contains what goes wrong."""

import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from io import BytesIO

from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers import gzips, zips
from fanstyle.crawler.importers.inputs import (
    MAX_TEXT_BYTES,
    OFFICE_DOCUMENT,
    Finds,
    Found,
    Importer,
    InputFile,
)

# Modules of this folder. The first that recognises a file reads it, so the surest signs come first.
IMPORTERS = (
    "downloads.epubs",
    "tables.xlsx",
    "zips",
    "gzips",
    "parquet_tables",
    "warcs",
    "mhtml",
    "cmcc",
    "downloads.ffdownloader",
    "fanficfare.txt",
    "downloads.ao3",
    "fanficfare.html",
    "saved_pages",
    "json_tables",
    "delimited_tables",
    "works",
)
_MODULES: list[Importer] = [import_module(f"fanstyle.crawler.importers.{name}") for name in IMPORTERS]

MAX_ARCHIVE_DEPTH = 4
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")  # .xls, .doc, and an .xlsx with a password
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def read_file(file: InputFile, *, postpone: bool = False) -> Finds:
    """With `postpone`, a file of moderate size that is no zip or gzip comes back in memory, for `parsed`."""
    try:
        importer = _importer(file)
        if (
            postpone
            and importer not in (zips, gzips)
            and file.size is not None
            and file.size <= MAX_TEXT_BYTES
        ):
            yield replace(file, stream=BytesIO(file.read()))
            return
        for find in importer.read(file):
            if isinstance(find, InputFile):
                yield from read_file(find, postpone=postpone)
            else:
                yield find
    except BadInputError as error:
        yield Skipped(file.place, str(error))
    except _DAMAGE as error:
        yield Skipped(file.place, f"it is damaged or cut short ({str(error) or 'it ends too early'})")


def parsed(finds: Iterable[Found | Skipped | InputFile]) -> Iterator[Found | Skipped]:
    for find in finds:
        if isinstance(find, InputFile):
            yield from parsed(read_file(find))
        else:
            yield find


def _importer(file: InputFile) -> Importer:
    if file.depth > MAX_ARCHIVE_DEPTH:
        raise BadInputError(f"it lies more than {MAX_ARCHIVE_DEPTH} archives deep, which is the limit")
    if not file.head:
        raise BadInputError("it is empty")
    for importer in _MODULES:
        if importer.recognises(file):
            return importer
    if file.head.startswith(_COMPOUND_FILE):
        raise BadInputError(OFFICE_DOCUMENT)
    raise BadInputError(
        "it is no saved page, FanFicFare file, table (CSV, TSV, JSON Lines, Parquet), WARC, zip or .txt"
    )
