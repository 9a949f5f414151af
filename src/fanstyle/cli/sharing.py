"""verify, export and rebuild."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import counted, finish, say


def verify(
    data: flags.Data = None, experiments: flags.Experiments = None, workers: flags.Workers = None
) -> None:
    """Check the splits' sizes and hashes, and that nothing leaks between them."""
    verified = fanstyle.verify(data=data, experiments=experiments or (), workers=workers)
    failed = len({fault.place for fault in verified.faults})
    backgrounds = f" and {counted(verified.backgrounds, 'background')}" if verified.backgrounds else ""
    say(f"Verified {counted(verified.instances, 'instance')}{backgrounds}: {failed:,} with faults.")
    finish("Fault in", verified.faults)


def export(
    out: Annotated[
        Path, Argument(metavar="OUT", help="A new folder; for a manifest or a database, a new file.")
    ],
    data: flags.Data = None,
    form: Annotated[
        Literal["parquet", "pan", "manifest", "database"],
        Option(
            "--format",
            help="A Hugging Face data set, PAN's folders, hashes and offsets without text, or a DuckDB file "
            "of counts and results without names.",
        ),
    ] = "parquet",
    experiments: flags.Experiments = None,
) -> None:
    """Write the splits in a form for sharing."""
    exported = fanstyle.export(out, data=data, format=form, experiments=experiments or ())
    what = "the database" if form == "database" else counted(exported.instances, "instance")
    say(f"Exported {what} to {exported.path}")


def rebuild(
    manifest: Annotated[Path, Argument(metavar="MANIFEST", help="From `export --format manifest`.")],
    data: flags.Data = None,
) -> None:
    """Rebuild someone's splits from their manifest and your own copies of the stories."""
    rebuilt = fanstyle.rebuild(manifest, data=data)
    say(
        f"Rebuilt {counted(len(rebuilt.whole), 'instance')} in full and {len(rebuilt.partial):,} in part. "
        f"Stories: {len(rebuilt.missing):,} missing, {len(rebuilt.changed):,} changed."
    )
    finish("Incomplete:", rebuilt.skipped)
