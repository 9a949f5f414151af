"""The shards that a workspace must have, with their checksums, so that it is never read as a smaller one.

A shard is recorded after it is written. One without a checksum is therefore no damage: it is read through
instead, which tests Parquet's own checksums. DuckDB never tests those.
"""

import json
import logging
import os
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, discard, naming_full_disk, open_private, replacing
from fanstyle.core.storage.parquet import is_readable_parquet, write_parquet
from fanstyle.core.storage.shards import (
    GROUP_ROWS,
    LISTING_SHARDS,
    STORY_SHARDS,
    clean_shards,
    raw_shards,
    shard_number,
    shard_path,
)
from fanstyle.core.storage.workspace import Workspace

Checksums = dict[str, str | None]  # by path in the workspace; None while a raw shard is being replaced

_ALWAYS_READ_BYTES = 32 << 20  # in a larger workspace, a file is read again only once it has been touched
_MOST_NAMED = 5

log = logging.getLogger(__name__)


class DamagedWorkspaceError(FanstyleError):
    """A shard is missing, or is not as it was written."""


def require_sound(workspace: Workspace) -> None:
    require_sound_raw(workspace)
    # A second look, since a writer may have replaced a shard during the first.
    if _damaged_clean(workspace) and (damaged := _damaged_clean(workspace)):
        raise DamagedWorkspaceError(
            f"{_described(damaged)} Run {workspace.command('clean')}, which makes clean shards again."
        )


def require_sound_raw(workspace: Workspace) -> None:
    if damaged_raw(workspace) and (damaged := damaged_raw(workspace)):
        raise DamagedWorkspaceError(
            f"{_described(damaged)} Restore from a copy of the workspace. If there is none, run "
            f"{workspace.command('repair')}, which gives up what is lost, and import or crawl that again."
        )


def damaged_raw(workspace: Workspace) -> list[Path]:
    """Missing shards too. A shard is known by its number, since its name changes with its content."""
    recorded = _recorded(workspace)
    expected = {
        _place(workspace.root / name): workspace.root / name for name in recorded if name.startswith("raw/")
    }
    for folder in clean_shards(workspace):  # all that format 1 knew of its raw shards
        shard = shard_path(workspace.raw / STORY_SHARDS, shard_number(folder), "*")
        expected.setdefault(_place(shard), shard)
    present = _raw_files(workspace)
    for shard in present:
        expected.pop(_place(shard), None)
    return sorted([*expected.values(), *_damaged(workspace, present, recorded, "raw")])


def discard_damaged_clean(workspace: Workspace) -> None:
    """So that `clean` makes them again."""
    damaged = {file.parent for file in _damaged_clean(workspace)}
    recorded = _recorded(workspace)
    for folder in sorted(damaged):
        log.warning("%s is missing or damaged, and is made again.", folder)
        discard(folder)
    gone = {name for name in recorded if name.startswith("clean/") and not (workspace.root / name).exists()}
    if gone:
        _rewrite(workspace, {name: recorded[name] for name in recorded if name not in gone})


def record_shards(workspace: Workspace) -> None:
    """Record the sound shards that have no checksum yet, and drop the clean ones that are outdated."""
    recorded, raw, clean = _recorded(workspace), _raw_files(workspace), _clean_files(workspace)
    places, folders = set(map(_place, raw)), {f"clean/{folder.name}" for folder in clean_shards(workspace)}
    current = {
        name: checksum
        for name, checksum in recorded.items()
        if name.rpartition("/")[0] in folders
        or (name.startswith("raw/") and _place(workspace.root / name) not in places)  # still to be named
    }
    for file in (*raw, *clean):
        name = _name(workspace, file)
        if checksum := recorded.get(name) or (is_readable_parquet(file) and _checksum(file)):
            current[name] = checksum
    if current != recorded:
        _rewrite(workspace, current)


def write_raw_shard(workspace: Workspace, kind: str, number: int, rows: Sequence[Row]) -> Path:
    shard = _named_after(workspace.raw / kind, number, rows)
    _write_rows(shard, rows)
    _append(workspace, shard, _checksum(shard))
    return shard


def replace_raw_shard(workspace: Workspace, shard: Path, rows: Sequence[Row]) -> Path:
    """Give a shard other rows, and so another name. At every moment it has either all old or all new ones."""
    is_listing = shard.parent.name == LISTING_SHARDS  # a crawl that is to go on knows these by name
    renamed = _named_after(shard.parent, shard_number(shard), rows)
    renamed = shard if is_listing and shard.exists() else renamed
    _append(workspace, shard, None)
    if shard.exists():
        _write_rows(shard, rows)  # in place first, so that no moment has two shards of one number
        shard.replace(renamed)
    else:
        _write_rows(renamed, rows)
    _append(workspace, renamed, _checksum(renamed))
    return renamed


def _named_after(folder: Path, number: int, rows: Sequence[Row]) -> Path:
    content = rows if folder.name == LISTING_SHARDS else [row["digest"] for row in rows]
    return shard_path(folder, number, digest(content))


def _write_rows(shard: Path, rows: Sequence[Row]) -> None:
    from fanstyle.core.storage.schemas import LISTINGS, RAW_STORIES

    if shard.parent.name == LISTING_SHARDS:
        write_parquet(shard, rows, LISTINGS)
    else:
        write_parquet(shard, rows, RAW_STORIES, GROUP_ROWS)


def _raw_files(workspace: Workspace) -> list[Path]:
    return [*raw_shards(workspace), *raw_shards(workspace, LISTING_SHARDS)]


def _clean_files(workspace: Workspace) -> list[Path]:
    from fanstyle.core.storage.schemas import CLEAN_TABLES

    return [
        file
        for folder in clean_shards(workspace)
        for file in sorted({*folder.glob("*.parquet"), *(folder / f"{one}.parquet" for one in CLEAN_TABLES)})
    ]


def _damaged_clean(workspace: Workspace) -> list[Path]:
    return _damaged(workspace, _clean_files(workspace), _recorded(workspace), "clean")


def _damaged(workspace: Workspace, files: Sequence[Path], recorded: Checksums, stage: str) -> list[Path]:
    states = {}
    for file in files:
        with suppress(FileNotFoundError):
            states[file] = file.stat()
    is_large = sum(state.st_size for state in states.values()) > _ALWAYS_READ_BYTES
    # Any reader may write this file. A stamp that is lost or torn only costs another reading.
    stamp_file = workspace.root / stage / ".verified"
    verified = set(stamp_file.read_bytes().split()) if is_large and stamp_file.exists() else set()
    sound = {}
    for file, state in states.items():
        checksum = recorded.get(_name(workspace, file))
        stamp = f"{state.st_ino}-{state.st_size}-{state.st_mtime_ns}-{state.st_ctime_ns}".encode()
        with suppress(FileNotFoundError):
            if stamp in verified or (_checksum(file) == checksum if checksum else is_readable_parquet(file)):
                sound[file] = stamp
    if is_large and not verified.issuperset(sound.values()):
        with suppress(OSError):
            stamp_file.write_bytes(b"\n".join(sound.values()))
    return [file for file in files if file not in sound]


def _described(damaged: Sequence[Path]) -> str:
    named = [f"{file} is {'damaged' if file.exists() else 'missing'}." for file in damaged[:_MOST_NAMED]]
    further = len(damaged) - _MOST_NAMED
    return " ".join(named) + (f" Further files that are missing or damaged: {further:,}." * (further > 0))


def _place(shard: Path) -> tuple[str, int]:
    return shard.parent.name, shard_number(shard)


def _name(workspace: Workspace, file: Path) -> str:
    return "/".join(file.parts[len(workspace.root.parts) :])


def _checksum(file: Path) -> str:
    content = file.read_bytes()
    return f"{len(content)}-{zlib.crc32(content):08x}"


def _recorded(workspace: Workspace) -> Checksums:
    """A later line overrules an earlier one. A line that a kill cut short records nothing."""
    recorded: Checksums = {}
    for line in workspace.inventory.read_bytes().splitlines() if workspace.inventory.exists() else ():
        with suppress(ValueError, TypeError, AttributeError):
            name, checksum = json.loads(line)
            if not name.startswith("raw/") or _place(Path(name)):
                recorded[name] = checksum
    return recorded


def _lines(entries: Iterable[tuple[str, str | None]]) -> bytes:
    return "".join(json.dumps(entry) + "\n" for entry in entries).encode()


def _ends_whole(inventory: Path) -> bool:
    with suppress(OSError), inventory.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
    return True


def _append(workspace: Workspace, shard: Path, checksum: str | None) -> None:
    """Appending keeps the cost of a commit the same, however many shards there are."""
    start = b"" if _ends_whole(workspace.inventory) else b"\n"
    with naming_full_disk(workspace.inventory), open_private(workspace.inventory, "ab") as file:
        file.write(start + _lines([(_name(workspace, shard), checksum)]))
        file.flush()
        os.fsync(file.fileno())


def _rewrite(workspace: Workspace, recorded: Checksums) -> None:
    with replacing(workspace.inventory) as draft, open_private(draft, "wb") as file:
        file.write(_lines(recorded.items()))
