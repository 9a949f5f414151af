"""What every command that changes a workspace does around its work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from fanstyle.core.files import remove_drafts
from fanstyle.core.instances import discard_outdated_results
from fanstyle.core.workspace import Folder, Workspace

log = logging.getLogger(__name__)


def workspace_for(data: Folder, scheduler: str | None) -> Workspace:
    """A cluster's workers have working directories of their own, so they need absolute paths."""
    workspace = Workspace(data)
    return Workspace(workspace.root.absolute()) if scheduler else workspace


@contextmanager
def changing(workspace: Workspace) -> Iterator[Workspace]:
    """Lock an existing workspace for a command that writes."""
    with workspace.locked():
        yield workspace


def catch_up(workspace: Workspace) -> None:
    """For a command that may create its workspace, and so takes the lock by itself."""
    if workspace.state_file.is_file():
        with changing(workspace):
            pass


def refresh_database(workspace: Workspace) -> None:
    """Bring corpus.duckdb up to date. A machine that only runs benchmarks need not have DuckDB."""
    if find_spec("duckdb"):
        from fanstyle.dataset import catalog

        catalog.refresh_database(workspace)


def settle_results(workspace: Workspace) -> None:
    """After splits were written: results must never stand beside chunks that they were not scored on."""
    remove_drafts(workspace.splits)
    if discarded := discard_outdated_results(workspace):
        log.warning(
            "%d results were of earlier splits, and are gone. Run %s.",
            discarded,
            workspace.command("benchmark"),
        )
        workspace.discard_report()
    refresh_database(workspace)
