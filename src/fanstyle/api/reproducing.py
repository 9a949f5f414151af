"""Running again, on an export, the systems that its maker ran."""

from __future__ import annotations

import logging
import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING

from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.exports import ExportRecord, Run
from fanstyle.core.records.instances import Instance
from fanstyle.core.storage.versions import read_record
from fanstyle.core.storage.workspace import Workspace

if TYPE_CHECKING:
    from fanstyle.benchmarks.running.jobs import Job
    from fanstyle.benchmarks.running.variants import Variant

log = logging.getLogger(__name__)


def recorded_jobs(workspace: Workspace, instances: Sequence[Instance], *, is_wanted: bool) -> list[Job]:
    """None unless the workspace is an export that has some. Wanted or not, other versions are named."""
    from fanstyle.benchmarks.running.jobs import jobs_for

    if not workspace.is_export:
        return []
    record = read_record(workspace.state_file, ExportRecord, "Ask for a new copy of the export.")
    if differences := sorted(set(_other_versions(record))):
        log.warning("Scores may differ, since the export was made with %s.", "; ".join(differences))
    jobs: dict[Path, Job] = {}
    for run in record.runs if is_wanted else ():
        places = set(run.instances)
        if not (scored := [instance for instance in instances if instance.place in places]):
            continue
        try:
            variant = _variant(run)
        except (FanstyleError, OSError) as error:
            log.warning("The export's system %r is left out. %s", run.system, error)
        else:
            jobs |= {job.folder: job for job in jobs_for(workspace, scored, [variant])}
    if jobs:
        systems = sorted({job.variant.system for job in jobs.values()})
        log.info("The systems and their settings are those that the export records: %s.", ", ".join(systems))
    return list(jobs.values())


def _variant(run: Run) -> Variant:
    from fanstyle.benchmarks.running.variants import variants_of
    from fanstyle.models.registry import SYSTEMS, default_settings

    if run.system not in SYSTEMS:  # someone else's file must not choose what is imported and called
        raise FanstyleError("It is not part of fanstyle. If you have its code, name it with --system.")
    preset = run.preset or "quick"
    defaults = default_settings(run.system, preset)
    changes = {
        f"{run.system}.{name}": [one] for name, one in run.settings.items() if defaults.get(name) != one
    }
    return next(one for one in variants_of([run.system], changes, preset) if one.system == run.system)


def _other_versions(record: ExportRecord) -> Iterator[str]:
    from fanstyle.models.registry import SYSTEMS, version_of

    built_in = [run for run in record.runs if run.system in SYSTEMS]
    recorded = {entry for run in built_in for entry in run.versions.items()} or record.versions.items()
    for name, theirs in recorded:
        if theirs != (ours := _installed(name)):
            yield f"{name} {theirs} (here: {ours})"
    for run in built_in:
        if run.code not in (None, code := version_of(run.system)):
            yield f"version {run.code} of {run.system} (here: {code})"


def _installed(name: str) -> str:
    try:
        return platform.python_version() if name == "python" else version(name)
    except (PackageNotFoundError, ValueError):
        return "none"
