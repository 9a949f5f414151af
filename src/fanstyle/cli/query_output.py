"""The result of a query as a table, CSV or JSON, a batch at a time."""

from __future__ import annotations

import csv
import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING

from fanstyle.cli.output import print_table
from fanstyle.core.delimited import inert

if TYPE_CHECKING:
    import pyarrow as pa

_TABLE_ROWS = 1000


def print_as_table(batches: pa.RecordBatchReader) -> None:
    rows = list(islice(_rows(batches), _TABLE_ROWS + 1))
    print_table(batches.schema.names, rows[:_TABLE_ROWS], exact=True)
    if len(rows) > _TABLE_ROWS:
        print(
            f"Only the first {_TABLE_ROWS:,} rows are shown. --format csv or json gives all.", file=sys.stderr
        )


def print_as_csv(batches: pa.RecordBatchReader) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, batches.schema.names))
    writer.writerows(map(_csv_cell, row) for row in _rows(batches))


def print_as_json(batches: pa.RecordBatchReader) -> None:
    names: list[str] = []
    for name in batches.schema.names:  # a join may repeat a name, and an object cannot
        while name in names:
            name += "_"
        names.append(name)
    separator = "["
    for row in _rows(batches):
        print(separator, json.dumps(dict(zip(names, row, strict=True)), default=str), sep="\n", end="")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def _rows(batches: pa.RecordBatchReader) -> Iterator[tuple[object, ...]]:
    for batch in batches:
        yield from zip(*(map(_plain, column.to_pylist()) for column in batch.columns), strict=True)


def _plain(value: object) -> object:
    """DuckDB's sums are decimals, and JSON has neither those nor NaN."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return value


def _csv_cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return inert(value)
