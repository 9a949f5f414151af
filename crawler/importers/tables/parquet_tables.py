"""Parquet tables, read a few rows at a time."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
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
    # Without a buffer, a row group is read whole, and many files are a single one.
    table = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True)
    names = table.schema_arrow.names
    positions = match_columns(names, fields_in(file, names))
    columns = {field: names[at] for field, at in positions.items()}
    wanted = sorted(set(columns.values()))
    file.allowance.spend(_expanded_size(table, wanted, packed_size))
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
        for values in batch.columns:
            size += (values.dictionary_decode() if pa.types.is_dictionary(values.type) else values).nbytes
        check_member(size, packed_size)
    return int(size)


def _batches(table: pq.ParquetFile, columns: list[str]) -> Iterator[pa.RecordBatch]:
    for group in range(table.num_row_groups):
        # At worst, each row is as long as all that its group stores.
        rows = min(_BATCH_ROWS, 1 + _BATCH_BYTES // max(1, _stored_size(table, group, columns)))
        yield from table.iter_batches(rows, [group], columns, use_threads=False)


def _stored_size(table: pq.ParquetFile, group: int, columns: list[str]) -> int:
    stored = table.metadata.row_group(group)
    chunks = map(stored.column, range(stored.num_columns))
    paths = tuple(f"{name}." for name in columns)
    return sum(one.total_uncompressed_size for one in chunks if f"{one.path_in_schema}.".startswith(paths))
