"""study nested, study strangers and study figure."""

from __future__ import annotations

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from fanstyle.api import studies
from fanstyle.cli import flags
from fanstyle.cli.output import print_table, say

if TYPE_CHECKING:
    from fanstyle.benchmarks.scoring.intervals import Estimate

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
def strangers(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Works as author/domain/work.txt.")],
    seed: Annotated[int, Argument(metavar="[SEED]", help="Decides the candidates and the works.")] = 1,
) -> None:
    """Count how often `attribute` is right, and how often it notices a stranger."""
    print_table(
        ["writer", "candidates", "passages", "texts", "right", "no_fit", "any doubt", "wrong without doubt"],
        list(map(astuple, studies.study_strangers(folder, seed=seed))),
    )


@app.command()
def figure(data: Data, to: Annotated[Path, Argument(metavar="FILE.svg", help="Where to write it.")]) -> None:
    """Draw the scores on the swap test, as in the README."""
    say(f"Wrote {studies.study_figure(data, to)}.")


def _shown(found: Estimate | None) -> str | None:
    if found is None:
        return None
    return f"{found.mean:.1f}" + ("" if found.low is None else f" ({found.low:.1f} to {found.high:.1f})")
