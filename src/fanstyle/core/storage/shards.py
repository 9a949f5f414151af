"""Which files of a workspace are current: raw shards, their superseded copies, and the clean shards."""

import re
from collections import defaultdict
from pathlib import Path

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import entries_named
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace

STORY_SHARDS = "stories"
LISTING_SHARDS = "listings"
UNRECOGNISED_PAGES = "unrecognised"
GROUP_ROWS = 64  # so that one story can be read without its whole shard

# Whole names, since a user's `2024-notes` begins like one.
_RAW_SHARD = re.compile(r"[0-9]{6,}-[0-9a-f]{16}\.parquet")
_CLEAN_SHARD = re.compile(r"[0-9]{6,}-[0-9a-f]{16}-[0-9a-f]{8}")


def raw_shards(workspace: Workspace, kind: str = STORY_SHARDS) -> list[Path]:
    """Shards are named `<number>-<digest of the content>.parquet`, and returned oldest first."""
    return sorted(entries_named(workspace.raw / kind, _RAW_SHARD), key=shard_number)


def clean_folders(workspace: Workspace) -> list[Path]:
    """Those of all clean shards, current or not."""
    return entries_named(workspace.clean, _CLEAN_SHARD)


def shard_number(shard: Path) -> int:
    return int(shard.name.partition("-")[0])


def shard_path(folder: Path, number: int, content: str) -> Path:
    return folder / f"{number:06}-{content}.parquet"


def superseded_stories(shards: list[Path]) -> dict[int, set[str]]:
    """For each shard's number, its stories of which a later shard holds a better copy."""
    superseded: dict[int, set[str]] = defaultdict(set)
    for shard in shards:
        for row in read_rows(shard, ["story_id", "replaces"]):
            if row["replaces"] is not None:
                superseded[row["replaces"]].add(row["story_id"])
    return superseded


def raw_digest(workspace: Workspace) -> str:
    return digest([shard.name for shard in raw_shards(workspace)])


def clean_shards(workspace: Workspace) -> list[Path]:
    """The folders that the last finished `clean` made or kept."""
    return [workspace.clean / name for name in workspace.state().get("clean", {}).get("shards", [])]


def require_stories(workspace: Workspace) -> None:
    from fanstyle.core.storage.inventory import require_sound_raw

    workspace.refuse_export()
    require_sound_raw(workspace)
    if not raw_shards(workspace):
        raise FanstyleError(
            f"{workspace.root} holds no stories yet. Add some with {workspace.command('import PATH')} "
            f"or {workspace.command('crawl --practice')}."
        )


def is_clean(workspace: Workspace) -> bool:
    """Whether the clean corpus was made from the raw stories as they are now."""
    is_current = workspace.state().get("clean", {}).get("raw") == raw_digest(workspace)
    return is_current and all(folder.is_dir() for folder in clean_shards(workspace))


def require_clean(workspace: Workspace) -> None:
    from fanstyle.core.storage.inventory import require_sound

    require_sound(workspace)
    if not raw_shards(workspace):
        require_stories(workspace)
    if not is_clean(workspace):
        cause = "changed since they were cleaned" if clean_shards(workspace) else "not been cleaned"
        raise FanstyleError(
            f"The stories in {workspace.root} have {cause}. Run {workspace.command('clean')} first."
        )
