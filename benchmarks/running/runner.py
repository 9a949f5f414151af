"""Runs a job, and stores its results with the record of how they were made."""

import platform
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path

from msgspec import to_builtins

from fanstyle.benchmarks.running.evaluation import Evaluation, Problem, Resources, evaluate
from fanstyle.benchmarks.running.jobs import Job
from fanstyle.benchmarks.running.pairs import evaluate_verifier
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
from fanstyle.models.registry import SYSTEMS, factory_of, make_system
from fanstyle.models.system import NotApplicableError, Reading

_LIBRARIES = ("fanstyle", "numpy", "scikit-learn", "torch")
FROM_MANIFEST = ("data", "stored_sampling", "synthetic", "target", "authors", "fandoms")
_GPU = threading.Lock()  # a cluster's worker has several threads


def run_together(jobs: Sequence[Job], device: str) -> list[float | Skipped]:
    """Jobs of one instance. Gives the seconds that each took, or why it failed."""
    problem = Problem(jobs[0].instance)
    with sharing_counts():
        return [_timed(job, problem, device) for job in jobs]


def _timed(job: Job, problem: Problem, device: str) -> float | Skipped:
    try:
        factory_of(job.variant.system)  # its imports would count as if every job needed them
        device = resolve_device(device) if "device" in job.takes else "cpu"
        with nullcontext() if device == "cpu" else _GPU:
            started = time.perf_counter()
            _run(job, problem, device)
            return time.perf_counter() - started
    except Exception as error:
        return Skipped(str(job), _cause(error))


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return describe_os_error(error)
    return str(error) if isinstance(error, FanstyleError) else f"{type(error).__name__}: {error}"


def _run(job: Job, problem: Problem, device: str) -> None:
    cache = job.workspace.cache if job.variant.system in SYSTEMS else job.workspace.systems_cache
    checkpoint = job.workspace.cache / "checkpoints" / job.key
    try:
        done, reason = _evaluate(job, problem, Resources(device, cache, checkpoint)), None
    except NotApplicableError as error:
        done, reason = Evaluation(), str(error)
    with replacing(job.folder) as draft:
        write_job(draft, _record(job, done, device, reason), done, partial(_names, job))
        if done.results:
            _write_products(draft, job, problem, done)
    discard(checkpoint)


def write_job(folder: Path, record: JobRecord, done: Evaluation, names: Callable[[Reading], Row]) -> None:
    for (table, schema), rows in zip(RESULT_TABLES.items(), (done.results, done.predictions), strict=True):
        write_parquet(folder / f"{table}.parquet", [names(row["reading"]) | row for row in rows], schema)
    write_json(folder / JOB_RECORD, to_builtins(record))


def _evaluate(job: Job, problem: Problem, resources: Resources) -> Evaluation:
    new_system = partial(make_system, job.variant.system, job.variant.settings)
    if job.instance.design.is_verification:
        if job.variant.verifier_takes is None:
            raise NotApplicableError("It chooses among known candidates, and cannot judge a pair of texts.")
        return evaluate_verifier(new_system, problem, resources)
    if not job.variant.attributes:
        raise NotApplicableError("It judges a pair of texts, and cannot choose among candidates.")
    if not job.is_probe:
        names_the_best = job.variant.system in SYSTEMS and not job.instance.manifest.open_set
        return evaluate(new_system, problem, resources, names_the_best=names_the_best)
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
    if not (job.instance.design.is_from_corpus or job.instance.design.is_verification):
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
        **{name: getattr(manifest, name) for name in FROM_MANIFEST},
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
        stored_used_background=done.used_background and not job.entry.shuns_background,
    )
