"""Scores laid out in rows and columns, for the terminal, the report and LaTeX alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fanstyle.benchmarks.report.published import PAPER_PROBES, PAPER_SCORES
from fanstyle.benchmarks.scoring.comparisons import Comparison
from fanstyle.benchmarks.scoring.intervals import ENOUGH_GROUPS, Estimate
from fanstyle.benchmarks.scoring.summary import ScoreTable, SystemScores
from fanstyle.models.registry import SYSTEMS

_TOO_FEW = (
    f"Too few {{}} to rely on intervals and tests: {{}}. An interval takes 3, and {ENOUGH_GROUPS} are wanted."
)


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    paper: str = ""  # the published figure


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str]
    spans: tuple[tuple[str, int], ...] = ()  # headings over so many columns each


def score_sheet(table: ScoreTable) -> Sheet:
    if table.design.is_probe:
        return _probe_sheet(table)
    has_probes = any("own domains" in row.by_instance for row in table.rows)
    measures = [*table.measures, *["own domains"] * has_probes]
    header = [table.metric if measure == "normal" and not table.has_swap else measure for measure in measures]
    rows = [
        [Cell(row.label), Cell(str(row.instances)), *(_score(row, measure) for measure in measures)]
        for row in table.rows
    ]
    own = "Own domains: how well a fresh head reads the test chunks' fandoms from the encoder's vectors."
    return Sheet(["system", "n", *header], rows, [own] * has_probes + _notes(table))


def _probe_sheet(table: ScoreTable) -> Sheet:
    authors = {row.label: row for row in table.rows if row.target == "author"}
    rows = [
        [
            Cell(row.label),
            Cell(str(row.instances)),
            *(_score(one, "normal") for one in (row, authors[row.label])),
            Cell(_number(PAPER_PROBES[row.system]) if row.system in PAPER_PROBES else "–"),
        ]
        for row in table.rows
        if row.target == "domain"
    ]
    return Sheet(["system", "n", "domain", "author", "paper's domain"], rows, _notes(table))


def comparison_sheet(table: ScoreTable, comparisons: Sequence[Comparison]) -> Sheet:
    rows = [
        [
            Cell(one.row.label),
            Cell(one.row.target if table.design.is_probe else one.measure),
            Cell(str(one.instances)),
            _estimated(one.difference, is_difference=True),
            Cell("–" if one.difference.groups < 2 else f"{one.p:.3f}" if one.p >= 0.001 else "<0.001"),
        ]
        for one in comparisons
    ]
    return Sheet(["system", "measure", "n", "difference", "p"], rows, [])


def table_one(tables: Sequence[ScoreTable]) -> Sheet:
    """The experiments of one sampling side by side, with the paper's figure in each cell that has one."""
    run = {(row.system, row.variant, row.label): row.changed for table in tables for row in table.rows}
    named = {system for system, _, _ in run}
    listed = {
        system for table in tables for system in (*PAPER_SCORES[table.experiment], *table.not_applicable)
    }
    lines = [*run, *((system, "default", system) for system in sorted(listed - named))]
    changed = {(system, variant) for (system, variant, _), settings in run.items() if settings}
    order = {system: rank for rank, system in enumerate(SYSTEMS)}
    rows = [
        [
            Cell(label),
            *(
                cell
                for table in tables
                for cell in _beside_paper(table, system, variant, (system, variant) in changed)
            ),
        ]
        for system, variant, label in sorted(lines, key=lambda line: order.get(line[0], len(order)))
    ]
    header = [measure if table.has_swap else "test" for table in tables for measure in table.measures]
    spans = ("", 1), *((table.experiment, len(table.measures)) for table in tables)
    notes = ["–: not run. n/a: does not apply."]
    if few := [f"{n} in {one.experiment}" for one in tables if (n := _fewest_groups(one)) < ENOUGH_GROUPS]:
        notes.append(_TOO_FEW.format("sets of authors", ", ".join(few)))
    return Sheet(["system", *header], rows, notes, spans)


def _beside_paper(table: ScoreTable, system: str, variant: str, is_changed: bool) -> list[Cell]:
    figures = () if is_changed else PAPER_SCORES[table.experiment].get(system, ())
    published = dict(zip(table.measures, figures, strict=False))
    if "swapped" in published:
        published["delta"] = published["swapped"] - published["normal"]
    row = next((row for row in table.rows if (row.system, row.variant) == (system, variant)), None)
    absent = "n/a" if system in table.not_applicable else "–"
    return [
        replace(
            _score(row, measure) if row else Cell(absent),
            paper=_number(published[measure], measure == "delta") if measure in published else "",
        )
        for measure in table.measures
    ]


def _notes(table: ScoreTable) -> list[str]:
    notes = [
        f"{system} does not apply to {count} of the instances. {reason}"
        for system, (count, reason) in table.not_applicable.items()
    ]
    notes += table.remarks
    if any(row.is_transductive for row in table.rows):
        notes.append("†: used the test texts, without their labels.")
    if (fewest := _fewest_groups(table)) < ENOUGH_GROUPS:
        notes.append(_TOO_FEW.format(table.resampled, f"as few as {fewest}"))
    return notes


def _fewest_groups(table: ScoreTable) -> int:
    counts = (len({row.groups[instance] for instance in row.by_instance["normal"]}) for row in table.rows)
    return min(counts, default=ENOUGH_GROUPS)


def _score(row: SystemScores, measure: str) -> Cell:
    return _estimated(row.interval(measure), measure == "delta") if measure in row.by_instance else Cell("–")


def _estimated(estimate: Estimate, is_difference: bool) -> Cell:
    ends = [_number(end, is_difference) for end in (estimate.low, estimate.high) if end is not None]
    return Cell(_number(estimate.mean, is_difference), f"[{', '.join(ends)}]" if ends else "")


def _number(value: float, is_difference: bool = False) -> str:
    return f"{value:+z.1f}".replace("-", "−") if is_difference else f"{value:.1f}"
