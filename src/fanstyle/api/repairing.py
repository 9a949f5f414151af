"""Going on without a part of a workspace of which there is no copy."""

from dataclasses import dataclass
from pathlib import Path

from fanstyle.api.writing import refresh_database
from fanstyle.core.storage.pseudonyms import has_lost_key, make_key
from fanstyle.core.storage.workspace import Folder, Workspace


@dataclass(frozen=True)
class Repaired:
    shards: tuple[Path, ...]  # the raw shards that were given up
    has_new_key: bool


def repair(*, data: Folder = None) -> Repaired:
    """Give up missing and damaged raw shards, and replace a lost key. A sound workspace stays as it is."""
    from fanstyle.crawler.storage.repairing import give_up_lost_shards

    # Not `changing`: a `forget` that was cut short can only be finished in a sound workspace.
    with Workspace.open(data).locked() as workspace:
        shards = give_up_lost_shards(workspace)
        if has_new_key := has_lost_key(workspace):
            if last := workspace.state().get("clean"):
                workspace.record(clean=last | {"raw": None})
            make_key(workspace)
        if shards:
            refresh_database(workspace)
    return Repaired(tuple(shards), has_new_key)
