"""Excel's workbooks. Each sheet with a header is a table."""

import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

from fanstyle.core.delimited import HEADER_WITHIN_LINES, MissingColumnError, find_header_row
from fanstyle.core.errors import BadInputError
from fanstyle.crawler.importers.inputs import Finds, InputFile, check_member
from fanstyle.crawler.importers.rows import TableRow, stories_in
from fanstyle.crawler.importers.tables.columns import fields_in

Sheet = Any  # openpyxl ships no types

log = logging.getLogger(__name__)

_SUFFIXES = (".xlsx", ".xlsm")
_PARTS = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/", b"customXml/")
_FIRST_NAME = 30  # where a zip's first member has its name
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_MAX_ROWS, _FULL_CELL = 2**20, 32_767  # Excel's own limits


def recognises(file: InputFile) -> bool:
    if file.head.startswith(_COMPOUND_FILE):
        return file.has_suffix(*_SUFFIXES) or _ENCRYPTED in file.head
    if not file.head.startswith(b"PK\x03\x04"):
        return False
    if not (file.head.startswith(_PARTS, _FIRST_NAME) or file.has_suffix(*_SUFFIXES)):
        return False  # the index of a large archive is not worth loading
    try:
        with file.random_access() as stream, zipfile.ZipFile(stream) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return file.has_suffix(*_SUFFIXES)
    finally:
        file.stream.seek(0)


def read(file: InputFile) -> Finds:
    if file.head.startswith(_COMPOUND_FILE):
        if _ENCRYPTED in file.head or _ENCRYPTED in file.read():
            raise BadInputError("it is protected by a password; save a copy without one")
        raise BadInputError("it is in Excel's old format; save it as xlsx or CSV")
    with file.random_access() as stream:
        yield from stories_in(_rows(stream, file), file.purpose)


def _rows(stream: IO[bytes], file: InputFile) -> Iterator[TableRow]:
    import openpyxl

    with _naming_damage():
        with zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
        packed_size = stream.seek(0, 2)
        check_member(size, packed_size)
        file.allowance.spend(size)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no text
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        lacks: dict[str, MissingColumnError] = {}
        characters = 0
        with closing(book):
            sheets = [sheet for sheet in book.worksheets if _top(sheet)]
            for sheet in sheets:
                try:
                    for row in _sheet_rows(sheet, file):
                        # Any number of cells can share one stored text.
                        characters += sum(len(cell) for cell in row.cells.values() if isinstance(cell, str))
                        check_member(characters, packed_size)
                        yield row
                except MissingColumnError as error:
                    lacks[sheet.title] = error
    if lacks and len(lacks) == len(sheets):
        raise next(iter(lacks.values()))
    for title, lack in lacks.items():
        log.warning("%s: the sheet %r is passed over, since %s.", file.place, title, lack)


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except BadInputError:
        raise
    except Exception as error:  # openpyxl has no error of its own, and raises whatever a broken part causes
        raise BadInputError(f"it is a damaged workbook ({str(error)[:200]})") from None


def _top(sheet: Sheet) -> list[list[str]]:
    """The rows among which the header lies, or none if they are all empty."""
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = islice(sheet.iter_rows(values_only=True), HEADER_WITHIN_LINES)
    top = [["" if cell is None else str(cell)[:200] for cell in row] for row in rows]
    return top if any(map(any, top)) else []


def _sheet_rows(sheet: Sheet, file: InputFile) -> Iterator[TableRow]:
    from openpyxl.utils.escape import unescape

    top = _top(sheet)
    line, positions = find_header_row(top, lambda names: fields_in(file, names))
    header = {field: top[line - 1][at] for field, at in positions.items()}
    rows = sheet.iter_rows(min_row=line + 1, max_col=max(positions.values()) + 1, values_only=True)
    full = []
    for number, row in enumerate(rows, line + 1):
        if number > _MAX_ROWS:
            raise BadInputError(f"a sheet has more than {_MAX_ROWS:,} rows, which is the limit")
        cells = {field: row[at] for field, at in positions.items()}
        if cells != header and any(cell is not None and str(cell).strip() for cell in cells.values()):
            place = f"{file.place}, sheet {sheet.title}, row {number}"
            full += [place] * (len(str(cells["text"])) == _FULL_CELL)
            texts = {field: unescape(cell) for field, cell in cells.items() if isinstance(cell, str)}
            yield TableRow(place, cells | texts)
    if full:
        log.warning(
            "%s: its text fills the cell, so Excel has probably cut it short. Such texts: %d. "
            "Import the file that they came from, if you have it.",
            full[0],
            len(full),
        )
