"""A plan: the stories to fetch, as a CSV file that `plan` writes, a user may edit, and `crawl` reads."""

import re
from collections.abc import Sequence
from pathlib import Path

from fanstyle.core.decoding import decode_start
from fanstyle.core.delimited import Field, read_small_table
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, replacing
from fanstyle.core.storage.versions import FORMAT_VERSION, check_format

_FIELDS = (
    Field("story_id", ("story_id", "id")),
    Field("chapters", required=False),
    Field("site", required=False),
    Field("format_version", required=False),
)
_HEADER = [field.name for field in _FIELDS]
_PRACTICE = "practice"
_COUNT = re.compile("[0-9]{1,9}")


def may_replace(path: Path) -> bool:
    """Only a plan or an empty file may go. A table with other columns is the user's own."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        start = file.read(1000)
    return not start or re.findall(r"\w+", decode_start(start).partition("\n")[0]) == _HEADER


def write_plan(path: Path, stories: Sequence[Row], *, is_practice: bool) -> None:
    site = _PRACTICE if is_practice else "fanfiction.net"
    rows = [f"{story['story_id']},{story['requests']},{site},{FORMAT_VERSION}" for story in stories]
    with replacing(path) as draft:
        draft.write_text("\n".join([",".join(_HEADER), *rows, ""]), encoding="ascii")


def read_plan(path: Path) -> tuple[dict[str, int], bool]:
    """Each story's chapters, or 0; and whether the ids are the practice site's and not the real one's."""
    ids, is_practice = {}, False
    for line, cells in read_small_table(path, _FIELDS):
        if _COUNT.fullmatch(version := cells.get("format_version", "")):
            check_format({"format_version": int(version)}, path)
        number = re.fullmatch(r"([0-9]{1,12})(?:[.,]0{1,2})?", cells["story_id"])
        if not number:
            raise FanstyleError(f"{path}, line {line}: {cells['story_id']!r} is no story's number.")
        chapters = cells.get("chapters", "")
        ids[str(int(number[1]))] = int(chapters) if _COUNT.fullmatch(chapters) else 0
        is_practice |= cells.get("site", "").lower() == _PRACTICE
    if not ids:
        raise FanstyleError(f"{path} names no story, so there is nothing to fetch.")
    return ids, is_practice
