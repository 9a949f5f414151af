"""Runs a job, and stores its results with the record of how they were made."""

import platform
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from msgspec import to_builtins

from fanstyle.benchmarks.running.evaluation import Evaluation, Problem, Resources, evaluate
from fanstyle.benchmarks.running.jobs import Job
from fanstyle.benchmarks.scoring.metrics import write_answers
from fanstyle.core.errors import FanstyleError, Skipped, describe_os_error
from fanstyle.core.records.instances import JOB_RECORD
from fanstyle.core.records.manifests import JobRecord
from fanstyle.core.storage.files import Row, discard, replacing, write_json
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import RESULT_TABLES
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.models.baselines.trigrams import sharing_counts
from fanstyle.models.devices import resolve_device
from fanstyle.models.registry import make_system
from fanstyle.models.system import NotApplicableError, Reading

_LIBRARIES = ("fanstyle", "numpy", "scikit-learn", "torch")
_FROM_MANIFEST = ("data", "stored_sampling", "synthetic", "target", "authors", "fandoms")


def run_together(jobs: Sequence[Job], device: str) -> list[Skipped]:
    """Jobs of one instance. Gives those that failed."""
    problem, failed = Problem(jobs[0].instance), []
    with sharing_counts():
        for job in jobs:
            try:
                _run(job, problem, resolve_device(device) if "device" in job.variant.takes else "cpu")
            except Exception as error:
                failed.append(Skipped(str(job), _cause(error)))
    return failed


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return describe_os_error(error)
    return str(error) if isinstance(error, FanstyleError) else f"{type(error).__name__}: {error}"


def _run(job: Job, problem: Problem, device: str) -> None:
    cache = job.workspace.cache
    checkpoint = cache / "checkpoints" / job.key
    try:
        done, reason = _evaluate(job, problem, Resources(device, cache, checkpoint)), None
    except NotApplicableError as error:
        done, reason = Evaluation(), str(error)
    with replacing(job.folder) as draft:
        for (table, schema), rows in zip(
            RESULT_TABLES.items(), (done.results, done.predictions), strict=True
        ):
            write_parquet(
                draft / f"{table}.parquet", [_names(job, row["reading"]) | row for row in rows], schema
            )
        if done.results:
            _write_products(draft, job, problem, done)
        write_json(draft / JOB_RECORD, to_builtins(_record(job, done, device, reason)))
    discard(checkpoint)


def _evaluate(job: Job, problem: Problem, resources: Resources) -> Evaluation:
    if not job.is_probe:
        return evaluate(partial(make_system, job.variant.system, job.variant.settings), problem, resources)
    if job.probed is None:
        raise NotApplicableError(
            "A probe reads an encoder that was trained on other authors and other fandoms, and no sampled "
            "traditional instance has such."
        )
    if not job.probed.is_done:
        raise FanstyleError(f"It needs the encoder of {job.probed}, which failed.")
    from fanstyle.models.encoder.probe import Probe
    from fanstyle.models.encoder.storage import load_encoder

    return evaluate(partial(Probe, load_encoder(job.probed.folder, resources.device)), problem)


def _write_products(folder: Path, job: Job, problem: Problem, done: Evaluation) -> None:
    if not job.instance.design.is_from_corpus:
        write_answers(folder, job.instance, [row for row in done.predictions if not row["reading"]])
    if job.entry.is_encoder and not job.is_probe:
        from fanstyle.benchmarks.running.inspection import inspect_encoder
        from fanstyle.models.encoder.storage import save_encoder

        save_encoder(done.system, folder, problem.authors.names)
        inspect_encoder(done.system, problem, folder)


def _names(job: Job, reading: Reading = ()) -> Row:
    return {
        "experiment": job.instance.experiment,
        "instance": job.instance.name,
        "system": job.variant.system,
        "variant": job.variant.name_with(reading),
    }


def _record(job: Job, done: Evaluation, device: str, not_applicable: str | None) -> JobRecord:
    manifest, sources = job.instance.manifest, [job, job.probed] if job.probed else [job]
    return JobRecord(
        **_names(job),
        **{name: getattr(manifest, name) for name in _FROM_MANIFEST},
        format_version=FORMAT_VERSION,
        key=job.key,
        preset=job.variant.preset,
        settings=job.variant.settings,
        seed=job.variant.settings.get("seed"),
        device=device,
        code=job.variant.version,
        remark=getattr(done.system, "remark", None),
        versions={"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        background=job.background,
        probed=job.probed.instance.place if job.probed else None,
        transductive=sorted(map(job.variant.name_with, done.transductive)),
        stories=[story for source in sources for story in source.instance.manifest.stories],
        not_applicable=not_applicable,
    )
