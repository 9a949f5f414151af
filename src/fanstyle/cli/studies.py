"""study nested, study calibrate, study strangers and study figure."""

from __future__ import annotations

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from fanstyle.api import studies
from fanstyle.cli import flags
from fanstyle.cli.attributing import Calibration
from fanstyle.cli.collecting import Columns
from fanstyle.cli.output import print_table, say

if TYPE_CHECKING:
    from fanstyle.benchmarks.scoring.intervals import Estimate
    from fanstyle.benchmarks.studies.errors import Errors

app = Typer(help="Repeat a study behind the published figures.", no_args_is_help=True, rich_markup_mode=None)
Data = Annotated[Path, Argument(metavar="DATA", help="A workspace with zero-knowledge instances.")]


@app.command()
def nested(
    data: Data,
    out: Annotated[Path, Argument(metavar="OUT", help="A folder for the scores. A stopped run goes on.")],
    parts: Annotated[
        list[str] | None,
        Argument(metavar="[PART]...", help="baselines, invariant or delta.  [default: the first two]"),
    ] = None,
    workers: flags.Workers = None,
) -> None:
    """Compare systems on the swap test, with settings chosen on other authors."""
    study = studies.study_nested(data, out, parts=parts or (), workers=workers)
    rows = []
    for one in study.systems:
        chosen = {f"{name}={value}" for score in one.chosen for name, value in score.settings.items()}
        chosen |= {"default" for score in one.chosen if not score.settings}
        rows.append(
            [one.system, *map(_shown, (one.normal, one.swapped, one.gain)), ", ".join(sorted(chosen))]
        )
    gain = f"swapped, less {study.best_baseline or 'a baseline'}"
    print_table(["system", "normal", "swapped", gain, "settings chosen"], rows)
    pairs = [score.authors for score in study.systems[0].chosen]
    by_pair = [
        [", ".join(pair), pairs.count(pair), one.system, one.swapped_by_authors[pair]]
        for pair in sorted(set(pairs))
        for one in study.systems
    ]
    say("")
    print_table(["authors", "instances", "system", "swapped"], by_pair)


@app.command()
def calibrate(
    to: Annotated[Path, Argument(metavar="FILE.npz", help="Where to write it.")],
    sources: Annotated[
        list[Path], Argument(metavar="SOURCE...", help="A folder or table for each kind of text.")
    ],
    column: Columns = None,
) -> None:
    """Calibrate `attribute` and `compare` on works of known authorship."""
    columns = flags.assignments("--column", column, "text=essay")
    _print_errors(studies.study_calibrate(to, sources, columns=columns))
    say(f"\nThese are the errors on held-out authors. Use it with: --calibration {to}")


@app.command()
def strangers(
    source: Annotated[Path, Argument(metavar="SOURCE", help="Works as author/domain/work.txt, or a table.")],
    seed: Annotated[int, Argument(metavar="[SEED]", min=0, help="Decides the candidates and the works.")] = 1,
    column: Columns = None,
    calibration: Calibration = None,
) -> None:
    """Count how often `attribute` notices a stranger, and what `compare` costs, on further authors."""
    columns = flags.assignments("--column", column, "text=essay")
    _print_errors(studies.study_strangers(source, columns=columns, calibration=calibration, seed=seed))


@app.command()
def figure(data: Data, to: Annotated[Path, Argument(metavar="FILE.svg", help="Where to write it.")]) -> None:
    """Draw the scores on the swap test, as in the README."""
    say(f"Wrote {studies.study_figure(data, to)}.")


def _print_errors(errors: Errors) -> None:
    say("attribute, in percent:")
    doubted = ["strangers doubted", "on the same subject", "true doubted", "on another subject"]
    print_table(
        ["source", "candidates", "tokens", "texts", *doubted, "true misnamed"],
        list(map(astuple, errors.attribute)),
    )
    say("\ncompare, as Cllr (silence has 1):")
    rows = [
        [
            one.kind,
            one.tokens,
            one.pairs,
            *(cost and f"{cost:.2f}" for cost in (one.cllr, one.normal, one.swapped)),
        ]
        for one in errors.compare
    ]
    print_table(["source", "tokens", "pairs", "both tests", "normal", "swapped"], rows)


def _shown(found: Estimate | None) -> str | None:
    if found is None:
        return None
    return f"{found.mean:.1f}" + ("" if found.low is None else f" ({found.low:.1f} to {found.high:.1f})")
