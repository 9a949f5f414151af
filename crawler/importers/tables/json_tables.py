"""JSON Lines, with an object on each line, and JSON arrays of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import IO

from fanstyle.core.decoding import MAX_LINE_CHARACTERS, decode_blocks, decode_lines
from fanstyle.core.delimited import MissingColumnError, match_columns
from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers.inputs import Finds, InputFile
from fanstyle.crawler.importers.rows import TableRow, stories_in
from fanstyle.crawler.importers.tables.columns import fields_in

_OBJECT = re.compile(r'\s*(?P<array>\[\s*)?\{\s*"[^"\n]*"\s*:')
_NOT_ON_ONE_LINE = re.compile(r"\s*\{ *\n")
_TRIAL_ROWS = 1000  # if none of them is good, the file is no table

_MAX_DEPTH = 100
_MAX_VALUES = 1_000_000  # in one item
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# Python writes both, and JSON allows neither: NaN for an empty cell, and half of a character.
_NAN = re.compile(r'(?<=[^\\]":)\s*NaN(?=\s*[,}])')
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f]\w\w)", re.IGNORECASE)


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


def items(stream: IO[bytes]) -> Iterator[object]:
    """ijson's own `items` knows no limit, and takes memory by the square of the depth."""
    import ijson

    events = ijson.sendable_list()
    parser, item = ijson.basic_parse_coro(events), ijson.ObjectBuilder()
    depth = done = characters = values = 0
    fault = None
    for block in _strict_blocks(stream):
        try:
            parser.send(block.encode())
        except (ijson.JSONError, ValueError, ArithmeticError, SystemError) as error:
            fault = error.args[0] if error.args else ""
        for event, value in events:
            step = _STEPS.get(event, 0)
            depth += step
            if depth > _MAX_DEPTH or values > _MAX_VALUES:
                raise BadInputError(
                    f"its item {done + 1} is nested more than {_MAX_DEPTH} deep or holds more than "
                    f"{_MAX_VALUES:,} values, which are the limits"
                )
            if depth and depth != step:  # not the brackets of the array itself
                item.event(event, value)
                values += 1
                if depth == 1:
                    yield item.value
                    item, done, characters, values = ijson.ObjectBuilder(), done + 1, 0, 0
        events.clear()
        if fault is not None:
            message = fault.decode(errors="replace") if isinstance(fault, bytes) else str(fault)
            cause = message.partition("\n")[0]
            raise BadInputError(f"it is not valid JSON from its item {done + 1} on ({cause.rstrip('.')})")
        if (characters := characters + len(block)) > MAX_LINE_CHARACTERS:
            raise BadInputError(
                f"its item {done + 1} has more than {MAX_LINE_CHARACTERS:,} characters, which is the limit"
            )
    if depth:
        raise BadInputError(f"it is cut short, in its item {done + 1}")


def _strict_blocks(stream: IO[bytes]) -> Iterator[str]:
    """Each ends with a comma where it can, so that what has to be mended lies within one."""
    rest = ""
    for block in decode_blocks(stream):
        text = rest + block
        end = len(text) if len(text) > MAX_LINE_CHARACTERS else text.rfind(",") + 1
        rest = text[end:]
        if end:
            yield _strict(text[:end])
    yield _strict(rest.removesuffix("\x1a")) + " "


def _strict(text: str) -> str:
    if "NaN" in text:
        text = _NAN.sub("null", text)
    if "\\ud" in text or "\\uD" in text:
        text = _ESCAPE.sub(lambda found: "\ufffd" if found["half"] else found[0], text)
    return text
