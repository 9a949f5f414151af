"""Parquet files: written whole, and read so that damage is named with its file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, replacing

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

_SMALLEST_PARQUET = 12  # its mark twice, and the length of its footer


def write_parquet(path: Path, rows: Sequence[Row], schema: pa.Schema, group_rows: int | None = None) -> None:
    import pyarrow as pa

    write_table(path, pa.Table.from_pylist(rows, schema), group_rows)


def write_table(path: Path, table: pa.Table, group_rows: int | None = None, **options: object) -> None:
    import pyarrow.parquet as pq

    with replacing(path) as draft:
        pq.write_table(
            table, draft, compression="zstd", row_group_size=group_rows, write_page_checksum=True, **options
        )


def with_schema(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The columns that an earlier format lacked are null."""
    import pyarrow as pa

    held = set(table.column_names)
    columns = [table[one.name] if one.name in held else pa.nulls(len(table), one.type) for one in schema]
    return pa.table(columns, schema=schema)


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    """Damage that any read meets is named with the file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise FanstyleError(
            f"{path} cannot be read ({error}). Restore it from a copy, "
            "or delete it and repeat the command that wrote it."
        ) from error


def is_whole_parquet(path: Path) -> bool:
    """False for a file that is absent or cut short."""
    try:
        with path.open("rb") as file:
            file.seek(-_SMALLEST_PARQUET, os.SEEK_END)
            return file.read().endswith(b"PAR1")
    except OSError:
        return False


def is_readable_parquet(path: Path) -> bool:
    """Whether every page passes its checksum."""
    try:
        read_parquet(path)
    except (FanstyleError, ValueError):
        return False
    return True


def read_parquet(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with open_parquet(path) as file:
        return file.read(columns, use_threads=False)  # the work is divided among processes


def read_rows(path: Path, columns: Sequence[str] | None = None) -> list[Row]:
    rows: list[Row] = read_parquet(path, columns).to_pylist()
    return rows
