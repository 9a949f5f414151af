"""The items of a JSON array of any length, one at a time."""

import re
from collections.abc import Iterator
from typing import IO

from fanstyle.core.decoding import MAX_LINE_CHARACTERS, decode_blocks
from fanstyle.core.errors import BadInputError

_MAX_DEPTH = 100
_MAX_VALUES = 1_000_000  # in one item
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# Python writes both, and JSON allows neither: NaN for an empty cell, and half of a character.
_NAN = re.compile(r'(?<=[^\\]":)\s*NaN(?=\s*[,}])')
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f]\w\w)", re.IGNORECASE)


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
            cause = (fault.decode(errors="replace") if isinstance(fault, bytes) else str(fault)).split("\n")[
                0
            ]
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
