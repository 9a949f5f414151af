"""Changes to files and folders that no reader sees half done, and JSON stored in that way."""

from __future__ import annotations

import errno
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError

Row = dict[str, Any]

_NO_ROOM = {os.strerror(number): number for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)} | {
    "database or disk is full": errno.ENOSPC  # SQLite's words
}


class BusyError(FanstyleError):
    """Another command holds the lock."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`; the file or folder written there takes its place on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.partial")
    remove(draft)
    try:
        with naming_full_disk(path):
            yield draft
            for file in filter(Path.is_file, draft.rglob("*")) if draft.is_dir() else [draft]:
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
        if draft.is_dir():
            discard(path)
        draft.replace(path)
    finally:
        remove(draft)


@contextmanager
def naming_full_disk(place: Path | str) -> Iterator[None]:
    """Arrow, DuckDB and SQLite each report a full disk in their own way, and seldom say which."""
    try:
        yield
    except Exception as error:
        number = next((number for words, number in _NO_ROOM.items() if words in str(error)), None)
        if number is None or isinstance(error, FanstyleError) or getattr(error, "filename", None):
            raise
        raise OSError(number, os.strerror(number), str(place)) from error


@contextmanager
def sole_writer(path: Path, lock: Path | None = None) -> Iterator[None]:
    """The system holds the lock, so it ends with the process. By default it lies outside the user's place."""
    from filelock import FileLock, Timeout

    lock = lock or Path(tempfile.gettempdir(), f"fanstyle-{digest(os.path.realpath(path))}.lock")
    try:
        held = FileLock(lock, blocking=False).acquire()
    except Timeout:
        raise BusyError(
            f"Another fanstyle command is writing to {path}. Wait for it to end, then try again."
        ) from None
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise FanstyleError(
            f"{path} is read-only for you, and this command writes to it ({lock}: {error.strerror}). "
            "Get permission to write there, or work on a copy."
        ) from error
    with held:
        yield


def discard(path: Path) -> None:
    """Delete a file or folder so that no reader ever sees half of it."""
    if path.exists():
        hidden = path.with_name(f".{path.name}.discarded")
        remove(hidden)
        path.rename(hidden)
        remove(hidden)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def entries_named(folder: Path, name: re.Pattern[str]) -> list[Path]:
    return sorted(entry for entry in folder.glob("*") if name.fullmatch(entry.name))


def remove_empty_folders(folder: Path) -> None:
    """Those below it, and then itself."""
    for place, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            Path(place).rmdir()


def remove_drafts(folder: Path, *, is_deep: bool = True) -> None:
    """Delete what killed commands have left in a folder of a locked workspace, or anywhere below it."""
    for place, folders, files in os.walk(folder):
        for name in (*folders, *files):
            if name.startswith(".") and name.endswith((".partial", ".discarded")):
                remove(Path(place, name))
        if not is_deep:
            break


def open_private(path: Path, mode: str) -> IO[bytes]:
    """A file that this creates is its owner's alone from the first moment."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


def write_json(path: Path, content: Mapping[str, Any], *, private: bool = False) -> None:
    with replacing(path) as draft:
        draft.touch(0o600 if private else 0o666)
        draft.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Row:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise FanstyleError(f"{path} is damaged ({error}). Restore it from a copy.") from error
    if not isinstance(content, dict):
        raise FanstyleError(f"{path} is damaged (it holds no JSON object). Restore it from a copy.")
    return content
