"""The report's tables as CSV, for further analysis, and as LaTeX, for a paper."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence

from fanstyle.benchmarks.report.latex import latex
from fanstyle.benchmarks.report.sections import Section
from fanstyle.benchmarks.report.tables import Sheet
from fanstyle.benchmarks.scoring.intervals import Estimate
from fanstyle.benchmarks.scoring.score_table import METRICS, ScoreTable, SystemScores
from fanstyle.core.delimited import inert
from fanstyle.core.storage.files import Row


def table_files(sections: Sequence[Section], overviews: Mapping[str, Sheet]) -> dict[str, bytes]:
    """By name."""
    warning = "Synthetic data, not to be quoted. " * any(one.table.is_synthetic for one in sections)
    files = {f"{name}.tex": latex(name, f"{warning}All experiments", one) for name, one in overviews.items()}
    for section in sections:
        for part, sheet in (section.scores | section.gains).items():
            if sheet.rows:
                files[f"{section.name(part)}.tex"] = latex(section.name(part), warning + section.title, sheet)
    ordered = sorted(sections, key=lambda section: section.table.is_pooled)
    for name, rows_of in (("scores.csv", _scores), ("comparisons.csv", _comparisons)):
        if rows := [row for section in ordered for row in rows_of(section)]:
            files[name] = _csv(rows)
    return {name: content.encode() for name, content in files.items()}


def _scores(section: Section) -> Iterator[Row]:
    table = section.table
    for row in table.rows:
        main = [(table.metric, measure, one) for measure, one in row.measured.items()]
        further = [
            (METRICS[name], test, one) for test, own in row.further.items() for name, one in own.items()
        ]
        for metric, measure, one in main + further:
            yield (
                _names(table, row)
                | {"metric": metric, "measure": measure, "instances": len(one.values)}
                | _estimate(one.estimate)
                | {"authors": row.extent.authors, "chunks": sum(one.chunks[name] for name in one.values)}
                | _given(table, row)
            )


def _comparisons(section: Section) -> Iterator[Row]:
    for one in section.comparisons:
        yield (
            _names(section.table, one.row)
            | {"against": one.reference.label, "measure": one.measure, "instances": one.instances}
            | _estimate(one.difference)
            | {"p": one.difference.p, "p_holm": one.corrected_p}
            | _given(section.table, one.row)
        )


def _names(table: ScoreTable, row: SystemScores) -> Row:
    about = {"experiment": table.experiment, "sampling": table.sampling, "synthetic": table.is_synthetic}
    names = {name: getattr(row, name) for name in ("system", "variant", "train_chunks", "target")}
    return about | names | {"transductive": row.is_transductive, "metric": table.metric}


def _estimate(estimate: Estimate) -> Row:
    return {name: getattr(estimate, name) for name in ("mean", "low", "high", "groups")}


def _given(table: ScoreTable, row: SystemScores) -> Row:
    return {"background": row.used_background, "external": row.is_from_elsewhere, "pooled": table.is_pooled}


def _csv(rows: list[Row]) -> str:
    """Six significant digits keep a small p from reading as 0."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(f"{one:.6g}" if isinstance(one, float) else inert(one) for one in row.values())
    return text.getvalue()
