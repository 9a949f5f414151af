"""Stored results as tables: one for each experiment and sampling, since other sizes are another problem."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field
from statistics import fmean

from fanstyle.benchmarks.scoring.intervals import Estimate, estimate
from fanstyle.core.digests import digest
from fanstyle.core.experiments import KNOWN_EXPERIMENTS, Experiment, experiment_named
from fanstyle.core.records.instances import finished_jobs, read_job
from fanstyle.core.records.manifests import JobRecord
from fanstyle.core.storage.files import Row, read_json
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace
from fanstyle.models.registry import SYSTEMS

INSPECTION = "inspection.json"


@dataclass(frozen=True)
class SystemScores:
    """Macro accuracy in percent; on PAN's problems, macro-F1."""

    system: str
    variant: str
    train_chunks: int | None  # in a learning curve
    target: str
    preset: str | None
    changed: dict[str, str] = field(hash=False)  # the settings that differ from the preset
    is_transductive: bool
    groups: dict[str, Hashable] = field(repr=False)  # by instance: what is resampled together
    # By measure, then by instance. The measures are `normal`, and where they apply `swapped`, `delta`, and
    # `own domains`: how well a fresh head reads the training domains from an encoder's vectors.
    by_instance: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return _name(self.system, self.variant) + " †" * self.is_transductive

    @property
    def label(self) -> str:
        return self.name + (f", {self.train_chunks} chunks" if self.train_chunks else "")

    @property
    def instances(self) -> int:
        return len(self.by_instance["normal"])

    @property
    def normal(self) -> float:
        return fmean(self.by_instance["normal"].values())

    @property
    def swapped(self) -> float | None:
        return fmean(self.by_instance["swapped"].values()) if "swapped" in self.by_instance else None

    @property
    def delta(self) -> float | None:
        """Swapped minus normal. The more negative, the more the system leaned on the fandom."""
        return None if self.swapped is None else self.swapped - self.normal

    def interval(self, measure: str) -> Estimate:
        """The `mean` of `normal`, `swapped` or `delta`, with its 95% interval from `low` to `high`."""
        return estimate(self.by_instance[measure], self.groups)


@dataclass(frozen=True)
class ScoreTable:
    experiment: str
    sampling: str  # in words
    sampling_key: str
    is_synthetic: bool
    classes: int | None  # None if the instances differ
    resampled: str  # `sets of authors` or `instances`
    rows: tuple[SystemScores, ...]
    not_applicable: dict[str, tuple[int, str]]  # by system: on how many instances, and why
    remarks: tuple[str, ...]
    inspections: dict[tuple[str, str], dict[str, Row]] = field(repr=False)  # by system and variant; instance

    @property
    def design(self) -> Experiment:
        return experiment_named(self.experiment)

    @property
    def has_swap(self) -> bool:
        return any("swapped" in row.by_instance for row in self.rows)

    @property
    def measures(self) -> tuple[str, ...]:
        return ("normal", "swapped", "delta") if self.has_swap else ("normal",)

    @property
    def metric(self) -> str:
        return "macro-F1" if self.design.metric == "macro_f1" else "macro accuracy"


@dataclass(frozen=True)
class _StoredJob:
    record: JobRecord
    results: list[Row]
    inspection: Row | None


def score_tables(workspace: Workspace) -> list[ScoreTable]:
    grouped: dict[tuple[str, str], list[_StoredJob]] = defaultdict(list)
    for folder in finished_jobs(workspace):
        record = read_job(folder)
        inspection = read_json(folder / INSPECTION) if (folder / INSPECTION).exists() else None
        job = _StoredJob(record, read_rows(folder / "results.parquet"), inspection)
        grouped[record.experiment, digest(record.stored_sampling, length=8)].append(job)
    tables = [_table(*key, jobs) for key, jobs in grouped.items()]
    return sorted(tables, key=lambda table: (_rank(table.experiment, KNOWN_EXPERIMENTS), table.sampling))


def _table(experiment: str, sampling_key: str, jobs: list[_StoredJob]) -> ScoreTable:
    groups: dict[str, Hashable] = {job.record.instance: frozenset(job.record.authors) for job in jobs}
    design = experiment_named(experiment)
    classes = {len(job.record.authors) for job in jobs}
    refusals: dict[str, dict[str, str]] = defaultdict(dict)
    inspections: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for job in sorted(jobs, key=lambda job: _rank(job.record.system, SYSTEMS)):
        if reason := job.record.not_applicable:
            refusals[job.record.system][job.record.instance] = reason
        if job.inspection:
            inspections[job.record.system, job.record.variant][job.record.instance] = job.inspection
    return ScoreTable(
        experiment=experiment,
        sampling=_caption(jobs[0].record),
        sampling_key=sampling_key,
        is_synthetic=any(job.record.synthetic for job in jobs),
        classes=classes.pop() if len(classes) == 1 else None,
        resampled=design.resampled,
        rows=_rows(
            design, jobs, {name: name for name in groups} if design.resampled == "instances" else groups
        ),
        not_applicable={system: (len(why), min(why.values())) for system, why in refusals.items()},
        remarks=tuple(_remarks([job.record for job in jobs])),
        inspections=dict(inspections),
    )


def _remarks(records: list[JobRecord]) -> Iterator[str]:
    made = Counter((one.system, one.variant, one.remark) for one in records if one.remark)
    for (system, variant, remark), count in sorted(made.items()):
        yield f"{_name(system, variant)} {remark} on {count} of the instances."
    # A counted list has its remark. Results without one had Brown's, in format 1 whatever their language.
    trained = {one.system for one in records if not (one.remark or one.not_applicable or one.probed)}
    if with_brown := [name for name, entry in SYSTEMS.items() if entry.has_word_list and name in trained]:
        where = ", where no other is named" if any(name in with_brown for name, _, _ in made) else ""
        yield f"{', '.join(with_brown)} used the English word list of the Brown corpus{where}."
    codes = {(one.system, one.code) for one in records if one.code is not None}
    for system, count in sorted(Counter(system for system, _ in codes).items()):
        if count > 1:
            yield f"{system} was run with {count} versions of its code. Run all its settings again."


def _name(system: str, variant: str) -> str:
    return system if variant == "default" else f"{system} ({variant})"


def _rows(
    design: Experiment, jobs: list[_StoredJob], groups: dict[str, Hashable]
) -> tuple[SystemScores, ...]:
    rows: dict[tuple[str, str, int | None, str], SystemScores] = {}
    for job in jobs:
        for result in job.results:
            steps = result["train_chunks"] if design.is_curve else None
            key = result["system"], result["variant"], steps, result["target"]
            changed, is_transductive = (
                _changed(result["variant"]),
                result["variant"] in job.record.transductive,
            )
            row = rows.setdefault(
                key, SystemScores(*key, job.record.preset, changed, is_transductive, groups)
            )
            scores = {result["test"]: result[design.metric]}
            if job.inspection and job.inspection["own_domains"] is not None:
                scores["own domains"] = job.inspection["own_domains"]
            for measure, score in scores.items():
                row.by_instance.setdefault(measure, {})[result["instance"]] = 100 * score
    for by_measure in (row.by_instance for row in rows.values() if "swapped" in row.by_instance):
        by_measure["delta"] = {
            name: one - by_measure["normal"][name] for name, one in by_measure["swapped"].items()
        }
    return tuple(sorted(rows.values(), key=_row_order))


def _changed(variant: str) -> dict[str, str]:
    """A stored result has only its variant's name, so this reader, and nothing else, takes that apart."""
    return dict(part.split("=", 1) for part in variant.split(", ") if "=" in part)


def _row_order(row: SystemScores) -> tuple[object, ...]:
    rank = _rank(row.system, SYSTEMS)
    return row.target == "author", rank, len(row.changed), row.variant, row.train_chunks or 0


def _rank(name: str, known: Collection[str]) -> tuple[int, str]:
    return (list(known).index(name) if name in known else len(known)), name


def _caption(record: JobRecord) -> str:
    origin = f"; rebuilt from the manifest {record.rebuilt_from}" if record.rebuilt_from else ""
    return f"{record.sampling}{origin}"
