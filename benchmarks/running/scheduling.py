"""Runs the jobs that are due, in an order that lets them share work. One that fails stops no other."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fanstyle.benchmarks.running.jobs import Job
from fanstyle.benchmarks.running.runner import run_together
from fanstyle.core.errors import Skipped
from fanstyle.core.execution import current_cluster, run_units, worker_count
from fanstyle.models.devices import resolve_device

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobsRun:
    ran: int
    standing: int
    failed: tuple[Skipped, ...]


def run_jobs(jobs: Sequence[Job], device: str, workers: int | None) -> JobsRun:
    due = [job for job in jobs if not job.is_done]
    computing = [job for job in due if "device" in job.variant.takes and not job.is_probe]
    probes = [job for job in due if job.is_probe]
    others = [job for job in due if "device" not in job.variant.takes]
    # A cluster's workers look for their own devices.
    if current_cluster.get() is None and (computing or device != "auto"):
        device = resolve_device(device)
    if due:
        _announce(due, worker_count(workers), device if computing else "cpu")
    if device in ("cpu", "auto"):
        phases = [("Benchmarking", others + computing, workers)]
    else:
        phases = [("Benchmarking", others, workers), (f"Training on {device}", computing, workers or 1)]
    failed: list[Skipped] = []
    for label, phase, count in (*phases, ("Probing", probes, workers)):
        units = _units(phase)
        costs = [sum(job.estimated_seconds for job in unit) for unit in units]
        for outcome in run_units(
            partial(run_together, device=device), units, label=label, workers=count, costs=costs
        ):
            failed += outcome
    return JobsRun(len(due) - len(failed), len(jobs) - len(due), tuple(failed))


def _units(jobs: list[Job]) -> list[list[Job]]:
    """An instance's trigram systems go to one worker, which counts the trigrams once."""
    units: dict[object, list[Job]] = defaultdict(list)
    for job in jobs:
        units[job.instance.folder if job.entry.counts_trigrams else job.folder].append(job)
    return list(units.values())


def _announce(due: list[Job], workers: int, device: str) -> None:
    minutes = sum(job.estimated_seconds for job in due) / min(workers, len(due)) / 60
    estimate = f"roughly {minutes:,.0f} minutes" if minutes >= 1.5 else "a minute or less"
    caveat = "" if device == "cpu" else f" on a CPU, and less on {device}"
    log.info(
        "Jobs to run: %d. Estimate: %s%s. Finished jobs are kept if you stop.", len(due), estimate, caveat
    )
