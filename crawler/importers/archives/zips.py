"""Zip archives of any size, read member by member and never unpacked."""

import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZipInfo

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.importers.archives.zip_index import entries, open_entry
from fanstyle.crawler.importers.corpora.labelling import FileTree, labelled_files
from fanstyle.crawler.importers.inputs import OFFICE_DOCUMENT, Finds, InputFile, Member, check_member
from fanstyle.crawler.importers.paths.discovery import PAGE_SUFFIXES, is_litter, workspace_entries

Names = tuple[str, ...]


def recognises(file: InputFile) -> bool:
    return file.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def read(file: InputFile) -> Finds:
    with file.random_access() as stream:
        archive = _Archive(stream, file)
        yield from labelled_files([FileTree(archive.members, archive.has_one_top)], file.layout, file.purpose)


class _Archive:
    def __init__(self, stream: IO[bytes], file: InputFile) -> None:
        self._stream, self._file = stream, file
        self._own_name = PurePosixPath(file.names[-1]).stem
        tops, self._ignored = _survey(stream, file)
        self.has_one_top = len(tops) == 1

    def members(self) -> Iterator[Member]:
        for names, entry in _members(self._stream):
            if not any(names[:length] in self._ignored for length in range(1, len(names) + 1)):
                place = f"{self._file.place}, {'/'.join(names)}"
                yield Member((self._own_name, *names), names, place, partial(self._open, entry, names, place))

    @contextmanager
    def _open(self, entry: ZipInfo, names: Names, place: str) -> Iterator[InputFile]:
        check_member(entry.file_size, entry.compress_size)
        with open_entry(self._stream, entry) as content:
            yield replace(
                self._file,
                place=place,
                names=names,
                stream=content,
                size=entry.file_size,
                depth=self._file.depth + 1,
                neighbours=partial(self._neighbours, names),
            )

    def _neighbours(self, names: Names) -> list[Iterator[Member]]:
        return [(one for one in self.members() if one.names[:-1] == names[:-1]), self.members()]


def _survey(stream: IO[bytes], file: InputFile) -> tuple[set[str], set[Names]]:
    """Up to two of its top folders, and what to leave out. An archive that expands too far is refused."""
    tops: set[str] = set()
    page_parts: set[Names] = set()
    ignored: set[Names] = set()
    size = count = 0
    for names, entry in _members(stream):
        count += 1
        if len(tops) < 2 and len(names) > 1:
            tops.add(names[0])
        if names[0] == "[Content_Types].xml" or names == ("mimetype",):
            raise BadInputError(OFFICE_DOCUMENT)
        if names[-1] == "workspace.json":
            ignored |= {(*names[:-1], name) for name in workspace_entries()}
        page_parts |= {names[: at + 1] for at, name in enumerate(names[:-1]) if name.endswith("_files")}
        with suppress(BadInputError):  # that member is named when its turn comes
            check_member(entry.file_size, entry.compress_size)
            size += entry.file_size
    if not count:
        raise BadInputError("it holds no files to import")
    file.allowance.spend(size)
    if page_parts:
        with_pages = {
            names[:-1] for names, _ in _members(stream) if names[-1].lower().endswith(PAGE_SUFFIXES)
        }
        ignored |= {folder for folder in page_parts if folder[:-1] in with_pages}
    return tops, ignored


def _members(stream: IO[bytes]) -> Iterator[tuple[Names, ZipInfo]]:
    for entry in entries(stream):
        parts = unicodedata.normalize("NFC", entry.filename).split("/")
        names = tuple(name for name in parts if name not in ("", ".", ".."))
        is_file = names and parts[-1] and not stat.S_ISLNK(entry.external_attr >> 16)
        if is_file and not any(map(is_litter, names)):
            yield names, entry
