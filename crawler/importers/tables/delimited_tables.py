"""CSV and TSV tables."""

from contextlib import suppress

from fanstyle.core.delimited import MissingColumnError, Record, find_header, mentions_columns, read_delimited
from fanstyle.core.errors import Skipped
from fanstyle.crawler.importers.inputs import Finds, InputFile
from fanstyle.crawler.importers.rows import TableRow, stories_in
from fanstyle.crawler.importers.tables.columns import AO3SCRAPER_SIGN, fields_in, table_fields


def recognises(file: InputFile) -> bool:
    if file.has_suffix(".csv", ".tsv", ".tab"):  # to say which column it lacks
        return True
    fields = table_fields(file.columns, _scraper_header(file))
    if not mentions_columns(file.opening, fields):  # every plain text passes by here
        return False
    try:
        find_header(file.opening.split("\n"), fields)
    except MissingColumnError:
        return False
    return True


def read(file: InputFile) -> Finds:
    rows = (
        TableRow(f"{file.place}, line {row.line}", row.cells)
        if isinstance(row, Record)
        else Skipped(f"{file.place}, line {row.line}", row.cause)
        for row in read_delimited(file.stream, fields_in(file, _scraper_header(file)))
    )
    return stories_in(rows, file.purpose)


def _scraper_header(file: InputFile) -> list[str]:
    if mentions_columns(file.opening, AO3SCRAPER_SIGN):
        with suppress(MissingColumnError):
            return find_header(file.opening.split("\n"), AO3SCRAPER_SIGN).names
    return []
