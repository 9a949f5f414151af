"""Paired differences between two systems, on the instances that both ran on."""

from dataclasses import dataclass, replace

from fanstyle.benchmarks.scoring.intervals import Estimate, holm
from fanstyle.benchmarks.scoring.score_table import ScoreTable, SystemScores
from fanstyle.models.registry import entry_of


@dataclass(frozen=True)
class Comparison:
    row: SystemScores
    reference: SystemScores
    measure: str
    instances: int
    difference: Estimate  # the row minus the reference, in points, with the raw p
    corrected_p: float | None = None  # by Holm's method, for all comparisons of the table


def reference_of(table: ScoreTable, name: str | None = None) -> SystemScores | None:
    """The row of that name, or else the best baseline on the hardest test, or else the first row.

    A baseline is picked by these same scores, which favours it. Probes and curves have no default.
    """
    if named := [row for row in table.rows if name and row.is_called(name)]:
        return named[0]
    if table.design.is_probe or table.design.is_curve or not table.rows:
        return None
    baselines = [row for row in table.rows if entry_of(row.system).is_baseline] or table.rows[:1]
    return max(baselines, key=lambda row: (row.instances, row.measured[table.tests[-1]].mean))


def comparisons_of(table: ScoreTable, reference: SystemScores | None) -> list[Comparison]:
    """Each row against the reference on each test, and each system against its plain form."""
    found = []
    for row in table.rows:
        for other in table.rows:
            if other is row or (other.target, other.train_chunks) != (row.target, row.train_chunks):
                continue
            if entry_of(other.system).ablation_of == row.system and _setting(other) == _setting(row):
                found += _compare(row, other, (*table.measures, "own domains"))
            elif reference and other.name == reference.name:
                found += _compare(row, other, table.tests)
    corrected = iter(holm([one.difference.p for one in found if one.difference.p is not None]))
    return [one if one.difference.p is None else replace(one, corrected_p=next(corrected)) for one in found]


def _setting(row: SystemScores) -> tuple[object, ...]:
    """But for those that the plain form lacks."""
    own = ("beta_", "domain_", "background")
    return row.preset, {name: value for name, value in row.changed.items() if not name.startswith(own)}


def _compare(row: SystemScores, reference: SystemScores, measures: tuple[str, ...]) -> list[Comparison]:
    gaps = {
        measure: row.measured[measure].minus(reference.measured[measure])
        for measure in measures
        if measure in row.measured and measure in reference.measured
    }
    return [
        Comparison(row, reference, measure, len(gap.values), gap.estimate)
        for measure, gap in gaps.items()
        if gap.values
    ]
