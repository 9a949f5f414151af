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

_CONTEXT = 60  # characters on each side of a removal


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
        str | None, Option(metavar="STORY", help="Only show what was removed from a story.")
    ] = None,
    full: Annotated[bool, Option("--full", help="With --show, print the whole story.")] = False,
    evaluate: Annotated[
        Path | None, Option(metavar="FILE", help="Only score the cleaner on labelled chapters.")
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Only train a --model on labelled chapters, or on a workspace's marked notes. Repeatable.",
        ),
    ] = None,
) -> None:
    """Remove notes, disclaimers, names and crossovers. The raw text stays."""
    if sum(mode is not None for mode in (show, evaluate, train)) > 1:
        raise FanstyleError("--show, --evaluate and --train are separate jobs. Give one of them.")
    if full and show is None:
        raise FanstyleError("--full belongs to --show STORY. Name the story.")
    if show is not None:
        _print_marked(fanstyle.show_cleaning(show, data=data), full)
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


def _print_marked(chapters: list[MarkedChapter], full: bool) -> None:
    if chapters and chapters[0].dropped:
        matched = f" of story {chapters[0].duplicate_of}" if chapters[0].duplicate_of else ""
        say(f"This story is dropped: {chapters[0].dropped}{matched}")
    for chapter in chapters:
        say(f"\n=== Chapter {chapter.chapter}" + "".join(f", flagged {flag}" for flag in chapter.flags))
        if not (full or chapter.removals):
            say("Nothing was removed.")
            continue
        pieces = chapter.pieces()
        for index, (text, reason) in enumerate(pieces):
            kept = text if full else _shortened(text, index > 0, index < len(pieces) - 1)
            shown = printable(f"[-{reason}: {text}-]" if reason else kept)
            sys.stdout.write(typer.style(shown, fg="red") if reason and sys.stdout.isatty() else shown)
        say("")


def _shortened(text: str, follows_removal: bool, precedes_removal: bool) -> str:
    if len(text) <= 3 * _CONTEXT:
        return text
    head = text[:_CONTEXT].rsplit(" ", 1)[0] if follows_removal else ""
    tail = text[-_CONTEXT:].split(" ", 1)[-1] if precedes_removal else ""
    return f"{head} [... {len(text) - len(head) - len(tail):,} characters ...] {tail}".strip(" ")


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
