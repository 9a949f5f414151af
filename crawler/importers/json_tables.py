"""JSON Lines, with an object on each line, and JSON arrays of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from fanstyle.core.decoding import decode_lines
from fanstyle.core.delimited import MissingColumnError, match_columns
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers.inputs import Finds, InputFile
from fanstyle.crawler.importers.rows import TableRow, stories_in
from fanstyle.crawler.importers.tables.columns import fields_in
from fanstyle.crawler.importers.tables.json_arrays import items

_OBJECT = re.compile(r'\s*(?P<array>\[\s*)?\{\s*"[^"\n]*"\s*:')
_NOT_ON_ONE_LINE = re.compile(r"\s*\{ *\n")
_TRIAL_ROWS = 1000  # if none of them is good, the file is no table


def recognises(file: InputFile) -> bool:
    return bool(_OBJECT.match(file.opening)) or file.has_suffix(".jsonl", ".ndjson")


def read(file: InputFile) -> Finds:
    start = _OBJECT.match(file.opening)
    if start and start["array"]:
        values = ((f"item {number}", item) for number, item in enumerate(items(file.stream), 1))
    elif start and _NOT_ON_ONE_LINE.match(file.opening):
        raise BadInputError("it is one JSON object; save an array of objects, or an object on each line")
    else:
        lines = enumerate(decode_lines(file.stream), 1)
        values = ((f"line {number}", _parse(line)) for number, line in lines if not line.isspace())
    return stories_in(_rows(values, file), file.purpose)


def _rows(values: Iterable[tuple[str, object]], file: InputFile) -> Iterator[TableRow | Skipped]:
    @lru_cache(64)
    def positions(names: tuple[str, ...]) -> dict[str, int] | BadInputError:
        try:
            return match_columns(names, fields_in(file, names))
        except BadInputError as error:
            return error

    def row_of(place: str, value: object) -> TableRow | BadInputError:
        if not isinstance(value, dict):
            return value if isinstance(value, BadInputError) else BadInputError("it is no JSON object")
        if not isinstance(found := positions(tuple(value)), dict):
            return found
        cells = list(value.values())
        return TableRow(place, {field: cells[at] for field, at in found.items()})

    held: list[Skipped] = []  # until a good row shows that it is a table
    lack: MissingColumnError | None = None
    is_table = False
    for within, value in values:
        place = f"{file.place}, {within}"
        if isinstance(row := row_of(place, value), TableRow):
            is_table = True
            yield from held
            yield row
            held.clear()
        elif is_table:
            yield Skipped(place, str(row))
        else:
            held.append(Skipped(place, str(row)))
            lack = lack or (row if isinstance(row, MissingColumnError) else None)
            if len(held) >= _TRIAL_ROWS:
                raise lack or BadInputError(f"none of its first {_TRIAL_ROWS:,} rows is a JSON object")
    if lack and not is_table:
        raise lack
    yield from held


def _parse(line: str) -> object:
    """Its value, or the error that says why it has none."""
    try:
        return json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        return BadInputError(f"it is not valid JSON ({error.msg}: character {error.pos + 1})")
    except (ValueError, RecursionError):
        return BadInputError("its JSON is nested too deeply, or holds too long a number")
