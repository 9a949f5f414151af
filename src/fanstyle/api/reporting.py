"""Reporting the stored scores."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.api.arguments import listed
from fanstyle.api.writing import changing, refresh_database, set_outdated_results_aside
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import finished_jobs, open_splits, require_instances
from fanstyle.core.storage.shards import is_clean
from fanstyle.core.storage.staleness import Staleness
from fanstyle.core.storage.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.benchmarks.report.corpus import Corpus
    from fanstyle.benchmarks.scoring.score_table import ScoreTable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    """All the results of a workspace."""

    path: Path
    tables: tuple[ScoreTable, ...]
    pooled: tuple[ScoreTable, ...] = ()  # over the samplings that differ only in their language


def report(
    *,
    data: Folder = None,
    systems: str | Iterable[str] = (),
    reference: str | None = None,
    paper: bool = False,
) -> Report:
    """Write results/report.html, with its tables and figures, from the stored results.

    `systems` chooses the rows, and `reference` is what they are compared with. `paper` adds the figures that
    Bischoff et al. published.
    """
    with changing(open_splits(data)) as workspace:
        settle(workspace)
        return write_report(workspace, listed(systems), reference, paper)


def settle(workspace: Workspace) -> Staleness:
    """Set aside the results that are out of date."""
    before = finished_jobs(workspace)
    set_outdated_results_aside(workspace, staleness := Staleness(workspace))
    if finished_jobs(workspace) != before:
        refresh_database(workspace)
    return staleness


def write_report(
    workspace: Workspace, systems: Sequence[str] = (), reference: str | None = None, paper: bool = False
) -> Report:
    from fanstyle.benchmarks.report import html
    from fanstyle.benchmarks.report.sections import sections_of
    from fanstyle.benchmarks.scoring.summary import score_tables

    tables = score_tables(workspace, systems, reference)
    if not tables:
        require_instances(workspace)
        raise FanstyleError(
            f"{workspace.root} holds no results yet. Run {workspace.command('benchmark')} first."
        )
    html.write_report(workspace, sections_of(tables, reference, paper), _corpus(workspace, tables))
    apart, pooled = (tuple(table for table in tables if table.is_pooled == side) for side in (False, True))
    return Report(workspace.report, apart, pooled)


def _corpus(workspace: Workspace, tables: Sequence[ScoreTable]) -> Corpus | None:
    """None where the scores are not of a corpus that can be read here, as in an export."""
    if not (workspace.state().get("clean") and any(table.design.is_from_corpus for table in tables)):
        return None
    if not (find_spec("duckdb") and is_clean(workspace)):
        return None
    from fanstyle.benchmarks.report.corpus import Corpus
    from fanstyle.dataset.corpus.catalog import open_catalog
    from fanstyle.dataset.corpus.database import fetch_rows
    from fanstyle.dataset.corpus.fandom_groups import group_corpus, merges_for

    try:
        with open_catalog(workspace, ["fandoms", "languages", "dropped", "removals"]) as connection:
            group_corpus(connection, workspace, merges_for(workspace, None))
            (totals,), removals = (fetch_rows(connection, name) for name in ("summary", "stats_removals"))
    except FanstyleError as error:  # the scores stand without it
        log.warning("The report cannot describe the corpus. %s", error)
        return None
    return Corpus(**totals, removed={row["reason"]: row["characters"] for row in removals})
