"""Paired differences between two systems, on the instances that both ran on."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from fanstyle.benchmarks.scoring.intervals import Estimate, estimate, paired_p
from fanstyle.benchmarks.scoring.summary import ScoreTable, SystemScores
from fanstyle.models.registry import entry_of


@dataclass(frozen=True)
class Comparison:
    row: SystemScores
    reference: SystemScores
    measure: str
    instances: int
    difference: Estimate  # the row minus the reference, in points
    p: float


def adversary_effects(table: ScoreTable) -> list[Comparison]:
    """Each adversarial encoder against the same one without its adversary."""
    return [
        comparison
        for row in table.rows
        for plain in table.rows
        if entry_of(plain.system).ablation_of == row.system and _setting(plain) == _setting(row)
        for comparison in _compare(row, plain, list(row.by_instance))
    ]


def against_best_baseline(table: ScoreTable) -> list[Comparison]:
    """On the hardest test. The baseline is picked by these same scores, which favours it."""
    if table.design.is_probe or table.design.is_curve:
        return []
    measure = "swapped" if table.has_swap else "normal"
    baselines = [row for row in table.rows if entry_of(row.system).is_baseline]
    best = max(
        baselines, key=lambda row: (row.instances, fmean(row.by_instance[measure].values())), default=None
    )
    return [one for row in table.rows if best and row is not best for one in _compare(row, best, [measure])]


def _setting(row: SystemScores) -> tuple[object, ...]:
    """But for those that only an adversary has."""
    shared = {name: value for name, value in row.changed.items() if not name.startswith(("beta_", "domain_"))}
    return row.preset, shared, row.target, row.train_chunks


def _compare(row: SystemScores, reference: SystemScores, measures: list[str]) -> Iterator[Comparison]:
    for measure in sorted(measures, key=("normal", "swapped", "delta", "own domains").index):
        ours, theirs = row.by_instance[measure], reference.by_instance[measure]
        if gaps := {instance: ours[instance] - theirs[instance] for instance in ours if instance in theirs}:
            yield Comparison(
                row, reference, measure, len(gaps), estimate(gaps, row.groups), paired_p(gaps, row.groups)
            )
