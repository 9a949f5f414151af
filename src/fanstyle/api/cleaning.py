"""Cleaning the stories, and inspecting, scoring and training the cleaner."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, listed, path_of
from fanstyle.api.writing import changing, reading, refresh_database, tidy_raw, workspace_for
from fanstyle.core.storage.shards import clean_folders, require_stories
from fanstyle.core.storage.snapshots import retire
from fanstyle.core.storage.workspace import Folder, Workspace

if TYPE_CHECKING:
    from fanstyle.cleaning.audit import MarkedChapter
    from fanstyle.cleaning.run import Cleaned
    from fanstyle.cleaning.training.evaluation import Score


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
    from fanstyle.api.saved_options import with_saved_options
    from fanstyle.cleaning.options import CleanOptions
    from fanstyle.cleaning.run import clean_workspace
    from fanstyle.core.execution import on_cluster, same_workers

    model_path = path_of(model).absolute() if model else None
    asked = tuple(listed(ratings))
    lifts_ratings = {rating.strip().lower() for rating in asked} == {"all"}
    options = CleanOptions(
        keep_names, threshold, keep_typography, () if lifts_ratings else asked, model_path, keep_notes
    )
    with changing(Workspace.open(workspace_for(data, scheduler).root)) as workspace:
        require_stories(workspace)  # before any option is saved
        options = with_saved_options(
            workspace, options, lifts_ratings=lifts_ratings, merge=merge, merge_authors=merge_authors
        )
        with on_cluster(scheduler, workspace.root), same_workers():
            tidy_raw(workspace, workers)
            cleaned = clean_workspace(workspace, options, workers)
        refresh_database(workspace)  # first, since its views name the old folders
        retire(workspace, clean_folders(workspace))
    return cleaned


def show_cleaning(story: str | int, *, data: Folder = None) -> list[MarkedChapter]:
    """The raw chapters of a story, given by id or pseudonym, with what cleaning removed and why."""
    from fanstyle.cleaning.audit import show_story

    with reading(Workspace.open(data)) as workspace:
        return show_story(workspace, str(story))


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
    """Fit the note model to labelled chapters, write it to `model`, and return its cross-validated scores.

    A folder among `labelled` is a workspace, whose marked notes serve as labels.
    """
    from fanstyle.cleaning.training.fit import train

    with ExitStack() as stack:
        sources = [
            stack.enter_context(reading(Workspace.open(path))) if path.is_dir() else path
            for path in map(path_of, listed(labelled))
        ]
        return train(sources, path_of(model))
