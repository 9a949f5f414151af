"""Writes report.html, one file that needs no other, and its tables as CSV and LaTeX."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from fanstyle.benchmarks.report.figures.encoders import style_figure, training_figure
from fanstyle.benchmarks.report.figures.scores import distribution_figure, learning_curve_figure
from fanstyle.benchmarks.report.published import PAPER_SCORES
from fanstyle.benchmarks.report.table_files import write_table_files
from fanstyle.benchmarks.report.tables import Sheet, comparison_sheet, score_sheet, table_one
from fanstyle.benchmarks.scoring.comparisons import adversary_effects, against_best_baseline
from fanstyle.benchmarks.scoring.summary import ScoreTable
from fanstyle.core.storage.files import replacing
from fanstyle.core.storage.workspace import Workspace

_MOST_ENCODERS = 6  # in a figure
_BESIDE_PAPER = ", and Bischoff et al.'s figures in parentheses"


@dataclass(frozen=True)
class _Section:
    name: str
    title: str
    table: ScoreTable
    scores: Sheet
    comparisons: list[tuple[str, Sheet]]  # each with what it is against
    figures: dict[str, str]
    inspected: str | None  # the instance that the encoders' figures show


def write_report(workspace: Workspace, tables: Sequence[ScoreTable]) -> None:
    by_sampling = defaultdict(list)
    for table in tables:
        if table.experiment in PAPER_SCORES:
            by_sampling[table.sampling_key].append(table)
    overviews = [(same[0], table_one(same)) for same in by_sampling.values()]
    overviews.sort(key=lambda overview: -len(overview[1].header))
    sections = [_section(table, _title(table, tables)) for table in tables]
    sheets = {
        f"table1-{table.sampling_key}": (_caption(table, "All experiments", _BESIDE_PAPER), sheet)
        for table, sheet in overviews
    } | {one.name: (_caption(one.table, one.title), one.scores) for one in sections}
    write_table_files(workspace.tables, tables, sheets)
    environment = Environment(
        loader=PackageLoader("fanstyle.benchmarks.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        overviews=overviews,
        sections=sections,
        is_synthetic=any(table.is_synthetic for table in tables),
        version=version("fanstyle"),
    )
    with replacing(workspace.report) as draft:
        draft.write_text(page, encoding="utf-8")


def _caption(table: ScoreTable, title: str, more: str = "") -> str:
    warning = "Synthetic data, not to be quoted. " * table.is_synthetic
    return f"{warning}{title}: {table.metric} in percent, with 95% intervals{more}. {table.sampling}."


def _title(table: ScoreTable, tables: Sequence[ScoreTable]) -> str:
    samplings = [one.sampling_key for one in tables if one.experiment == table.experiment]
    number = samplings.index(table.sampling_key)
    title = table.design.title
    return f"{title}, sampling {number + 1}" if number else title


def _section(table: ScoreTable, title: str) -> _Section:
    comparisons, figures, inspected = [], {}, None
    if effects := adversary_effects(table):
        comparisons.append(("the same encoder without its adversary", comparison_sheet(table, effects)))
    if gaps := against_best_baseline(table):
        comparisons.append(
            (f"the best baseline here, {gaps[0].reference.label}", comparison_sheet(table, gaps))
        )
    if table.rows and table.design.is_curve:
        figures["curve"] = learning_curve_figure(table)
    elif table.rows:
        figures["distribution"] = distribution_figure(table)
    if table.inspections and table.design.shows_encoders:
        inspected = min(instance for by_instance in table.inspections.values() for instance in by_instance)
        shown = [
            (f"{system} ({variant})", found[inspected])
            for (system, variant), found in table.inspections.items()
            if inspected in found
        ]
        encoders = dict(shown[:_MOST_ENCODERS])
        figures |= {"training": training_figure(encoders), "styles": style_figure(encoders)}
    name = f"{table.experiment}-{table.sampling_key}"
    return _Section(name, title, table, score_sheet(table), comparisons, figures, inspected)
