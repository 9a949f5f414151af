"""`invariant` against the paper's systems, with the settings for each pair of authors chosen on others."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec import structs

from fanstyle.benchmarks.running.jobs import Job, jobs_for
from fanstyle.benchmarks.running.scheduling import run_jobs
from fanstyle.benchmarks.running.variants import variants_of
from fanstyle.benchmarks.scoring.intervals import Estimate, Measured, Unit
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import TEST_SPLITS, Instance
from fanstyle.core.storage.parquet import read_rows
from fanstyle.core.storage.workspace import Workspace

Settings = dict[str, Any]
Authors = tuple[str, ...]

# Every system has four candidate settings, and the first is its default.
_WORDS: list[Settings] = [{"k": k} for k in (300, 100, 200, 1000)]
GRIDS: dict[str, list[Settings]] = {
    **dict.fromkeys(("svm-sa", "svm-ma", "svm-l2", "svm-ex"), _WORDS),
    "svm": [{"c": c} for c in (1.0, 0.1, 10.0, 100.0)],
    "nb": [{"alpha": alpha} for alpha in (1.0, 0.1, 3.0, 10.0)],
    "rf": [{"min_chunks": chunks} for chunks in (5, 25, 100, 200)],
    "invariant": [{}, {"suppression": 5.0}, {"decorrelation": 3.0}, {"selectivity": 0.0}],
    "delta": [{"words": words} for words in (50, 100, 200, 400)],
}
FEWER_CHUNKS = (2, 5, 10, 25, 50)  # of each author
_PARTS = ("baselines", "invariant", "delta")
_BASELINES = [name for name in GRIDS if name not in _PARTS]
_ABLATIONS = {"invariant, strict": "strict", "invariant, no background": "none"}


@dataclass(frozen=True)
class Score:
    """Macro accuracy in percent, on one instance."""

    authors: Authors
    instance: str
    settings: Settings
    normal: float
    swapped: float
    chunks: int = 1  # in its smaller test


@dataclass(frozen=True)
class NestedScores:
    system: str
    normal: Estimate
    swapped: Estimate
    gain: Estimate | None  # swapped, less the best baseline's
    swapped_by_authors: dict[Authors, float]
    chosen: list[Score]  # for each instance


@dataclass(frozen=True)
class NestedStudy:
    systems: list[NestedScores]
    best_baseline: str | None


def run_study(
    instances: Sequence[Instance], out: Path, parts: Collection[str], workers: int | None
) -> NestedStudy:
    """Its jobs are those of a benchmark, so one that is done in `out` is not run again."""
    if unknown := set(parts).difference(_PARTS):
        raise FanstyleError(f"The study has no part {min(unknown)!r}. Choose from {', '.join(_PARTS)}.")
    planned = list(_plan(instances, out, parts))
    if failed := run_jobs([job for _, _, job in planned], "cpu", workers).failed:
        raise FanstyleError(f"{len(failed)} of the study's jobs failed. The first was {failed[0]}")
    scores = defaultdict(list)
    for names, settings, job in planned:
        rows, authors = read_rows(job.folder / "results.parquet"), job.instance.manifest.authors
        normal, swapped = (
            [100 * row["macro_accuracy"] for row in rows if row["test"] == test]
            for test in ("normal", "swapped")
        )
        chunks = min(job.instance.manifest.splits[split].chunks for split in TEST_SPLITS.values())
        for name, kept, exchanged in zip(names, normal, swapped, strict=True):
            score = Score(tuple(sorted(authors)), job.instance.name, settings, kept, exchanged, chunks)
            scores[name].append(score)
    chosen = {name: choose(own) for name, own in scores.items()}
    totals = [(sum(one.swapped for one in chosen[name]), name) for name in chosen if name in _BASELINES]
    best = max(totals)[1] if totals else None
    return NestedStudy([_summary(name, chosen, best) for name in chosen], best)


def choose(scores: Sequence[Score]) -> list[Score]:
    """One system's score on each instance, at the setting that does best where none of its authors is."""

    def merit(score: Score) -> float:
        others = (one for one in scores if set(one.authors).isdisjoint(score.authors))
        return sum(one.swapped for one in others if one.settings == score.settings)

    instances = dict.fromkeys(score.instance for score in scores)
    return [max((one for one in scores if one.instance == name), key=merit) for name in instances]


def _plan(
    instances: Sequence[Instance], out: Path, parts: Collection[str]
) -> Iterator[tuple[list[str], Settings, Job]]:
    """Each job, with the name of each of its trainings and with its settings."""

    def jobs(
        system: str, settings: Settings, on: Sequence[Instance] = instances, to: Path = out
    ) -> list[Job]:
        changes = {f"{system}.{name}": value for name, value in settings.items()}
        return jobs_for(Workspace(to), on, variants_of([system], changes))

    for name, grid in GRIDS.items():
        if ("baselines" if name in _BASELINES else name) in parts:
            system = f"{__package__}.delta:Delta" if name == "delta" else name
            yield from (([name], settings, job) for settings in grid for job in jobs(system, settings))
    if "invariant" in parts:
        for name, background in _ABLATIONS.items():
            yield from (([name], {}, job) for job in jobs("invariant", {"background": background}))
        # The steps of a learning curve are no part of a job's key, so they name its folder.
        curves = [
            replace(one, manifest=structs.replace(one.manifest, train_steps=list(FEWER_CHUNKS)))
            for one in instances
        ]
        names = [f"invariant, {count} chunks" for count in FEWER_CHUNKS]
        folder = out / "-".join(["chunks", *map(str, FEWER_CHUNKS)])
        yield from ((names, {}, job) for job in jobs("invariant", {}, curves, folder))


def _summary(name: str, chosen: Mapping[str, list[Score]], best: str | None) -> NestedScores:
    own = chosen[name]
    units = {one.instance: Unit(frozenset(one.authors), frozenset(one.authors)) for one in own}
    chunks = {one.instance: one.chunks for one in own}

    def swapped(system: str) -> Measured:
        return Measured({one.instance: one.swapped for one in chosen[system]}, units, chunks)

    return NestedScores(
        system=name,
        normal=Measured({one.instance: one.normal for one in own}, units, chunks).estimate,
        swapped=swapped(name).estimate,
        gain=swapped(name).minus(swapped(best)).estimate if best and name != best else None,
        swapped_by_authors={
            authors: fmean(one.swapped for one in own if one.authors == authors)
            for authors in sorted({one.authors for one in own})
        },
        chosen=own,
    )
