"""Opens the files below the paths that the user named, for `import` and `attribute` alike."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from fanstyle.core.errors import BadInputError, Skipped
from fanstyle.crawler.importers.corpora.labelling import FileTree, labelled_files
from fanstyle.crawler.importers.corpora.layouts import chosen_layout
from fanstyle.crawler.importers.formats import read_file
from fanstyle.crawler.importers.inputs import Allowance, Finds, InputFile, Member, Purpose
from fanstyle.crawler.importers.paths.discovery import DiskFile, files_under, is_litter, shown
from fanstyle.crawler.importers.rows import table_fields


class NamedPaths:
    def __init__(
        self,
        paths: Sequence[Path],
        columns: Mapping[str, str],
        layout: str | None = None,
        purpose: Purpose = "corpus",
    ) -> None:
        table_fields(columns)  # refuses an unknown field, whether or not a table comes
        self._paths = list(dict.fromkeys(paths))
        self._columns, self._layout, self._purpose = columns, chosen_layout(layout), purpose

    def size(self) -> int:
        files = (file for path in self._paths for file in files_under(path))
        return sum(file.size for file in files if isinstance(file, DiskFile))

    def finds(self, advance: Callable[[int], object] = int, *, postpone: bool = False) -> Finds:
        """`advance` is told of the bytes that have been read."""
        trees = [FileTree(partial(self._members, path), is_lone_file=_is_file(path)) for path in self._paths]
        for file in labelled_files(trees, self._layout, self._purpose):
            if not isinstance(file, InputFile):
                yield file
                continue
            done = 0
            for found in read_file(file, postpone=postpone):
                yield found
                if (step := file.stream.tell() - done) > 0:
                    advance(step)
                    done += step
            advance(max(0, (file.size or 0) - done))

    def _members(self, path: Path) -> Iterator[Member | Skipped]:
        is_empty = True
        for file in files_under(path):
            is_empty = False
            yield file if isinstance(file, Skipped) else self._member(file)
        if is_empty:
            yield Skipped(shown(str(path)), "it holds no files to import")

    def _member(self, file: DiskFile) -> Member:
        path = tuple(shown(os.path.abspath(file.path)).split(os.sep))  # noqa: PTH100, PTH206
        return Member(path, file.names, file.place, partial(self._open, file))

    @contextmanager
    def _open(self, file: DiskFile) -> Iterator[InputFile]:
        with _opened(file.path) as stream:
            yield InputFile(
                file.place,
                file.names,
                stream,
                file.size,
                self._columns,
                Allowance(file.size),
                layout=self._layout,
                purpose=self._purpose,
                neighbours=partial(self._neighbours, file.path),
            )

    def _neighbours(self, path: Path) -> list[Iterator[Member]]:
        named = (one for other in self._paths for one in self._lone_file(other))
        return [named, self._beside(path)] if path in self._paths else [self._beside(path), named]

    def _beside(self, path: Path) -> Iterator[Member]:
        entries = []
        with suppress(OSError):
            entries = sorted(entry for entry in path.parent.iterdir() if not is_litter(entry.name))
        for entry in entries:
            for member in self._lone_file(entry):
                yield replace(member, is_wanted=path not in self._paths or entry in self._paths)

    def _lone_file(self, path: Path) -> Iterator[Member]:
        if _is_file(path):
            yield from (self._member(file) for file in files_under(path) if isinstance(file, DiskFile))


def _opened(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise BadInputError(f"it cannot be opened ({error.strerror})") from None


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises where permission is lacking)
