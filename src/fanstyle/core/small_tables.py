"""Tables that steer a command. Unlike a corpus, they are of no use unless every row is right."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fanstyle.core.delimited import BadRecord, Field, plain_name, read_delimited
from fanstyle.core.errors import BadInputError, FanstyleError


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
