"""Scoring predictions that were made elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from fanstyle.api.arguments import PathLike, path_of
from fanstyle.api.reporting import Report, settle, write_report
from fanstyle.api.writing import changing, refresh_database
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import Instance, open_splits, require_instances
from fanstyle.core.storage.workspace import Folder


@dataclass(frozen=True)
class Scored:
    system: str
    instances: tuple[str, ...]  # each as EXPERIMENT/INSTANCE
    replaced: int  # instances on which earlier predictions of that name were set aside
    report: Report


@overload
def score(file: PathLike, *, truth: PathLike) -> dict[str, float]: ...
@overload
def score(
    file: PathLike,
    *,
    data: Folder = None,
    system: str | None = None,
    background: bool = False,
    partial: bool = False,
) -> Scored: ...
def score(
    file: PathLike,
    *,
    truth: PathLike | None = None,
    data: Folder = None,
    system: str | None = None,
    background: bool = False,
    partial: bool = False,
) -> Scored | dict[str, float]:
    """Store predictions for exported splits as the results of `system`, by default named after the file.

    `background` declares that it learnt from other authors' text. With `partial`, the file may leave out
    whole instances of a table. With `truth`, give PAN's scores of answers for pairs instead, and touch no
    workspace.
    """
    from fanstyle.benchmarks.scoring.external import score_against_truth

    path = path_of(file)
    if truth is not None:
        return score_against_truth(path, path_of(truth))
    name = Path(path.name.removesuffix(".gz")).stem if system is None else system
    return _store(path, data, name.strip(), background, partial)


def _store(path: Path, data: Folder, system: str, background: bool, partial: bool) -> Scored:
    from fanstyle.benchmarks.running.external_jobs import require_free_name, store_scored
    from fanstyle.benchmarks.scoring.external import answered_instances
    from fanstyle.core.progress import progress

    require_free_name(system)
    with changing(open_splits(data)) as workspace:
        instances, staleness = require_instances(workspace), settle(workspace)
        answered = answered_instances(path, instances)
        if stale := [one.instance.place for one in answered if staleness.of_instance(one.instance)]:
            raise FanstyleError(staleness.cause(stale[0]))
        scored = [(one.instance, list(one.scored(path))) for one in answered]  # a refusal stores nothing
        if not partial:
            _require_whole_tables(path, [one.instance for one in answered], instances)
        replaced = 0
        with progress("Storing", len(scored)) as bar:
            for instance, tests in scored:
                replaced += store_scored(workspace, instance, tests, system, path, background)
                bar.advance()
        refresh_database(workspace)
        return Scored(system, tuple(one.place for one, _ in scored), replaced, write_report(workspace))


def _require_whole_tables(path: Path, scored: Sequence[Instance], instances: Sequence[Instance]) -> None:
    from fanstyle.benchmarks.scoring.external import some

    tables = {(one.experiment, str(one.manifest.sampling)) for one in scored}
    places = {one.place for one in instances if (one.experiment, str(one.manifest.sampling)) in tables}
    if others := sorted(places.difference(one.place for one in scored)):
        raise FanstyleError(
            f"{path} is missing all rows of {some(others)}. A mean over the other instances does not compare "
            "with the other systems'. Add those rows, or give --partial to score the file as it is."
        )
