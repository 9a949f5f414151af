"""The shards that a workspace must have, with their checksums, so that it is never read as a smaller one.

A shard is recorded after it is written. One without a checksum is therefore no damage: it is read through
instead, which tests Parquet's own checksums. DuckDB never tests those.
"""

import json
import logging
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import discard, naming_full_disk, open_private, replacing
from fanstyle.core.storage.parquet import is_readable_parquet
from fanstyle.core.storage.shards import (
    LISTING_SHARDS,
    STORY_SHARDS,
    ShardName,
    clean_names,
    holder,
    outermost,
    raw_names,
    shard_number,
)
from fanstyle.core.storage.workspace import Workspace

# Files go by their paths in the workspace, as plain strings: there may be a hundred thousand.
Checksums = dict[str, str]

_KINDS = STORY_SHARDS, LISTING_SHARDS
_CLEAN_TABLES = "stories", "chapters", "removals", "dropped", "flags", "fingerprints"
_LINE = re.compile(r'^\["([^"\n]+)", (?:"([^"\n]+)"|null)\]', re.MULTILINE)  # far faster than parsing each
_UNKNOWN_CONTENT = "0" * 16
_ALWAYS_READ_BYTES = 32 << 20  # in a larger workspace, a file is read again only once it has been touched
_MOST_NAMED = 5

log = logging.getLogger(__name__)


class DamagedWorkspaceError(FanstyleError):
    """A shard is missing, or is not as it was written."""


def require_sound(workspace: Workspace) -> None:
    require_sound_raw(workspace)
    if damaged := _damaged_clean(workspace):
        raise DamagedWorkspaceError(
            f"{_described(damaged)} Run {workspace.command('clean')}, which makes clean shards again."
        )


def require_sound_raw(workspace: Workspace) -> None:
    if damaged := damaged_raw(workspace):
        raise DamagedWorkspaceError(
            f"{_described(damaged)} Restore from a copy of the workspace. If there is none, or it has other "
            f"shards in that place, run {workspace.command('repair')}, which takes in the shards that you "
            "restored and gives up what is lost."
        )


def damaged_raw(workspace: Workspace) -> list[Path]:
    """Missing shards too."""
    recorded, present = _recorded(workspace), _raw_files(workspace)
    missing = [workspace.root / name for name in _missing_raw(workspace, recorded, present)]
    return sorted([*missing, *_damaged(workspace, present, recorded, "raw")])


def discard_damaged_clean(workspace: Workspace) -> None:
    """So that `clean` makes them again."""
    damaged = {file.parent for file in _damaged_clean(workspace)}
    for folder in sorted(damaged):
        log.warning("%s is missing or damaged, and is made again.", folder)
        discard(folder)
    if gone := {f"clean/{folder.name}" for folder in damaged}:
        recorded = _recorded(workspace)
        _rewrite(
            workspace, {name: recorded[name] for name in recorded if name.rpartition("/")[0] not in gone}
        )


def record_shards(workspace: Workspace, written: Mapping[str, str] | None = None) -> None:
    """Record the sound shards that have no checksum yet, and drop those that are no longer current.

    `written` has the checksums of files that were made just now.
    """
    recorded, raw = _recorded(workspace), _raw_files(workspace)
    known = recorded | dict(written or {})
    current = {name: known[name] for name in _missing_raw(workspace, recorded, raw) if name in known}
    for name in (*raw, *_clean_files(workspace)):
        if found := known.get(name) or (
            is_readable_parquet(workspace.root / name) and checksum(workspace.root / name)
        ):
            current[name] = found
    if current != recorded:
        _rewrite(workspace, current)


def record_raw_shard(workspace: Workspace, shard: Path) -> None:
    """Appending keeps the cost of a commit the same, however many shards there are."""
    start = b"" if _ends_whole(workspace.inventory) else b"\n"
    with naming_full_disk(workspace.inventory), open_private(workspace.inventory, "ab") as file:
        file.write(start + _lines([(f"raw/{shard.parent.name}/{shard.name}", checksum(shard))]))
        file.flush()
        os.fsync(file.fileno())


def checksum(file: Path) -> str:
    content = file.read_bytes()
    return f"{len(content)}-{zlib.crc32(content):08x}"


def _raw_files(workspace: Workspace) -> list[str]:
    return [f"raw/{kind}/{name}" for kind in _KINDS for name in raw_names(workspace, kind)]


def _clean_files(workspace: Workspace) -> list[str]:
    return [f"clean/{name}/{table}.parquet" for name in clean_names(workspace) for table in _CLEAN_TABLES]


def _missing_raw(workspace: Workspace, recorded: Checksums, present: Sequence[str]) -> list[str]:
    """The shards that were written, and whose place no other has taken."""
    expected: dict[str, set[ShardName]] = {kind: set() for kind in _KINDS}
    for file in recorded.keys() - present:
        with suppress(ValueError, KeyError):
            _, kind, name = file.split("/")
            expected[kind].add(ShardName.of(name))
    missing = []
    for kind, names in expected.items():
        current = raw_names(workspace, kind)
        if kind == STORY_SHARDS:  # the clean shards are all that format 1 knew of its raw ones
            cleaned = set(map(shard_number, clean_names(workspace))) - {name.number for name in names}
            names.update(ShardName(number, 0, number, _UNKNOWN_CONTENT) for number in cleaned)
        lost = [
            one for one in names if not (held := holder(one.number, current)) or held.version < one.version
        ]
        missing += [f"raw/{kind}/{name}" for name in outermost(lost)]
    return missing


def _damaged_clean(workspace: Workspace) -> list[Path]:
    return _damaged(workspace, _clean_files(workspace), _recorded(workspace), "clean")


def _damaged(workspace: Workspace, files: Sequence[str], recorded: Checksums, stage: str) -> list[Path]:
    root, stamps, size = workspace.root, {}, 0
    for file in files:
        try:
            state = os.stat(f"{root}/{file}")  # noqa: PTH116 - a Path would cost more than the call
        except FileNotFoundError:
            continue
        stamps[file] = f"{state.st_ino}-{state.st_size}-{state.st_mtime_ns}-{state.st_ctime_ns}"
        size += state.st_size
    is_large = size > _ALWAYS_READ_BYTES
    # Any reader may write this file. A stamp that is lost or torn only costs another reading.
    stamp_file = root / stage / ".verified"
    verified = set(stamp_file.read_text("latin-1").split()) if is_large and stamp_file.exists() else set()
    sound = {
        file: stamp
        for file, stamp in stamps.items()
        if stamp in verified or _is_as_written(root / file, recorded.get(file))
    }
    if is_large and not verified.issuperset(sound.values()):
        with suppress(OSError):
            stamp_file.write_text("\n".join(sound.values()), "latin-1")
    return [root / file for file in files if file not in sound]


def _is_as_written(file: Path, recorded: str | None) -> bool:
    return checksum(file) == recorded if recorded else is_readable_parquet(file)


def _described(damaged: Sequence[Path]) -> str:
    named = [
        f"{str(file).replace(_UNKNOWN_CONTENT, '*')} is {'damaged' if file.exists() else 'missing'}."
        for file in damaged[:_MOST_NAMED]
    ]
    further = len(damaged) - _MOST_NAMED
    return " ".join(named) + (f" Further files that are missing or damaged: {further:,}." * (further > 0))


def _recorded(workspace: Workspace) -> Checksums:
    """A later line overrules an earlier one. A line that a kill cut short records nothing."""
    return dict(_LINE.findall(workspace.inventory_text()))


def _lines(entries: Iterable[tuple[str, str]]) -> bytes:
    return "".join(json.dumps(entry) + "\n" for entry in entries).encode()


def _ends_whole(inventory: Path) -> bool:
    with suppress(OSError), inventory.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
    return True


def _rewrite(workspace: Workspace, recorded: Checksums) -> None:
    with replacing(workspace.inventory) as draft, open_private(draft, "wb") as file:
        file.write(_lines(recorded.items()))
