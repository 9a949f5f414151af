"""The studies behind the published figures that the report does not give."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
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
    from fanstyle.benchmarks.studies.errors import Errors
    from fanstyle.benchmarks.studies.nested import NestedStudy
    from fanstyle.models.attribution.texts import Work

log = logging.getLogger(__name__)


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


def study_calibrate(
    to: PathLike,
    sources: PathLike | Iterable[PathLike],
    *,
    columns: Mapping[str, str] | None = None,
    seed: int = 1,
) -> Errors:
    """Calibrate `attribute` and `compare`, and count their errors on held-out authors.

    Each source is a folder or table of English works of one kind, such as books or news.
    """
    from fanstyle.benchmarks.studies.calibrating import calibrate
    from fanstyle.models.attribution.calibration import is_calibration_file

    if (path := path_of(to)).suffix != ".npz" or path.is_dir():
        raise FanstyleError(f"{path} is no name for a calibration. Name a file that ends in .npz.")
    if path.exists() and not is_calibration_file(path):
        raise FanstyleError(f"{path} exists already and is no calibration, so it stays. Name a new file.")
    if not (kinds := {str(one): _prose(path_of(one), columns) for one in listed(sources)}):
        raise FanstyleError("Name a folder or table of works to calibrate on.")
    calibration, errors = calibrate(kinds, seed)
    calibration.save(path)
    return errors


def study_strangers(
    source: PathLike,
    *,
    columns: Mapping[str, str] | None = None,
    calibration: PathLike | None = None,
    seed: int = 1,
) -> Errors:
    """Count the errors of `attribute` and `compare` on English works by further authors."""
    from fanstyle.benchmarks.studies.strangers import run_study
    from fanstyle.models.attribution.calibration import Calibration

    calibrated = Calibration.load(path_of(calibration) if calibration else None)
    return run_study(str(source), _prose(path_of(source), columns), calibrated, seed)


def _prose(path: Path, columns: Mapping[str, str] | None) -> list[Work]:
    """The works that are English prose, as `attribute` shows them to a system."""
    from fanstyle.api.text_files import plainly_typed, read_known
    from fanstyle.core.progress import progress
    from fanstyle.models.attribution.prose import why_not_prose

    if not path.exists():
        raise FanstyleError(
            f"There is no folder or table {path}. Name one that holds author/domain/work.txt."
        )
    with progress("Reading"):
        works, skipped = read_known(path, columns)
        prose = [work for work in map(plainly_typed, works) if not why_not_prose(work.thinned(9).passages)]
    if not prose:
        raise FanstyleError(f"{path} holds no English prose, and nothing else can be calibrated.")
    for one in skipped:
        log.warning("Skipped %s", one)
    if len(prose) < len(works):
        log.warning("Left out works of %s that are not English prose: %d.", path, len(works) - len(prose))
    return prose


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
