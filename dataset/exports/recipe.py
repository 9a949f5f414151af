"""What a co-author needs beside the splits to get the same scores: backgrounds, settings and versions."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from fanstyle.core.digests import digest
from fanstyle.core.records.background import Background, background_manifests
from fanstyle.core.records.exports import ExportRecord, Run
from fanstyle.core.records.instances import Instance, finished_jobs, read_job
from fanstyle.core.storage.pseudonyms import PSEUDONYM
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.exports.local_paths import portable_paths
from fanstyle.dataset.splits.background import write_background


def export_record(workspace: Workspace, instances: Sequence[Instance]) -> ExportRecord:
    hashes = {instance.place: instance.manifest.data for instance in instances}
    runs: dict[str, Run] = {}
    jobs = list(map(read_job, finished_jobs(workspace)))
    paths = portable_paths(jobs)
    for job in jobs:
        if hashes.get(job.place) == job.data and not job.scored_file:
            settings = {name: paths.get(str(value), value) for name, value in job.settings.items()}
            run = Run(job.system, job.preset, settings, job.code, job.versions, [])
            runs.setdefault(digest(to_builtins(run)), run).instances.append(job.place)
    return ExportRecord(
        FORMAT_VERSION,
        all(instance.manifest.synthetic for instance in instances),
        {"fanstyle": version("fanstyle"), "python": platform.python_version()},
        list(runs.values()),
    )


def backgrounds_of(workspace: Workspace, instances: Sequence[Instance]) -> Iterator[Background]:
    """Those that serve any of the `instances`, as if they served no others."""
    for background in map(Background.read, background_manifests(workspace.splits)):
        entries = background.manifest.instances
        served = {one.place: entries[one.place] for one in instances if background.excluded(one) is not None}
        if served:
            yield Background(background.path, replace(background.manifest, instances=served))


def export_background(background: Background, folder: Path) -> None:
    """Nobody reads its labels, so it has no real ones even where the splits were sampled with names."""
    rows = background.rows()
    authors, stories = (_labels((row[kind] for row in rows), kind) for kind in ("author", "story"))
    served = {
        place: replace(
            entry,
            excludes=[authors[name] for name in entry.excludes if name in authors],
            copies=entry.copies and [stories[name] for name in entry.copies if name in stories],
        )
        for place, entry in background.manifest.instances.items()
    }
    write_background(
        folder / background.path.name,
        replace(background.manifest, instances=served),
        [row | {"author": authors[row["author"]], "story": stories[row["story"]]} for row in rows],
    )


def _labels(names: Iterable[str], kind: str) -> dict[str, str]:
    """They sort like the names, so that a system meets its classes in the same order."""
    ordered = sorted(set(names))
    if all(map(PSEUDONYM.fullmatch, ordered)):
        return {name: name for name in ordered}
    return {name: f"other-{kind}-{number:06}" for number, name in enumerate(ordered, start=1)}
