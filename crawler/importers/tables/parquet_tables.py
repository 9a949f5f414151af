"""Parquet tables, read a few rows at a time."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fanstyle.core.decoding import decode_name
from fanstyle.core.delimited import match_columns
from fanstyle.core.errors import BadInputError
from fanstyle.crawler.importers.inputs import Finds, InputFile, check_member
from fanstyle.crawler.importers.rows import TableRow, stories_in
from fanstyle.crawler.importers.tables.columns import fields_in

_BATCH_ROWS = 64
_BATCH_BYTES = 128 * 2**20
_ROW_BYTES = 100  # what a row counts for even if it is empty
_LISTED_BYTES = 8  # the same for an item of a list
# Without a buffer, a row group is read whole, and many files are a single one.
_READING = {"buffer_size": 2**20, "pre_buffer": False, "page_checksum_verification": True}


def recognises(file: InputFile) -> bool:
    return file.head.startswith(b"PAR1\x15")


def read(file: InputFile) -> Finds:
    with file.random_access() as stream:
        try:
            yield from stories_in(_rows(stream, file), file.purpose)
        except (pa.ArrowException, UnicodeError) as error:
            raise BadInputError(f"it is a damaged Parquet file ({error})") from None


def _rows(stream: IO[bytes], file: InputFile) -> Iterator[TableRow]:
    packed_size = stream.seek(0, 2)
    table = pq.ParquetFile(stream, **_READING)
    names = table.schema_arrow.names
    positions = match_columns(names, fields_in(file, names))
    columns = {field: names[at] for field, at in positions.items()}
    wanted = sorted(set(columns.values()))
    # One row's list may repeat a long value, so lists are measured before they are decoded.
    undecoded = pq.ParquetFile(stream, read_dictionary=_lists_of_strings(table), **_READING)
    file.allowance.spend(_expanded_size(undecoded, wanted, packed_size))
    batches = _batches(table, wanted)
    for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
        cells = {field: row[name] for field, name in columns.items()}
        if any(cell not in (None, "") for cell in cells.values()):
            texts = {field: decode_name(cell) for field, cell in cells.items() if isinstance(cell, bytes)}
            yield TableRow(f"{file.place}, row {number}", cells | texts)


def _expanded_size(table: pq.ParquetFile, columns: list[str], packed_size: int) -> int:
    """Any number of rows can share one stored value, so only reading tells. No row goes in before."""
    groups = range(table.num_row_groups)
    size = table.metadata.num_rows * _ROW_BYTES
    check_member(size + sum(_stored_size(table, group, columns) for group in groups), packed_size)
    for batch in _batches(table, columns):
        size += sum(map(_decoded_size, batch.columns))
        check_member(size, packed_size)
    return int(size)


def _lists_of_strings(table: pq.ParquetFile) -> list[int]:
    """The numbers of those columns, less the ones whose encoding Arrow cannot read as a dictionary."""
    groups = [table.metadata.row_group(group) for group in range(table.num_row_groups)]
    return [
        number
        for number, column in enumerate(table.schema)
        if column.max_repetition_level
        and column.physical_type == "BYTE_ARRAY"
        and not any(name.startswith("DELTA") for one in groups for name in one.column(number).encodings)
    ]


def _decoded_size(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        if values.dictionary.type in (pa.string(), pa.binary()):
            return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
        return int(values.dictionary_decode().nbytes)
    if pa.types.is_struct(values.type):
        return sum(map(_decoded_size, values.flatten()))
    return _decoded_size(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)


def _batches(table: pq.ParquetFile, columns: list[str]) -> Iterator[pa.RecordBatch]:
    for group in range(table.num_row_groups):
        # At worst, each row is as long as all that its group stores.
        rows = min(_BATCH_ROWS, 1 + _BATCH_BYTES // max(1, _stored_size(table, group, columns)))
        yield from table.iter_batches(rows, [group], columns, use_threads=False)


def _stored_size(table: pq.ParquetFile, group: int, columns: list[str]) -> int:
    stored = table.metadata.row_group(group)
    chunks = map(stored.column, range(stored.num_columns))
    paths = tuple(f"{name}." for name in columns)
    return sum(
        one.total_uncompressed_size + _LISTED_BYTES * max(0, one.num_values - stored.num_rows)
        for one in chunks
        if f"{one.path_in_schema}.".startswith(paths)
    )
