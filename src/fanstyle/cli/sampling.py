"""count, sample and build-dataset."""

from __future__ import annotations

from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import fanstyle
from fanstyle.api.corpus import fandom_groups
from fanstyle.cli import flags
from fanstyle.cli.cleaning import print_cleaned
from fanstyle.cli.output import finish, print_json, print_table, say
from fanstyle.core.experiments import EXPERIMENTS, S2_EXPERIMENT
from fanstyle.core.storage.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.cleaning.run import Cleaned
    from fanstyle.core.records.fandoms import Grouping
    from fanstyle.dataset.counting.counts import Counts
    from fanstyle.dataset.splits.writer import Sampled

_MOST_GROUPS = 10


def count(
    data: flags.Data = None,
    train_words: flags.TrainWords = None,
    val_words: flags.ValWords = None,
    test_words: flags.TestWords = None,
    chunk_words: flags.ChunkWords = None,
    language: flags.Language = "en",
    merge: flags.Merge = None,
    metadata: Annotated[
        Path | None,
        Option(metavar="FILE", help="Count in a table of author, fandom and words: CSV, Parquet or SQLite."),
    ] = None,
    sweep: Annotated[bool, Option("--sweep", help="From a twentieth of the sizes to twice them.")] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Count the attribution problems that the corpus allows."""
    arguments = _sizes(train_words, val_words, test_words, chunk_words)
    arguments |= {"data": data, "language": language, "merge": merge, "metadata": metadata}
    counts = fanstyle.sweep(**arguments) if sweep else [fanstyle.count(**arguments)]
    if as_json:
        print_json(list(map(asdict, counts)) if sweep else asdict(counts[0]))
    elif sweep:
        _print_sweep(counts)
    else:
        _print_counts(counts[0])
    finish("Skipped", counts[0].skipped)


def sample(
    data: flags.Data = None,
    experiments: flags.Experiments = None,
    instances: flags.InstancesOrFolds = None,
    authors: flags.Authors = None,
    seed: flags.Seed = 0,
    train_words: flags.TrainWords = None,
    val_words: flags.ValWords = None,
    test_words: flags.TestWords = None,
    chunk_words: flags.ChunkWords = None,
    max_test_words: flags.MaxTestWords = None,
    passages: flags.Passages = None,
    pairs: flags.Pairs = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="The language, as an ISO 639-1 code.  [default: en; for pan, all]"),
    ] = None,
    merge: flags.Merge = None,
    workers: flags.Workers = None,
    from_: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="DIR",
            help="A folder of PAN's: a collection, one problem, or pairs with their truth.",
        ),
    ] = None,
) -> None:
    """Sample instances and export their splits. By default: the first three experiments."""
    sampled = fanstyle.sample(
        data=data,
        experiments=experiments or (),
        instances=instances,
        authors=authors,
        seed=seed,
        max_test_words=max_test_words,
        passages=passages,
        pairs=pairs,
        from_=from_,
        language=language,
        merge=merge,
        workers=workers,
        **_sizes(train_words, val_words, test_words, chunk_words),
    )
    _finish_sampling(sampled, data, None if from_ else language or "en", merge)


def build_dataset(
    data: flags.Data = None,
    keep_names: flags.KeepNames = False,
    threshold: flags.Threshold = None,
    keep_typography: flags.KeepTypography = False,
    ratings: flags.Ratings = None,
    model: flags.Model = None,
    keep_notes: flags.KeepNotes = False,
    merge_authors: flags.MergeAuthors = None,
    experiments: flags.Experiments = None,
    instances: flags.InstancesOrFolds = None,
    authors: flags.Authors = None,
    seed: flags.Seed = 0,
    train_words: flags.TrainWords = None,
    val_words: flags.ValWords = None,
    test_words: flags.TestWords = None,
    chunk_words: flags.ChunkWords = None,
    max_test_words: flags.MaxTestWords = None,
    passages: flags.Passages = None,
    pairs: flags.Pairs = None,
    language: flags.Language = "en",
    merge: flags.Merge = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Run clean, count and sample, with the flags of all three."""
    sampled = fanstyle.build_dataset(
        data=data,
        keep_names=keep_names,
        threshold=threshold,
        keep_typography=keep_typography,
        ratings=ratings or (),
        model=model,
        keep_notes=keep_notes,
        merge_authors=merge_authors,
        experiments=experiments or (),
        instances=instances,
        authors=authors,
        seed=seed,
        max_test_words=max_test_words,
        passages=passages,
        pairs=pairs,
        language=language,
        merge=merge,
        workers=workers,
        scheduler=scheduler,
        on_stage=_print_stage,
        **_sizes(train_words, val_words, test_words, chunk_words),
    )
    _finish_sampling(sampled, data, language, merge)


def _print_stage(outcome: Cleaned | Counts) -> None:
    from fanstyle.dataset.counting.counts import Counts

    if not isinstance(outcome, Counts):
        print_cleaned(outcome)
        say("")
    elif outcome.cells:  # a table of zeros would only bury what `sample` has to say
        _print_counts(replace(outcome, advice=None))
        say("")


def _finish_sampling(sampled: list[Sampled], data: Folder, language: str | None, merge: Path | None) -> None:
    """There is no `language` for problems that are not from the corpus."""
    if language:
        _print_groups(fandom_groups(data=data, language=language, merge=merge), sampled)
    print_table(
        ["experiment", "instances", "new", "fandom sets", "authors"],
        [[one.experiment, len(one.folders), one.exported, one.fandom_sets, one.authors] for one in sampled],
    )
    say(f"Splits: {sampled[0].folders[0].parents[1]}")
    say(f"Next: {Workspace(data).command('benchmark')}")
    finish("Skipped", (problem for one in sampled for problem in one.skipped))


def _sizes(*words: int | None) -> dict[str, Any]:
    return dict(zip(("train_words", "val_words", "test_words", "chunk_words"), words, strict=True))


def _print_counts(counts: Counts) -> None:
    say(f"With {counts.sizes}:")
    schemes = {
        "cells": counts.cells,
        "S1": counts.s1,
        "S1, same fandom": counts.s1_same_fandom,
        "S2": counts.s2,
    }
    print_table(["valid", "count"], list((schemes | counts.experiments).items()))
    if counts.advice:
        say(counts.advice)


def _print_sweep(sweep: list[Counts]) -> None:
    others = [name for name in sweep[0].experiments if name in EXPERIMENTS and name != S2_EXPERIMENT]
    rows = [
        [*astuple(one.sizes)[:3], one.cells, one.s1, one.s2, *map(one.experiments.get, others)]
        for one in sweep
    ]
    print_table(["train", "val", "test", "cells", "S1", "S2", *others], rows)
    if sweep[0].advice:
        say(sweep[0].advice)


def _print_groups(grouping: Grouping, sampled: list[Sampled]) -> None:
    """Those in the sampled instances come first."""
    from fanstyle.core.records.instances import Instance

    instances = (Instance.read(folder) for one in sampled for folder in one.folders)
    used = {fandom for instance in instances for fandom in instance.manifest.fandoms}
    groups = sorted(grouping.merged.items(), key=lambda group: group[0] not in used)
    pairs = sorted(sorted(grouping.namesakes), key=used.isdisjoint)
    lists = {
        "The tags on each line count as one fandom": [f"{name}: {'; '.join(tags)}" for name, tags in groups],
        "The fandoms on each line share a title, so they never count as two": [
            f"{one}; {other}" for one, other in pairs if one < other
        ],
    }
    for heading, lines in lists.items():
        if lines:
            say(f"{heading}. A --merge table can change that.")
            for line in lines[:_MOST_GROUPS]:
                say(f"  {line}")
            if len(lines) > _MOST_GROUPS:
                say(f"  and {len(lines) - _MOST_GROUPS:,} more; `fanstyle stats --json` gives all")
            say("")
