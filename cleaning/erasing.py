"""Takes stories that are gone from the raw shards out of the clean ones."""

import logging
from collections.abc import Collection
from pathlib import Path

from fanstyle.cleaning.options import last_options
from fanstyle.cleaning.run import DUPLICATE_INDEX, clean_workspace
from fanstyle.core.storage.files import discard
from fanstyle.core.storage.parquet import is_whole_parquet, read_rows
from fanstyle.core.storage.shards import clean_folders, holder, raw_names, shard_number
from fanstyle.core.storage.snapshots import retire
from fanstyle.core.storage.workspace import Workspace

log = logging.getLogger(__name__)


def erase_clean(workspace: Workspace, numbers: Collection[int]) -> None:
    """After the raw shards of these `numbers` have lost stories. It bears repeating."""
    if not numbers:
        return
    last = workspace.state().get("clean")
    if last and (options := last_options(workspace)):
        clean_workspace(workspace, options)  # which keeps the other stories' rows
        return
    doomed = _telling_of(workspace, numbers)
    if last:
        log.warning("The corpus was cleaned with another model. Run %s again.", workspace.command("clean"))
        kept = [name for name in last["shards"] if workspace.clean / name not in doomed]
        workspace.record(clean=last | {"raw": None, "shards": kept})
    discard(workspace.clean / DUPLICATE_INDEX)
    retire(workspace, doomed)


def _telling_of(workspace: Workspace, numbers: Collection[int]) -> set[Path]:
    """The folders that hold the stories of these raw shards, or name one as what a duplicate matched."""
    names, folders = raw_names(workspace), clean_folders(workspace)
    shards = {holder(number, names) for number in numbers}
    own = {folder for folder in folders if holder(shard_number(folder), names) in shards}
    ids = {one for folder in own for one in _column(folder / "fingerprints.parquet", "story_id")}
    return own | {one for one in folders if ids & _column(one / "dropped.parquet", "duplicate_of")}


def _column(path: Path, name: str) -> set[str]:
    return (
        {row[name] for row in read_rows(path, [name]) if row.get(name)} if is_whole_parquet(path) else set()
    )
