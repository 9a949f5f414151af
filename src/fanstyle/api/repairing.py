"""Going on without a part of a workspace of which there is no copy."""

from dataclasses import dataclass
from pathlib import Path

from fanstyle.api.writing import refresh_database
from fanstyle.core.storage.pseudonyms import has_lost_key, make_key
from fanstyle.core.storage.snapshots import retire
from fanstyle.core.storage.workspace import Folder, Workspace


@dataclass(frozen=True)
class Repaired:
    shards: tuple[Path, ...]  # the raw shards that were given up
    has_new_key: bool
    restored: tuple[Path, ...]  # those that were merged again from a backup's shards


def repair(*, data: Folder = None) -> Repaired:
    """Replace missing and damaged raw shards, and a lost key. A sound workspace stays as it is."""
    from fanstyle.crawler.storage.repairing import replace_damaged_shards

    # Not `changing`: a `forget` that was cut short can only be finished in a sound workspace.
    with Workspace.open(data).locked() as workspace:
        restored, lost = replace_damaged_shards(workspace)
        if has_new_key := has_lost_key(workspace):
            if last := workspace.state().get("clean"):
                workspace.record(clean=last | {"raw": None})
            make_key(workspace)
        if restored or lost:
            refresh_database(workspace)
        retire(workspace, ())
    return Repaired(tuple(lost), has_new_key, tuple(restored))
