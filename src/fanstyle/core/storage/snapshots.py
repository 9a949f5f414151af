"""Lets readers work beside a writer. A reader keeps to one moment's shards, and none is deleted under it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.files import Row, discard, read_json, remove_drafts, write_json
from fanstyle.core.storage.shards import (
    LISTING_SHARDS,
    STORY_SHARDS,
    clean_folders,
    clean_names,
    replaced_raw_shards,
)
from fanstyle.core.storage.workspace import Workspace


class Snapshot(Workspace):
    """A workspace whose state and shards stay those of the moment when it was made."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.root)
        while True:
            self._state = workspace.state()
            self._inventory = workspace.inventory_text()  # first, since it is written after the shards
            self._files = {kind: workspace.raw_files(kind) for kind in (STORY_SHARDS, LISTING_SHARDS)}
            if workspace.state() == self._state:
                break

    def state(self) -> Row:
        return self._state

    def raw_files(self, kind: str) -> tuple[str, ...]:
        return self._files[kind]

    def inventory_text(self) -> str:
        return self._inventory


@contextmanager
def snapshot_of(workspace: Workspace) -> Iterator[Snapshot]:
    try:
        with _readers_lock(workspace, is_shared=True):
            yield Snapshot(workspace)
    finally:
        if workspace.retired.exists():
            with suppress(FanstyleError, OSError), workspace.locked():  # if not, the next writer does it
                pass


def retire(workspace: Workspace, folders: Iterable[Path] | None = None) -> bool:
    """Delete replaced raw shards and these clean `folders`. If they are being read, that waits: False.

    Without `folders`, it only does what had to wait. The workspace must be locked.
    """
    if folders is None and not workspace.retired.exists():
        return True
    names = {folder.name for folder in folders or ()}
    if workspace.retired.exists():
        names.update(read_json(workspace.retired)["clean"])
    names.difference_update(clean_names(workspace))
    raw, clean = (
        replaced_raw_shards(workspace),
        [one for one in clean_folders(workspace) if one.name in names],
    )
    if raw or clean:
        write_json(workspace.retired, {"clean": sorted(names)}, private=True)
        try:
            with _readers_lock(workspace, is_shared=False):
                pass  # whoever starts to read from now on has no use for these files
        except BlockingIOError:
            return False
    for shard in raw:
        shard.unlink()
    for folder in clean:
        discard(folder)
    remove_drafts(workspace.clean, is_deep=False)
    workspace.retired.unlink(missing_ok=True)
    return True


@contextmanager
def _readers_lock(workspace: Workspace, *, is_shared: bool) -> Iterator[None]:
    """It lies on the folder itself, so a reader needs no right to write, and it ends with the process."""
    if sys.platform == "win32":  # which has no such locks
        yield
        return
    import fcntl

    folder = os.open(workspace.root, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(folder)
