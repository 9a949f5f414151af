"""What every command that changes a workspace does around its work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from fanstyle.core.records.instances import discard_instance, exported_instances
from fanstyle.core.storage.files import remove_drafts
from fanstyle.core.storage.set_aside import aside
from fanstyle.core.storage.staleness import Staleness, sort_results
from fanstyle.core.storage.workspace import Folder, Workspace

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


def catch_up(workspace: Workspace) -> None:
    """Finish an interrupted `forget`, for a command that only reads or that takes the lock by itself."""
    if is_forgetting(workspace):
        with changing(workspace):
            pass


def is_forgetting(workspace: Workspace) -> bool:
    return workspace.state_file.is_file() and bool(workspace.state().get("forgetting"))


def refresh_database(workspace: Workspace) -> None:
    """Bring corpus.duckdb up to date. A machine that only runs benchmarks need not have DuckDB."""
    if not workspace.is_export and find_spec("duckdb"):
        from fanstyle.dataset.corpus import catalog

        catalog.refresh_database(workspace)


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
