"""Stored results as tables: one for each experiment and sampling, since other sizes are another problem."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fanstyle.benchmarks.scoring.by_author import Shifts, blocks_of, candidate_shifts, pair_shifts
from fanstyle.benchmarks.scoring.intervals import Measured, Unit
from fanstyle.benchmarks.scoring.score_table import (
    METRICS,
    Extent,
    ScoredInstance,
    ScoreTable,
    SystemScores,
    name_of,
)
from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import KNOWN_EXPERIMENTS, Experiment, experiment_named
from fanstyle.core.records.instances import finished_jobs, read_job
from fanstyle.core.records.manifests import JobRecord
from fanstyle.core.records.samplings import PanSampling
from fanstyle.core.storage.files import Row, read_json
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace
from fanstyle.models.registry import SYSTEMS

INSPECTION = "inspection.json"

# From here on most instances share some author, and an instance has enough authors to leave one out.
_MANY_CANDIDATES = 5
_TEST = ("variant", "train_chunks", "target", "test")  # what tells a job's results apart
_PREDICTED = (*_TEST, "author", "predicted", "rank", "other_author", "value")
_FURTHER = [metric for metric in METRICS if not metric.startswith("macro")]


@dataclass(frozen=True)
class _StoredJob:
    folder: Path
    record: JobRecord
    results: list[Row]

    @cached_property
    def inspection(self) -> Row | None:
        return read_json(self.folder / INSPECTION) if (self.folder / INSPECTION).exists() else None

    def predictions(self) -> dict[tuple[object, ...], list[Row]]:
        """For each of its results."""
        by_test = defaultdict(list)
        for row in read_rows(self.folder / "predictions.parquet", _PREDICTED):
            by_test[_test_of(row)].append(row)
        return by_test


def score_tables(
    workspace: Workspace, systems: Sequence[str] = (), reference: str | None = None
) -> list[ScoreTable]:
    """Of the `systems` in their order and the `reference`, or of all.

    Samplings that differ only in language are also pooled.
    """
    jobs = [
        _StoredJob(folder, read_job(folder), read_rows(folder / "results.parquet"))
        for folder in finished_jobs(workspace)
    ]
    if jobs and reference:
        _require_results(jobs, [reference])
        systems = systems and list(dict.fromkeys([*systems, reference]))
    apart: dict[tuple[str, str], list[_StoredJob]] = defaultdict(list)
    pooled: dict[tuple[str, str], list[_StoredJob]] = defaultdict(list)
    for job in _chosen(jobs, systems) if systems and jobs else jobs:
        experiment, sampling = job.record.experiment, job.record.stored_sampling
        apart[experiment, digest(sampling, length=8)].append(job)
        if not isinstance(job.record.sampling, PanSampling):
            # A fold's description repeats its language.
            shared = {name: one for name, one in sampling.items() if name not in ("language", "description")}
            pooled[experiment, digest(shared, length=8)].append(job)
    groups = apart | {key: own for key, own in pooled.items() if len(_languages(own)) > 1}
    tables = [_table(*key, own, systems or SYSTEMS) for key, own in groups.items()]
    return sorted(tables, key=lambda table: (_rank(table.experiment, KNOWN_EXPERIMENTS), table.sampling))


def _chosen(jobs: list[_StoredJob], systems: Sequence[str]) -> list[_StoredJob]:
    _require_results(jobs, systems)
    kept = (replace(job, results=[one for one in job.results if _names(one) & {*systems}]) for job in jobs)
    return [job for job in kept if job.results or job.record.system in systems]


def _require_results(jobs: list[_StoredJob], systems: Sequence[str]) -> None:
    known = {name for job in jobs for result in job.results for name in _names(result)}
    if unknown := [name for name in systems if name not in known]:
        listed = ", ".join(sorted(known, key=lambda name: _rank(name, SYSTEMS))) or "none"
        raise FanstyleError(f"There are no results of {unknown[0]!r}. Those with results are: {listed}.")


def _names(result: Row) -> set[str]:
    """A system's name stands for all its settings, and a row's name for that row."""
    return {result["system"], name_of(result["system"], result["variant"])}


def _table(experiment: str, sampling_key: str, jobs: list[_StoredJob], order: Collection[str]) -> ScoreTable:
    design = experiment_named(experiment)
    classes = {2 if design.is_verification else len(job.record.authors) for job in jobs}
    refusals: dict[str, dict[str, str]] = defaultdict(dict)
    inspections: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for job in sorted(jobs, key=lambda job: _rank(job.record.system, SYSTEMS)):
        if reason := job.record.not_applicable:
            refusals[job.record.system][job.record.instance] = reason
        if job.inspection:
            inspections[job.record.system, job.record.variant][job.record.instance] = job.inspection
    one_each = {job.record.instance: job for job in jobs if job.results}
    scored = {instance: _scored(design, job) for instance, job in one_each.items()}
    is_by_author = design.resampled != "sets of authors" or max(classes) >= _MANY_CANDIDATES
    rows = _Rows(design, scored, is_by_author).of(jobs)
    return ScoreTable(
        experiment=experiment,
        sampling=_sampling(jobs),
        sampling_key=sampling_key,
        languages=_languages(jobs),
        is_synthetic=any(job.record.synthetic for job in jobs),
        is_chunked=not isinstance(sampling := jobs[0].record.sampling, PanSampling)
        and bool(sampling.chunk_words),
        classes=classes.pop() if len(classes) == 1 else None,
        resampled=design.resampled,
        is_by_author=is_by_author,
        rows=tuple(sorted(rows, key=lambda row: _row_order(row, order))),
        not_applicable={system: (len(why), min(why.values())) for system, why in refusals.items()},
        remarks=tuple(_remarks([job.record for job in jobs])),
        scored=scored,
        inspections=dict(inspections),
    )


def _scored(design: Experiment, job: _StoredJob) -> ScoredInstance:
    predictions, candidates = job.predictions(), tuple(job.record.authors)
    if design.is_verification:
        rows = [row for own in predictions.values() for row in own]
        authors = tuple(dict.fromkeys(row[side] for row in rows for side in ("author", "other_author")))
    else:
        authors = tuple(_person(design, job.record.instance, name) for name in candidates)
    tests = {(rows[0]["target"], rows[0]["test"]): len(rows) for rows in predictions.values()}
    training = max(one["train_chunks"] for one in job.results if one["target"] == job.record.target)
    return ScoredInstance(candidates, authors, training // 2 if design.is_verification else training, tests)


def _person(design: Experiment, instance: str, author: str) -> str:
    """PAN numbers the candidates of each problem anew."""
    return author if design.is_from_corpus or design.is_verification else f"{instance}/{author}"


@dataclass(frozen=True)
class _Outcome:
    job: _StoredJob
    result: Row
    shifts: Shifts


class _Rows:
    """Makes the rows of one table."""

    def __init__(self, design: Experiment, scored: Mapping[str, ScoredInstance], is_by_author: bool) -> None:
        self.design, self.scored, self.is_by_author = design, scored, is_by_author
        self.units = {
            name: Unit(
                frozenset(one.authors),
                frozenset(one.authors if design.resampled == "sets of authors" else [name]),
            )
            for name, one in scored.items()
        }
        self.blocks = blocks_of(author for name in sorted(scored) for author in scored[name].authors)

    def of(self, jobs: list[_StoredJob]) -> list[SystemScores]:
        outcomes = defaultdict(list)
        for job in jobs:
            predictions = job.predictions() if self.is_by_author else {}
            for result in job.results:
                steps = result["train_chunks"] if self.design.is_curve else None
                outcome = _Outcome(job, result, self._shifts(job, predictions.get(_test_of(result))))
                outcomes[result["system"], result["variant"], steps, result["target"]].append(outcome)
        return [self._row(key, own) for key, own in outcomes.items()]

    def _shifts(self, job: _StoredJob, predictions: list[Row] | None) -> Shifts:
        if not predictions:
            return {}
        if self.design.is_verification:
            return pair_shifts(predictions, self.blocks)
        return {
            metric: {_person(self.design, job.record.instance, name): one for name, one in own.items()}
            for metric, own in candidate_shifts(predictions).items()
        }

    def _row(self, key: tuple[str, str, int | None, str], outcomes: list[_Outcome]) -> SystemScores:
        _, variant, _, target = key
        by_test = defaultdict(list)
        for outcome in outcomes:
            by_test[outcome.result["test"]].append(outcome)
        measured = {test: self._measured(own, self.design.metric) for test, own in by_test.items()}
        if "swapped" in measured:
            measured["delta"] = measured["swapped"].minus(measured["normal"])
        jobs = {outcome.job.record.instance: outcome.job for outcome in outcomes}
        read = {name: job.inspection["own_domains"] for name, job in jobs.items() if job.inspection}
        if own_domains := {name: 100 * score for name, score in read.items() if score is not None}:
            measured["own domains"] = replace(measured["normal"], values=own_domains, without={})
        records = [job.record for job in jobs.values()]
        return SystemScores(
            *key,
            preset=records[0].preset,
            changed=_changed(variant),
            is_transductive=any(variant in record.transductive for record in records),
            used_background=any(record.used_background for record in records),
            is_from_elsewhere=any(record.scored_file for record in records),
            extent=Extent.of((self.scored[name] for name in jobs), target),
            measured=measured,
            further={
                test: {
                    metric: self._measured(own, metric)
                    for metric in _FURTHER
                    if metric != self.design.metric and all(one.result.get(metric) is not None for one in own)
                }
                for test, own in by_test.items()
            },
        )

    def _measured(self, outcomes: list[_Outcome], metric: str) -> Measured:
        factor = 1 if metric == "cllr" else 100
        values, chunks, without = {}, {}, {}
        for outcome in outcomes:
            result, name = outcome.result, outcome.job.record.instance
            values[name] = factor * result[metric]
            chunks[name] = self.scored[name].tests[result["target"], result["test"]]
            if self.is_by_author:
                shifts = outcome.shifts.get(metric, {})
                without[name] = {author: values[name] + factor * one for author, one in shifts.items()}
        return Measured(values, self.units, chunks, "positive" if metric == "cllr" else "percent", without)


def _test_of(row: Row) -> tuple[object, ...]:
    return tuple(row[column] for column in _TEST)


def _remarks(records: list[JobRecord]) -> Iterator[str]:
    made = Counter((one.system, one.variant, one.remark) for one in records if one.remark)
    for (system, variant, remark), count in sorted(made.items()):
        yield f"{name_of(system, variant)} {remark} on {count} of the instances."
    # A counted list has its remark. Results without one had Brown's, in format 1 whatever their language.
    trained = {one.system for one in records if not (one.remark or one.not_applicable or one.probed)}
    if with_brown := [name for name, entry in SYSTEMS.items() if entry.has_word_list and name in trained]:
        where = ", where no other is named" if any(name in with_brown for name, _, _ in made) else ""
        yield f"{', '.join(with_brown)} used the English word list of the Brown corpus{where}."
    codes = {(one.system, one.code) for one in records if one.code is not None}
    for system, count in sorted(Counter(system for system, _ in codes).items()):
        if count > 1:
            yield f"{system} was run with {count} versions of its code. Run all its settings again."


def _changed(variant: str) -> dict[str, str]:
    """A stored result has only its variant's name, so this reader, and nothing else, takes that apart."""
    return dict(part.split("=", 1) for part in variant.split(", ") if "=" in part)


def _row_order(row: SystemScores, order: Collection[str]) -> tuple[object, ...]:
    rank = min(_rank(row.system, order), _rank(name_of(row.system, row.variant), order))
    return row.target == "author", rank, len(row.changed), row.variant, row.train_chunks or 0


def _rank(name: str, known: Collection[str]) -> tuple[int, str]:
    return (list(known).index(name) if name in known else len(known)), name


def _languages(jobs: list[_StoredJob]) -> tuple[str, ...]:
    samplings = (job.record.sampling for job in jobs)
    return tuple(sorted({one.language for one in samplings if not isinstance(one, PanSampling)}))


def _sampling(jobs: list[_StoredJob]) -> str:
    record = jobs[0].record
    if not isinstance(sampling := record.sampling, PanSampling):
        sampling = replace(sampling, language=", ".join(_languages(jobs)))
    origin = f"; rebuilt from the manifest {record.rebuilt_from}" if record.rebuilt_from else ""
    return f"{sampling}{origin}"
