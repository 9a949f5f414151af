"""Looking at the corpus."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from fanstyle.api.arguments import PathLike, path_of
from fanstyle.api.writing import reading
from fanstyle.core.storage.shards import require_clean
from fanstyle.core.storage.workspace import Folder, Workspace
from fanstyle.core.text.languages import language_code

if TYPE_CHECKING:
    import pyarrow as pa

    from fanstyle.core.records.fandoms import Grouping
    from fanstyle.dataset.corpus.statistics import Statistics


def stats(*, data: Folder = None, plot: PathLike | None = None, merge: PathLike | None = None) -> Statistics:
    """Count the corpus, and draw the counts into `plot` (.png, .svg or .pdf) if it is given."""
    from fanstyle.dataset.corpus.catalog import open_catalog
    from fanstyle.dataset.corpus.fandom_groups import group_corpus, merges_for
    from fanstyle.dataset.corpus.statistics import STATISTICS_TABLES, corpus_statistics

    with reading(Workspace.open(data)) as workspace:
        require_clean(workspace)
        with open_catalog(workspace, STATISTICS_TABLES) as connection:
            grouping = group_corpus(connection, workspace, merges_for(workspace, merge))
            statistics = corpus_statistics(connection, grouping)
    if plot:
        from fanstyle.dataset.corpus.plots import plot_statistics

        plot_statistics(statistics, path_of(plot), is_synthetic=workspace.is_synthetic)
    return statistics


def fandom_groups(*, data: Folder = None, language: str = "en", merge: PathLike | None = None) -> Grouping:
    """Which tags of the stories in a language are one fandom, and which fandoms share a title."""
    from fanstyle.dataset.corpus.catalog import open_catalog
    from fanstyle.dataset.corpus.database import quoted_text
    from fanstyle.dataset.corpus.fandom_groups import count_tags, group_corpus, merges_for

    with reading(Workspace.open(data)) as workspace, open_catalog(workspace, ["fandoms"]) as connection:
        stories = f"FROM stored.stories WHERE language = {quoted_text(language_code(language))}"
        grouping = group_corpus(connection, workspace, merges_for(workspace, merge))
        return grouping.among(count_tags(connection, stories))


def sql(query: str, *, data: Folder = None) -> pa.Table:
    """Run one read-only DuckDB query over the workspace's tables."""
    with sql_batches(query, data=data) as batches:
        return batches.read_all()


@contextmanager
def sql_batches(query: str, *, data: Folder = None) -> Iterator[pa.RecordBatchReader]:
    """`sql` for results that need not fit in memory."""
    from fanstyle.dataset.corpus.query import ResultsChangedError, run_query

    while True:
        with (
            suppress(ResultsChangedError),
            reading(Workspace.open(data)) as workspace,
            run_query(workspace, query) as batches,
        ):
            yield batches
            return
