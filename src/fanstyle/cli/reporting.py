"""report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

import fanstyle
from fanstyle.api.reporting import Report
from fanstyle.cli import flags
from fanstyle.cli.output import print_table, say

if TYPE_CHECKING:
    from fanstyle.benchmarks.report.tables import Sheet


def report(
    data: flags.Data = None,
    system: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Show only this system, or the row of this name. Repeatable."),
    ] = None,
    reference: Annotated[
        str | None,
        Option(metavar="NAME", help="Compare the systems with this one.  [default: the best baseline]"),
    ] = None,
    paper: Annotated[bool, Option("--paper", help="Add the figures that Bischoff et al. published.")] = False,
) -> None:
    """Show the stored results, and write report.html with its tables and figures."""
    written = fanstyle.report(data=data, systems=system or (), reference=reference, paper=paper)
    print_report(written, reference, paper)


def print_report(written: Report, reference: str | None = None, paper: bool = False) -> None:
    """The paired differences are printed only if a `reference` was asked for."""
    from fanstyle.benchmarks.report.sections import sections_of

    tables = (*written.tables, *written.pooled)
    for section in sections_of(tables, reference, paper):
        say(f"{section.table.experiment}: {section.title}")
        for sheet in section.scores.values():
            _print_sheet(sheet)
        if reference and section.comparisons:
            _print_sheet(section.gains["comparisons"])
        say(f"{_plain(section.finding)}\n")
    if any(table.is_synthetic for table in tables):
        say("The data is synthetic: these scores show that the pipeline runs, and are no results.")
    say(f"Report: {written.path}")


def _print_sheet(sheet: Sheet) -> None:
    say(sheet.caption)
    print_table(
        sheet.header, [[_plain(" ".join([cell.text, *cell.asides])) for cell in row] for row in sheet.rows]
    )
    say("".join(f"{note}\n" for note in sheet.notes))


def _plain(text: str) -> str:
    return text.replace("−", "-")
