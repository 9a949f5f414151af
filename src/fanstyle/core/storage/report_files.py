"""Tells the tables and figures that `report` wrote from the files that a user keeps beside them."""

import re
from collections.abc import Callable
from pathlib import Path

from fanstyle.core.storage.files import discard

FIGURE_MARK = "Drawn by fanstyle report"

_FIGURE = re.compile(r"[a-z0-9-]+-[0-9a-f]{8}\.(pdf|svg)")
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


def is_report_figure(path: Path) -> bool:
    return bool(_FIGURE.fullmatch(path.name)) and path.is_file() and FIGURE_MARK.encode() in path.read_bytes()


def discard_tables(folder: Path) -> None:
    _discard_own(folder, is_report_table)


def discard_figures(folder: Path) -> None:
    _discard_own(folder, is_report_figure)


def _discard_own(folder: Path, is_own: Callable[[Path], bool]) -> None:
    for path in filter(is_own, sorted(folder.glob("*"))):
        discard(path)
    if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
