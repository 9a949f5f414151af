"""score."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import counted, print_json, print_table, say
from fanstyle.cli.reporting import print_report
from fanstyle.core.errors import FanstyleError


def score(
    file: Annotated[Path, Argument(metavar="FILE", help="The predictions, as CSV, JSON Lines or Parquet.")],
    data: flags.Data = None,
    system: Annotated[
        str | None, Option(metavar="NAME", help="Their name in the tables; by default the file's.")
    ] = None,
    background: Annotated[
        bool, Option("--background", help="Declare that the system learnt from other authors' text.")
    ] = False,
    partial: Annotated[
        bool, Option("--partial", help="Accept a file that leaves out whole instances of a table.")
    ] = False,
    truth: Annotated[
        Path | None, Option(metavar="FILE", help="PAN's truth.jsonl: print PAN's scores, with no workspace.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="With --truth, print the scores as JSON.")] = False,
) -> None:
    """Score predictions that were made elsewhere."""
    if truth is None:
        if as_json:
            raise FanstyleError("--json goes with --truth. A workspace's scores are in its table `results`.")
        done = fanstyle.score(file, data=data, system=system, background=background, partial=partial)
        earlier = f" Earlier predictions for {done.replaced:,} of them are set aside." * bool(done.replaced)
        say(f"Scored {done.system} on {counted(len(done.instances), 'instance')}.{earlier}\n")
        print_report(done.report)
    elif system or background or partial:
        raise FanstyleError(
            "With --truth nothing is stored, so it takes no --system, --background or --partial."
        )
    elif as_json:
        print_json(fanstyle.score(file, truth=truth))
    else:
        scores = fanstyle.score(file, truth=truth)
        print_table(list(scores), [[f"{one:.3f}" for one in scores.values()]])
