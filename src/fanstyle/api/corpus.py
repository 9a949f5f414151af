"""Cleaning the stories, and looking at the corpus."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.writing import catch_up, changing, refresh_database, workspace_for
from fanstyle.core.storage.shards import require_clean, require_stories
from fanstyle.core.storage.workspace import Folder, Workspace
from fanstyle.core.text.languages import language_code

if TYPE_CHECKING:
    import pyarrow as pa

    from fanstyle.cleaning.audit import MarkedChapter
    from fanstyle.cleaning.run import Cleaned
    from fanstyle.cleaning.training.evaluation import Score
    from fanstyle.core.records.fandoms import Grouping
    from fanstyle.dataset.corpus.statistics import Statistics


def clean(
    *,
    data: Folder = None,
    keep_names: bool = False,
    threshold: float | None = None,
    keep_typography: bool = False,
    ratings: str | Iterable[str] = (),
    model: PathLike | None = None,
    keep_notes: bool = False,
    merge: PathLike | None = None,
    merge_authors: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Cleaned:
    """Make the corpus from the raw stories, which stay as they are. Shards that stand are skipped.

    `ratings`, `merge` and `merge_authors` stand in later runs, until they are given anew or lifted with
    `ratings="all"`, `merge="none"` and `merge_authors="none"`.
    """
    from fanstyle.api.standing import with_standing_choices
    from fanstyle.cleaning.options import CleanOptions
    from fanstyle.cleaning.run import clean_workspace
    from fanstyle.core.execution import on_cluster

    model_path = path_of(model).absolute() if model else None
    asked = tuple(listed(ratings))
    lifts_ratings = {rating.strip().lower() for rating in asked} == {"all"}
    options = CleanOptions(
        keep_names, threshold, keep_typography, () if lifts_ratings else asked, model_path, keep_notes
    )
    with changing(Workspace.open(workspace_for(data, scheduler).root)) as workspace:
        require_stories(workspace)
        options = with_standing_choices(
            workspace, options, lifts_ratings=lifts_ratings, merge=merge, merge_authors=merge_authors
        )
        with on_cluster(scheduler, workspace.root):
            cleaned = clean_workspace(workspace, options, workers)
        refresh_database(workspace)
    return cleaned


def show_cleaning(story: str | int, *, data: Folder = None) -> list[MarkedChapter]:
    """The raw chapters of a story, given by id or pseudonym, with what cleaning removed and why."""
    from fanstyle.cleaning.audit import show_story

    return show_story(open_for_reading(data), str(story))


def evaluate_cleaner(
    labelled: PathLike, *, threshold: float | None = None, model: PathLike | None = None
) -> list[Score]:
    """Score the cleaner on a file of labelled chapters: overall, then for each language."""
    from fanstyle.cleaning.options import CleanOptions
    from fanstyle.cleaning.training.evaluation import evaluate

    return evaluate(
        path_of(labelled), CleanOptions(threshold=threshold, model=path_of(model) if model else None)
    )


def train_cleaner(labelled: PathLike | Iterable[PathLike], model: PathLike) -> list[Score]:
    """Fit the note model to labelled chapters, write it to `model`, and return its cross-validated scores."""
    from fanstyle.cleaning.training.fit import train

    return train([path_of(path) for path in listed(labelled)], path_of(model))


def stats(*, data: Folder = None, plot: PathLike | None = None, merge: PathLike | None = None) -> Statistics:
    """Count the corpus, and draw the counts into `plot` (.png, .svg or .pdf) if it is given."""
    from fanstyle.dataset.corpus.catalog import open_catalog
    from fanstyle.dataset.corpus.fandom_groups import merges_for
    from fanstyle.dataset.corpus.statistics import corpus_statistics

    workspace = open_for_reading(data)
    require_clean(workspace)
    with open_catalog(workspace) as connection:
        statistics = corpus_statistics(connection, merges_for(workspace, merge))
    if plot:
        from fanstyle.dataset.corpus.plots import plot_statistics

        plot_statistics(statistics, path_of(plot), is_synthetic=workspace.is_synthetic)
    return statistics


def fandom_groups(*, data: Folder = None, language: str = "en", merge: PathLike | None = None) -> Grouping:
    """Which tags of the stories in a language are one fandom, and which fandoms share a title."""
    from fanstyle.dataset.corpus.catalog import open_catalog
    from fanstyle.dataset.corpus.database import quoted_text
    from fanstyle.dataset.corpus.fandom_groups import count_tags, group_corpus, merges_for

    workspace = open_for_reading(data)
    with open_catalog(workspace) as connection:
        stories = f"FROM stored.stories WHERE language = {quoted_text(language_code(language))}"
        return group_corpus(connection, merges_for(workspace, merge)).among(count_tags(connection, stories))


def sql(query: str, *, data: Folder = None) -> pa.Table:
    """Run one read-only DuckDB query over the workspace's tables."""
    with sql_batches(query, data=data) as batches:
        return batches.read_all()


def sql_batches(query: str, *, data: Folder = None) -> AbstractContextManager[pa.RecordBatchReader]:
    """`sql` for results that need not fit in memory."""
    from fanstyle.dataset.corpus.query import run_query

    return run_query(open_for_reading(data), query)


def open_for_reading(data: Folder) -> Workspace:
    """A reader must not show what an unfinished `forget` has yet to erase."""
    workspace = Workspace.open(data)
    catch_up(workspace)
    return workspace
