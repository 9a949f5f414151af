"""Writes report.html, one file that needs no other, and its tables and figures as files for a paper."""

import logging
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from fanstyle.benchmarks.report.corpus import Corpus
from fanstyle.benchmarks.report.figures.drawing import as_pdf, as_svg
from fanstyle.benchmarks.report.figures.encoders import style_figure, training_figure
from fanstyle.benchmarks.report.figures.scores import distribution_figure, learning_curve_figure
from fanstyle.benchmarks.report.sections import Section, leading, overviews
from fanstyle.benchmarks.report.table_files import table_files
from fanstyle.benchmarks.report.wording import marks, system_lines
from fanstyle.benchmarks.scoring.score_table import ScoreTable, name_of
from fanstyle.core.storage.files import replacing
from fanstyle.core.storage.report_files import discard_figures, discard_tables, is_report_figure
from fanstyle.core.storage.workspace import Workspace

log = logging.getLogger(__name__)

_MOST_ENCODERS = 6  # in a figure


def write_report(workspace: Workspace, sections: Sequence[Section], corpus: Corpus | None) -> None:
    drawn, figure_files = {}, {}
    for section in sections:
        for part, figure in _figures(section.table).items():
            name = section.name(part)
            drawn[name] = as_svg(figure)
            svg = figure_files[f"{name}.svg"] = drawn[name].encode()
            figure_files[f"{name}.pdf"] = _unchanged_pdf(workspace.figures, name, svg) or as_pdf(figure)
    side_by_side = overviews(sections)
    tables = table_files(sections, side_by_side)
    environment = Environment(
        loader=PackageLoader("fanstyle.benchmarks.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        workspace=workspace.root.resolve().name,
        corpus=corpus,
        lead=leading(sections),
        systems=system_lines([row for section in sections for row in section.table.rows]),
        overviews=side_by_side,
        sections=sections,
        figures=drawn,
        marks=marks,
        inspected=_inspected,
        runs=lambda spans: [(span, len(list(own))) for span, own in groupby(spans)],
        is_synthetic=any(section.table.is_synthetic for section in sections),
        version=version("fanstyle"),
    )
    discard_tables(workspace.tables)
    _write_files(workspace.tables, tables)
    discard_figures(workspace.figures)
    _write_files(workspace.figures, figure_files)
    with replacing(workspace.report) as draft:
        draft.write_text(page, encoding="utf-8")


def _unchanged_pdf(folder: Path, name: str, svg: bytes) -> bytes | None:
    """Embedding its fonts takes longer than all the rest."""
    old_svg, old_pdf = folder / f"{name}.svg", folder / f"{name}.pdf"
    is_same = old_svg.is_file() and old_svg.read_bytes() == svg and is_report_figure(old_pdf)
    return old_pdf.read_bytes() if is_same else None


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        if (folder / name).exists():
            log.warning(
                "%s is not fanstyle's, and stays. Move it to get the file of that name.", folder / name
            )
            continue
        with replacing(folder / name) as draft:
            draft.write_bytes(content)


def _inspected(table: ScoreTable) -> str:
    """The instance that the encoders' figures show."""
    return min(instance for by_instance in table.inspections.values() for instance in by_instance)


def _figures(table: ScoreTable) -> dict[str, Figure]:
    if not table.rows:
        return {}
    figures = {"scores": (learning_curve_figure if table.design.is_curve else distribution_figure)(table)}
    if table.inspections and table.design.shows_encoders and not table.is_pooled:
        instance = _inspected(table)
        shown = [(name_of(*key), own[instance]) for key, own in table.inspections.items() if instance in own]
        encoders = dict(shown[:_MOST_ENCODERS])
        figures |= {"training": training_figure(encoders), "styles": style_figure(encoders)}
    return figures
