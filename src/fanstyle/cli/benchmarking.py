"""benchmark and report."""

from typing import Annotated

from typer import Option

import fanstyle
from fanstyle.api.benchmarking import Report
from fanstyle.cli import flags
from fanstyle.cli.output import counted, finish, print_table, say
from fanstyle.models.registry import DEFAULT_SYSTEMS, SYSTEMS

_OTHER_SYSTEMS = [name for name in SYSTEMS if name not in DEFAULT_SYSTEMS]


def benchmark(
    data: flags.Data = None,
    experiments: flags.Experiments = None,
    system: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"{', '.join(DEFAULT_SYSTEMS)} (these are the default), {', '.join(_OTHER_SYSTEMS)}, "
            "or your own as package.module:Class. Repeatable.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="SYSTEM.NAME=VALUE", help="Change a setting; 1,2,3 sweeps it. Repeatable."),
    ] = None,
    preset: Annotated[
        str, Option(metavar="quick|paper", help="Narrow networks for a CPU, or the papers'.")
    ] = "quick",
    device: Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:1 or mps.")] = "auto",
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Run systems on the splits, and write the report."""
    done = fanstyle.benchmark(
        data=data,
        experiments=experiments or (),
        systems=system or (),
        settings=flags.assignments("--set", settings, "svm-ma.k=100"),
        preset=preset,
        device=device,
        workers=workers,
        scheduler=scheduler,
    )
    say(f"Ran {counted(done.ran, 'job')}; {done.standing:,} up to date, {len(done.failed):,} failed.\n")
    _print_report(done.report)
    finish("Failed:", done.failed)


def report(data: flags.Data = None) -> None:
    """Show the stored results, and write report.html and its tables."""
    _print_report(fanstyle.report(data=data))


def _print_report(written: Report) -> None:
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
