"""CSV and TSV files, as people and spreadsheets save them.

The header and the delimiter are found by hand: of ten messy tables this reads 10, DuckDB 6 and
`csv.Sniffer` 3.
"""

import csv
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import chain, islice
from pathlib import Path
from typing import IO

from fanstyle.core.decoding import MAX_LINE_CHARACTERS, decode_lines
from fanstyle.core.errors import BadInputError, FanstyleError

HEADER_WITHIN_LINES = 50

_DELIMITERS = ",;\t|"
_LONGEST_HEADER = 20_000
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f]")  # those at which no line breaks


@dataclass(frozen=True)
class Field:
    name: str
    columns: tuple[str, ...] = ()  # the names that it may have in a header, best first; by default its own
    required: bool = True


@dataclass(frozen=True)
class Record:
    line: int  # where the row starts, from 1
    cells: dict[str, str]  # by field, for the fields that the table has; unstripped, and perhaps empty


@dataclass(frozen=True)
class BadRecord:
    line: int
    cause: str


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    positions: dict[str, int]
    is_padded: bool  # a space follows each delimiter


class MissingColumnError(BadInputError):
    """The table lacks the column of a required field."""


def plain_name(cell: str) -> str:
    """The one spelling of a name in any table: composed, trimmed, and with a no-break space as a space."""
    if not cell.isascii():
        cell = _ODD_SPACE.sub(" ", unicodedata.normalize("NFC", cell)).replace("\u200b", "")
    return cell.strip()


def has_columns(names: Sequence[str], fields: Sequence[Field]) -> bool:
    positions = _positions(names, fields)
    return bool(positions) and all(field.name in positions for field in fields if field.required)


def mentions_columns(text: str, fields: Sequence[Field]) -> bool:
    """A quick way to rule out a header anywhere in the text."""
    folded = _folded(text)
    required = (field.columns or [field.name] for field in fields if field.required)
    return all(any(_key(column) in folded for column in columns) for columns in required)


def match_columns(names: Sequence[str], fields: Sequence[Field]) -> dict[str, int]:
    """Each field's position among the names of a table of any format. Case, spaces and `_` do not count."""
    positions = _positions(names, fields)
    if any(field.required and field.name not in positions for field in fields):
        raise _lack(names, fields)
    keys = list(map(_key, names))
    for position in positions.values():
        if keys.count(keys[position]) > 1:
            raise BadInputError(f"it has two columns named {names[position].strip()!r}; rename one")
    return positions


def find_header(lines: Sequence[str], fields: Sequence[Field]) -> Header:
    """The first line that names the required fields. Titles and notes may stand above it."""
    delimiters = _DELIMITERS
    nearest: list[str] = []
    too_wide = None
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], 1):
        if stated := _SEP_LINE.fullmatch(line):
            delimiters = stated[1]
        elif len(line) <= _LONGEST_HEADER:
            splits = {delimiter: _split(line, delimiter) for delimiter in delimiters}
            delimiter = max(splits, key=lambda one: (len(_positions(splits[one], fields)), len(splits[one])))
            names = splits[delimiter]
            if has_columns(names, fields):
                is_padded = line.count(delimiter + " ") == line.count(delimiter) > 0
                return Header(number, delimiter, names, match_columns(names, fields), is_padded)
            if _likeness(names, fields) > _likeness(nearest, fields):
                nearest = names
        elif not too_wide and (columns := max(map(line.count, delimiters)) + 1) > len(line) / 50:
            too_wide = f"its line {number} has {columns:,} columns in {len(line):,} characters"
    if too_wide and not _positions(nearest, fields):
        raise BadInputError(
            f"{too_wide}, and the limit for a header is {_LONGEST_HEADER:,} characters; "
            "save only the columns that are needed"
        )
    raise _lack(nearest, fields)


def find_header_row(
    rows: Sequence[list[str]], fields_for: Callable[[Sequence[str]], Sequence[Field]]
) -> tuple[int, dict[str, int]]:
    """The same for rows that are split already: the header's number from 1, and each field's position."""
    for number, names in enumerate(rows, 1):
        if has_columns(names, fields := fields_for(names)):
            return number, match_columns(names, fields)
    fields = fields_for(())
    raise _lack(max(rows, key=lambda names: _likeness(names, fields), default=[]), fields)


def read_delimited(stream: IO[bytes], fields: Sequence[Field]) -> Iterator[Record | BadRecord]:
    """The rows below the header, without the empty ones. The stream must be seekable.

    A row that cannot be split is a `BadRecord`, and reading goes on. A file that cannot be read
    at all raises `BadInputError`, whose message is the cause without the file's name.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    if stream.read(4) == b"PK\x03\x04":
        raise BadInputError("it is a workbook or a zip; save the sheet as CSV")
    stream.seek(0)
    lines = decode_lines(stream)
    top = list(islice(lines, HEADER_WITHIN_LINES))
    header = find_header(top, fields)
    source = _Lines(chain(top[header.line :], lines), header.line)
    # A delimiter that ends the header opens no column.
    width = max(place for place, name in enumerate(header.names, 1) if name.strip())
    lost_lines: list[int] | None = None  # after a broken quote, the lines of its cell look like rows
    for cells in _rows(source, header):
        if lost_lines is not None and _is_prose(cells or source.row[0].split(header.delimiter), header):
            lost_lines += [source.start] * bool(source.row[0].strip())
            continue
        if lost_lines:
            yield _lost(lost_lines)
        lost_lines = None
        if cells is None:
            lost_lines = [source.start]
        elif not any(map(str.strip, cells)) or cells == header.names:
            continue
        elif any(map(str.strip, cells[width:])):
            cause = f"it has {len(cells)} cells under {width} columns"
            yield BadRecord(
                source.start, f"{cause}; put quotes around a cell that holds {header.delimiter!r}"
            )
        else:
            cells += [""] * (width - len(cells))
            yield Record(source.start, {name: cells[place] for name, place in header.positions.items()})
    if lost_lines:
        yield _lost(lost_lines)


def read_small_table(path: Path, fields: Sequence[Field]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by field, spelt as the names of a corpus are."""
    if not path.is_file():
        raise FanstyleError(f"There is no file {path}.")
    try:
        with path.open("rb") as file:
            records = list(read_delimited(file, fields))
    except BadInputError as error:
        raise FanstyleError(f"{path} cannot be read: {error}.") from None
    for record in records:
        if isinstance(record, BadRecord):
            raise FanstyleError(f"{path}, line {record.line}: {record.cause}.")
        cells = {name: plain_name(cell) for name, cell in record.cells.items()}
        if empty := [field.name for field in fields if field.required and not cells[field.name]]:
            raise FanstyleError(f"{path}, line {record.line}: its {empty[0]} is empty.")
        yield record.line, cells


def shipped_rows(package: str, name: str) -> list[list[str]]:
    """The cells below the header of a TSV file that comes with fanstyle."""
    return [line.split("\t") for line in (files(package) / name).read_text("utf-8").splitlines()[1:]]


def inert(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a title such as `=1+1`."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _lack(names: Sequence[str], fields: Sequence[Field]) -> MissingColumnError:
    positions = _positions(names, fields)
    if not names or not (missing := [one for one in fields if one.required and one.name not in positions]):
        return MissingColumnError("it has no header line")
    wanted = " and no column ".join(" or ".join(map(repr, one.columns or [one.name])) for one in missing)
    present = ", ".join(repr(name.strip()[:40]) for name in names[:30])
    return MissingColumnError(f"it has no column {wanted} (its columns are {present})")


def _lost(lines: list[int]) -> BadRecord:
    rest = f"; all up to line {lines[-1]} is left out" if len(lines) > 1 else ""
    return BadRecord(lines[0], f"a quote is not closed, or one inside a cell is not doubled{rest}")


class _Lines:
    """Numbers the lines, and can take back those that an unclosed quote has swallowed."""

    def __init__(self, lines: Iterator[str], last: int) -> None:
        self._lines = lines
        self._returned: deque[str] = deque()
        self.start = last + 1
        self.row: list[str] = []

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        self.row.append(self._returned.popleft() if self._returned else next(self._lines))
        return self.row[-1]

    def begin_row(self) -> None:
        self.start += len(self.row)
        self.row = []

    def keep_first_line_only(self) -> None:
        self._returned.extendleft(reversed(self.row[1:]))
        del self.row[1:]


def _rows(source: _Lines, header: Header) -> Iterator[list[str] | None]:
    """None stands for a line whose quotes make no sense."""
    reader = csv.reader(source, delimiter=header.delimiter, strict=True, skipinitialspace=header.is_padded)
    while True:
        source.begin_row()
        try:
            cells = next(reader)
            if _joins_whole_rows(source.row, header):
                raise csv.Error
            yield cells
        except StopIteration:
            return
        except csv.Error:
            source.keep_first_line_only()
            cells = source.row[0].removesuffix("\n").split("\t")
            # Many programs write TSV without any quoting, and a story may open with dialogue.
            is_unquoted = header.delimiter == "\t" and len(cells) == len(header.names)
            yield cells if is_unquoted and not any(cell.count('"') % 2 for cell in cells) else None


def _joins_whole_rows(lines: list[str], header: Header) -> bool:
    """In a TSV file without quoting, dialogue that one text opens and a later one closes."""
    tabs = len(header.names) - 1
    return (
        header.delimiter == "\t"
        and len(lines) > 1
        and tabs > 0
        and all(line.count("\t") == tabs for line in lines)
    )


def _is_prose(cells: list[str], header: Header) -> bool:
    if len(cells) <= max(header.positions.values()):
        return True
    return not header.is_padded and len(cells) > 1 and cells[1].startswith((" ", '" '))


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _likeness(names: list[str], fields: Sequence[Field]) -> tuple[int, bool, bool]:
    """How much a line looks like the header, for the message that says what it lacks."""
    filled = sum(bool(name.strip()) for name in names)
    return len(_positions(names, fields)), filled > 1, filled > 0


def _positions(names: Sequence[str], fields: Sequence[Field]) -> dict[str, int]:
    keys = list(map(_key, names))
    positions = {}
    for field in fields:
        if found := [key for key in map(_key, field.columns or [field.name]) if key in keys]:
            positions[field.name] = keys.index(found[0])
    return positions


def _folded(name: str) -> str:
    letters = "".join(unicodedata.normalize("NFC", name).split())
    return letters.replace("_", "").replace("-", "").replace("\u200b", "").casefold()


_key = lru_cache(1024)(_folded)
