"""Counting and sampling attribution problems."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.cleaning import clean
from fanstyle.api.writing import catch_up, changing, reading, settle_results
from fanstyle.core.errors import FanstyleError, require_at_least
from fanstyle.core.experiments import (
    KNOWN_EXPERIMENTS,
    PAN_EXPERIMENT,
    PAN_PAIRS_EXPERIMENT,
    S2_EXPERIMENT,
    Experiment,
)
from fanstyle.core.records.sizes import Sizes
from fanstyle.core.storage.workspace import Folder, Workspace
from fanstyle.core.text.languages import language_code

if TYPE_CHECKING:
    from fanstyle.cleaning.run import Cleaned
    from fanstyle.dataset.counting.counts import Counts
    from fanstyle.dataset.splits.writer import Sampled

log = logging.getLogger(__name__)

_SWEEP = tuple(map(Fraction, ("1/20", "1/10", "1/4", "1/2", "1", "2")))


def count(
    *,
    data: Folder = None,
    train_words: int | None = None,
    val_words: int | None = None,
    test_words: int | None = None,
    chunk_words: int | None = None,
    language: str = "en",
    metadata: PathLike | None = None,
    merge: PathLike | None = None,
) -> Counts:
    """Count the valid cells and the instances of every experiment, in the corpus or a `metadata` table.

    Sizes that are not given are those that the workspace records, else the paper's.
    """
    given = train_words, val_words, test_words, chunk_words
    return _count(data, given, language, metadata, merge, [Fraction(1)])[0]


def sweep(
    *,
    data: Folder = None,
    train_words: int | None = None,
    val_words: int | None = None,
    test_words: int | None = None,
    chunk_words: int | None = None,
    language: str = "en",
    metadata: PathLike | None = None,
    merge: PathLike | None = None,
) -> list[Counts]:
    """`count` from a twentieth of the sizes up to twice them."""
    return _count(data, (train_words, val_words, test_words, chunk_words), language, metadata, merge, _SWEEP)


def sizes_for(
    workspace: Workspace | None,
    train_words: int | None,
    val_words: int | None,
    test_words: int | None,
    chunk_words: int | None,
) -> Sizes:
    """The sizes given; else those that the workspace records; else the paper's."""
    given = {
        "train_words": train_words,
        "val_words": val_words,
        "test_words": test_words,
        "chunk_words": chunk_words,
    }
    recorded = workspace.state().get("sizes", {}) if workspace else {}
    return Sizes(**recorded | {name: words for name, words in given.items() if words is not None})


def _count(
    data: Folder,
    given_sizes: tuple[int | None, ...],
    language: str,
    metadata: PathLike | None,
    merge: PathLike | None,
    factors: Iterable[Fraction],
) -> list[Counts]:
    from fanstyle.dataset.corpus.fandom_groups import merges_for
    from fanstyle.dataset.corpus.selection import counted_works
    from fanstyle.dataset.counting.counts import count_instances

    with ExitStack() as stack:
        workspace = None if metadata else stack.enter_context(reading(Workspace.open(data)))
        sizes = sizes_for(workspace, *given_sizes)
        source = workspace or path_of(metadata or "")
        connection, skipped = stack.enter_context(
            counted_works(source, language, merges_for(workspace, merge))
        )
        steps = dict.fromkeys(sizes if factor == 1 else sizes.scaled(factor) for factor in factors)
        counts = [replace(count_instances(connection, step), skipped=skipped) for step in steps]
        if not counts[0].s2:
            from fanstyle.dataset.counting.advice import advise

            advice = advise(connection, S2_EXPERIMENT, counts[0].sizes, suggests_more=True)
            counts[0] = replace(counts[0], advice=advice)
    return counts


def sample(
    *,
    data: Folder = None,
    experiments: str | Iterable[str] = (),
    instances: int | None = None,
    authors: int | None = None,
    seed: int = 0,
    train_words: int | None = None,
    val_words: int | None = None,
    test_words: int | None = None,
    chunk_words: int | None = None,
    max_test_words: int | None = None,
    passages: int | None = None,
    pairs: int | None = None,
    language: str | None = None,
    merge: PathLike | None = None,
    from_: PathLike | None = None,
    workers: int | None = None,
) -> list[Sampled]:
    """Sample instances and export their splits; by default, of the first three experiments that have any.

    The paper's experiments take 10 `instances` of 2 `authors`; `same-fandom`, `separate-fandoms` and
    `unseen-fandom` take up to thousands. `verification` takes one instance, with 2,000 `pairs` in training
    and in each test. `cross-topic` and `cross-genre` take every fold and author, and whole documents unless
    `passages` is given. `from_` is a folder of PAN's problems, taken in every language unless one is named,
    or of its pairs; all else is taken in English.
    """
    from fanstyle.core.records.samplings import FoldSampling, PairSampling, Sampling
    from fanstyle.dataset.corpus.fandom_groups import merges_for
    from fanstyle.dataset.sampling.cross_fandom import sample_instances
    from fanstyle.dataset.sampling.leave_one_out import sample_folds
    from fanstyle.dataset.sampling.pairs.sampling import sample_pairs
    from fanstyle.dataset.splits.background import settle_backgrounds

    chosen = _experiments(experiments)
    cell_sizes = train_words, val_words, test_words
    if from_ is not None or not all(one.is_from_corpus for one in chosen):
        given = instances, authors, *cell_sizes, max_test_words, chunk_words, passages, merge
        is_sized = any(value is not None for value in given)
        return [_sample_published(data, chosen, from_, language, pairs, seed, is_sized)]
    laid_out = [one.name for one in chosen if one.layout]
    folded = [one.name for one in chosen if one.sampler == "leave-one-out"]
    paired = [one.name for one in chosen if one.is_verification]
    has_cells = bool(laid_out or not chosen)
    require_at_least("--instances", instances, 1)
    require_at_least("--authors", authors, 2)
    if passages is not None and not folded:
        raise FanstyleError("--passages goes with --experiment cross-topic or cross-genre.")
    if pairs is not None and not paired:
        raise FanstyleError("--pairs goes with --experiment verification.")
    if folded and not has_cells and any((*cell_sizes, chunk_words and not (passages or paired))):
        log.warning(
            "%s takes whole documents, or --passages N of --chunk-words M, and no other size.", folded[0]
        )
    if not (has_cells or folded) and any((*cell_sizes, max_test_words, authors)):
        log.warning("%s takes --pairs and --chunk-words, and no other size.", paired[0])
    with changing(Workspace.open(data)) as workspace:
        sizes = sizes_for(workspace, *cell_sizes, chunk_words)
        code, merged = language_code(language or "en"), merges_for(workspace, merge)
        # All are set up first, so that a bad flag is refused before any work.
        steps: list[Callable[[], list[Sampled] | Sampled]] = []
        if has_cells:
            by_cells = Sampling(sizes, seed, code, authors or 2, merged, max_test_words)
            steps.append(partial(sample_instances, workspace, by_cells, laid_out, instances or 10, workers))
        for name in folded:
            length = sizes.chunk_words if passages else None
            by_folds = FoldSampling(seed, code, authors, merged, passages, length, max_test_words)
            steps.append(partial(sample_folds, workspace, by_folds, name, instances, workers))
        for name in paired:
            most = PairSampling.pairs if pairs is None else pairs
            by_pairs = PairSampling(most, sizes.chunk_words, seed, code, merged)
            steps.append(
                partial(
                    sample_pairs,
                    workspace,
                    by_pairs,
                    name,
                    instances or 1,
                    workers,
                    may_shorten=not chunk_words,
                )
            )
        sampled: list[Sampled] = []
        try:
            for step in steps:
                sampled += outcome if isinstance(outcome := step(), list) else [outcome]
        finally:
            # An experiment without an instance must not leave the earlier ones half done.
            if sampled:
                settle_backgrounds(workspace, (folder for one in sampled for folder in one.folders), workers)
            settle_results(workspace)
    return sampled


def build_dataset(
    *,
    data: Folder = None,
    language: str = "en",
    merge: PathLike | None = None,
    workers: int | None = None,
    on_stage: Callable[[Cleaned | Counts], object] | None = None,
    **options: Any,
) -> list[Sampled]:
    """Run `clean`, `count` and `sample`, with the arguments of all three.

    `on_stage` gets the outcome of each of the first two as soon as there is one.
    """
    cleaning, counting, sampling = (
        {name: value for name, value in options.items() if name in inspect.signature(stage).parameters}
        for stage in (clean, count, sample)
    )
    if unknown := sorted(options.keys() - ({*cleaning, *sampling} - {"from_"})):
        raise TypeError(f"build_dataset() got an unexpected keyword argument {unknown[0]!r}")
    on_stage = on_stage or (lambda outcome: None)
    on_stage(clean(data=data, merge=merge, workers=workers, **cleaning))
    on_stage(count(data=data, language=language, merge=merge, **counting))
    return sample(data=data, language=language, merge=merge, workers=workers, **sampling)


def _experiments(given: str | Iterable[str]) -> list[Experiment]:
    names = dict.fromkeys(listed(given))
    if unknown := [name for name in names if name not in KNOWN_EXPERIMENTS]:
        raise FanstyleError(
            f"There is no experiment {unknown[0]!r}. Choose from {', '.join(KNOWN_EXPERIMENTS)}."
        )
    return [KNOWN_EXPERIMENTS[name] for name in names]


def _sample_published(
    data: Folder,
    chosen: list[Experiment],
    source: PathLike | None,
    language: str | None,
    pairs: int | None,
    seed: int,
    is_sized: bool,
) -> Sampled:
    """PAN's problems or its pairs, whichever is asked for, or else whichever the folder holds."""
    from fanstyle.dataset.sampling.pan.pair_files import find_pair_sets
    from fanstyle.dataset.sampling.pan.pairs import read_pairs, sample_pan_pairs
    from fanstyle.dataset.sampling.pan.sampling import find_collection, sample_pan

    if is_sized or len(chosen) > 1 or any(one.is_from_corpus and not one.is_verification for one in chosen):
        raise FanstyleError(
            "PAN's problems are taken as they are: --from goes with --experiment pan and --language, "
            "and with no other experiment, size or number. PAN's pairs also take --pairs."
        )
    if source is None:
        raise FanstyleError(
            f"`fanstyle sample --experiment {chosen[0].name}` takes --from DIR, the folder of PAN's problems."
        )
    folder = path_of(source)
    export: Callable[[Workspace], Sampled]
    if chosen[0].is_verification if chosen else pairs is not None or find_pair_sets(folder):
        published = read_pairs(folder, language_code(language or "en"), pairs, seed)
        export = partial(sample_pan_pairs, experiment=PAN_PAIRS_EXPERIMENT, published=published)
    elif pairs is not None:
        raise FanstyleError("--pairs goes with --experiment verification.")
    else:
        export = partial(sample_pan, experiment=PAN_EXPERIMENT, collection=find_collection(folder, language))
    catch_up(Workspace(data))
    with Workspace(data).adding("real") as workspace:
        sampled = export(workspace)
        settle_results(workspace)
    return sampled
