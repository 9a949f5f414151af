"""The studies behind the published figures that the report does not give."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.reporting import report
from fanstyle.api.writing import changing
from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import S2_EXPERIMENT
from fanstyle.core.records.instances import open_splits, require_instances
from fanstyle.core.storage.files import replacing
from fanstyle.core.storage.staleness import Staleness
from fanstyle.core.storage.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.benchmarks.studies.nested import NestedStudy
    from fanstyle.benchmarks.studies.strangers import Outcomes


def study_nested(
    data: Folder, out: PathLike, *, parts: str | Iterable[str] = (), workers: int | None = None
) -> NestedStudy:
    """Score systems on the swap test, with the settings for each pair of authors chosen on other authors.

    The `parts` are `baselines` and `invariant`, which are the default, and `delta`. Scores are kept in `out`.
    """
    from fanstyle.benchmarks.studies.nested import run_study

    folder = path_of(out)
    if Workspace(folder).state_file.exists() or folder.is_file():
        raise FanstyleError(f"{folder} is a workspace or a file. Name a folder for the study alone.")
    with changing(open_splits(data)) as workspace:
        instances, staleness = require_instances(workspace, [S2_EXPERIMENT]), Staleness(workspace)
        for instance in instances:
            if staleness.of_instance(instance) or staleness.of_background_for(instance):
                raise FanstyleError(f"{instance.place}: {staleness.cause('the instance or its background')}")
        return run_study(instances, folder, listed(parts) or ("baselines", "invariant"), workers)


def study_strangers(folder: PathLike, *, seed: int = 1) -> list[Outcomes]:
    """Count how often `attribute` is right or in doubt, on works by eight authors or more."""
    from fanstyle.api.text_files import plainly_typed, read_known
    from fanstyle.benchmarks.studies.strangers import run_study

    if not (path := path_of(folder)).exists():
        raise FanstyleError(f"There is no folder {path}. Name one that holds author/domain/work.txt.")
    works, skipped = read_known(path)
    for one in skipped:
        logging.getLogger(__name__).warning("Skipped %s", one)
    return run_study(works, plainly_typed, seed)


def study_figure(data: Folder, to: PathLike) -> Path:
    """Draw the workspace's scores on the swap test as SVG, over all languages if it has several."""
    from fanstyle.benchmarks.report.figures.drawing import as_svg
    from fanstyle.benchmarks.report.figures.scores import distribution_figure

    if (path := path_of(to)).suffix != ".svg" or path.is_dir():
        raise FanstyleError(f"{path} is no name for the figure. Name a file that ends in .svg.")
    written = report(data=data)
    tables = [table for table in (*written.pooled, *written.tables) if table.experiment == S2_EXPERIMENT]
    if not tables:
        raise FanstyleError(f"{data} holds no results of {S2_EXPERIMENT}. Sample and benchmark it first.")
    with replacing(path) as draft:
        draft.write_text(as_svg(distribution_figure(tables[0])), "utf-8")
    return path
