"""Gives each file to the importer that recognises its content, and contains what goes wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from io import BytesIO

from fanstyle.core.decoding import legacy_encodings
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers.archives import gzips, zips
from fanstyle.crawler.importers.corpora import pan_pairs
from fanstyle.crawler.importers.inputs import (
    FAILURES,
    MAX_TEXT_BYTES,
    OFFICE_DOCUMENT,
    Finds,
    Importer,
    InputFile,
    Outcome,
    Remark,
    cause_of,
)
from fanstyle.crawler.importers.tables import delimited_tables, json_tables

# Modules of this folder. The first that recognises a file reads it, so the surest signs come first.
IMPORTERS = (
    "downloads.epubs",
    "tables.xlsx",
    "corpora.docx",
    "archives.zips",
    "archives.gzips",
    "tables.parquet_tables",
    "archives.warcs",
    "downloads.mhtml",
    "corpora.pan_pairs",
    "corpora.cmcc",
    "downloads.ffdownloader",
    "downloads.fanficfare.txt",
    "downloads.ao3",
    "downloads.fanficfare.html",
    "downloads.saved_pages",
    "tables.json_tables",
    "tables.delimited_tables",
    "corpora.author_folders",
)
_MODULES: list[Importer] = [import_module(f"fanstyle.crawler.importers.{name}") for name in IMPORTERS]

MAX_ARCHIVE_DEPTH = 4
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")  # .xls, .doc, and an .xlsx or .docx with a password
_TABLES = (json_tables, delimited_tables)  # a text that PAN lists is none, however it opens
_READ_IN_PLACE = (zips, gzips, pan_pairs)  # they need other files, or give them


def read_file(file: InputFile, *, postpone: bool = False) -> Finds:
    """With `postpone`, a file of moderate size that needs no other comes back in memory, for `parsed`."""
    try:
        importer = importer_of(file)
        if (
            postpone
            and importer not in _READ_IN_PLACE
            and file.size is not None
            and file.size <= MAX_TEXT_BYTES
        ):
            yield replace(file, stream=BytesIO(file.read()), neighbours=tuple)
            return
        with legacy_encodings() as encodings:
            for find in importer.read(file):
                if isinstance(find, InputFile):
                    yield from read_file(find, postpone=postpone)
                else:
                    yield find
        if importer not in (zips, gzips):  # their files speak for themselves
            yield from (Remark(file.place, "legacy_encoding", name) for name in sorted(encodings))
    except FAILURES as error:
        yield Skipped(file.place, cause_of(error))


def parsed(finds: Iterable[Outcome | InputFile]) -> Iterator[Outcome]:
    for find in finds:
        if isinstance(find, InputFile):
            yield from parsed(read_file(find))
        else:
            yield find


def importer_of(file: InputFile) -> Importer:
    if file.depth > MAX_ARCHIVE_DEPTH:
        raise BadInputError(f"it lies more than {MAX_ARCHIVE_DEPTH} archives deep, which is the limit")
    if not file.head:
        raise BadInputError("it is empty")
    for importer in _MODULES:
        if not (file.label and importer in _TABLES) and importer.recognises(file):
            return importer
    if file.head.startswith(_COMPOUND_FILE):
        raise BadInputError(OFFICE_DOCUMENT)
    raise BadInputError(
        "it is no saved page, downloaded story (txt, HTML, EPUB), table (CSV, TSV, JSON, Parquet, xlsx), "
        "WARC, zip, gzip or plain text (.txt, .docx)"
    )
