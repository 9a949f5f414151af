"""Running systems on the splits."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.reporting import Report, settle, write_report
from fanstyle.api.reproducing import recorded_jobs
from fanstyle.api.writing import changing, refresh_database, workspace_for
from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.records.instances import JOB_RECORD, open_splits, require_instances
from fanstyle.core.storage.set_aside import set_job_aside
from fanstyle.core.storage.staleness import Staleness
from fanstyle.core.storage.workspace import Folder

if TYPE_CHECKING:
    from fanstyle.benchmarks.running.jobs import Job
    from fanstyle.models.encoder.system import Encoder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Benchmarked:
    """A job is one system on one instance."""

    ran: int
    standing: int  # jobs that had been done before
    failed: tuple[Skipped, ...]
    report: Report


def benchmark(
    *,
    data: Folder = None,
    experiments: str | Iterable[str] = (),
    systems: str | Iterable[str] = (),
    settings: Mapping[str, object] | None = None,
    preset: str = "quick",
    device: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Benchmarked:
    """Run systems on the sampled instances, then write the report. `settings` is like `{"svm-ma.k": 100}`.

    A list of values sweeps a setting.
    """
    from fanstyle.core.execution import on_cluster

    with changing(open_splits(workspace_for(data, scheduler).root)) as workspace:
        instances = require_instances(workspace, listed(experiments))
        if outdated := sum(instance.was_cleaned_otherwise(workspace) for instance in instances):
            log.warning(
                "%d instances were sampled before the corpus was cleaned with other options.", outdated
            )

        from fanstyle.benchmarks.running.scheduling import run_jobs
        from fanstyle.benchmarks.running.selection import chosen_jobs

        is_unchanged = not (systems or settings) and preset == "quick"
        chosen = recorded_jobs(workspace, instances, is_wanted=is_unchanged) or chosen_jobs(
            workspace, instances, listed(systems), settings or {}, preset
        )
        sound, stale = _without_stale(chosen, settle(workspace))
        for job in sound:
            if (job.folder / JOB_RECORD).exists() and not job.is_done:
                set_job_aside(workspace, job.folder)
        with on_cluster(scheduler, workspace.root):
            jobs = run_jobs(sound, device, workers)
        if jobs.failed and not (jobs.ran or jobs.standing):
            raise FanstyleError(f"All {len(jobs.failed)} jobs failed. The first was {jobs.failed[0]}")
        refresh_database(workspace)
        return Benchmarked(jobs.ran, jobs.standing, stale + jobs.failed, write_report(workspace))


def load_encoder(folder: PathLike, *, device: str = "cpu") -> Encoder:
    """A trained encoder from its job's folder, with `transform`, `predict` and `decision_function`."""
    from fanstyle.models.devices import resolve_device
    from fanstyle.models.encoder import storage

    return storage.load_encoder(path_of(folder), resolve_device(device))


def _without_stale(jobs: list[Job], staleness: Staleness) -> tuple[list[Job], tuple[Skipped, ...]]:
    """The jobs that may run, and the others with the cause."""
    sound, stale = [], []
    for job in jobs:
        if any(staleness.of_instance(one.instance) for one in (job, job.probed or job)):
            stale.append(Skipped(str(job), staleness.cause("the instance")))
        elif job.background and staleness.of_background_for(job.instance):
            stale.append(Skipped(str(job), staleness.cause("the background")))
        else:
            sound.append(job)
    if stale and not sound:
        raise FanstyleError(f"No job can run. The first was {stale[0]}")
    return sound, tuple(stale)
