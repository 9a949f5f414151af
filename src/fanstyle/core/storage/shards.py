"""Which files of a workspace are current: the raw shards, and the clean shards."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import entries_named
from fanstyle.core.storage.workspace import Workspace

STORY_SHARDS = "stories"
LISTING_SHARDS = "listings"
UNRECOGNISED_PAGES = "unrecognised"
GROUP_ROWS = 64  # so that one story can be read without its whole shard

# Whole names, since a user's `2024-notes` begins like one.
_RAW_SHARD = re.compile(r"^([0-9]{6,})-([0-9a-f]{16})(?:-from([0-9]{6,})-v([0-9]+))?\.parquet$", re.MULTILINE)
_CLEAN_SHARD = re.compile(r"[0-9]{6,}-[0-9a-f]{16}-[0-9a-f]{8}")


class ShardName(NamedTuple):
    """A raw shard is never edited. One of a higher version takes the place of all from `first` to `number`.

    So a single rename commits a rewritten or a merged shard, and the old files stay for those who read them.
    """

    number: int
    version: int
    first: int
    content: str  # a digest; that of a merged shard is the sum of its parts'

    @classmethod
    def of(cls, name: str) -> ShardName:
        (parsed,) = _names([name])  # or ValueError
        return parsed

    @classmethod
    def merging(cls, parts: Sequence[ShardName]) -> ShardName:
        return cls(parts[-1].number, max(part.version for part in parts) + 1, parts[0].first, _sum(parts))

    def __str__(self) -> str:
        replaced = f"-from{self.first:06}-v{self.version}" if self.version else ""
        return f"{self.number:06}-{self.content}{replaced}.parquet"


def raw_names(workspace: Workspace, kind: str = STORY_SHARDS) -> list[ShardName]:
    """Those of the current shards, oldest first."""
    return list(_current_names(workspace.raw_files(kind)))


def outermost(names: Iterable[ShardName]) -> list[ShardName]:
    """Those whose place none of the others has taken, oldest first."""
    kept: list[ShardName] = []
    for name in sorted(names, reverse=True):
        if not kept or name.number < kept[-1].first:
            kept.append(name)
    return kept[::-1]


def raw_shards(workspace: Workspace, kind: str = STORY_SHARDS) -> list[Path]:
    """Oldest first. Of several copies of a story, the last one in the last shard is current."""
    folder = workspace.raw / kind
    return [folder / str(name) for name in raw_names(workspace, kind)]


def replaced_raw_shards(workspace: Workspace) -> list[Path]:
    """The files whose place another has taken."""
    return [
        workspace.raw / kind / str(name)
        for kind in (STORY_SHARDS, LISTING_SHARDS)
        for name in sorted(set(_names(workspace.raw_files(kind))).difference(raw_names(workspace, kind)))
    ]


def earlier_forms(workspace: Workspace, shard: Path) -> list[ShardName]:
    """The files on disk whose place this shard took, oldest first."""
    name = ShardName.of(shard.name)
    return outermost(
        one
        for one in _names(workspace.raw_files(shard.parent.name))
        if name.first <= one.first and one.number <= name.number and one.version < name.version
    )


def holder(number: int, current: Sequence[ShardName]) -> ShardName | None:
    """The shard that now holds what was written under this number."""
    place = bisect_left(current, (number,))
    return current[place] if place < len(current) and current[place].first <= number else None


def raw_shard_of(workspace: Workspace, folder: Path) -> Path | None:
    """The one that now holds the stories of a clean shard."""
    name = holder(shard_number(folder), raw_names(workspace))
    return workspace.raw / STORY_SHARDS / str(name) if name else None


def clean_folders(workspace: Workspace) -> list[Path]:
    """Those of all clean shards, current or not."""
    return entries_named(workspace.clean, _CLEAN_SHARD)


def clean_names(workspace: Workspace) -> list[str]:
    """Those of the folders that the last finished `clean` made or kept."""
    return list(workspace.state().get("clean", {}).get("shards", []))


def clean_shards(workspace: Workspace) -> list[Path]:
    return [workspace.clean / name for name in clean_names(workspace)]


def shard_number(shard: Path | str) -> int:
    return int((shard if isinstance(shard, str) else shard.name).partition("-")[0])


def raw_digest(workspace: Workspace) -> str:
    """It changes with any raw story, and stays when shards are merged."""
    return _sum(raw_names(workspace))


def require_stories(workspace: Workspace) -> None:
    from fanstyle.core.storage.inventory import require_sound_raw

    workspace.refuse_export()
    require_sound_raw(workspace)
    if not raw_names(workspace):
        raise FanstyleError(
            f"{workspace.root} holds no stories yet. Add some with {workspace.command('import PATH')} "
            f"or {workspace.command('crawl --practice')}."
        )


def is_clean(workspace: Workspace) -> bool:
    """Whether the clean corpus was made from the raw stories as they are now."""
    names = raw_names(workspace)
    as_in_format_1 = digest(list(map(str, names)))
    is_current = workspace.state().get("clean", {}).get("raw") in (_sum(names), as_in_format_1)
    return is_current and all(folder.is_dir() for folder in clean_shards(workspace))


def require_clean(workspace: Workspace) -> None:
    from fanstyle.core.storage.inventory import require_sound

    require_sound(workspace)
    if not raw_names(workspace):
        require_stories(workspace)
    if not is_clean(workspace):
        cause = "changed since they were cleaned" if clean_names(workspace) else "not been cleaned"
        raise FanstyleError(
            f"The stories in {workspace.root} have {cause}. Run {workspace.command('clean')} first."
        )


@lru_cache(maxsize=2)
def _current_names(files: tuple[str, ...]) -> list[ShardName]:
    return outermost(_names(files))


def _names(files: Iterable[str]) -> list[ShardName]:
    """Of those files that are shards."""
    return [
        ShardName(int(number), int(version or 0), int(first or number), content)
        for number, content, first, version in _RAW_SHARD.findall("\n".join(files))
    ]


def _sum(names: Iterable[ShardName]) -> str:
    return f"{sum(int(name.content, 16) for name in names) % 2**64:016x}"
