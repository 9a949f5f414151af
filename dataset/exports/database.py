"""A DuckDB file to hand on. It has pseudonyms only, also of a corpus that was cleaned with --keep-names."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from fanstyle.core.records.instances import finished_jobs, read_job
from fanstyle.core.storage.files import remove
from fanstyle.core.storage.pseudonyms import author_pseudonym, load_key, story_pseudonym
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.catalog import open_catalog
from fanstyle.dataset.corpus.database import quoted_text
from fanstyle.dataset.exports.local_paths import portable_paths, portable_variant

_CHOSEN = "(NOT EXISTS (FROM chosen) OR experiment IN (FROM chosen))"
# Columns are named one by one, so that none that is added later leaves unseen. Rows are sorted, since
# the order of the shards is that of the ids.
_TABLES = {
    "stories": """
        SELECT names.story, names.author, fandom, genre, language, words, tokens
        FROM stored.stories JOIN names USING (story_id)""",
    "cells": """
        SELECT author, fandom, language, count(*) AS stories, sum(words)::BIGINT AS words,
            sum(tokens)::BIGINT AS tokens
        FROM shared.stories GROUP BY ALL""",
    "authors": """
        SELECT author, count(DISTINCT fandom) AS fandoms, count(*) AS stories, sum(words)::BIGINT AS words
        FROM shared.stories GROUP BY ALL""",
    "fandoms": "SELECT fandom, authors, stories, words FROM memory.main.fandoms",
    "languages": "SELECT language, authors, stories, words FROM memory.main.languages",
    "dropped": "SELECT reason, count(*) AS stories FROM memory.main.dropped GROUP BY ALL",
    "results": f"""
        SELECT experiment, instance, system, portable AS variant, train_chunks, target, test, macro_accuracy,
            macro_f1, seconds, auc, c_at_1, f05u, f1, brier, cllr, top5, mrr
        FROM memory.main.results JOIN variants USING (variant) WHERE {_CHOSEN}""",
    # Those of splits that were sampled with names stay behind.
    "predictions": f"""
        SELECT experiment, instance, system, portable AS variant, train_chunks, target, test, author, fandom,
            story, chunk, predicted, scores, rank, other_author, other_fandom, other_story, other_chunk, value
        FROM memory.main.predictions JOIN variants USING (variant)
        WHERE {_CHOSEN} AND author SIMILAR TO 'a_[0-9a-f]{{20}}'""",
    "format": f"SELECT {FORMAT_VERSION} AS format_version",
}


def export_database(workspace: Workspace, experiments: Sequence[str], path: Path) -> None:
    """With the results of the `experiments`, or of all."""
    key, paths = load_key(workspace), portable_paths(map(read_job, finished_jobs(workspace)))
    remove(path.with_name(f"{path.name}.wal"))
    with open_catalog(workspace) as connection:
        ids = connection.execute("SELECT story_id, author_id FROM stored.stories").fetchall()
        names = {
            "story_id": [story for story, _ in ids],
            "story": [story_pseudonym(key, story) for story, _ in ids],
            "author": [author_pseudonym(key, author) for _, author in ids],
        }
        stored = [one for (one,) in connection.execute("SELECT DISTINCT variant FROM results").fetchall()]
        variants = {"variant": stored, "portable": [portable_variant(one, paths) for one in stored]}
        for name, columns in (
            ("names", names),
            ("variants", variants),
            ("chosen", {"experiment": experiments}),
        ):
            connection.register(name, pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))))
        connection.execute(f"ATTACH {quoted_text(str(path))} AS shared (STORAGE_VERSION 'v1.0.0')")
        for name, query in _TABLES.items():
            connection.execute(f"CREATE TABLE shared.{name} AS FROM ({query}) ORDER BY ALL")
        connection.execute("DETACH shared")
