"""Reporting the stored scores."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.api.writing import changing, refresh_database, set_outdated_results_aside
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import finished_jobs, require_instances
from fanstyle.core.storage.staleness import Staleness
from fanstyle.core.storage.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.benchmarks.scoring.summary import ScoreTable


@dataclass(frozen=True)
class Report:
    """All the results of a workspace."""

    path: Path
    tables: tuple[ScoreTable, ...]
    pooled: tuple[ScoreTable, ...] = ()  # over the samplings that differ only in their language


def report(*, data: Folder = None) -> Report:
    """Write results/report.html from the stored results."""
    with changing(Workspace.open(data)) as workspace:
        settle(workspace)
        return write_report(workspace)


def settle(workspace: Workspace) -> Staleness:
    """Set aside the results that are out of date."""
    before = finished_jobs(workspace)
    set_outdated_results_aside(workspace, staleness := Staleness(workspace))
    if finished_jobs(workspace) != before:
        refresh_database(workspace)
    return staleness


def write_report(workspace: Workspace) -> Report:
    from fanstyle.benchmarks.report import html
    from fanstyle.benchmarks.scoring.summary import score_tables

    tables = score_tables(workspace)
    if not tables:
        require_instances(workspace)
        raise FanstyleError(
            f"{workspace.root} holds no results yet. Run {workspace.command('benchmark')} first."
        )
    html.write_report(workspace, tables)
    return Report(workspace.report, tuple(tables))
