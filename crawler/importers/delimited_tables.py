"""CSV and TSV tables."""

from contextlib import suppress

from fanstyle.core.delimited import MissingColumnError, Record, find_header, read_delimited
from fanstyle.core.errors import Skipped
from fanstyle.crawler.importers.inputs import Finds, InputFile
from fanstyle.crawler.importers.rows import TableRow, stories_in
from fanstyle.crawler.importers.tables.columns import AO3SCRAPER_SIGN, fields_in, table_fields


def recognises(file: InputFile) -> bool:
    if file.has_suffix(".csv", ".tsv", ".tab"):  # to say which column it lacks
        return True
    try:
        find_header(file.opening.split("\n"), table_fields(file.columns, _scraper_header(file)))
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
    if "body" in file.opening.lower():  # every plain text passes by here
        with suppress(MissingColumnError):
            return find_header(file.opening.split("\n"), AO3SCRAPER_SIGN).names
    return []
