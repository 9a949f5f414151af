"""compare."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from fanstyle.api import comparing
from fanstyle.cli import flags
from fanstyle.cli.attributing import Calibration
from fanstyle.cli.collecting import Columns
from fanstyle.cli.output import finish, print_json, say


def compare(
    first: Annotated[Path, Argument(metavar="A", help="A text, as `import` reads it.", readable=False)],
    second: Annotated[Path, Argument(metavar="B", help="Another.", readable=False)],
    column: Columns = None,
    calibration: Calibration = None,
    as_json: flags.AsJson = False,
) -> None:
    """Weigh whether two texts have one author. Needs no workspace."""
    columns = flags.assignments("--column", column, "text=essay")
    done = comparing.compare(first, second, columns=columns, calibration=calibration)
    if as_json:
        print_json({name: value for name, value in asdict(done).items() if name != "skipped"})
    else:
        for file, tokens in zip(done.files, done.tokens, strict=True):
            say(f"{file}: {tokens:,} tokens")
        if done.bounds:
            least, greatest = done.bounds
            say(f"Likelihood ratio: {done.likelihood_ratio:g} (at these lengths, {least:g} to {greatest:g})")
        say(done.verdict)
        if not done.declined:
            say("This weighs style and proves nothing. It is not the probability that one person wrote both.")
    finish("Skipped", done.skipped)
