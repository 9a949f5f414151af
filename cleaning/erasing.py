"""Takes stories that are gone from the raw shards out of the clean ones."""

import logging
from collections.abc import Collection
from pathlib import Path

import pyarrow.compute as pc

from fanstyle.cleaning.options import last_options
from fanstyle.cleaning.run import DUPLICATE_INDEX, clean_workspace
from fanstyle.cleaning.shard import Made, is_among, is_complete, write_folder
from fanstyle.core.digests import digest
from fanstyle.core.storage.files import discard
from fanstyle.core.storage.inventory import discard_damaged_clean, record_shards
from fanstyle.core.storage.parquet import read_parquet
from fanstyle.core.storage.shards import clean_folders, clean_shards, is_clean, raw_shards
from fanstyle.core.storage.workspace import Workspace

log = logging.getLogger(__name__)


def erase_clean(workspace: Workspace, erased: Collection[str]) -> list[Path]:
    """After the stories with these ids have left the raw shards. It bears repeating.

    Returns the folders to retire.
    """
    last = workspace.state().get("clean")
    if last and is_clean(workspace):
        return clean_folders(workspace)
    if last and (options := last_options(workspace)):
        clean_workspace(workspace, options)  # which keeps the other stories' rows
        return clean_folders(workspace)
    return _take_out(workspace, erased)


def _take_out(workspace: Workspace, erased: Collection[str]) -> list[Path]:
    """Without the model that cleaned them, the other rows can only stay as they are."""
    discard_damaged_clean(workspace)
    held = {one for shard in raw_shards(workspace) for one in _ids(shard)}.difference(erased)
    named = {folder: _named(folder) for folder in clean_folders(workspace) if is_complete(folder)}
    gone = {folder: ids - held for folder, ids in named.items() if not ids <= held}
    if last := workspace.state().get("clean"):
        log.warning("The corpus was cleaned with another model. Run %s again.", workspace.command("clean"))
        current = [folder for folder in clean_shards(workspace) if folder in named]
        made = {folder: _without(folder, gone[folder]) for folder in current if folder in gone}
        names = [(made[folder].folder if folder in made else folder).name for folder in current]
        workspace.record(clean=last | {"raw": None, "shards": names})
        record_shards(
            workspace, {name: sum_ for one in made.values() for name, sum_ in one.checksums.items()}
        )
    discard(workspace.clean / DUPLICATE_INDEX)
    return [folder for folder in clean_folders(workspace) if folder in gone or folder not in named]


def _named(folder: Path) -> set[str]:
    """The folder's stories, and those that its duplicates matched."""
    return _ids(folder / "stories.parquet") | _ids(folder / "dropped.parquet", "duplicate_of")


def _ids(file: Path, *further: str) -> set[str]:
    columns = read_parquet(file, ["story_id", *further]).columns
    return {one for column in columns for one in column.drop_null().to_pylist()}


def _without(folder: Path, story_ids: set[str]) -> Made:
    tables = {}
    for file in folder.glob("*.parquet"):
        table = read_parquet(file)
        for column in {"story_id", "duplicate_of"}.intersection(table.column_names):
            table = table.filter(pc.invert(is_among(table, story_ids, column)))
        tables[file.stem] = table
    number, _, duplicates = folder.name.split("-")
    rest = digest(folder.name, *(len(tables[name]) for name in ("stories", "dropped")))
    return write_folder(folder.with_name(f"{number}-{rest}-{duplicates}"), tables)
