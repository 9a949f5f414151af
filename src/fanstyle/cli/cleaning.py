"""clean, and its ways of showing its work."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import fanstyle
from fanstyle.cli import flags
from fanstyle.cli.output import counted, print_table, printable, say
from fanstyle.core.errors import FanstyleError

if TYPE_CHECKING:
    from fanstyle.cleaning.audit import MarkedChapter
    from fanstyle.cleaning.run import Cleaned
    from fanstyle.cleaning.training.evaluation import Score


def clean(
    data: flags.Data = None,
    keep_names: flags.KeepNames = False,
    threshold: flags.Threshold = None,
    keep_typography: flags.KeepTypography = False,
    ratings: flags.Ratings = None,
    model: flags.Model = None,
    keep_notes: flags.KeepNotes = False,
    merge: flags.Merge = None,
    merge_authors: flags.MergeAuthors = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    show: Annotated[
        str | None, Option(metavar="STORY", help="Only show a story with its removals marked.")
    ] = None,
    evaluate: Annotated[
        Path | None, Option(metavar="FILE", help="Only score the cleaner on labelled chapters.")
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Only train a --model on labelled chapters. Repeatable."),
    ] = None,
) -> None:
    """Remove notes, disclaimers, names and crossovers. The raw text stays."""
    if sum(mode is not None for mode in (show, evaluate, train)) > 1:
        raise FanstyleError("--show, --evaluate and --train are separate jobs. Give one of them.")
    if show is not None:
        _print_marked(fanstyle.show_cleaning(show, data=data))
    elif evaluate:
        _print_scores(fanstyle.evaluate_cleaner(evaluate, threshold=threshold, model=model))
    elif train:
        if model is None:
            raise FanstyleError("--train needs --model FILE, the place for the new model.")
        _print_scores(fanstyle.train_cleaner(train, model))
        say(f"The scores are cross-validated by author. The model is in {model}.")
    else:
        cleaned = fanstyle.clean(
            data=data,
            keep_names=keep_names,
            threshold=threshold,
            keep_typography=keep_typography,
            ratings=ratings or (),
            model=model,
            keep_notes=keep_notes,
            merge=merge,
            merge_authors=merge_authors,
            workers=workers,
            scheduler=scheduler,
        )
        print_cleaned(cleaned)


def print_cleaned(cleaned: Cleaned) -> None:
    say(
        f"Kept {counted(cleaned.stories, 'story', 'stories')} and dropped {cleaned.dropped:,} "
        f"({counted(cleaned.shards_cleaned, 'shard')} cleaned, {cleaned.shards_standing:,} up to date)."
    )


def _print_marked(chapters: list[MarkedChapter]) -> None:
    if chapters and chapters[0].dropped:
        say(f"This story is dropped: {chapters[0].dropped}")
    for chapter in chapters:
        say(f"\n=== Chapter {chapter.chapter}" + "".join(f", flagged {flag}" for flag in chapter.flags))
        for text, reason in chapter.pieces():
            shown = printable(f"[-{reason}: {text}-]" if reason else text)
            sys.stdout.write(typer.style(shown, fg="red") if reason and sys.stdout.isatty() else shown)
        say("")


def _print_scores(scores: list[Score]) -> None:
    def percent(share: float | None, digits: int = 1) -> str | None:
        return None if share is None else f"{share:.{digits}%}"

    print_table(
        ["language", "chapters", "note words", "story words", "notes removed", "story lost", "leak-free"],
        [
            [
                *(one.language, one.chapters, one.note_words, one.story_words),
                *(percent(one.notes_removed), percent(one.story_lost, 2), percent(one.leak_free)),
            ]
            for one in scores
        ],
    )
