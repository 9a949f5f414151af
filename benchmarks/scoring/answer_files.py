"""Reads a file of predictions that were made elsewhere: CSV, JSON Lines, a JSON array or Parquet."""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from math import isnan
from pathlib import Path
from typing import IO, Any, cast

from fanstyle.core.decoding import decode_lines, decode_start
from fanstyle.core.delimited import (
    HEADER_WITHIN_LINES,
    BadRecord,
    Field,
    find_header,
    match_columns,
    plain_name,
    read_delimited,
)
from fanstyle.core.errors import BadInputError, FanstyleError
from fanstyle.core.storage.files import Row

_FIELDS = (
    *(Field(name, required=False) for name in ("experiment", "instance", "train_chunks", "story", "chunk")),
    *(Field(name, required=False) for name in ("pair", "id", "value", "scores", "same")),
    Field("test", ("test", "split"), required=False),
    Field("predicted", ("predicted", "prediction", "predicted_author"), required=False),
)


@dataclass(frozen=True)
class Answer:
    path: Path
    place: str  # such as `line 3`
    cells: Row  # by column, without the empty ones

    def refusal(self, cause: str) -> FanstyleError:
        return FanstyleError(f"{self.path}, {self.place}: {cause}")

    def cell(self, column: str) -> Any:
        if column not in self.cells:
            raise self.refusal(f"it has no {column!r}.")
        return self.cells[column]

    def text(self, column: str) -> str:
        return plain_name(str(self.cell(column)))

    def whole(self, column: str) -> int:
        if not (number := self.number(column, self.cell(column))).is_integer():
            raise self.refusal(f"its {column} is {number}, and must be a whole number.")
        return int(number)

    def number(self, what: str, cell: object) -> float:
        """A spreadsheet may have written a decimal comma."""
        try:
            number = float(cell.replace(",", ".").replace("−", "-") if isinstance(cell, str) else cell)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            number = float("nan")
        if isnan(number):
            raise self.refusal(f"its {what} is {str(cell)[:40]!r}, which is no number.")
        return number

    @property
    def value(self) -> float:
        """The answer for a pair. PAN's evaluator also takes it as a list of one."""
        cell = self.cell("value")
        value = self.number("value", cell[0] if isinstance(cell, list) and len(cell) == 1 else cell)
        if not 0 <= value <= 1:
            raise self.refusal(f"its value is {value}, and must lie between 0 and 1.")
        return value


def read_answers(path: Path) -> Iterator[Answer]:
    if not path.is_file():
        raise FanstyleError(f"There is no file {path}.")
    count = 0
    try:
        with cast(IO[bytes], gzip.open(path)) if path.suffix == ".gz" else path.open("rb") as stream:
            for place, row in _rows(stream, path):
                if not isinstance(row, dict):
                    raise BadInputError(f"{place} is no JSON object")
                cells = zip(_columns(tuple(row)), row.values(), strict=True)
                count += 1
                yield Answer(path, place, {name: cell for name, cell in cells if not is_empty(cell)})
    except (BadInputError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FanstyleError(f"{path} cannot be read: {error}.") from None
    if not count:
        raise FanstyleError(f"{path} has no rows.")


def is_empty(cell: object) -> bool:
    """As CSV, pandas and R leave a cell that has no value."""
    if isinstance(cell, str):
        return cell.strip() in ("", "NA")
    return cell is None or (isinstance(cell, float) and isnan(cell))


@lru_cache(16)
def _columns(names: Sequence[str]) -> list[str]:
    known = {at: name for name, at in match_columns(names, _FIELDS).items()}
    return [known.get(at, plain_name(name)) for at, name in enumerate(names)]


def _rows(stream: IO[bytes], path: Path) -> Iterator[tuple[str, object]]:
    start = stream.read(4096)
    stream.seek(0)
    if start.startswith(b"PAR1"):
        return _parquet_rows(stream)
    is_json = path.suffix in (".json", ".jsonl") or decode_start(start).lstrip().startswith(("{", "["))
    return _json_rows(stream) if is_json else _csv_rows(stream)


def _parquet_rows(stream: IO[bytes]) -> Iterator[tuple[str, object]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        rows = (row for batch in pq.ParquetFile(stream).iter_batches(1000) for row in batch.to_pylist())
        yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise BadInputError(f"it is damaged ({error})") from None


def _json_rows(stream: IO[bytes]) -> Iterator[tuple[str, object]]:
    lines = ((number, line) for number, line in enumerate(decode_lines(stream), 1) if line.strip())
    for number, line in lines:
        if line.lstrip().startswith("["):
            rows = _parsed("".join(chain([line], (rest for _, rest in lines))), "its array")
            yield from ((f"row {at}", row) for at, row in enumerate(rows, 1))
        else:
            yield f"line {number}", _parsed(line, f"line {number}")


def _parsed(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{place} is not valid JSON ({getattr(error, 'msg', error)})") from None


def _csv_rows(stream: IO[bytes]) -> Iterator[tuple[str, object]]:
    """With all of its columns, since those of the scores are named after the candidates."""
    naming = Field("row", ("story", "pair", "id"))
    header = find_header(list(islice(decode_lines(stream), HEADER_WITHIN_LINES)), [naming, *_FIELDS])
    stream.seek(0)
    for record in read_delimited(stream, [Field(name) for name in header.names if name.strip()]):
        if isinstance(record, BadRecord):
            raise BadInputError(f"line {record.line}: {record.cause}")
        yield f"line {record.line}", record.cells
