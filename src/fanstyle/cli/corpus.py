"""stats and sql."""

import signal
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import fanstyle
from fanstyle.api.corpus import sql_batches
from fanstyle.cli import flags, query_output
from fanstyle.cli.output import counted, print_json, print_table, say

_MOST_ROWS = 30


def stats(
    data: flags.Data = None,
    as_json: flags.AsJson = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw them, as .png, .svg or .pdf.")
    ] = None,
    merge: flags.Merge = None,
) -> None:
    """Show what the corpus holds, and what cleaning took."""
    found = fanstyle.stats(data=data, plot=plot, merge=merge)
    if as_json:
        print_json(asdict(found))
        return
    say(
        f"{counted(found.stories, 'story', 'stories')} and {counted(found.words, 'word')} by "
        f"{counted(found.authors, 'author')} in {counted(found.fandoms, 'fandom')}. "
        f"Authors in two or more fandoms: {found.crossing_authors:,}."
    )
    for name, rows in asdict(found).items():
        if isinstance(rows, list) and rows:
            say(f"\n{name.replace('_', ' ').capitalize()}")
            shown = [
                row | {"year": str(row["year"])} if row.get("year") else row for row in rows[:_MOST_ROWS]
            ]
            print_table(list(rows[0]), [list(row.values()) for row in shown])
            if len(rows) > _MOST_ROWS:
                say(f"and {len(rows) - _MOST_ROWS:,} more; --json gives all")


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="One DuckDB query. SHOW TABLES lists the tables.")],
    data: flags.Data = None,
    form: Annotated[Literal["table", "csv", "json"], Option("--format", help="How to print.")] = "table",
) -> None:
    """Query the workspace's tables, read-only."""
    printers = {
        "table": query_output.print_as_table,
        "csv": query_output.print_as_csv,
        "json": query_output.print_as_json,
    }
    # DuckDB may not hear Python's Ctrl-C in a long query, and a reader has nothing to save.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        with sql_batches(query, data=data) as batches:
            printers[form](batches)
    finally:
        signal.signal(signal.SIGINT, handler)
