"""Tells the tables that `report` wrote from the files that a user keeps beside them."""

import re
from pathlib import Path

from fanstyle.core.storage.files import discard

# A name alone could be the user's, and so could a copy of a table under another name.
_OPENINGS = {
    re.compile(r"(scores|comparisons)\.csv"): b"experiment,sampling,synthetic,",
    re.compile(r"[a-z0-9-]+-[0-9a-f]{8}\.tex"): rb"% Needs \usepackage{booktabs",
}


def is_report_table(path: Path) -> bool:
    return any(
        name.fullmatch(path.name) and path.is_file() and path.read_bytes().startswith(opening)
        for name, opening in _OPENINGS.items()
    )


def discard_tables(folder: Path) -> None:
    for path in filter(is_report_table, sorted(folder.glob("*"))):
        discard(path)
    if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
