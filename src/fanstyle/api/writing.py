"""What every command does around its work on a workspace."""

import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from fanstyle.core.records.instances import discard_instance, exported_instances
from fanstyle.core.storage.files import BusyError, remove_drafts
from fanstyle.core.storage.set_aside import aside
from fanstyle.core.storage.shards import replaced_raw_shards
from fanstyle.core.storage.snapshots import retire, snapshot_of
from fanstyle.core.storage.staleness import Staleness, sort_results
from fanstyle.core.storage.workspace import Folder, Workspace

_POLL_SECONDS = 0.1

log = logging.getLogger(__name__)


def workspace_for(data: Folder, scheduler: str | None) -> Workspace:
    """A cluster's workers have working directories of their own, so they need absolute paths."""
    workspace = Workspace(data)
    return Workspace(workspace.root.absolute()) if scheduler else workspace


@contextmanager
def changing(workspace: Workspace) -> Iterator[Workspace]:
    """Lock an existing workspace for a command that writes, and first finish an interrupted `forget`."""
    with workspace.locked():
        if is_forgetting(workspace):
            from fanstyle.api.erasure import finish_forgetting

            log.warning("A `forget` was cut short, and is finished first.")
            log.warning("%s", finish_forgetting(workspace))
        yield workspace


@contextmanager
def reading(workspace: Workspace) -> Iterator[Workspace]:
    """The workspace as it is now, whatever a writer does meanwhile. It is never amid a `forget`."""
    for attempt in itertools.count():
        with snapshot_of(workspace) as snapshot:
            if not snapshot.state().get("forgetting"):
                yield snapshot
                return
        try:
            catch_up(workspace)
        except BusyError:
            if not attempt:
                log.info("Waiting for a `forget` to end.")
            time.sleep(_POLL_SECONDS)


def catch_up(workspace: Workspace) -> None:
    """Finish an interrupted `forget`, for a command that takes the lock by itself."""
    if is_forgetting(workspace):
        with changing(workspace):
            pass


def is_forgetting(workspace: Workspace) -> bool:
    return workspace.state_file.is_file() and bool(workspace.state().get("forgetting"))


def refresh_database(workspace: Workspace) -> bool:
    """Bring corpus.duckdb up to date, and say whether it is. To run benchmarks, one need not have DuckDB."""
    if workspace.is_export or not find_spec("duckdb"):
        return False
    from fanstyle.dataset.corpus import database_file

    return database_file.refresh_database(workspace)


def tidy_raw(workspace: Workspace, workers: int | None = None) -> None:
    """Merge small raw shards, and index those that are new."""
    from fanstyle.core.storage.compaction import compact
    from fanstyle.core.storage.raw_index import record_index
    from fanstyle.crawler.storage.lookup.files import refresh_lookup

    compact(workspace, workers)
    record_index(workspace)
    if replaced_raw_shards(workspace):
        refresh_database(workspace)  # whose views name them
        retire(workspace, ())
    refresh_lookup(workspace, workers)


def settle_results(workspace: Workspace) -> None:
    """After splits were written: set aside the stale ones, and all results that are out of date."""
    remove_drafts(workspace.splits)
    staleness = Staleness(workspace)
    for instance in filter(staleness.of_instance, exported_instances(workspace)):
        log.warning("%s has text that the corpus no longer holds, and is set aside.", instance.folder)
        discard_instance(workspace, instance.folder)
    set_outdated_results_aside(workspace, staleness)
    refresh_database(workspace)


def set_outdated_results_aside(workspace: Workspace, staleness: Staleness) -> None:
    """Results must never stand beside chunks that they were not scored on, or that are withdrawn."""
    if outdated := sort_results(workspace, staleness):
        log.warning(
            "%d results were of earlier splits, and are set aside in %s. %s deletes them.",
            *(outdated, aside(workspace).root, workspace.command("forget --stale")),
        )
