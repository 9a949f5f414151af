"""benchmark."""

from typing import Annotated

from typer import Option

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import counted, finish, say
from fanstyle.cli.reporting import print_report
from fanstyle.models.registry import DEFAULT_SYSTEMS, DEFAULT_VERIFIERS, SYSTEMS

_OTHER_SYSTEMS = [name for name in SYSTEMS if name not in DEFAULT_SYSTEMS]


def benchmark(
    data: flags.Data = None,
    experiments: flags.Experiments = None,
    system: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"{', '.join(DEFAULT_SYSTEMS)} (these are the default), {', '.join(_OTHER_SYSTEMS)}, "
            "or your own as package.module:Class. "
            f"For verification the default is {', '.join(DEFAULT_VERIFIERS)}. Repeatable.",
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
    print_report(done.report)
    finish("Failed:", done.failed)
