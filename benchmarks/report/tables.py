"""Scores laid out in rows and columns, for the terminal, the report and LaTeX alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from fanstyle.benchmarks.report import wording
from fanstyle.benchmarks.report.published import PAPER_PROBES, PAPER_SCORES
from fanstyle.benchmarks.report.wording import number, probability
from fanstyle.benchmarks.scoring.comparisons import Comparison
from fanstyle.benchmarks.scoring.intervals import Estimate, Measured
from fanstyle.benchmarks.scoring.score_table import METRICS, ScoreTable, SystemScores
from fanstyle.models.registry import SYSTEMS

_MOST_NAMES = 4
_PAPER = (
    "Figures marked paper are those of Bischoff et al. (2020), on their own fan fiction, with two authors "
    "and 100,000 training words of each in a fandom. Other texts do not compare directly."
)
_EXPLAINED = {
    "delta": "The column delta is swapped minus normal: the lower, the more a system leaned on the fandom.",
    "own domains": "Own domains: how well a fresh head reads the fandom from the encoder's test vectors.",
    "auc": "AUC: how often a pair by one author is rated above a pair by two.",
    "macro_f1": "Macro-F1: the harmonic mean of precision and recall, averaged over the candidates.",
    "top5": "Top-5 accuracy: how often the true author is among the five best candidates.",
    "mrr": "Mean reciprocal rank: the mean of 1 over the true author's rank.",
    "brier": "c@1 and F0.5u give credit for not answering. Brier is 1 minus the mean squared error.",
    "cllr": "Cllr, the cost of the likelihood ratios, is in bits: lower is better, and 1 is no knowledge.",
}


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""  # or whatever else stands small beside the text
    paper: str = ""  # the published figure

    @property
    def asides(self) -> list[str]:
        return list(filter(None, (self.interval, self.paper and f"(paper: {self.paper})")))


@dataclass(frozen=True)
class Sheet:
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str]
    spans: tuple[str, ...] = ()  # a heading over each column; equal neighbours share one


def score_sheet(table: ScoreTable, *, paper: bool = False) -> Sheet:
    """With one test it has every metric. With two, the further ones are on `metric_sheets`."""
    rows = [row for row in table.rows if row.target == "domain" or not table.design.is_probe]
    if table.design.is_probe:
        controls = {row.label: row.measured["normal"] for row in table.rows if row.target == "author"}
        columns = {
            "domain": [_score(table, row, "normal", paper) for row in rows],
            "author": [_estimated(controls.get(row.label)) for row in rows],
        }
        shown = []
    else:
        has_probes = any("own domains" in row.measured for row in rows)
        shown = [*table.measures, *["own domains"] * has_probes]
        titles = {} if table.has_swap else {"normal": table.metric}
        columns = {titles.get(one, one): [_score(table, row, one, paper) for row in rows] for one in shown}
    if not table.has_swap:
        shown += _further(table)
        columns |= _further_columns(table, "normal")
    notes = [_EXPLAINED[one] for one in (table.design.metric, *shown) if one in _EXPLAINED]
    notes += [_PAPER] * any(cell.paper for cells in columns.values() for cell in cells)
    notes += wording.not_applicable(table)
    caption = f"{_capital(table.metric)} in percent. {wording.sizes(table)}"
    return _sheet(table, caption, rows, columns, [*notes, *table.remarks])


def metric_sheets(table: ScoreTable) -> dict[str, Sheet]:
    """By test."""
    notes = [_EXPLAINED[metric] for metric in _further(table) if metric in _EXPLAINED]
    return {
        test: _sheet(
            table,
            f"All scores on the {test} test, in percent{' except Cllr' * table.design.is_verification}. "
            f"Both tests together have {wording.extent(table)}.",
            table.rows,
            {table.metric: [_estimated(row.measured.get(test)) for row in table.rows]}
            | _further_columns(table, test),
            notes,
        )
        for test in table.tests
        if table.has_swap and _further(table)
    }


def comparison_sheet(table: ScoreTable, comparisons: Sequence[Comparison]) -> Sheet:
    ordered = sorted(comparisons, key=lambda one: one.measure != table.tests[-1])
    columns = {
        "system": [Cell(one.row.marked_label) for one in ordered],
        "against": [Cell(one.reference.marked_name) for one in ordered],
    }
    if len({(one.measure, one.row.target) for one in ordered}) > 1:
        columns["test"] = [Cell(one.row.target if table.design.is_probe else one.measure) for one in ordered]
    columns["n"] = [Cell(f"{one.instances:,}") for one in ordered]
    columns["difference"] = [_cell(one.difference, signed=True) for one in ordered]
    notes = list(wording.marks([row for one in ordered for row in (one.row, one.reference)]))
    if tested := sum(one.corrected_p is not None for one in ordered):
        columns["raw p"] = [Cell(probability(one.difference.p)) for one in ordered]
        columns["Holm's p"] = [Cell(probability(one.corrected_p)) for one in ordered]
        notes.append(
            f"{wording.method(table)} The raw p comes from the same jackknife, and Holm's p is corrected for "
            f"the {wording.counted(tested, 'test')} in this table."
        )
    caption = (
        f"Paired differences in {table.metric}, in points, on the n instances that both systems ran on. "
        f"The experiment has {wording.extent(table)}."
    )
    return _of_columns(caption, columns, [*notes, *wording.limits(table)])


def author_sheet(table: ScoreTable, reference: SystemScores) -> Sheet | None:
    """Where a gain comes from. The sets on which the reference does worst come first."""
    test, members = table.tests[-1], defaultdict(list)
    theirs = reference.measured[test]
    for name in theirs.values:
        members[theirs.units[name].group].append(name)
    others = [row for row in table.rows if row is not reference]
    if len(members) < 2 or table.design.is_probe or table.design.is_curve:
        return None

    # Names that were made of paths, as in PAN's collections, all begin alike.
    folders = {name.partition("/")[0] for one in table.scored.values() for name in one.candidates}
    folder = folders.pop() if len(folders) == 1 else ""

    def cell(row: SystemScores, names: list[str]) -> Cell:
        ours = row.measured[test].values
        if not (shared := [name for name in names if name in ours]):
            return Cell("–")
        gain = f"({number(fmean(ours[name] - theirs.values[name] for name in shared), signed=True)})"
        return Cell(number(fmean(ours[name] for name in shared)), "" if row is reference else gain)

    rows = [
        [
            Cell(_set_name(table, names, folder)),
            Cell(str(len(names))),
            *(cell(row, names) for row in (reference, *others)),
        ]
        for names in sorted(members.values(), key=lambda names: fmean(theirs.values[name] for name in names))
    ]
    kind = "set of authors" if table.resampled == "sets of authors" else "instance"
    caption = (
        f"{_capital(table.metric)}{' on the swapped test' * table.has_swap} for each {kind}, in percent, "
        f"with the gain over {reference.marked_name} in parentheses. n counts instances."
    )
    header = [kind, "n", *(row.marked_label for row in (reference, *others))]
    notes = [*wording.marks(table.rows), *wording.source_of_gain(table, reference, list(members.values()))]
    return Sheet(caption, header, rows, notes)


def overview_sheet(tables: Sequence[ScoreTable], *, paper: bool = False) -> Sheet:
    """The experiments of one sampling side by side."""
    by_name = [{row.name: row for row in table.rows} for table in tables]
    every = [row for table in tables for row in table.rows]
    order = {system: rank for rank, system in enumerate(SYSTEMS)}
    # A system is marked if it had a background in any of the experiments.
    lines = {row.name: row for row in sorted(every, key=lambda row: row.used_background)}
    rows = [
        [
            Cell(line.marked_name),
            *(
                _score(table, own[line.name], test, paper)
                if line.name in own
                else Cell("n/a" if line.system in table.not_applicable else "–")
                for table, own in zip(tables, by_name, strict=True)
                for test in table.tests
            ),
        ]
        for line in sorted(lines.values(), key=lambda row: order.get(row.system, len(order)))
    ]
    cells = [cell for row in rows for cell in row[1:]]
    notes = [*wording.marks(every), "Brackets hold 95% intervals from a jackknife over authors."]
    notes += ["–: not run. n/a: does not apply."] * any(cell.text in ("–", "n/a") for cell in cells)
    notes += [_PAPER] * any(cell.paper for cell in cells)
    notes += [
        f"In {table.experiment}, {row.name} ran on only {wording.counted(row.instances, 'instance')}."
        for table in tables
        for row in table.rows
        if row.instances < len(table.scored)
    ]
    counts = " ".join(f"{table.design.title}: {wording.extent(table)}." for table in tables)
    header = [test if table.has_swap else "test" for table in tables for test in table.tests]
    spans = "", *(table.experiment for table in tables for _ in table.tests)
    caption = f"Macro accuracy in percent. {counts} Sampled with {tables[0].sampling}."
    return Sheet(caption, ["system", *header], rows, notes, spans)


def _sheet(
    table: ScoreTable,
    caption: str,
    rows: Sequence[SystemScores],
    columns: dict[str, list[Cell]],
    notes: list[str],
) -> Sheet:
    counts = {"n": [Cell(f"{row.instances:,}") for row in rows]} if len(table.scored) > 1 else {}
    if any(row.instances < len(table.scored) for row in rows):
        counts["authors"] = [Cell(f"{row.extent.authors:,}") for row in rows]
        counts[f"{wording.scored_unit(table)}s"] = [Cell(f"{row.extent.chunks:,}") for row in rows]
    every = {"system": [Cell(row.marked_label) for row in rows]} | counts | columns
    has_intervals = any(cell.interval for cells in columns.values() for cell in cells)
    notes = [*wording.marks(rows), *notes, *[wording.method(table)] * has_intervals, *wording.limits(table)]
    return _of_columns(caption, every, notes)


def _of_columns(caption: str, columns: dict[str, list[Cell]], notes: list[str]) -> Sheet:
    return Sheet(caption, list(columns), [list(row) for row in zip(*columns.values(), strict=True)], notes)


def _further(table: ScoreTable) -> list[str]:
    return [metric for metric in METRICS if any(metric in row.further["normal"] for row in table.rows)]


def _further_columns(table: ScoreTable, test: str) -> dict[str, list[Cell]]:
    return {
        METRICS[metric]: [_estimated(row.further[test].get(metric)) for row in table.rows]
        for metric in _further(table)
    }


def _set_name(table: ScoreTable, instances: list[str], folder: str) -> str:
    candidates = table.scored[instances[0]].candidates
    if table.resampled == "sets of authors" and len(candidates) <= _MOST_NAMES:
        return wording.listed(sorted(name.removeprefix(f"{folder}/") for name in candidates))
    return instances[0] + f" ({len(candidates):,} candidates)" * (not table.design.is_verification)


def _score(table: ScoreTable, row: SystemScores, measure: str, paper: bool) -> Cell:
    cell = _estimated(row.measured.get(measure))
    if not paper or row.changed or row.is_from_elsewhere:
        return cell
    if table.design.is_probe:
        published = {"normal": PAPER_PROBES[row.system]} if row.system in PAPER_PROBES else {}
    else:
        published = dict(
            zip(table.tests, PAPER_SCORES.get(table.experiment, {}).get(row.system, ()), strict=False)
        )
    if "swapped" in published:
        published["delta"] = published["swapped"] - published["normal"]
    return (
        replace(cell, paper=number(published[measure], signed=measure == "delta"))
        if measure in published
        else cell
    )


def _estimated(measured: Measured | None) -> Cell:
    if measured is None:
        return Cell("–")
    return _cell(measured.estimate, measured.scale == "difference", 2 if measured.scale == "positive" else 1)


def _cell(estimate: Estimate, signed: bool, digits: int = 1) -> Cell:
    values = (value for value in (estimate.mean, estimate.low, estimate.high) if value is not None)
    mean, *ends = (number(value, signed=signed, digits=digits) for value in values)
    return Cell(mean, f"[{', '.join(ends)}]" if ends else "")


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
