"""Numbers that serve as labels, which a spreadsheet may spell in its own way."""

import re

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)[.,]00?")  # as pandas writes a column that has an empty cell


def whole_number(text: str) -> str:
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(text)) else text
