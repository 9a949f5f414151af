"""Runs the jobs that are due, in an order that lets them share work. One that fails stops no other."""

import logging
import os
import socket
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fanstyle.benchmarks.running.forecast import Forecast
from fanstyle.benchmarks.running.jobs import Job
from fanstyle.benchmarks.running.runner import run_together
from fanstyle.core.errors import Skipped
from fanstyle.core.execution import current_cluster, one_worker_for_each, parallel_units, run_units
from fanstyle.models.devices import resolve_device

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobsRun:
    ran: int
    standing: int
    failed: tuple[Skipped, ...]


def run_jobs(jobs: Sequence[Job], device: str, workers: int | None) -> JobsRun:
    due = [job for job in jobs if not job.is_done]
    probes = [job for job in due if job.is_probe]
    computing = [job for job in due if "device" in job.takes and not job.is_probe]
    others = [job for job in due if "device" not in job.takes and not job.is_probe]
    # A cluster's workers look for their own devices.
    if current_cluster.get() is None and (computing or probes or device != "auto"):
        device = resolve_device(device)
    if due:
        log.info("Jobs to run: %d. Finished jobs are kept if you stop.", len(due))
    if device == "cpu":
        failed = _run("Benchmarking", others + computing, device, workers)
        failed += _run("Probing", probes, device, workers)
    else:
        failed = _run("Benchmarking", others, device, workers)
        for label, phase in ((f"Training with --device {device}", computing), ("Probing", probes)):
            if phase:
                with one_worker_for_each(partial(_gpu_of_worker, device)):
                    failed += _run(label, phase, device, workers or 1)
    return JobsRun(len(due) - len(failed), len(jobs) - len(due), tuple(failed))


def _gpu_of_worker(device: str) -> tuple[str, ...] | None:
    if (found := resolve_device(device)) == "cpu":
        return None
    return socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES", ""), found


def _run(label: str, jobs: list[Job], device: str, workers: int | None) -> list[Skipped]:
    if not (units := _units(jobs)):
        return []
    forecast = Forecast(label, jobs, min(parallel_units(workers), len(units)))
    work = partial(run_together, device=device)
    outcomes = run_units(work, units, label=label, workers=workers, share_done=forecast.add)
    return [one for outcome in outcomes for one in outcome if isinstance(one, Skipped)]


def _units(jobs: list[Job]) -> list[list[Job]]:
    """An instance's trigram systems go to one worker, which counts the trigrams once.

    Each system's first unit comes before any second one, so that all are timed early.
    """
    units: dict[object, list[Job]] = defaultdict(list)
    for job in jobs:
        units[job.instance.folder if job.entry.counts_trigrams else job.folder].append(job)
    firsts = {job.kind: key for key, unit in reversed(units.items()) for job in unit}
    early = set(firsts.values())
    return [units[key] for key in sorted(units, key=lambda key: key not in early)]
