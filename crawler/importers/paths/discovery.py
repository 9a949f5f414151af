"""Finds the files below the paths that the user named."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fanstyle.core.decoding import decode_name
from fanstyle.core.errors import Skipped
from fanstyle.core.storage.workspace import Workspace

_LITTER = frozenset({"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"})
# Not every name with a dot in front: `.hack_SIGN` is a fandom, and `...and then.txt` a story.
_HIDDEN = re.compile(
    r"(\.[_~#]|~\$|\.(DS_Store|Trash|Spotlight|Temporary|Apple)).*|\.[a-z][a-z0-9_.-]*|\..*\.(sw.|partial)"
)
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_MAX_DEPTH = 100


@dataclass(frozen=True, slots=True)
class DiskFile:
    path: Path
    names: tuple[str, ...]
    size: int

    @property
    def place(self) -> str:
        return shown(str(self.path))


def shown(name: str) -> str:
    """A file's name as text that can be stored, and is the same on macOS as elsewhere."""
    return name if name.isascii() else unicodedata.normalize("NFC", decode_name(os.fsencode(name)))


def is_litter(name: str) -> bool:
    """Whether a system or an editor left it there."""
    return bool(_HIDDEN.fullmatch(name)) or name.lower() in _LITTER


def workspace_entries() -> set[str]:
    """The names that fanstyle writes in a workspace, whose folder may also hold the user's files."""
    workspace = Workspace("any")
    paths = (entry for entry in vars(workspace).values() if isinstance(entry, Path))
    return {path.name for path in paths if path != workspace.root}


def files_under(path: Path) -> Iterator[DiskFile | Skipped]:
    """In the order of their names. Links are followed, except to folders that are visited anyway."""
    return _visit(path, (), ())


def _visit(path: Path, names: tuple[str, ...], above: tuple[Path, ...]) -> Iterator[DiskFile | Skipped]:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            yield DiskFile(path, names or (shown(path.name),), status.st_size)
            return
        if not stat.S_ISDIR(status.st_mode):
            yield Skipped(shown(str(path)), "it is a pipe or a device; save it as a file")
            return
        real = path.resolve()
        if above and path.is_symlink() and _is_visited_anyway(real, above):
            return
        entries = sorted(entry.name for entry in path.iterdir())
    except OSError as error:
        yield Skipped(shown(str(path)), f"it cannot be opened ({error.strerror})")
        return
    if len(names) > _MAX_DEPTH:
        yield Skipped(shown(str(path)), f"it lies more than {_MAX_DEPTH} folders deep, which is the limit")
    elif not (names and "workspace.json" in entries):
        for entry in _without_litter(entries):
            yield from _visit(path / entry, (*names, shown(entry)), (*above, real))


def _is_visited_anyway(target: Path, above: tuple[Path, ...]) -> bool:
    """A loop, or a second name for a folder, which would make two authors of one."""
    if any(folder.is_relative_to(target) for folder in above):
        return True
    return target.is_relative_to(above[0]) and not any(map(is_litter, target.relative_to(above[0]).parts))


def _without_litter(entries: list[str]) -> Iterator[str]:
    generated = workspace_entries() if "workspace.json" in entries else set()
    # A browser saves `Story.html` with a folder `Story_files`. Without a page, `x_files` is a domain.
    has_pages = any(entry.lower().endswith(PAGE_SUFFIXES) for entry in entries)
    for entry in entries:
        if not (is_litter(entry) or entry in generated or (has_pages and entry.endswith("_files"))):
            yield entry
