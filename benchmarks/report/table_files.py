"""The report's tables as CSV, for further analysis, and as LaTeX, for a paper."""

import csv
import io
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from fanstyle.benchmarks.report.tables import Cell, Sheet
from fanstyle.benchmarks.scoring.comparisons import adversary_effects, against_best_baseline
from fanstyle.benchmarks.scoring.summary import ScoreTable, SystemScores
from fanstyle.core.delimited import inert
from fanstyle.core.storage.files import Row, replacing
from fanstyle.core.storage.report_files import discard_tables

log = logging.getLogger(__name__)

_LATEX = str.maketrans(
    {character: rf"\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
    | {"−": "$-$", "–": "--", "†": r"\dag{}"}
)


def write_table_files(
    folder: Path, tables: Sequence[ScoreTable], sheets: Mapping[str, tuple[str, Sheet]]
) -> None:
    """`sheets` has a caption and a sheet for each file's name."""
    scores = [
        _names(table, row) | {"measure": measure, "instances": len(values)} | asdict(row.interval(measure))
        for table in tables
        for row in table.rows
        for measure, values in row.by_instance.items()
    ]
    comparisons = [
        _names(table, one.row)
        | {"against": one.reference.label, "measure": one.measure, "instances": one.instances}
        | asdict(one.difference)
        | {"p": one.p}
        for table in tables
        for one in (*adversary_effects(table), *against_best_baseline(table))
    ]
    files = {f"{name}.tex": latex(caption, sheet) for name, (caption, sheet) in sheets.items()}
    files |= {
        name: _csv(rows) for name, rows in (("scores.csv", scores), ("comparisons.csv", comparisons)) if rows
    }
    discard_tables(folder)
    for name, content in files.items():
        if (folder / name).exists():
            log.warning(
                "%s is not fanstyle's, and stays. Move it to get the table of that name.", folder / name
            )
            continue
        with replacing(folder / name) as draft:
            draft.write_bytes(content.encode())


def latex(caption: str, sheet: Sheet) -> str:
    spans = [rf"\multicolumn{{{width}}}{{c}}{{{title.translate(_LATEX)}}}" for title, width in sheet.spans]
    head = [spans] * bool(spans) + [[name.translate(_LATEX) for name in sheet.header]]
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,adjustbox}.",
            r"\begin{table}\centering",
            rf"\caption{{{' '.join([caption, *sheet.notes]).translate(_LATEX)}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{l{'r' * (len(sheet.header) - 1)}}}\toprule",
            *map(_line, head),
            r"\midrule",
            *(_line(list(map(_latex_cell, row))) for row in sheet.rows),
            r"\bottomrule\end{tabular}\end{adjustbox}\end{table}",
            "",
        ]
    )


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_cell(cell: Cell) -> str:
    aside = f"{cell.interval} {cell.paper and f'({cell.paper})'}".strip()
    return cell.text.translate(_LATEX) + (aside and rf" {{\scriptsize {aside.translate(_LATEX)}}}")


def _names(table: ScoreTable, row: SystemScores) -> Row:
    about = {"experiment": table.experiment, "sampling": table.sampling, "synthetic": table.is_synthetic}
    names = {name: getattr(row, name) for name in ("system", "variant", "train_chunks", "target")}
    return about | names | {"transductive": row.is_transductive, "metric": table.metric}


def _csv(rows: list[Row]) -> str:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(round(one, 4) if isinstance(one, float) else inert(one) for one in row.values())
    return text.getvalue()
