"""report."""

import fanstyle
from fanstyle.api.reporting import Report
from fanstyle.cli import flags
from fanstyle.cli.output import print_table, say


def report(data: flags.Data = None) -> None:
    """Show the stored results, and write report.html and its tables."""
    print_report(fanstyle.report(data=data))


def print_report(written: Report) -> None:
    from fanstyle.benchmarks.report.tables import score_sheet

    for table in written.tables:
        say(f"{table.experiment}: {table.metric} in percent, with 95% intervals\n{table.sampling}")
        sheet = score_sheet(table)
        rows = [
            [f"{cell.text} {cell.interval}".strip().replace("−", "-") for cell in row] for row in sheet.rows
        ]
        print_table(sheet.header, rows)
        say("".join(f"{note}\n" for note in sheet.notes))
    if any(table.is_synthetic for table in written.tables):
        say("The data is synthetic: these scores show that the pipeline runs, and are no results.")
    say(f"Report: {written.path}")
