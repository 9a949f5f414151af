"""attribute and fit-background."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fanstyle.api import attributing
from fanstyle.cli import flags
from fanstyle.cli.collecting import Columns, Layout
from fanstyle.cli.output import counted, finish, print_json, print_table, say

log = logging.getLogger(__name__)

_CAUTION = "This ranks the candidates that you named, and proves nothing: someone else may be the author."
_STRIP_WIDTH = 80
_RANK_MARKS = "123456789"

Calibration = Annotated[
    Path | None, Option(metavar="FILE.npz", help="One from `study calibrate`.  [default: books and news]")
]


def attribute(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="The disputed texts.", readable=False)],
    known: Annotated[
        Path, Option(metavar="PATH", help="The candidates: author/work.txt, or anything that `import` reads.")
    ],
    layout: Layout = None,
    column: Columns = None,
    system: Annotated[
        str, Option(metavar="NAME", help="Any system of `benchmark`, or your own as package.module:Class.")
    ] = "invariant",
    settings: Annotated[
        list[str] | None, Option("--set", metavar="SYSTEM.NAME=VALUE", help="Change a setting. Repeatable.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="The texts' language, in ISO 639-1.  [default: detected]")
    ] = None,
    keep_typography: flags.KeepTypography = False,
    device: Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:1 or mps.")] = "auto",
    calibration: Calibration = None,
    as_json: flags.AsJson = False,
) -> None:
    """Rank known authors for each of your texts. Needs no workspace."""
    done = attributing.attribute(
        files,
        known=known,
        layout=layout,
        columns=flags.assignments("--column", column, "text=essay"),
        system=system,
        settings=flags.assignments("--set", settings, "invariant.background=mine.npz"),
        language=language,
        keep_typography=keep_typography,
        device=device,
        calibration=calibration,
    )
    for note in done.notes:
        log.warning("%s", note)
    if as_json:
        accuracy = done.accuracy and asdict(done.accuracy)
        print_json([asdict(one) | {"accuracy": accuracy} for one in done.files])
        log.warning(_CAUTION)
    else:
        for one in done.files:
            _print_attribution(one)
        _print_accuracy(done)
        say(_CAUTION)
    finish("Skipped", done.skipped)


def fit_background(
    to: Annotated[Path, Argument(metavar="FILE.npz", help="Where to write it.")],
    data: flags.Data = None,
    books: Annotated[
        Path | None, Option(metavar="FOLDER", help="Fit on the pool's books or excerpts in it instead.")
    ] = None,
    language: flags.Language = "en",
    workers: flags.Workers = None,
) -> None:
    """Learn from the corpus what moves with the subject, for the system invariant."""
    fitted = attributing.fit_background(to, data=data, books=books, language=language, workers=workers)
    say(
        f"Fitted {fitted.features:,} features on {counted(fitted.works, 'work')} by "
        f"{counted(fitted.authors, 'author')}.\nUse it with: --set invariant.background={fitted.path}"
    )


def _headline(one: attributing.Attribution) -> str:
    if "no_fit" in one.doubts:
        return f"no candidate fits well enough; the nearest is {one.author}"
    if "uncalibrated" in one.doubts:
        return f"no answer; the nearest is {one.author}"
    return f"in doubt; the nearest is {one.author}" if one.doubts else one.author


def _print_attribution(one: attributing.Attribution) -> None:
    say(f"{one.file}: {_headline(one)}")
    for doubt in one.doubts.values():
        say(doubt)
    ranked = list(one.scores)
    rows = [
        [rank, name, round(one.scores[name], 2), one.votes.count(name)] for rank, name in enumerate(ranked, 1)
    ]
    print_table(["rank", "candidate", "score", "votes"], rows, exact=True)
    say(f"Votes along the text, by rank: {_strip(one.votes, ranked)}")
    if one.reasons:
        say(f"For {ranked[0]} against {ranked[1]} (* is any other word):")
    for label, is_frequent in (("often", True), ("seldom", False)):
        if features := [reason.feature for reason in one.reasons if reason.is_frequent == is_frequent]:
            say(f"  {label + ':':8}{'  |  '.join(features)}")
    say("")


def _strip(votes: list[str], ranked: list[str]) -> str:
    """In a long text a sign stands for the commonest vote of several passages."""
    marks, width = dict(zip(ranked, _RANK_MARKS, strict=False)), min(len(votes), _STRIP_WIDTH)
    parts = (votes[len(votes) * at // width : len(votes) * (at + 1) // width] for at in range(width))
    return "".join(marks.get(Counter(part).most_common(1)[0][0], "+") for part in parts)


def _print_accuracy(done: attributing.Attributed) -> None:
    if not (accuracy := done.accuracy):
        say("Its own accuracy is unknown: no candidate has a work that can be left out.")
        return
    say(
        f"Its own accuracy, with whole works left out: {accuracy.right} of {accuracy.works} works, and "
        f"{accuracy.passages:.0%} of their passages (chance: {1 / len(done.files[0].scores):.0%})."
    )
    if accuracy.untested:
        say(f"Not tested, for lack of a second work: {', '.join(accuracy.untested)}.")
