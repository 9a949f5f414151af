"""CSV and TSV tables."""

from collections.abc import Sequence
from contextlib import suppress

from fanstyle.core import delimited
from fanstyle.core.errors import Skipped
from fanstyle.crawler.importers.inputs import Finds, InputFile
from fanstyle.crawler.importers.rows import TableRow, stories_in
from fanstyle.crawler.importers.tables.columns import AO3SCRAPER_SIGN, fields_in, table_fields


def recognises(file: InputFile) -> bool:
    if file.has_suffix(".csv", ".tsv", ".tab"):  # to say which column it lacks
        return True
    return bool(_header(file, table_fields(file.columns, _header(file, AO3SCRAPER_SIGN))))


def read(file: InputFile) -> Finds:
    rows = (
        TableRow(f"{file.place}, line {row.line}", row.cells)
        if isinstance(row, delimited.Record)
        else Skipped(f"{file.place}, line {row.line}", row.cause)
        for row in delimited.read_delimited(file.stream, fields_in(file, _header(file, AO3SCRAPER_SIGN)))
    )
    return stories_in(rows, file.purpose)


def _header(file: InputFile, fields: Sequence[delimited.Field]) -> list[str]:
    if delimited.mentions_columns(file.opening, fields):  # every plain text passes by here
        with suppress(delimited.MissingColumnError):
            return delimited.find_header(file.opening.split("\n"), fields).names
    return []
