"""Loads a table with a row for each story, from Parquet, CSV or SQLite, as the relation `metadata`.

It has the columns of the fields asked for, and `place`. A row that lacks a required field has NULL there.
Each story is in it once, unless it has no single author.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

import duckdb

from fanstyle.core.decoding import decode_lines
from fanstyle.core.delimited import (
    HEADER_WITHIN_LINES,
    BadRecord,
    Field,
    MissingColumnError,
    find_header,
    match_columns,
    read_delimited,
)
from fanstyle.core.errors import BadInputError, FanstyleError, Skipped
from fanstyle.core.progress import progress
from fanstyle.core.storage.connections import literal_path
from fanstyle.dataset.corpus.database import Connection, fetch_value, quoted_name, quoted_text, statement
from fanstyle.dataset.corpus.metadata_rules import by_one_author, each_story_once, with_scraped_cells_read

_SHARED_FIELDS = (
    Field("author_name", ("author", "author_name"), required=False),
    Field("work_id", required=False),  # a sign of AO3Scraper
    Field("chapter", required=False),  # where each row is one
    Field("author", ("author_id", "author url", "author", "author_name")),
    Field("fandom", ("fandom", "domain", "topic", "category")),
    Field("words", ("word_count", "words", "site_words")),
    Field("language", ("language", "site_language"), required=False),
    Field("is_crossover", required=False),
)
COUNT_FIELDS = (
    *_SHARED_FIELDS,
    Field("story_id", ("story_id", "story url", "work_id", "id"), required=False),
)
PLAN_FIELDS = (
    *_SHARED_FIELDS,
    Field("story_id", ("story_id", "story url", "id")),
    Field("chapters", ("chapter_count", "chapters", "site_chapters")),
)

_COUNTS = ("words", "chapters")
_IDS = ("author", "author_name", "story_id", "chapter")
_FAULTS = {name: f"its {name} is no whole number such as 1234" for name in _COUNTS} | {
    "is_crossover": "its is_crossover is neither true nor false"
}
_ARCHIVE_TABLE = "metadata_full"
_BATCH_ROWS = 100_000
_MOST_NAMED = 100

Cells = Sequence[object]


def load_metadata(
    connection: Connection, path: Path, fields: Sequence[Field], merges: Mapping[str, str] | None = None
) -> tuple[Skipped, ...]:
    """Return the rows that cannot be used. `merges` says which of a row's tags make no crossover."""
    if not path.is_file():
        raise FanstyleError(f"There is no file {path}. --metadata takes a CSV, Parquet or SQLite file.")
    connection.execute(statement("metadata"))
    with path.open("rb") as file:
        magic = file.read(16)
    if magic.startswith(b"PAR1"):
        unit, unsplit = "row", _load_parquet(connection, path, fields)
    elif magic.startswith(b"SQLite format 3"):
        unit, unsplit = "row", _load_sqlite(connection, path, fields)
    else:
        unit, unsplit = "line", _load_delimited(connection, path, fields)
    rows = with_scraped_cells_read(connection, "FROM given_rows", merges or {})
    unusable = tuple(_unusable_rows(connection, rows, path, fields, unit))
    rows = each_story_once(connection, by_one_author(connection, rows), is_usable(fields))
    connection.execute(f"CREATE TEMP VIEW metadata AS {rows}")
    return (*unsplit, *unusable)


@contextmanager
def naming_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise
    except (BadInputError, sqlite3.Error, duckdb.Error) as error:
        raise FanstyleError(f"{path} cannot be read: {str(error).splitlines()[0]}.") from None


def is_usable(fields: Sequence[Field]) -> str:
    """The condition in SQL."""
    return " AND ".join(f"{name} {'>= 0' if name in _COUNTS else 'IS NOT NULL'}" for name in _checked(fields))


def _checked(fields: Sequence[Field]) -> list[str]:
    return [*(field.name for field in fields if field.required), "is_crossover"]


def _is_unusable(fields: Sequence[Field]) -> str:
    is_blank = " AND ".join(f"{field.name} IS NULL" for field in fields if field.required)
    return f"({is_usable(fields)}) IS NOT TRUE AND NOT ({is_blank})"


def _unusable_rows(
    connection: Connection, given: str, path: Path, fields: Sequence[Field], unit: str
) -> Iterator[Skipped]:
    names = _checked(fields)
    query = f"SELECT count(*) OVER (), place, {', '.join(names)} FROM ({given}) WHERE {_is_unusable(fields)}"
    rows = connection.execute(f"{query} ORDER BY place LIMIT {_MOST_NAMED}").fetchall()
    for _, place, *values in rows:
        cells = zip(names, values, strict=True)
        name = next(name for name, value in cells if value is None or (name in _COUNTS and value < 0))
        yield Skipped(f"{path}, {unit} {place}", _FAULTS.get(name, f"it has no {name}"))
    if rows and rows[0][0] > len(rows):
        yield Skipped(str(path), f"{rows[0][0] - len(rows):,} more rows like these")


def _values(fields: Sequence[Field], columns: dict[str, str], typed: Sequence[str] = ()) -> str:
    """The select list. A `typed` column needs no parsing, and an id that is a number stays one."""
    values = {}
    for name in (field.name for field in fields):
        column = columns.get(name, "NULL::VARCHAR")
        if name == "is_crossover":
            value = f"cell_flag({column}::VARCHAR)" if name in columns else "false"
        elif name in _COUNTS:
            value = f"try_cast({column} AS BIGINT)" if name in typed else f"cell_count({column})"
        elif name == "author_name" and name in typed:
            value = "NULL::VARCHAR"
        elif name in typed or name not in columns or name == "work_id":
            value = column
        else:
            value = f"cell_id({column})" if name in _IDS else f"cell_name({column})"
        values[name] = value
    if columns.get("author_name", columns["author"]) != columns["author"]:
        values["author"] = f"coalesce({values['author']}::VARCHAR, 'name:' || {values['author_name']})"
    return ", ".join(f"{value} AS {name}" for name, value in values.items())


def _load_parquet(connection: Connection, path: Path, fields: Sequence[Field]) -> list[Skipped]:
    scan = f"read_parquet({quoted_text(literal_path(path))}, hive_partitioning = false)"
    names, types = zip(
        *(row[:2] for row in connection.execute(f"DESCRIBE FROM {scan}").fetchall()), strict=True
    )
    positions = match_columns(names, fields)
    typed = [field for field, at in positions.items() if types[at] != "VARCHAR"]
    values = _values(fields, {field: quoted_name(names[at]) for field, at in positions.items()}, typed)
    connection.execute(
        f"CREATE TEMP VIEW given_rows AS SELECT file_row_number + 1 AS place, {values} FROM {scan}"
    )
    return []


def _load_sqlite(connection: Connection, path: Path, fields: Sequence[Field]) -> list[Skipped]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        table, columns = _sqlite_table(database, fields)
        cells = ", ".join(f"CAST({columns.get(field.name, 'NULL')} AS TEXT)" for field in fields)
        (total,) = database.execute(f"SELECT count(*) FROM {quoted_name(table)}").fetchone()
        rows = database.execute(f"SELECT row_number() OVER (), {cells} FROM {quoted_name(table)}")
        with progress(f"Reading {path.name}", total) as bar:
            for count in _load_rows(connection, fields, rows):
                bar.advance(count)
    if table == _ARCHIVE_TABLE:
        connection.execute(statement("archive_crossovers"))
    return []


def _sqlite_table(database: sqlite3.Connection, fields: Sequence[Field]) -> tuple[str, dict[str, str]]:
    """The one table that has the columns."""
    fitting, fault = [], "it has no table"
    for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        names = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        try:
            positions = match_columns(names, fields)
            fitting.append((table, {field: quoted_name(names[at]) for field, at in positions.items()}))
        except MissingColumnError as error:
            fault = f"of the table {table!r}, {error}"
    if len(fitting) > 1:
        fault = f"both {fitting[0][0]!r} and {fitting[1][0]!r} could be the table of stories"
    if len(fitting) != 1:
        raise BadInputError(fault)
    return fitting[0]


def _load_delimited(connection: Connection, path: Path, fields: Sequence[Field]) -> list[Skipped]:
    """DuckDB reads a flawless file fast. Any other is read tolerantly, which also knows each row's line."""
    with suppress(duckdb.Error):
        if _load_flawless(connection, path, fields):
            return []
    connection.execute("DROP TABLE IF EXISTS given_rows")
    unsplit: list[Skipped] = []

    def rows() -> Iterator[Cells]:
        for record in read_delimited(file, fields):
            if isinstance(record, BadRecord):
                unsplit.append(Skipped(f"{path}, line {record.line}", record.cause))
            else:
                yield record.line, *(record.cells.get(field.name) for field in fields)

    with path.open("rb") as file, progress(f"Reading {path.name}", path.stat().st_size) as bar:
        position = 0
        for _ in _load_rows(connection, fields, rows()):
            bar.advance(file.tell() - position)
            position = file.tell()
    return unsplit


def _load_flawless(connection: Connection, path: Path, fields: Sequence[Field]) -> bool:
    with path.open("rb") as file:
        if b"\0" in file.read(4096):
            return False
        file.seek(0)
        header = find_header(list(islice(decode_lines(file), HEADER_WITHIN_LINES)), fields)
    if header.line > 1 or header.is_padded:
        return False
    columns = {f"c{position}": "VARCHAR" for position in range(len(header.names))}
    values = _values(fields, {field: f"c{position}" for field, position in header.positions.items()})
    connection.execute(
        f"CREATE TEMP TABLE given_rows AS SELECT 0 AS place, {values} FROM read_csv($path, "
        f"columns = {columns}, delim = $delimiter, quote = '\"', escape = '\"', header = true, "
        "auto_detect = false, hive_partitioning = false, compression = 'none')",
        {"path": literal_path(path), "delimiter": header.delimiter},
    )
    return not fetch_value(connection, f"SELECT count(*) FROM given_rows WHERE {_is_unusable(fields)}")


def _load_rows(connection: Connection, fields: Sequence[Field], rows: Iterator[Cells]) -> Iterator[int]:
    """From rows of a place and each field's text. Yields the size of each batch once it is in."""
    import pyarrow as pa

    schema = pa.schema([("place", pa.int64()), *((f"given_{field.name}", pa.string()) for field in fields)])
    select = (
        f"SELECT place, {_values(fields, {field.name: f'given_{field.name}' for field in fields})} FROM batch"
    )
    connection.register("batch", schema.empty_table())
    connection.execute(f"CREATE TEMP TABLE given_rows AS {select}")
    while batch := list(islice(rows, _BATCH_ROWS)):
        connection.register("batch", pa.table(list(map(list, zip(*batch, strict=True))), schema=schema))
        connection.execute(f"INSERT INTO given_rows {select}")
        yield len(batch)
